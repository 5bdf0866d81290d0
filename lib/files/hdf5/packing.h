/* NetCDF's attributes that change what a dataset's numbers mean: a scale, an offset and missing values. */
#ifndef GPUCL_FILES_HDF5_PACKING_H
#define GPUCL_FILES_HDF5_PACKING_H

#include "files/hdf5/library.h"

typedef struct packing {
    gpucl_type type; /* in which to read the dataset: a real one if it is scaled */
    bool is_scaled, has_missing;
    double scale, offset;
    double missing[2]; /* NaN if not given */
} packing;

packing find_packing(hid_t dataset, gpucl_type stored);

/* Turns the numbers as stored into those that they stand for. */
void unpack(const packing *packing, host_array *array);

#endif
