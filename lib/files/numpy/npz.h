/* NumPy's .npz files: zip archives of KEY.npy. */
#ifndef GPUCL_FILES_NUMPY_NPZ_H
#define GPUCL_FILES_NUMPY_NPZ_H

#include "files/format.h"

bool npz_read(const input *in, host_array *out);
bool npz_check(const char *path, const array_form *form);
bool npz_write(const output *out, const keyed_arrays *all);

#endif
