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

#endif
