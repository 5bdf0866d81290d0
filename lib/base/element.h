/* The types that an array's elements can have. */
#ifndef GPUCL_BASE_ELEMENT_H
#define GPUCL_BASE_ELEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* X(code, NumPy's name, OpenCL C's name, bytes) */
#define ELEMENT_TYPES(X)                                                                                     \
    X(ELEMENT_F32, "float32", "float", 4)                                                                    \
    X(ELEMENT_F64, "float64", "double", 8)                                                                   \
    X(ELEMENT_BOOL, "bool", "uchar", 1)                                                                      \
    X(ELEMENT_I8, "int8", "char", 1)                                                                         \
    X(ELEMENT_U8, "uint8", "uchar", 1)                                                                       \
    X(ELEMENT_I16, "int16", "short", 2)                                                                      \
    X(ELEMENT_U16, "uint16", "ushort", 2)                                                                    \
    X(ELEMENT_I32, "int32", "int", 4)                                                                        \
    X(ELEMENT_U32, "uint32", "uint", 4)                                                                      \
    X(ELEMENT_I64, "int64", "long", 8)                                                                       \
    X(ELEMENT_F16, "float16", "ushort", 2)                                                                   \
    X(ELEMENT_U64, "uint64", "ulong", 8)

typedef enum element_type {
#define X(code, name, opencl_name, bytes) code,
    ELEMENT_TYPES(X)
#undef X
} element_type;

size_t element_size(element_type type);
const char *element_name(element_type type);
const char *element_opencl_name(element_type type);

static inline bool element_is_float(element_type type)
{
    return type == ELEMENT_F32 || type == ELEMENT_F64 || type == ELEMENT_F16;
}

/* A float16's bits. The second rounds to nearest even. */
float half_to_float(uint16_t bits);
uint16_t half_from_double(double number);

/* As lgamma(), which is not safe in threads. */
double log_gamma(double number);

/* Unlike ==, this tells 0 from -0 and finds NaN the same as itself. */
bool is_same_number(double a, double b);

#endif
