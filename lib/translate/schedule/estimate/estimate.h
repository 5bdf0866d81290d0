/* How long a schedule would take. The schedule is built, and one typical group of it is followed through the
 * code. Its instructions give the time on the compute units, and the summary's subscripts the bytes at each
 * level of memory. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_ESTIMATE_ESTIMATE_H
#define GPUCL_TRANSLATE_SCHEDULE_ESTIMATE_ESTIMATE_H

#include "translate/schedule/grid/launch.h"
#include "translate/target/costs.h"

typedef enum bottleneck {
    BOUND_BY_ARITHMETIC,
    BOUND_BY_LOADS,
    BOUND_BY_LATENCY,
    BOUND_BY_CACHE,
    BOUND_BY_MEMORY,
    BOUND_BY_LAUNCH
} bottleneck;

typedef struct estimate {
    double seconds, build_seconds;
    bottleneck bottleneck;
} estimate;

/* `is_last` if the stage is the one that reduces outputs. */
estimate estimate_schedule(const summary *whole, const schedule *schedule, bool is_last);

/* traffic.c: bytes for the whole stage. */
typedef struct traffic {
    double requested; /* by loads */
    double into_first_cache, into_second_cache;
    double with_memory;
    double runs;     /* of neighbouring bytes, that one tile touches */
    double restarts; /* for each byte of a row, if a tile has several rows */
} traffic;

traffic find_traffic(const launch_layout *layout);

/* work.c: what one work-item does. */
typedef struct work {
    double demand[RESOURCE_COUNT];
    double cycles;    /* with a CPU's core, or a GPU's scheduler, to itself */
    double registers; /* at most, as NVIDIA's compiler would allot them */
    double local_bytes, stored_bytes;
} work;

work find_work(const ir_function *function, const device_figures *device, int64_t group, int group_size,
               const traffic *traffic);

/* demand.c */
typedef struct op_cost {
    double demand[RESOURCE_COUNT];
    double latency;
} op_cost;

op_cost cost_of_op(const ir_op *op, const device_figures *device);
/* On a GPU, registers of 4 bytes. On a CPU, vector registers. */
double registers_of(const ir_op *value, const device_figures *device);

/* build_time.c: beyond what any program takes. */
double build_seconds(const ir_function *function, const device_figures *device);

#endif
