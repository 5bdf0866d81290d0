#include "runtime/kernel/library.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "runtime/kernel/translator.h"

enum { MAX_NATIVE_PARAMETERS = 64 };

typedef struct kept_bytes {
    struct kept_bytes *next;
    size_t size;
    char bytes[];
} kept_bytes;

void library_destroy(library *library)
{
    while (library->kept) {
        kept_bytes *next = library->kept->next;

        free(library->kept);
        library->kept = next;
    }
    free(library->sources);
    free(library->natives);
    *library = (struct library){0};
}

static const void *keep_bytes(library *library, const void *bytes, size_t size)
{
    for (kept_bytes *each = library->kept; each; each = each->next)
        if (each->size == size && memcmp(each->bytes, bytes, size) == 0)
            return each->bytes;

    kept_bytes *copy = malloc(sizeof *copy + size);
    if (!copy)
        return NULL;
    copy->next = library->kept;
    copy->size = size;
    library->kept = copy;
    return memcpy(copy->bytes, bytes, size);
}

const char *library_keep(library *library, const char *text)
{
    return keep_bytes(library, text, strlen(text) + 1);
}

gpucl_status library_keep_source(library *library, source_text source, source_text *out)
{
    if (!source.text)
        return FAIL_NULL("the source");
    if (!source.name)
        source.name = "kernel";
    if (source.first_line < 1)
        source.first_line = 1;
    gpucl_status status = translator_check_syntax(source);
    if (status != GPUCL_OK)
        return status;

    *out = (source_text){library_keep(library, source.name), library_keep(library, source.text),
                         source.first_line, source.is_pipeline};
    return out->name && out->text ? GPUCL_OK : FAIL_NO_MEMORY();
}

/* Returns the list with `item` in front, or NULL with the list as it was. */
static void *prepended(void *items, size_t count, const void *item, size_t item_size)
{
    char *longer = realloc(items, (count + 1) * item_size);

    if (!longer)
        return NULL;
    memmove(longer + item_size, longer, count * item_size);
    return memcpy(longer, item, item_size);
}

gpucl_status library_add_helpers(library *library, source_text source)
{
    source_text copy;
    gpucl_status status = library_keep_source(library, source, &copy);

    if (status != GPUCL_OK)
        return status;
    source_text *sources = prepended(library->sources, library->source_count, &copy, sizeof copy);
    if (!sources)
        return FAIL_NO_MEMORY();
    library->sources = sources;
    library->source_count++;
    return GPUCL_OK;
}

static bool is_native_type(gpucl_type type)
{
    return type == GPUCL_FLOAT32 || type == GPUCL_FLOAT64 || type == GPUCL_INT32 || type == GPUCL_UINT32 ||
           type == GPUCL_INT64;
}

static bool is_c_identifier(const char *name)
{
    static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

    return *name > '9' && !name[strspn(name, allowed)];
}

gpucl_status library_add_native(library *library, const char *function, const char *source, gpucl_type result,
                                const gpucl_type *parameters, size_t parameter_count)
{
    element_type types[MAX_NATIVE_PARAMETERS] = {0};
    bool has_native_types = is_native_type(result);

    if (!function || !source || (parameter_count && !parameters))
        return FAIL_NULL("the native function's name, source or list of parameters");
    if (!is_c_identifier(function))
        return FAIL(GPUCL_ERROR_ARGUMENT, "'%s' is not a name in OpenCL C", function);
    if (parameter_count > MAX_NATIVE_PARAMETERS)
        return FAIL(GPUCL_ERROR_ARGUMENT, "a native function takes at most %d parameters",
                    MAX_NATIVE_PARAMETERS);
    for (size_t i = 0; i < parameter_count; i++) {
        has_native_types &= is_native_type(parameters[i]);
        types[i] = (element_type)parameters[i];
    }
    if (!has_native_types)
        return FAIL(
            GPUCL_ERROR_ARGUMENT,
            "the native function '%s' may take and return only float32, float64, int32, uint32 and int64",
            function);

    native_function copy = {library_keep(library, function), library_keep(library, source),
                            (element_type)result, parameter_count, keep_bytes(library, types, sizeof types)};
    native_function *natives = copy.name && copy.source && copy.parameters
                                   ? prepended(library->natives, library->native_count, &copy, sizeof copy)
                                   : NULL;
    if (!natives)
        return FAIL_NO_MEMORY();
    library->natives = natives;
    library->native_count++;
    return GPUCL_OK;
}

static size_t append_sources(source_text *sources, size_t count, const library *from)
{
    for (size_t i = 0; i < from->source_count; i++)
        sources[count++] = from->sources[i];
    return count;
}

/* The earliest first, as C needs them; a later one of the same name takes its place. */
static size_t append_natives(native_function *natives, size_t count, const library *from)
{
    for (size_t i = from->native_count; i-- > 0;) {
        size_t place = 0;

        while (place < count && strcmp(natives[place].name, from->natives[i].name) != 0)
            place++;
        natives[place] = from->natives[i];
        if (place == count)
            count++;
    }
    return count;
}

gpucl_status library_combine(source_text first, const library *inner, const library *outer, library *out)
{
    source_text *sources = malloc((1 + inner->source_count + outer->source_count) * sizeof *sources);
    native_function *natives = malloc((1 + inner->native_count + outer->native_count) * sizeof *natives);

    if (!sources || !natives) {
        free(sources);
        free(natives);
        return FAIL_NO_MEMORY();
    }
    sources[0] = first;
    *out = (library){.sources = sources, .natives = natives};
    out->source_count = append_sources(sources, append_sources(sources, 1, inner), outer);
    out->native_count = append_natives(natives, append_natives(natives, 0, outer), inner);
    return GPUCL_OK;
}
