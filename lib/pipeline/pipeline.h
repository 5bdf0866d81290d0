/* A pipeline: its program and settings, the kernels that its runs have made, and the last run's outputs. */
#ifndef GPUCL_PIPELINE_PIPELINE_H
#define GPUCL_PIPELINE_PIPELINE_H

#include "cluster/cluster.h"
#include "runtime/kernel/kernel.h"
#include "translate/parse/syntax.h"

/* A bounds mode for each axis, in one number that a host's record can hold. It is never 0. */
typedef int32_t packed_bounds;

packed_bounds bounds_pack(const gpucl_bounds *modes, size_t count);
/* Returns how many there are. */
size_t bounds_unpack(packed_bounds packed, gpucl_bounds modes[MAX_RANK]);

/* What a kernel takes from its pipeline unless it has its own. */
typedef struct kernel_defaults {
    gpucl_precision precision;
    gpucl_math math;
    packed_bounds bounds;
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
    chain constants; /* of named_values, as are the next two */
    chain outputs;
    chain named_bounds; /* each number is a packed_bounds */
    kernel_defaults defaults;
    bool is_tuning, traps_nan;

    gpucl_log_callback *log;
    gpucl_save_callback *save;
    gpucl_steps_callback *progress;
    void *log_data, *save_data, *progress_data;
    chain waiting_lines; /* from its kernels */

    uint64_t runs;
    chain kernels;  /* of cached_kernels, the latest used first */
    uint64_t epoch; /* the cluster's, or 0, in which they have run */
};

/* named.c. A value is added with its array, which is released if that fails. It replaces one of its name. */
gpucl_status named_add(chain *list, const char *name, gpucl_value value, gpucl_array *array);
named_value *named_find(const chain *list, const char *name);
void named_clear(chain *list);
/* Another handle to the same array. */
gpucl_status array_alias(gpucl_array *array, gpucl_array **alias);

/* log.c. The first is its kernels' callback, and takes the pipeline. */
gpucl_log_callback pipeline_keep_line;
/* After a failure of the pipeline's callback, the other lines are dropped. */
gpucl_status pipeline_give_lines(gpucl_pipeline *pipeline);
void pipeline_drop_lines(gpucl_pipeline *pipeline);

/* run.c */
gpucl_status check_pipeline_input(const gpucl_context *context, const gpucl_value *value);
/* Needs the pipeline's lock. With a cluster, which may be NULL, it settles. */
gpucl_status pipeline_run(gpucl_pipeline *pipeline, cluster *cluster, const gpucl_value *arguments,
                          size_t argument_count);

#endif
