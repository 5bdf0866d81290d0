#include "files/hdf5/types.h"

#include <string.h>

static hid_t half_type(void)
{
    hid_t type = h5.H5Tcopy(*h5.native_types[GPUCL_FLOAT32]);

    h5.H5Tset_fields(type, 15, 10, 5, 0, 10);
    h5.H5Tset_size(type, 2);
    h5.H5Tset_ebias(type, 15);
    return type;
}

static hid_t bool_type(void)
{
    hid_t type = h5.H5Tenum_create(*h5.native_types[GPUCL_INT8]);

    h5.H5Tenum_insert(type, "FALSE", &(int8_t){0});
    h5.H5Tenum_insert(type, "TRUE", &(int8_t){1});
    return type;
}

static hid_t complex_type(gpucl_type part, hid_t stored)
{
    size_t size = gpucl_type_size(part);
    hid_t type = h5.H5Tcreate(H5T_COMPOUND, 2 * size);

    for (unsigned i = 0; i < 2; i++) {
        char *name = stored < 0 ? NULL : h5.H5Tget_member_name(stored, i);
        h5.H5Tinsert(type, name ? name : i ? "i" : "r", i * size, *h5.native_types[part]);
        h5.H5free_memory(name);
    }
    return type;
}

hid_t hdf5_type_of(gpucl_type type, hid_t stored)
{
    if (type_is_complex(type))
        return complex_type(type_of_parts(type), stored);
    if (type == GPUCL_BOOL)
        return bool_type();
    return type == GPUCL_FLOAT16 ? half_type() : h5.H5Tcopy(*h5.native_types[type]);
}

/* `names` are between spaces. */
static bool is_member_among(hid_t stored, unsigned index, const char *names)
{
    char *name = h5.H5Tget_member_name(stored, index), spaced[16];

    snprintf(spaced, sizeof spaced, " %s ", name ? name : "");
    h5.H5free_memory(name);
    return strstr(names, spaced) != NULL;
}

static bool is_pair(hid_t stored, const char *first_names, const char *second_names)
{
    return h5.H5Tget_nmembers(stored) == 2 && is_member_among(stored, 0, first_names) &&
           is_member_among(stored, 1, second_names);
}

static bool holds_complex(hid_t stored)
{
    return is_pair(stored, " r re real R Re Real ", " i im imag I Im Imag ") &&
           h5.H5Tget_member_class(stored, 0) == H5T_FLOAT && h5.H5Tget_member_class(stored, 1) == H5T_FLOAT;
}

/* The first letter of the type's name; or 0. */
static char kind_of(hid_t stored)
{
    switch (h5.H5Tget_class(stored)) {
    case H5T_INTEGER: return h5.H5Tget_sign(stored) == H5T_SGN_NONE ? 'u' : 'i';
    case H5T_FLOAT: return 'f';
    case H5T_ENUM: return is_pair(stored, " FALSE ", " TRUE ") ? 'b' : 0;
    case H5T_COMPOUND: return holds_complex(stored) ? 'c' : 0;
    default: return 0;
    }
}

bool type_of_hdf5(hid_t stored, gpucl_type *type)
{
    return find_type(kind_of(stored), h5.H5Tget_size(stored), type);
}
