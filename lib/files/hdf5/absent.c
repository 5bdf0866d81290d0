/* Takes the place of hdf5/ in a build that has no HDF5. */
#include "files/failure.h"
#include "files/hdf5/datasets.h"

static bool refuse(const char *path)
{
    set_failure(GPUCL_ERROR_UNSUPPORTED, "%s needs the HDF5 library, and gpucl was built without it", path);
    return false;
}

bool hdf5_read(const input *in, host_array *out)
{
    (void)out;
    return refuse(in->path);
}

bool hdf5_check(const char *path, const array_form *form)
{
    (void)form;
    return refuse(path);
}

bool netcdf_check(const char *path, const array_form *form)
{
    return hdf5_check(path, form);
}

bool hdf5_write(const output *out, const keyed_arrays *all)
{
    (void)all;
    return refuse(out->path);
}
