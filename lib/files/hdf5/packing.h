/* NetCDF's attributes that change what a dataset's numbers mean: a scale, an offset and missing values. */
#ifndef GPUCL_FILES_HDF5_PACKING_H
#define GPUCL_FILES_HDF5_PACKING_H

#include "files/hdf5/library.h"

enum { MOST_MISSING_VALUES = 16 };

typedef struct packing {
    gpucl_type type;    /* of the array: a real one if the dataset is scaled */
    gpucl_type read_as; /* the same, or its signed twin */
    bool is_scaled;
    double scale, offset;
    double wrap; /* added to a negative number that stands for an unsigned one */
    double missing[1 + MOST_MISSING_VALUES];
    int missing_count;
} packing;

bool find_packing(const char *path, hid_t dataset, gpucl_type stored, packing *found);

/* Turns the numbers as stored into those that they stand for. */
void unpack(const packing *packing, host_array *array);

/* NetCDF keeps a dimension that has no variable as a dataset of zeros. */
bool is_bare_dimension(hid_t dataset);

#endif
