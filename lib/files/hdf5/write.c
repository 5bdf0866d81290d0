/* Writes each array as a plain dataset at the root, which NetCDF-4's readers take as a variable. */
#include <fcntl.h>

#include "files/failure.h"
#include "files/hdf5/datasets.h"
#include "files/hdf5/types.h"

enum { METADATA_BYTES = 8192 }; /* for each dataset, at most */

bool hdf5_check(const char *path, const array_form *form)
{
    (void)form;
    return hdf5_load(path);
}

bool netcdf_check(const char *path, const array_form *form)
{
    if (form->type == GPUCL_FLOAT16)
        return FAIL("cannot save %s: NetCDF has no float16; use float32, or save as .h5", path);
    return hdf5_load(path);
}

/* HDF5 cannot close a file after a failed write, and then crashes when the program ends. So a full disk or a
 * limit is found out first, where the file system can say. */
static bool check_room(const output *out, const keyed_arrays *all)
{
    size_t size = 0;

    for (size_t i = 0; i < all->count; i++)
        size += gpucl_array_size(all->arrays[i]) + strlen(all->keys[i]) + METADATA_BYTES;
    return fallocate(fileno(out->stream), 0, 0, (off_t)size) == 0 ||
           (errno != ENOSPC && errno != EDQUOT && errno != EFBIG) || FAIL_TO_WRITE(out->path);
}

static bool write_dataset(const output *out, hid_t file, const char *key, const host_array *array)
{
    const array_form *form = &array->form;
    hsize_t shape[GPUCL_MAX_RANK];

    for (size_t axis = 0; axis < form->rank; axis++)
        shape[axis] = (hsize_t)form->shape[axis];
    hid_t type = hdf5_type_of(form->type, -1), space = h5.H5Screate_simple((int)form->rank, shape, NULL);
    hid_t dataset = h5.H5Dcreate2(file, key, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    bool is_written =
        dataset >= 0 && (form_count(form) == 0 ||
                         h5.H5Dwrite(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, array->elements) >= 0);
    bool ok = (is_written && h5.H5Dflush(dataset) >= 0) || hdf5_fail("write", out->path);

    hdf5_close(dataset);
    hdf5_close(space);
    hdf5_close(type);
    return ok;
}

static bool write_file(const output *out, const keyed_arrays *all)
{
    hid_t file = h5.H5Fcreate(out->temporary, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
    if (file < 0)
        return hdf5_fail("write", out->path);

    bool ok = true;
    for (size_t i = 0; ok && i < all->count; i++) {
        host_array array;
        ok = host_array_open(&array, all->arrays[i]) && write_dataset(out, file, all->keys[i], &array);
        ok = host_array_close(&array, ok);
    }
    bool is_closed = h5.H5Fclose(file) >= 0;
    return ok && (is_closed || hdf5_fail("write", out->path));
}

bool hdf5_write(const output *out, const keyed_arrays *all)
{
    if (!check_room(out, all) || !hdf5_enter(out->path))
        return false;
    bool ok = write_file(out, all);
    hdf5_leave();
    return ok;
}
