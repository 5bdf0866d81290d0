/* One call of a kernel: its arguments and outputs, described for the translator and bound for the device.
 * Each kernel keeps one call's lists and fills them in again, so that a call allocates nothing. */
#ifndef GPUCL_RUNTIME_RUN_CALL_H
#define GPUCL_RUNTIME_RUN_CALL_H

#include "runtime/array/array.h"

/* Where an input's elements come from. */
typedef struct input_source {
    const gpucl_array *array; /* or NULL for a host array or a number */
    const char *host;         /* a host array's first element */
    array_layout host_layout;
    const char *host_low, *host_end; /* the memory that is borrowed for it */
    size_t lender;                   /* the input whose borrowed memory holds it too, or itself */
    memory_block held;               /* what this input has borrowed or uploaded */
} input_source;

typedef struct call {
    size_t input_capacity, output_capacity;
    kernel_input *inputs;
    input_source *sources;
    binding *input_bindings;
    double *numbers;
    int *miss_counts; /* translations that each number has caused */
    bool has_host_arrays;

    kernel_output *outputs;
    gpucl_array **output_arrays;
    binding *output_bindings;
} call;

typedef struct call_request {
    const gpucl_box *box; /* NULL for all cells */
    const gpucl_value *arguments;
    size_t argument_count;
    bool needs_data;          /* false if nothing will run */
    gpucl_array *const *into; /* the caller's outputs, one for each of the kernel's; or NULL */
} call_request;

void call_destroy(call *call);

gpucl_status describe_value(const gpucl_context *context, const gpucl_value *value, bool needs_data,
                            kernel_input *out);

/* Checks the call, and completes the kernel's translate_request. */
gpucl_status call_describe(gpucl_kernel *kernel, const call_request *request);

/* Chooses how the host arrays will reach the device, and sets their layouts to match. */
void call_place_host_arrays(gpucl_kernel *kernel);

/* Fills in the memory of `input_bindings`, and adds the inputs' histories to `history`. Whether or not it
 * succeeds, call_unbind_inputs() must follow. */
gpucl_status call_bind_inputs(gpucl_kernel *kernel, history *history);
void call_unbind_inputs(gpucl_kernel *kernel);

#endif
