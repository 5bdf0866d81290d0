/* The HDF5 library, which is opened at first use. Programs then start on a machine that lacks it, and do not
 * wait for the dozens of libraries that it needs. */
#ifndef GPUCL_FILES_HDF5_LIBRARY_H
#define GPUCL_FILES_HDF5_LIBRARY_H

#include <hdf5.h>

#include "files/format.h"

/* HDF5's constants would otherwise call the library directly. */
#undef H5CHECK
#undef H5OPEN
#define H5CHECK
#define H5OPEN

/* clang-format off */
#define HDF5_FUNCTIONS(X) \
    X(H5open) X(H5free_memory) X(H5Eget_auto2) X(H5Eset_auto2) X(H5Ewalk2) X(H5Idec_ref) X(H5Iget_type) \
    X(H5Fopen) X(H5Fcreate) X(H5Fclose) X(H5Oopen) X(H5Lvisit) X(H5Screate_simple) \
    X(H5Dflush) X(H5Sget_simple_extent_dims) X(H5Sget_simple_extent_npoints) \
    X(H5Dcreate2) X(H5Dread) X(H5Dwrite) X(H5Dget_space) X(H5Dget_type) X(H5Dget_storage_size) \
    X(H5Aexists) X(H5Aopen) X(H5Aread) X(H5Aget_space) X(H5Aget_type) \
    X(H5Tcopy) X(H5Tcreate) X(H5Tinsert) X(H5Tenum_create) X(H5Tenum_insert) X(H5Tget_class) X(H5Tget_size) \
    X(H5Tget_sign) X(H5Tget_nmembers) X(H5Tget_member_name) X(H5Tget_member_class) X(H5Tset_fields) \
    X(H5Tset_size) X(H5Tset_ebias) X(H5Tis_variable_str)
/* clang-format on */

/* Some of these names are macros for a version's own, which the declarations and the look-up both follow. */
typedef struct hdf5_library {
#define X(name) __typeof__(name) *(name);
    HDF5_FUNCTIONS(X)
#undef X
    const hid_t *native_types[GPUCL_UINT64 + 1]; /* by gpucl_type; not for float16 or bool */
} hdf5_library;

/* For use between hdf5_enter() and hdf5_leave(). */
extern hdf5_library h5;

bool hdf5_load(const char *path);

/* Takes a lock, since HDF5 is not always built for threads, and stops it from printing its errors. */
bool hdf5_enter(const char *path);
void hdf5_leave(void);

/* Fails with "cannot VERB PATH" and the cause of HDF5's last error. */
bool hdf5_fail(const char *verb, const char *path);

/* Closes any kind of object. A negative `id` is none. */
void hdf5_close(hid_t id);

#endif
