/* NumPy's .npy files, versions 1 to 3. */
#ifndef GPUCL_FILES_NUMPY_NPY_H
#define GPUCL_FILES_NUMPY_NPY_H

#include "files/format.h"

bool npy_read(const input *in, host_array *out);
bool npy_write(const output *out, const host_array *array);

/* The same for bytes that are not in a stream of their own. A source gives how many it has read, which is all
 * that are asked for unless they end; or -1. Either sets errno if it fails. */
typedef int64_t npy_source(void *handle, void *bytes, size_t size);
typedef bool npy_sink(void *handle, const void *bytes, size_t size);
bool npy_read_from(npy_source *source, void *handle, const char *path, int64_t size, host_array *out);
bool npy_write_to(npy_sink *sink, void *handle, const host_array *array);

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
