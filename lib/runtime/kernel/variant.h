/* A variant is a kernel translated for one request. Each kernel keeps those that it used last.
 *
 * These functions need the context's lock, and take the request that call_describe() left in the kernel. */
#ifndef GPUCL_RUNTIME_KERNEL_VARIANT_H
#define GPUCL_RUNTIME_KERNEL_VARIANT_H

#include "runtime/kernel/kernel.h"

typedef struct variant {
    chain link;
    int references; /* the kernel's list, failure records and gpucl_plans */
    plan *plan;
    size_t candidate;
    executable *executable; /* NULL until it is loaded */
    bool has_run, is_tuned;
    int enqueue_record; /* the failure record that its enqueued runs share, or -1 */
    double bytes_read, bytes_written;
    const char *kernel_name;

    /* What tells it from the kernel's other variants. */
    int axis_count;
    int64_t extent[AXIS_COUNT];
    cell_box box;
    size_t input_count, output_count;
    kernel_input *inputs;
    kernel_output *outputs;

    memory_block *scratch; /* room for a run to list its scratch memory in */
    device_memory **scratch_memory;
} variant;

/* The kernel keeps what this gives until its next call or change. */
gpucl_status variant_find(gpucl_kernel *kernel, variant **out);

/* A variant that is in no list, with one reference. */
gpucl_status variant_translate(gpucl_kernel *kernel, size_t candidate, variant **out);
gpucl_status variant_load(gpucl_kernel *kernel, variant *variant);

/* Loads `*chosen`, or else replaces it with the best schedule that the device takes. */
gpucl_status variant_load_or_replace(gpucl_kernel *kernel, variant **chosen);

/* Whether `status` is the device's refusal of this schedule, and there is another to try. */
bool variant_can_give_way(const gpucl_kernel *kernel, const variant *variant, gpucl_status status);

/* Puts another candidate in the place of `*chosen` in the kernel's list. */
gpucl_status variant_replace(gpucl_kernel *kernel, variant **chosen, size_t candidate);

/* Queues one run. It fills in the scratch memory of `arguments`. */
gpucl_status variant_run(gpucl_context *context, variant *variant, run_arguments *arguments);

void variant_drop(gpucl_kernel *kernel, variant *variant);
void variant_release(gpucl_context *context, variant *variant);

/* The caller frees the message; it is NULL if there is no memory. */
char *variant_describe_failure(const variant *variant, const failure_record *record, bool is_enqueued);

#endif
