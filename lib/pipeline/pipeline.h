/* A pipeline: its program and settings, the kernels that its runs have made, and the last run's outputs. */
#ifndef GPUCL_PIPELINE_PIPELINE_H
#define GPUCL_PIPELINE_PIPELINE_H

#include "runtime/kernel/kernel.h"
#include "translate/parse/syntax.h"

/* What a kernel takes from its pipeline unless it has its own. */
typedef struct kernel_defaults {
    gpucl_precision precision;
    gpucl_math math;
    gpucl_bounds bounds;
    int64_t max_iterations;
    uint64_t seed;
} kernel_defaults;

typedef struct named_value {
    chain link;
    gpucl_value value;
    gpucl_array *array; /* owned; what `value` refers to, if it is an array */
    char name[];
} named_value;

struct gpucl_pipeline {
    dependent dependent;
    gpucl_context *context;
    os_mutex lock; /* held through a run, and taken before the context's */

    arena *arena;
    source_text source;
    syntax_program *program;
    char *entry;
    chain constants; /* of named_values, as are the outputs */
    chain outputs;
    kernel_defaults defaults;
    bool is_tuning;

    gpucl_log_callback *log;
    gpucl_save_callback *save;
    gpucl_steps_callback *progress;
    void *log_data, *save_data, *progress_data;

    uint64_t runs;
    chain kernels; /* of cached_kernels, the latest used first */
};

/* named.c. A value is added with its array, which is released if that fails. It replaces one of its name. */
gpucl_status named_add(chain *list, const char *name, gpucl_value value, gpucl_array *array);
named_value *named_find(const chain *list, const char *name);
void named_clear(chain *list);
/* Another handle to the same array. */
gpucl_status array_alias(gpucl_array *array, gpucl_array **alias);

/* run.c */
gpucl_status check_pipeline_input(const gpucl_context *context, const gpucl_value *value);
/* Needs the pipeline's lock. */
gpucl_status pipeline_run(gpucl_pipeline *pipeline, const gpucl_value *arguments, size_t argument_count);

#endif
