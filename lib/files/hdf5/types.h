/* Element types as HDF5 describes them. float16, bool and complex numbers are as h5py has them. */
#ifndef GPUCL_FILES_HDF5_TYPES_H
#define GPUCL_FILES_HDF5_TYPES_H

#include "files/hdf5/library.h"

/* The caller closes it. A complex number's parts are named as in `stored`, unless that is negative. */
hid_t hdf5_type_of(gpucl_type type, hid_t stored);

/* False if gpucl has no type for it. */
bool type_of_hdf5(hid_t stored, gpucl_type *type);

#endif
