/* One call of a kernel: its arguments and outputs, described for the translator and bound for the device.
 * Its lists are in the context's memory, so a call is valid only until the context's lock is let go. */
#ifndef GPUCL_RUNTIME_RUN_CALL_H
#define GPUCL_RUNTIME_RUN_CALL_H

#include "runtime/kernel/kernel.h"

/* A number that has caused so many translations is taken to keep changing. */
enum { MISSES_BEFORE_LOOSE = 3 };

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
    gpucl_kernel *kernel;
    translate_request request;
    variant *variant; /* that serves it, once one is selected */

    kernel_input *inputs;
    input_source *sources;
    binding *input_bindings;
    double *numbers;
    bool has_host_arrays;
    bool is_collective; /* all ranks make it together */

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
    const bool *is_literal;   /* for each argument, whether to write it into the program; or NULL */
} call_request;

/* Checks the call, and builds its translate_request. */
gpucl_status call_describe(gpucl_kernel *kernel, const call_request *request, call *call);

/* A copy that lasts, with its lists in memory of that size. */
size_t call_lists_size(const translate_request *request);
void call_copy(const call *original, void *lists, call *copy);

#endif
