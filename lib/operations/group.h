/* Programs for a GPU that start with group.cl, and are given their types and sizes as macros.
 *
 * Their WARP is as many work-items as a mask has bits. Only under HAS_WARPS is it taken for the hardware's
 * warp; elsewhere its members meet at barriers. */
#ifndef GPUCL_OPERATIONS_GROUP_H
#define GPUCL_OPERATIONS_GROUP_H

#include "operations/keys.h"
#include "operations/operation.h"

enum { LARGEST_GROUP = 256 };

typedef struct group_program {
    const char *source;
    int group_size; /* a power of two */
    char options[768];
} group_program;

group_program group_program_for(const operation *op, const char *source);

/* Each word is NAME=VALUE. */
void program_define(group_program *program, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Gives the program BITS, KEY, key_of() and bits_of(). */
void program_define_keys(group_program *program, element_type element, key_order order);

/* The OpenCL C type that moves so many bytes, up to 16. */
const char *unsigned_type(size_t size);

gpucl_status program_launch(operation *op, const group_program *program, const char *kernel,
                            int64_t group_count, const own_argument *arguments, size_t argument_count);

#define PROGRAM_LAUNCH(op, program, kernel, group_count, ...)                                                \
    program_launch(op, program, kernel, group_count, GPUCL_LIST(own_argument, __VA_ARGS__))

#endif
