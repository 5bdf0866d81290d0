/* HDF5 files, of which NetCDF-4 files are a kind. Each array is a dataset. */
#ifndef GPUCL_FILES_HDF5_DATASETS_H
#define GPUCL_FILES_HDF5_DATASETS_H

#include "files/format.h"

bool hdf5_read(const input *in, host_array *out);
bool hdf5_check(const char *path, const array_form *form);
bool netcdf_check(const char *path, const array_form *form);
bool hdf5_write(const output *out, const keyed_arrays *all);

#endif
