/* Takes the place of each format whose library the build lacks. */
#include "files/failure.h"
#include "files/hdf5/datasets.h"
#include "files/json/json.h"
#include "files/numpy/npz.h"
#include "files/png/picture.h"
#include "files/table/number.h"

#define REFUSE(path, library)                                                                                \
    (set_failure(GPUCL_ERROR_UNSUPPORTED,                                                                    \
                 "%s needs the " library " library, and gpucl was built without it", path),                  \
     false)

#ifndef GPUCL_HAS_HDF5
bool hdf5_read(const input *in, host_array *out)
{
    (void)out;
    return REFUSE(in->path, "HDF5");
}

bool hdf5_check(const char *path, const array_form *form)
{
    (void)form;
    return REFUSE(path, "HDF5");
}

bool netcdf_check(const char *path, const array_form *form)
{
    return hdf5_check(path, form);
}

bool hdf5_write(const output *out, const keyed_arrays *all)
{
    (void)all;
    return hdf5_check(out->path, NULL);
}
#endif

#ifndef GPUCL_HAS_PNG
bool picture_read(const input *in, host_array *out)
{
    (void)out;
    return picture_check(in->path, NULL);
}

bool picture_check(const char *path, const array_form *form)
{
    (void)form;
    return REFUSE(path, "libpng");
}

bool picture_write(const output *out, const host_array *array)
{
    return picture_check(out->path, &array->form);
}
#endif

#ifndef GPUCL_HAS_ZIP
bool npz_read(const input *in, host_array *out)
{
    (void)out;
    return npz_check(in->path, NULL);
}

bool npz_check(const char *path, const array_form *form)
{
    (void)form;
    return REFUSE(path, "minizip");
}

bool npz_write(const output *out, const keyed_arrays *all)
{
    (void)all;
    return npz_check(out->path, NULL);
}
#endif

#ifndef GPUCL_HAS_JSON
bool json_read(const input *in, host_array *out)
{
    (void)out;
    return REFUSE(in->path, "json-c");
}

/* Numbers and booleans are still taken, since the command has no other way to pass them. */
bool json_read_literal(const char *text, host_array *out)
{
    bool is_boolean = strcmp(text, "true") == 0 || strcmp(text, "false") == 0;
    double number = *text == 't';

    if (!is_boolean &&
        (strchr(text, ',') || parse_number((field){text, strlen(text)}, &number) == NOT_A_NUMBER))
        return FAIL(
            "'%.60s' is not a %s file, a number or a boolean; other JSON needs the json-c library, and "
            "gpucl was built without it",
            text, known_extensions);
    if (!host_array_create(out, &(array_form){.type = is_boolean ? GPUCL_BOOL : GPUCL_FLOAT64}))
        return false;
    if (is_boolean)
        *(uint8_t *)out->elements = number != 0;
    else
        *(double *)out->elements = number;
    return true;
}
#endif
