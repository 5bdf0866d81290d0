#include "base/element.h"

#include <math.h>

static const struct {
    const char *name, *opencl_name;
    size_t size;
} elements[] = {
#define X(code, name, opencl_name, bytes) [code] = {name, opencl_name, bytes},
    ELEMENT_TYPES(X)
#undef X
};

size_t element_size(element_type type)
{
    return elements[type].size;
}

const char *element_name(element_type type)
{
    return elements[type].name;
}

const char *element_opencl_name(element_type type)
{
    return elements[type].opencl_name;
}

bool is_same_number(double a, double b)
{
    return a == b ? !signbit(a) == !signbit(b) : isnan(a) && isnan(b);
}
