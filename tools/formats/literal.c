#include "formats/literal.h"

#include <ctype.h>
#include <json-c/json.h>
#include <stdlib.h>
#include <string.h>

#include "problem.h"

/* How much of a long literal a message repeats. */
#define QUOTED "'%.60s'"

/* json-c keeps a whole number in 64 bits, which loses -0 and clips 1e20 written in full. With ".0" after
 * each, they are all read as JavaScript reads them. */
static char *with_decimal_points(const char *text)
{
    char *copy = allocate(3, strlen(text) + 1), *end = copy;

    while (copy && *text) {
        size_t length = strspn(text, "0123456789.eE+-");
        bool is_whole = length && strcspn(text, ".eE") >= length && isdigit((unsigned char)text[length - 1]);
        if (length == 0)
            length = 1;
        end = stpcpy(mempcpy(end, text, length), is_whole ? ".0" : "");
        text += length;
    }
    return copy;
}

static bool parse_json(const char *text, json_object **out)
{
    char *real_text = with_decimal_points(text);
    if (!real_text)
        return false;
    json_tokener *tokener = json_tokener_new();
    if (!tokener) {
        free(real_text);
        return FAIL("out of memory");
    }

    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    *out = json_tokener_parse_ex(tokener, real_text, (int)strlen(real_text) + 1);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    json_tokener_free(tokener);
    free(real_text);
    return error == json_tokener_success ||
           FAIL(QUOTED " is not a .npy file, a .png file or JSON (%s)", text, json_tokener_error_desc(error));
}

static bool measure(const char *text, json_object *value, array_form *form)
{
    for (; json_object_is_type(value, json_type_array); value = json_object_array_get_idx(value, 0)) {
        if (form->rank == GPUCL_MAX_RANK)
            return FAIL(QUOTED " has more than %d axes", text, GPUCL_MAX_RANK);
        form->shape[form->rank++] = (int64_t)json_object_array_length(value);
    }
    return true;
}

/* Copies the numbers of `value`, which is `axis` deep, to `*next`, and moves that on. */
static bool flatten(const char *text, json_object *value, const array_form *form, size_t axis, double **next)
{
    json_type type = json_object_get_type(value);

    if (type != json_type_array && type != json_type_double && type != json_type_boolean)
        return FAIL(QUOTED " holds a JSON %s; only numbers and booleans are taken", text,
                    json_type_to_name(type));
    if ((type == json_type_array) != (axis < form->rank))
        return FAIL(QUOTED " is ragged: it has numbers and rows side by side", text);
    if (type != json_type_array) {
        *(*next)++ = json_object_get_double(value);
        return true;
    }

    size_t length = json_object_array_length(value), expected = (size_t)form->shape[axis];
    if (length != expected)
        return FAIL(QUOTED " is ragged: it has rows of length %zu and %zu", text, expected, length);
    for (size_t i = 0; i < length; i++)
        if (!flatten(text, json_object_array_get_idx(value, i), form, axis + 1, next))
            return false;
    return true;
}

bool literal_parse(const char *text, literal *out)
{
    json_object *value;

    *out = (literal){.form.type = GPUCL_FLOAT64};
    if (!parse_json(text, &value))
        return false;
    out->is_boolean = json_object_is_type(value, json_type_boolean);

    /* Every number takes a character at least, whatever shape the first rows suggest. */
    double *next = out->numbers = allocate(strlen(text), sizeof(double));
    bool ok = next && measure(text, value, &out->form) && flatten(text, value, &out->form, 0, &next);
    json_object_put(value);
    if (!ok)
        free(out->numbers);
    return ok;
}
