#include "listing.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include <gpucl/files.h>

enum {
    MOST_SHOWN_IN_FULL = 400, /* elements */
    SHOWN_AT_EACH_END = 3     /* of an axis of a larger array */
};

typedef struct listing {
    const gpucl_array *array;
    const void *elements;
    bool breaks_lines, is_shortened;
} listing;

static void print_element(const listing *list, int64_t index)
{
    gpucl_type type = gpucl_array_type(list->array);
    char text[GPUCL_ELEMENT_TEXT_SIZE];

    gpucl_file_element_text(type, (const char *)list->elements + (size_t)index * gpucl_type_size(type), text);
    fputs(text, stdout);
}

static void print_separator(const listing *list, size_t axis)
{
    if (list->breaks_lines && axis + 1 < gpucl_array_rank(list->array))
        printf(",\n%*s", (int)axis + 1, "");
    else
        fputs(", ", stdout);
}

/* Prints item number `item`, counting all those that are `axis` subscripts deep. */
static void print_item(const listing *list, size_t axis, int64_t item)
{
    if (axis == gpucl_array_rank(list->array)) {
        print_element(list, item);
        return;
    }

    int64_t length = gpucl_array_shape(list->array)[axis];
    putchar('[');
    for (int64_t i = 0; i < length; i++) {
        if (i > 0)
            print_separator(list, axis);
        if (list->is_shortened && i == SHOWN_AT_EACH_END && length - i > SHOWN_AT_EACH_END) {
            fputs("...", stdout);
            i = length - SHOWN_AT_EACH_END - 1;
        } else {
            print_item(list, axis + 1, item * length + i);
        }
    }
    putchar(']');
}

void print_as_json(const gpucl_array *array, const void *elements)
{
    print_item(&(listing){.array = array, .elements = elements}, 0, 0);
}

void print_for_reading(const char *key, const gpucl_array *array, const void *elements)
{
    size_t count = gpucl_array_size(array) / gpucl_type_size(gpucl_array_type(array));

    printf("%s: %s", key, gpucl_type_name(gpucl_array_type(array)));
    for (size_t axis = 0; axis < gpucl_array_rank(array); axis++)
        printf("[%" PRId64 "]", gpucl_array_shape(array)[axis]);
    putchar('\n');
    print_item(&(listing){array, elements, true, count == 0 || count > MOST_SHOWN_IN_FULL}, 0, 0);
    putchar('\n');
}

void print_json_string(const char *text)
{
    static const char escaped[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";

    putchar('"');
    for (; *text; text++) {
        const char *found = strchr(escaped, *text);

        if (found)
            printf("\\%c", letters[found - escaped]);
        else if ((unsigned char)*text < ' ')
            printf("\\u%04x", *text);
        else
            putchar(*text);
    }
    putchar('"');
}
