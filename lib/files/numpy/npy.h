/* NumPy's .npy files, versions 1 to 3. */
#ifndef GPUCL_FILES_NUMPY_NPY_H
#define GPUCL_FILES_NUMPY_NPY_H

#include "files/format.h"

bool npy_read(const input *in, host_array *out);
bool npy_write(const output *out, const host_array *array);

/* For a caller that moves the elements itself. */
typedef struct npy_layout {
    array_form form;
    int64_t start;         /* of the elements, in bytes */
    bool is_fortran_order; /* the first axis varies fastest */
    bool is_swapped;       /* its byte order is not the host's */
} npy_layout;

bool npy_read_layout(const input *in, npy_layout *out);
/* Turns `size` bytes of the file's elements into the host's. */
void npy_decode(const npy_layout *layout, void *elements, size_t size);
void npy_write_header(FILE *file, const array_form *form);

#endif
