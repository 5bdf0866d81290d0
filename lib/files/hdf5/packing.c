#include "files/hdf5/packing.h"

#include <math.h>

/* Returns the size in bytes of an attribute that is one number. Otherwise returns 0, and leaves `*value`. */
static size_t read_attribute(hid_t dataset, const char *name, double *value)
{
    if (h5.H5Aexists(dataset, name) <= 0)
        return 0;

    hid_t attribute = h5.H5Aopen(dataset, name, H5P_DEFAULT);
    hid_t space = h5.H5Aget_space(attribute), type = h5.H5Aget_type(attribute);
    bool is_read = h5.H5Sget_simple_extent_npoints(space) == 1 &&
                   h5.H5Aread(attribute, *h5.native_types[GPUCL_FLOAT64], value) >= 0;
    size_t size = is_read ? h5.H5Tget_size(type) : 0;
    hdf5_close(type);
    hdf5_close(space);
    hdf5_close(attribute);
    return size;
}

packing find_packing(hid_t dataset, gpucl_type stored)
{
    packing found = {.type = stored, .scale = 1, .missing = {NAN, NAN}};
    if (is_complex(stored) || stored == GPUCL_BOOL)
        return found;

    size_t scale_size = read_attribute(dataset, "scale_factor", &found.scale);
    size_t offset_size = read_attribute(dataset, "add_offset", &found.offset);
    found.is_scaled = scale_size || offset_size;
    if (found.is_scaled) {
        bool is_narrow = gpucl_type_size(stored) < sizeof(float) || stored == GPUCL_FLOAT32;
        found.type = is_narrow && scale_size <= sizeof(float) && offset_size <= sizeof(float) ? GPUCL_FLOAT32
                                                                                              : GPUCL_FLOAT64;
    }
    if (found.type != GPUCL_FLOAT32 && found.type != GPUCL_FLOAT64)
        return found;

    static const char *const names[] = {"_FillValue", "missing_value"};
    for (int i = 0; i < 2; i++) {
        read_attribute(dataset, names[i], &found.missing[i]);
        if (stored == GPUCL_FLOAT32)
            found.missing[i] = (float)found.missing[i];
        found.has_missing |= !isnan(found.missing[i]);
    }
    return found;
}

void unpack(const packing *packing, host_array *array)
{
    if (!packing->is_scaled && !packing->has_missing)
        return;
    for (int64_t i = 0, count = form_count(&array->form); i < count; i++) {
        double value = element_value(packing->type, array->elements, i);
        if (value == packing->missing[0] || value == packing->missing[1])
            value = NAN;
        else if (packing->is_scaled)
            value = value * packing->scale + packing->offset;
        set_real_element(packing->type, array->elements, i, value);
    }
}
