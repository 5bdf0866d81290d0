/* Gives bytes to the reader or the writer of a file format. */
#ifndef GPUCL_TESTS_FUZZ_READING_H
#define GPUCL_TESTS_FUZZ_READING_H

#include <stdlib.h>
#include <string.h>

#include "files/format.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* `array` is to be closed whatever happens. A refusal must say which file it is about. */
static inline bool read_bytes(const char *path, const char *part, const void *data, size_t size,
                              host_array *array)
{
    size_t length;
    FILE *stream = fmemopen((void *)data, size, "rb");
    if (!stream)
        abort();

    *array = (host_array){0};
    bool ok = format_of(path, &length)->read(&(input){stream, path, part, (int64_t)size}, array);
    fclose(stream);
    if (!ok && !strstr(gpucl_last_error(), path))
        abort();
    return ok;
}

/* Aborts unless the array is saved as a file that reads back the same. */
static inline void check_round_trip(const char *path, const host_array *array)
{
    char *saved;
    size_t size, length;
    host_array again;
    FILE *stream = open_memstream(&saved, &size);

    format_of(path, &length)->write(&(output){.stream = stream, .path = path}, array);
    fclose(stream);
    if (!read_bytes(path, NULL, saved, size, &again) || again.form.type != array->form.type ||
        again.form.rank != array->form.rank ||
        memcmp(again.form.shape, array->form.shape, array->form.rank * sizeof(int64_t)) != 0)
        abort();

    /* As text, every NaN is the same. */
    size_t step = gpucl_type_size(again.form.type);
    for (size_t at = 0; at < (size_t)form_size(&again.form); at += step) {
        char before[GPUCL_ELEMENT_TEXT_SIZE], after[GPUCL_ELEMENT_TEXT_SIZE];
        gpucl_file_element_text(again.form.type, (char *)array->elements + at, before);
        gpucl_file_element_text(again.form.type, (char *)again.elements + at, after);
        if (strcmp(before, after) != 0)
            abort();
    }
    host_array_close(&again, true);
    free(saved);
}

/* Any bytes are either refused, or read and then saved as a `copy_path` that reads back the same. */
static inline void check_bytes(const char *path, const char *part, const char *copy_path, const void *data,
                               size_t size)
{
    host_array array;

    if (read_bytes(path, part, data, size, &array))
        check_round_trip(copy_path, &array);
    host_array_close(&array, true);
}

#endif
