/* Kernels as a pipeline's values, and how a call of one becomes a run. */
#ifndef GPUCL_PIPELINE_KERNELS_H
#define GPUCL_PIPELINE_KERNELS_H

#include "pipeline/host.h"

/* The items of a HOST_KERNEL. The last five are records: of lists of extents, and then of numbers. */
enum {
    KERNEL_BODY,
    KERNEL_SUB_KERNELS,
    KERNEL_CONSTANTS,
    KERNEL_FUNCTIONS,
    KERNEL_SCATTERS,
    KERNEL_TYPES,
    KERNEL_REDUCTIONS,
    KERNEL_BINS,
    KERNEL_NAMED_BOUNDS,
    KERNEL_ITEM_COUNT
};

/* Its data. */
typedef struct kernel_options {
    kernel_defaults own;
    bool has_seed, has_bounds, graphical;
    uint32_t runs; /* since its own seed was set */
    size_t axis_count;
    int64_t extent[AXIS_COUNT];
} kernel_options;

/* settings.c */
extern const host_builtin kernel_setters[];
void kernel_apply_settings(host *host, host_object *kernel, host_value settings);
void require_named_function(host *host, host_value function);
host_value copy_constants(host *host, host_value constants);

/* builtins/gpu.c */
extern const host_builtin program_setters[];
host_object *program_body(const host_object *program);
host_value program_call(host *host, host_object *program, host_call call);

/* capture.c: all that one call of a kernel can see. Each call reuses the lists. */
typedef struct captured_input {
    host_value value;
    bool is_constant;
} captured_input;

typedef struct captured_closure {
    const host_object *closure;
    size_t first_part;
} captured_closure;

typedef struct capture {
    LIST(seen_value) seen;
    LIST(captured_input) inputs;
    LIST(captured_closure) closures;
    LIST(host_value) added; /* the functions that the kernel may call by name, the latest last */
    bool has_float64;

    LIST(int64_t) settings; /* with `seen`, all that tells one gpucl_kernel from another */
    LIST(gpucl_value) values;
    LIST(gpucl_array *) outputs;
    LIST(gpucl_array **) places;
} capture;

void capture_call(host *host, const host_object *kernel, host_call call);
/* Its name; NULL for a pattern, or past the last. */
const char *plain_parameter(const syntax_function *function, size_t index);

/* set_up.c: from a kernel's settings to a gpucl_kernel's. */
gpucl_precision kernel_precision(const host *host, const host_object *kernel);
/* Fills in the capture's `settings`. */
void kernel_list_settings(host *host, const host_object *kernel, gpucl_precision precision);
void kernel_set_up(host *host, const host_object *kernel, gpucl_precision precision, gpucl_kernel *made);
/* Sets the extents, which may differ between the calls that share a gpucl_kernel. */
void kernel_set_extents(host *host, const host_object *kernel, gpucl_kernel *made);

typedef struct first_number {
    double number;
    bool differs_by_run;
} first_number;

/* kernel_cache.c. A pipeline keeps the kernels that it used last, from run to run. */
typedef struct cached_kernel {
    chain link;
    uint64_t hash;
    seen_value *seen;
    size_t seen_count;
    int64_t *settings;
    size_t setting_count;
    gpucl_kernel *kernel;
    bool is_set_up;
    uint64_t last_run; /* of the pipeline, from 1 */

    /* By input. A constant is written into the program until it changes. Each run starts afresh, so that
     * equal runs use equal programs, unless runs have started with different values. */
    first_number *first_numbers;
    bool *is_literal;
} cached_kernel;

/* Finds the one for the capture, or makes one whose kernel has only its source. */
gpucl_status kernel_cache_get(gpucl_pipeline *pipeline, const capture *capture, cached_kernel **out);
/* Drops any that a failed run did not finish setting up. */
void kernel_cache_drop_unfinished(gpucl_pipeline *pipeline);
void kernel_cache_clear(gpucl_pipeline *pipeline);

/* kernel_call.c */
host_value kernel_call(host *host, host_object *kernel, host_call call);

#endif
