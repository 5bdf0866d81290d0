/* NumPy's .npy files, versions 1 to 3. */
#ifndef GPUCL_TOOLS_FORMATS_NPY_H
#define GPUCL_TOOLS_FORMATS_NPY_H

#include <stdio.h>

#include "formats/array_form.h"

typedef struct npy_reader {
    FILE *file;
    const char *path;
    array_form form;
    bool is_fortran_order; /* the first axis varies fastest */
    bool is_swapped;       /* its byte order is not the host's */
} npy_reader;

/* Reads the header, and refuses a file that is too short for it. `file` stays the caller's. */
bool npy_read_header(FILE *file, const char *path, npy_reader *out);

/* Reads all the elements, in row-major order and as the host holds them. */
bool npy_read_elements(const npy_reader *reader, void *out);

/* A failure is left in the stream's error flag. */
void npy_write(FILE *file, const array_form *form, const void *elements);

#endif
