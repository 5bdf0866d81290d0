/* NumPy's .npy files, versions 1 to 3. */
#ifndef GPUCL_FILES_NUMPY_NPY_H
#define GPUCL_FILES_NUMPY_NPY_H

#include "files/format.h"

bool npy_read(const input *in, host_array *out);
bool npy_write(const output *out, const host_array *array);

#endif
