/* A kernel: its source and settings, and the variants that have been translated from them. */
#ifndef GPUCL_RUNTIME_KERNEL_KERNEL_H
#define GPUCL_RUNTIME_KERNEL_KERNEL_H

#include "runtime/array/array.h"

typedef struct kernel_constant {
    const char *name;
    gpucl_value value;
    gpucl_array *array; /* owned; what `value` refers to, if it is an array */
    bool has_changed;
} kernel_constant;

/* The settings that each call copies into its translate_request. */
typedef struct kernel_settings {
    const char *entry;      /* or NULL */
    const seen_value *seen; /* borrowed from the pipeline that made the kernel; or NULL */
    size_t seen_count;
    function_alias *aliases;
    size_t alias_count;
    const char *bins_function; /* or NULL */
    int64_t bin_count;
    int axis_count; /* 0 until the output is set */
    int64_t extent[AXIS_COUNT];
    precision precision;
    math_setting math;
    axis_bounds bounds;
    named_bounds *own_bounds;
    size_t own_bounds_count;
    bool graphical, traps_nan;
    bool has_max_iterations;
    int64_t max_iterations;
    bool verify_ir, print_ir;
} kernel_settings;

struct gpucl_kernel {
    chain link;
    gpucl_context *context;
    const char *name;
    source_text source;
    library library;
    library visible; /* its own functions and the context's; empty until needed */

    kernel_settings settings;
    kernel_constant *constants;
    size_t constant_count;
    kernel_output *named; /* "result", and then every key that has been added, set or returned */
    size_t named_count;
    size_t *order; /* the outputs, as places in `named` */
    size_t output_count, result_count;
    size_t bins_map; /* in `named`; 0 for none */

    uint64_t revision, generation; /* the second changes only when its variants are forgotten */
    uint64_t seed;
    uint32_t next_run; /* since the seed was set */
    uint64_t runs_before_seed;
    bool is_tuning;
    int forced_candidate; /* or -1 */
    gpucl_progress_callback *progress;
    void *progress_data;
    log_sink log;

    int held_runs;
    chain variants, digests;
    int *miss_counts; /* for each input, the translations that changes of its number have caused */
    size_t miss_counts_size;
    double statistics[STATISTIC_COUNT];
};

/* gpucl_kernel_create(), for a kernel that its name places at `line` of the source. */
gpucl_status kernel_create(gpucl_context *context, source_text source, int line, gpucl_kernel **kernel);

/* As context_enter(), for the kernel's context. */
gpucl_status kernel_enter(const gpucl_kernel *kernel);
gpucl_status kernel_leave(const gpucl_kernel *kernel, gpucl_status status);

/* The rest need the context's lock. */
void kernel_destroy(gpucl_kernel *kernel);

/* Call this after changing something that variants are matched on, such as the extent. They stay valid. */
void kernel_revise(gpucl_kernel *kernel);

/* Call this after any other change that affects translation. Runs that are held back are queued first. */
void kernel_forget_variants(gpucl_kernel *kernel);

static inline const kernel_output *kernel_output_at(const gpucl_kernel *kernel, size_t index)
{
    return &kernel->named[kernel->order[index]];
}

/* Takes the keys that a translation has found the kernel to return. */
gpucl_status kernel_adopt_result_keys(gpucl_kernel *kernel, const char *const *keys, size_t count);

/* Once those are known, refuses a type or reduction that was set for some other key. */
gpucl_status kernel_check_output_settings(const gpucl_kernel *kernel);

#endif
