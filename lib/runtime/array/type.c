/* The element types of the public API. */
#include "base/type.h"

#include <string.h>

#include "base/error.h"

_Static_assert((int)GPUCL_FLOAT32 == (int)ELEMENT_F32 && (int)GPUCL_UINT64 == (int)ELEMENT_U64,
               "gpucl_type lists the element types in their order");

static bool is_type(gpucl_type type)
{
    return (unsigned)type <= GPUCL_COMPLEX128;
}

size_t gpucl_type_size(gpucl_type type)
{
    return is_type(type) ? element_size(type_element(type)) * (size_t)type_parts(type) : 0;
}

const char *gpucl_type_name(gpucl_type type)
{
    if (type_is_complex(type))
        return type == GPUCL_COMPLEX64 ? "complex64" : "complex128";
    return is_type(type) ? element_name(type_element(type)) : NULL;
}

gpucl_status gpucl_type_from_name(const char *name, gpucl_type *type)
{
    if (!name || !type)
        return FAIL_NULL(name ? "the place for the type" : "the name");
    for (gpucl_type each = GPUCL_FLOAT32; is_type(each); each++) {
        if (strcmp(name, gpucl_type_name(each)) == 0) {
            *type = each;
            return GPUCL_OK;
        }
    }
    return FAIL(GPUCL_ERROR_ARGUMENT,
                "unknown type '%s': the types are float16, float32, float64, complex64, complex128, bool, "
                "int8, uint8, int16, uint16, int32, uint32, int64 and uint64",
                name);
}
