/* A kernel: its source and settings, and the variants that have been translated from them. */
#ifndef GPUCL_RUNTIME_KERNEL_KERNEL_H
#define GPUCL_RUNTIME_KERNEL_KERNEL_H

#include "runtime/run/call.h"

typedef struct kernel_constant {
    const char *name;
    gpucl_value value;
    gpucl_array *array; /* owned; what `value` refers to, if it is an array */
    bool has_changed;
} kernel_constant;

struct gpucl_kernel {
    chain link;
    gpucl_context *context;
    const char *name;
    source_text source;
    library library;
    library visible; /* its own functions and the context's; empty until needed */

    /* Holds the settings, and between call_describe() and the end of a call, all the rest. */
    translate_request request;
    function_alias *aliases;
    kernel_constant *constants;
    size_t constant_count;
    kernel_output *maps; /* the result, then every sub-kernel, the bins included */
    size_t map_count;
    size_t bins_map; /* 0 for none */

    uint64_t revision;
    uint64_t seed;
    uint32_t next_run;
    bool is_tuning;
    int forced_candidate; /* or -1 */
    gpucl_progress_callback *progress;
    void *progress_data;

    call call;
    chain variants; /* the latest used first */
    double statistics[STATISTIC_COUNT];
};

/* As context_enter(), for the kernel's context. */
gpucl_status kernel_enter(const gpucl_kernel *kernel);
gpucl_status kernel_leave(const gpucl_kernel *kernel, gpucl_status status);

/* The rest need the context's lock. */
void kernel_destroy(gpucl_kernel *kernel);

/* For a change to anything that variants are told apart by. */
void kernel_revise(gpucl_kernel *kernel);

/* For a change to anything that variants are not told apart by. */
void kernel_forget_variants(gpucl_kernel *kernel);

size_t kernel_output_count(const gpucl_kernel *kernel);
const kernel_output *kernel_output_at(const gpucl_kernel *kernel, size_t index);

void plans_destroy(gpucl_context *context);

#endif
