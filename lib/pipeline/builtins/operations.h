/* The array operations, as members of `gpu`. */
#ifndef GPUCL_PIPELINE_BUILTINS_OPERATIONS_H
#define GPUCL_PIPELINE_BUILTINS_OPERATIONS_H

#include "cluster/operations/operations.h"
#include "pipeline/host.h"

/* Lends the call's argument as an array of any strides. Numbers and lists are float64. */
gpucl_array *operand_array(host *host, host_call call, size_t index);

/* An axis as the C API takes it, which checks it against the array. */
int operand_axis(host *host, host_value axis);

/* Checks an operation's status, and gives its array as a value. `object` is a new HOST_ARRAY, made before the
 * operation so that no failure can lose the array. */
host_value operation_value(host *host, host_object *object, gpucl_status status, gpucl_array *made);

/* Whether the ranks of a cluster must work on it together. */
bool operand_is_split(const host *host, const gpucl_array *array);

/* Warns, once for each place, that whole lines of a split array had to be gathered. */
void warn_of_gathering(host *host, host_call call, const char *reason);

/* The builtin's code is an axis_operation. */
host_value call_along_axis(host *host, host_call call);
host_value call_compress(host *host, host_call call);
host_value call_reshape(host *host, host_call call);
host_value call_transpose(host *host, host_call call);
host_value call_slice(host *host, host_call call);
host_value call_full(host *host, host_call call);

#endif
