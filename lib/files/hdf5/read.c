/* Finds a dataset in an HDF5 file, and reads it. */
#include <inttypes.h>
#include <limits.h>

#include "files/failure.h"
#include "files/hdf5/datasets.h"
#include "files/hdf5/packing.h"
#include "files/hdf5/types.h"
#include "files/name_list.h"

/* What was never written reads as a fill value, so a small file can claim any size. Past the first figure, a
 * dataset must be stored in a share of its size that compression could explain. */
enum { MOST_UNBACKED_BYTES = 64 << 20, MOST_COMPRESSION = 10000 };

typedef struct catalogue {
    name_list names;
    char last[PATH_MAX];
} catalogue;

/* Negative if there is none of that name. */
static hid_t open_dataset(hid_t group, const char *name)
{
    hid_t object = h5.H5Oopen(group, name, H5P_DEFAULT);

    if (object < 0 || (h5.H5Iget_type(object) == H5I_DATASET && !is_bare_dimension(object)))
        return object;
    hdf5_close(object);
    return -1;
}

static herr_t list_dataset(hid_t group, const char *name, const H5L_info_t *link, void *user_data)
{
    catalogue *found = user_data;
    hid_t dataset = link->type == H5L_TYPE_HARD ? open_dataset(group, name) : -1;

    if (dataset >= 0) {
        snprintf(found->last, sizeof found->last, "/%s", name);
        name_list_add(&found->names, found->last, strlen(found->last));
    }
    hdf5_close(dataset);
    return 0;
}

static bool find_dataset(const input *in, hid_t file, hid_t *dataset)
{
    catalogue found = {0};

    *dataset = in->part ? open_dataset(file, in->part) : -1;
    if (*dataset >= 0)
        return true;
    if (h5.H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, list_dataset, &found) < 0)
        return hdf5_fail("read", in->path);
    if (in->part || found.names.count != 1)
        return refuse_part(in, "dataset", &found.names);
    *dataset = open_dataset(file, found.last);
    return *dataset >= 0 || hdf5_fail("read", in->path);
}

static bool read_shape(const input *in, hid_t dataset, array_form *form)
{
    hsize_t shape[H5S_MAX_RANK];
    hid_t space = h5.H5Dget_space(dataset);
    int rank = h5.H5Sget_simple_extent_dims(space, shape, NULL);
    bool is_null = rank == 0 && h5.H5Sget_simple_extent_npoints(space) == 0;
    bool ok = rank >= 0 || hdf5_fail("read", in->path);

    hdf5_close(space);
    if (!ok)
        return false;
    if (is_null)
        return FAIL("%s: the dataset has no shape and no data", in->path);
    if (rank > GPUCL_MAX_RANK)
        return FAIL("%s: the dataset has more than %d axes", in->path, GPUCL_MAX_RANK);
    form->rank = (size_t)rank;
    for (int axis = 0; axis < rank; axis++)
        form->shape[axis] = (int64_t)shape[axis];
    return true;
}

static bool check_is_stored(const input *in, hid_t dataset, const array_form *form)
{
    int64_t size = form_size(form);

    if (size < 0)
        return FAIL("%s: the dataset's shape is too large", in->path);
    return size <= MOST_UNBACKED_BYTES ||
           (hsize_t)size / MOST_COMPRESSION <= h5.H5Dget_storage_size(dataset) ||
           FAIL("%s: the dataset claims %" PRId64 " bytes, and the file holds almost none of them", in->path,
                size);
}

static bool read_dataset(const input *in, hid_t dataset, hid_t stored, host_array *out)
{
    array_form form = {0};

    if (!type_of_hdf5(stored, &form.type))
        return FAIL("%s: the dataset holds strings, records or another type that an array cannot have",
                    in->path);
    packing packing;
    if (!find_packing(in->path, dataset, form.type, &packing))
        return false;
    form.type = packing.type;
    if (!read_shape(in, dataset, &form) || !check_is_stored(in, dataset, &form) ||
        !host_array_create(out, &form))
        return false;

    hid_t type = hdf5_type_of(packing.read_as, stored);
    bool ok = form_count(&form) == 0 ||
              h5.H5Dread(dataset, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, out->elements) >= 0 ||
              hdf5_fail("read", in->path);
    hdf5_close(type);
    if (ok)
        unpack(&packing, out);
    return ok;
}

static bool read_file(const input *in, host_array *out)
{
    hid_t file = h5.H5Fopen(in->path, H5F_ACC_RDONLY, H5P_DEFAULT), dataset = -1;
    if (file < 0)
        return hdf5_fail("read", in->path);

    bool ok = find_dataset(in, file, &dataset);
    hid_t stored = ok ? h5.H5Dget_type(dataset) : -1;
    ok = ok && read_dataset(in, dataset, stored, out);
    hdf5_close(stored);
    hdf5_close(dataset);
    hdf5_close(file);
    return ok;
}

bool hdf5_read(const input *in, host_array *out)
{
    char start[3];

    if (in->size < 0)
        return FAIL("cannot read %s: an HDF5 file must be a regular file", in->path);
    if (fread(start, 1, sizeof start, in->stream) == sizeof start && memcmp(start, "CDF", sizeof start) == 0)
        return FAIL("%s is classic NetCDF, and only NetCDF-4 is read: convert it with nccopy -k nc4",
                    in->path);
    if (!hdf5_enter(in->path))
        return false;
    bool ok = read_file(in, out);
    hdf5_leave();
    return ok;
}
