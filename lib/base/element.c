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

enum {
    HALF_FRACTION_BITS = 10,
    HALF_LEAST_EXPONENT = -14,
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_NAN = 0x7e00
};

float half_to_float(uint16_t bits)
{
    int size = bits & ~HALF_SIGN, binades = size >> HALF_FRACTION_BITS;
    int above = binades ? binades - 1 : 0;
    float found = size > HALF_INFINITY    ? NAN
                  : size == HALF_INFINITY ? INFINITY
                                          : ldexpf((float)(size - (above << HALF_FRACTION_BITS)),
                                                   above + HALF_LEAST_EXPONENT - HALF_FRACTION_BITS);

    return bits & HALF_SIGN ? -found : found;
}

uint16_t half_from_double(double number)
{
    int sign = signbit(number) ? HALF_SIGN : 0;
    double size = fabs(number);

    if (!(size < 0x1p16))
        return (uint16_t)(isnan(number) ? HALF_NAN : sign | HALF_INFINITY);
    int exponent = size < ldexp(1, HALF_LEAST_EXPONENT) ? HALF_LEAST_EXPONENT : ilogb(size);
    double steps = ldexp(size, HALF_FRACTION_BITS - exponent);

    /* Unlike rint(), this does not depend on the caller's rounding mode. */
    steps -= remainder(steps, 1);
    return (uint16_t)(sign | (((exponent - HALF_LEAST_EXPONENT) << HALF_FRACTION_BITS) + (int)steps));
}

double log_gamma(double number)
{
    int sign;

    return lgamma_r(number, &sign);
}

bool is_same_number(double a, double b)
{
    return a == b ? !signbit(a) == !signbit(b) : isnan(a) && isnan(b);
}
