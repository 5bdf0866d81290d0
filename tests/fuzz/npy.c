/* Any bytes are either refused as a .npy file, or read and then saved as one that reads back the same. */
#include <stdlib.h>
#include <string.h>

#include "formats/npy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The elements, which the caller frees, or NULL. */
static void *load(const void *data, size_t size, array_form *form, size_t *bytes)
{
    FILE *file = fmemopen((void *)data, size, "rb");
    npy_reader reader;
    void *elements = NULL;

    if (file && npy_read_header(file, "input", &reader)) {
        *form = reader.form;
        *bytes = (size_t)form_count(form) * gpucl_type_size(form->type);
        elements = malloc(*bytes + 1);
        if (*bytes > size || !npy_read_elements(&reader, elements))
            abort();
    }
    if (file)
        fclose(file);
    return elements;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    array_form form, form_again;
    size_t bytes, bytes_again, saved_size;
    void *elements = load(data, size, &form, &bytes);
    if (!elements)
        return 0;

    char *saved;
    FILE *file = open_memstream(&saved, &saved_size);
    npy_write(file, &form, elements);
    fclose(file);

    void *again = load(saved, saved_size, &form_again, &bytes_again);
    if (!again || form_again.type != form.type || form_again.rank != form.rank ||
        memcmp(form_again.shape, form.shape, sizeof form.shape) != 0 || memcmp(again, elements, bytes) != 0)
        abort();
    free(again);
    free(saved);
    free(elements);
    return 0;
}
