#include "files/hdf5/packing.h"

#include <math.h>
#include <strings.h>

#include "files/failure.h"

typedef struct attribute {
    int count;   /* 0 if there is none, and negative if it is not what was wanted */
    size_t size; /* of each number */
} attribute;

static attribute read_numbers(hid_t dataset, const char *name, double *values, int most)
{
    if (h5.H5Aexists(dataset, name) <= 0)
        return (attribute){0};

    hid_t id = h5.H5Aopen(dataset, name, H5P_DEFAULT);
    hid_t space = h5.H5Aget_space(id), type = h5.H5Aget_type(id);
    hssize_t count = h5.H5Sget_simple_extent_npoints(space);
    bool is_read = count > 0 && count <= most && h5.H5Aread(id, *h5.native_types[GPUCL_FLOAT64], values) >= 0;
    attribute found = {is_read ? (int)count : -1, h5.H5Tget_size(type)};
    hdf5_close(type);
    hdf5_close(space);
    hdf5_close(id);
    return found;
}

/* Whether the attribute is text that starts so, in either case. */
static bool has_text(hid_t dataset, const char *name, const char *start)
{
    if (h5.H5Aexists(dataset, name) <= 0)
        return false;

    char fixed[128] = "", *variable = NULL;
    hid_t id = h5.H5Aopen(dataset, name, H5P_DEFAULT);
    hid_t space = h5.H5Aget_space(id), type = h5.H5Aget_type(id);
    if (h5.H5Tget_class(type) == H5T_STRING && h5.H5Sget_simple_extent_npoints(space) == 1 &&
        h5.H5Tget_size(type) < sizeof fixed)
        h5.H5Aread(id, type, h5.H5Tis_variable_str(type) > 0 ? (void *)&variable : fixed);
    bool matches = strncasecmp(variable ? variable : fixed, start, strlen(start)) == 0;
    h5.H5free_memory(variable);
    hdf5_close(type);
    hdf5_close(space);
    hdf5_close(id);
    return matches;
}

bool is_bare_dimension(hid_t dataset)
{
    return has_text(dataset, "NAME", "This is a netCDF dimension but not a netCDF variable");
}

/* What NetCDF writes for a missing number if a variable has no _FillValue. NaN if there is no such thing. */
static double default_fill(hid_t dataset, gpucl_type stored)
{
    if (h5.H5Aexists(dataset, "DIMENSION_LIST") <= 0 && h5.H5Aexists(dataset, "_Netcdf4Dimid") <= 0)
        return NAN;
    switch (stored) {
    case GPUCL_FLOAT32:
    case GPUCL_FLOAT64: return 9.9692099683868690e+36;
    case GPUCL_INT16: return -INT16_MAX;
    case GPUCL_UINT16: return UINT16_MAX;
    case GPUCL_INT32: return -INT32_MAX;
    case GPUCL_UINT32: return UINT32_MAX;
    default: return NAN;
    }
}

static void find_missing(hid_t dataset, gpucl_type stored, packing *found)
{
    found->missing[0] = found->wrap > 0 ? NAN : default_fill(dataset, stored);
    read_numbers(dataset, "_FillValue", found->missing, 1);
    found->missing_count = !isnan(found->missing[0]);

    attribute others =
        read_numbers(dataset, "missing_value", found->missing + found->missing_count, MOST_MISSING_VALUES);
    if (others.count > 0)
        found->missing_count += others.count;
    for (int i = 0; stored == GPUCL_FLOAT32 && i < found->missing_count; i++)
        found->missing[i] = (float)found->missing[i];
}

bool find_packing(const char *path, hid_t dataset, gpucl_type stored, packing *found)
{
    *found = (packing){.type = stored, .read_as = stored, .scale = 1};
    if (type_is_complex(stored) || stored == GPUCL_BOOL)
        return true;

    attribute scale = read_numbers(dataset, "scale_factor", &found->scale, 1);
    attribute offset = read_numbers(dataset, "add_offset", &found->offset, 1);
    if (scale.count < 0 || offset.count < 0)
        return FAIL("%s: the dataset's scale_factor or add_offset is not one number", path);

    size_t size = gpucl_type_size(stored);
    if (gpucl_type_name(stored)[0] == 'i' && has_text(dataset, "_Unsigned", "true")) {
        find_type('u', size, &found->type);
        found->wrap = ldexp(1, 8 * (int)size);
    }
    found->is_scaled = scale.count || offset.count;
    if (found->is_scaled) {
        bool is_narrow = (size < sizeof(float) || stored == GPUCL_FLOAT32) && scale.size <= sizeof(float) &&
                         offset.size <= sizeof(float);
        found->type = found->read_as = is_narrow ? GPUCL_FLOAT32 : GPUCL_FLOAT64;
    }
    if (found->type == GPUCL_FLOAT32 || found->type == GPUCL_FLOAT64)
        find_missing(dataset, stored, found);
    return true;
}

void unpack(const packing *packing, host_array *array)
{
    if (!packing->is_scaled && packing->missing_count == 0)
        return;
    for (int64_t i = 0, count = form_count(&array->form); i < count; i++) {
        double value = element_value(packing->type, array->elements, i);
        for (int each = 0; each < packing->missing_count; each++)
            if (value == packing->missing[each])
                value = NAN;
        if (packing->is_scaled)
            value = (value < 0 ? value + packing->wrap : value) * packing->scale + packing->offset;
        set_real_element(packing->type, array->elements, i, value);
    }
}
