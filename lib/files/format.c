#include "files/format.h"

#include <string.h>
#include <strings.h>

#include "files/hdf5/datasets.h"
#include "files/json/json.h"
#include "files/numpy/npy.h"
#include "files/numpy/npz.h"
#include "files/png/picture.h"
#include "files/table/table.h"

static const format npy = {GPUCL_FILE_NPY, .read = npy_read, .write = npy_write};
static const format npz = {GPUCL_FILE_NPZ, .has_parts = true, .read = npz_read, .check = npz_check,
                           .write_all = npz_write};
static const format json = {GPUCL_FILE_JSON, .has_parts = true, .read = json_read, .write = json_write};
static const format table = {GPUCL_FILE_TABLE, .has_parts = true, .read = table_read, .check = table_check,
                             .write = table_write};
static const format png = {GPUCL_FILE_PNG, .read = picture_read, .check = picture_check,
                           .write = picture_write};
static const format hdf5 = {GPUCL_FILE_HDF5,   .has_parts = true,   .needs_name = true,
                            .read = hdf5_read, .check = hdf5_check, .write_all = hdf5_write};
static const format netcdf = {GPUCL_FILE_HDF5,   .has_parts = true,     .needs_name = true,
                              .read = hdf5_read, .check = netcdf_check, .write_all = hdf5_write};

static const struct {
    const char *text;
    const format *format;
} extensions[] = {{".npy", &npy},   {".npz", &npz},   {".json", &json}, {".csv", &table},
                  {".tsv", &table}, {".txt", &table}, {".dat", &table}, {".png", &png},
                  {".h5", &hdf5},   {".hdf5", &hdf5}, {".nc", &netcdf}, {".nc4", &netcdf}};

const char known_extensions[] = ".npy, .npz, .json, .csv, .tsv, .txt, .dat, .png, .h5, .hdf5, .nc or .nc4";

static const format *format_ending(const char *path, size_t length)
{
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        size_t size = strlen(extensions[i].text);
        if (length >= size && strncasecmp(path + length - size, extensions[i].text, size) == 0)
            return extensions[i].format;
    }
    return NULL;
}

/* A colon starts a part only straight after an extension, so names such as 12:30.npy work. */
const format *format_of(const char *path, size_t *length)
{
    const format *whole = format_ending(path, *length = strlen(path));

    /* Any path at all may name one of these, such as run.dat:1/u.npy. */
    if (whole && !whole->has_parts)
        return whole;
    for (*length = strcspn(path, ":");; *length += 1 + strcspn(path + *length + 1, ":")) {
        const format *found = format_ending(path, *length);
        if (found || !path[*length])
            return found;
    }
}

gpucl_file_format gpucl_file_format_of(const char *path)
{
    size_t length;
    const format *found = path ? format_of(path, &length) : NULL;

    return found ? found->code : GPUCL_FILE_UNKNOWN;
}
