#include "files/json/json.h"

#include <ctype.h>
#include <json-c/json.h>
#include <stdlib.h>

#include "files/failure.h"
#include "files/name_list.h"

/* json-c spends about 100 bytes on each number. */
enum { MOST_MEBIBYTES = 64, MOST_BYTES = MOST_MEBIBYTES << 20 };

/* Of the string that starts `text`, with its quotes. */
static size_t string_length(const char *text)
{
    size_t length = 1;

    while (text[length] && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == '"');
}

/* json-c keeps a whole number in 64 bits, which loses -0 and clips 1e20 written in full. With ".0" after
 * each, they are all read as JavaScript reads them. `copy` has room for three times the text. */
static void add_decimal_points(const char *text, char *copy)
{
    while (*text) {
        size_t length = strspn(text, "0123456789.eE+-");
        bool is_whole =
            length && strspn(text, "0123456789+-") == length && isdigit((unsigned char)text[length - 1]);
        if (length == 0)
            length = *text == '"' ? string_length(text) : 1;
        memcpy(copy, text, length);
        copy = stpcpy(copy + length, is_whole ? ".0" : "");
        text += length;
    }
    *copy = '\0';
}

static size_t line_at(const char *text, size_t offset)
{
    size_t line = 1;

    for (size_t i = 0; i < offset && text[i]; i++)
        line += text[i] == '\n';
    return line;
}

static bool parse(const char *text, const char *name, bool is_file, json_object **out)
{
    if (strlen(text) > MOST_BYTES)
        return FAIL("%s has more than %d MiB of JSON", name, MOST_MEBIBYTES);

    char *copy = malloc(3 * strlen(text) + 1);
    json_tokener *tokener = copy ? json_tokener_new() : NULL;
    if (!tokener) {
        free(copy);
        return FAIL_NO_MEMORY();
    }
    add_decimal_points(text, copy);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    *out = json_tokener_parse_ex(tokener, copy, (int)strlen(copy) + 1);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    size_t line = line_at(copy, json_tokener_get_parse_end(tokener));
    json_tokener_free(tokener);
    free(copy);

    if (error == json_tokener_success)
        return true;
    const char *cause = json_tokener_error_desc(error);
    return is_file ? FAIL("%s, line %zu: this is not JSON (%s)", name, line, cause)
                   : FAIL("%s is not a %s file, or JSON (%s)", name, known_extensions, cause);
}

static bool measure(const char *name, json_object *value, array_form *form)
{
    *form = (array_form){.type = json_object_is_type(value, json_type_boolean) ? GPUCL_BOOL : GPUCL_FLOAT64};
    for (; json_object_is_type(value, json_type_array); value = json_object_array_get_idx(value, 0)) {
        if (form->rank == GPUCL_MAX_RANK)
            return FAIL("%s has more than %d axes", name, GPUCL_MAX_RANK);
        form->shape[form->rank++] = (int64_t)json_object_array_length(value);
    }
    return true;
}

/* Checks `value`, which is `axis` deep. Unless `*next` is NULL, copies its numbers there and moves it on. */
static bool flatten(const char *name, json_object *value, const array_form *form, size_t axis, double **next)
{
    json_type type = json_object_get_type(value);

    if (type != json_type_array && type != json_type_double && type != json_type_boolean)
        return FAIL("%s holds a JSON %s; only numbers and booleans are taken", name, json_type_to_name(type));
    if ((type == json_type_array) != (axis < form->rank))
        return FAIL("%s is ragged: it has numbers and rows side by side", name);
    if (type != json_type_array) {
        if (*next)
            *(*next)++ = json_object_get_double(value);
        return true;
    }

    size_t length = json_object_array_length(value), expected = (size_t)form->shape[axis];
    if (length != expected)
        return FAIL("%s is ragged: it has rows of length %zu and %zu", name, expected, length);
    for (size_t i = 0; i < length; i++)
        if (!flatten(name, json_object_array_get_idx(value, i), form, axis + 1, next))
            return false;
    return true;
}

/* All is checked first, since the first rows of a ragged array may suggest a huge shape. */
static bool read_value(const char *name, json_object *value, host_array *out)
{
    array_form form;
    double *next = NULL;

    if (!measure(name, value, &form) || !flatten(name, value, &form, 0, &next) ||
        !host_array_create(out, &form))
        return false;
    if (form.type == GPUCL_BOOL)
        *(uint8_t *)out->elements = (uint8_t)json_object_get_boolean(value);
    else
        next = out->elements;
    return flatten(name, value, &form, 0, &next);
}

bool json_read_literal(const char *text, host_array *out)
{
    json_object *value = NULL;
    char name[64];

    snprintf(name, sizeof name, "'%.60s'", text);
    bool ok = parse(text, name, false, &value) && read_value(name, value, out);
    json_object_put(value);
    return ok;
}

static bool read_part(const input *in, json_object *value, host_array *out)
{
    name_list keys = {0};
    json_object_iter member;

    if (!json_object_is_type(value, json_type_object))
        return in->part ? refuse_part(in, "array", &keys) : read_value(in->path, value, out);
    json_object_object_foreachC(value, member)
    {
        if (in->part ? strcmp(member.key, in->part) == 0 : json_object_object_length(value) == 1)
            return read_value(in->path, member.val, out);
        name_list_add(&keys, member.key, strlen(member.key));
    }
    return refuse_part(in, "array", &keys);
}

bool json_read(const input *in, host_array *out)
{
    if (in->size > MOST_BYTES)
        return FAIL("%s has more than %d MiB of JSON: save it as .npy or .csv", in->path, MOST_MEBIBYTES);

    size_t most = in->size < 0 ? MOST_BYTES + 1 : (size_t)in->size;
    char *text = malloc(most + 1);
    if (!text)
        return FAIL_NO_MEMORY();
    size_t length = fread(text, 1, most, in->stream);
    text[length] = '\0';

    json_object *value = NULL;
    size_t mark = strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
    bool ok = (!ferror(in->stream) || FAIL_TO_READ(in->path)) &&
              (strlen(text) == length || FAIL(NOT_TEXT_MESSAGE, in->path)) &&
              parse(text + mark, in->path, true, &value) && read_part(in, value, out);
    json_object_put(value);
    free(text);
    return ok;
}
