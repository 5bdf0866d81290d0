/* From an argument or a constant to what the translator is told of it. */
#ifndef GPUCL_RUNTIME_KERNEL_INPUT_H
#define GPUCL_RUNTIME_KERNEL_INPUT_H

#include "runtime/array/array.h"

/* Refuses NULL, and an array of another context. */
gpucl_status check_array(const gpucl_context *context, const gpucl_array *array);

/* Without `needs_data`, a host array may be a mere shape. */
gpucl_status describe_value(const gpucl_context *context, const gpucl_value *value, bool needs_data,
                            kernel_input *out);

#endif
