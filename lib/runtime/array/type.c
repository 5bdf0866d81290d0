/* The element types of the public API. */
#include <string.h>

#include "base/element.h"
#include "base/error.h"

_Static_assert((int)GPUCL_FLOAT32 == (int)ELEMENT_F32 && (int)GPUCL_INT64 == (int)ELEMENT_I64,
               "gpucl_type lists the element types in their order");

static bool is_type(gpucl_type type)
{
    return (unsigned)type <= GPUCL_INT64;
}

size_t gpucl_type_size(gpucl_type type)
{
    return is_type(type) ? element_size((element_type)type) : 0;
}

const char *gpucl_type_name(gpucl_type type)
{
    return is_type(type) ? element_name((element_type)type) : NULL;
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
                "unknown type '%s': the types are float32, float64, bool, int8, uint8, int16, uint16, int32, "
                "uint32 and int64",
                name);
}
