/* A variant is a kernel translated for one request. It is shared, and may outlive its kernel.
 * These functions need the context's lock. */
#ifndef GPUCL_RUNTIME_KERNEL_VARIANT_H
#define GPUCL_RUNTIME_KERNEL_VARIANT_H

#include "base/chain.h"
#include "runtime/array/pool.h"

typedef struct variant {
    chain link;
    int references; /* the kernel's list, runs that may yet fail, and gpucl_plans */
    plan *plan;
    size_t candidate;
    executable *executable;     /* NULL until it is loaded */
    bool is_ready;              /* nothing is left to compile for a run */
    bool is_ready_for_progress; /* nor for one that reports its progress */
    bool has_run, has_warned, is_tuned;
    bool is_credited; /* its build has been counted towards those of fused groups */
    double bytes_read, bytes_written;
    const char *kernel_name;
    uint64_t identity; /* of a digest */

    /* What tells it from the kernel's other variants. */
    device_class device_kind;
    int axis_count;
    int64_t extent[AXIS_COUNT];
    cell_box box;
    size_t input_count, output_count;
    kernel_input *inputs;
    kernel_output *outputs;

    memory_block *scratch; /* room for a run to list its scratch memory in */
    device_memory **scratch_memory;
} variant;

/* Takes over `plan`, unless there is no memory and it returns NULL. The variant has one reference. */
variant *variant_create(const translate_request *request, plan *plan, const char *kernel_name);
void variant_release(backend *backend, variant *variant);

/* Takes it out of its kernel's list, and releases that reference. */
void variant_drop(backend *backend, variant *variant);

/* Whether it serves `request`, if it also serves each of that one's numbers. */
bool variant_serves_shapes(const variant *variant, const translate_request *request);
bool variant_serves_number(const variant *variant, const translate_request *request, size_t index);

size_t variant_scratch_bytes(const variant *variant);

/* Builds all that a run needs. */
gpucl_status variant_load(memory_pool *pool, variant *variant, const translate_request *request,
                          bool reports_progress, double *statistics);

/* Queues one run. It fills in the scratch memory of `arguments`. */
gpucl_status variant_run(memory_pool *pool, variant *variant, run_arguments *arguments);

#endif
