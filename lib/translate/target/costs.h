/* The figures from which a schedule's time is estimated. Times are in cycles of one compute unit. */
#ifndef GPUCL_TRANSLATE_TARGET_COSTS_H
#define GPUCL_TRANSLATE_TARGET_COSTS_H

#include "translate/target/target.h"

/* What an instruction occupies. On a CPU it works on one register, and on a GPU on one warp. */
typedef enum resource {
    RESOURCE_ISSUE,      /* every instruction */
    RESOURCE_ARITHMETIC, /* a CPU's vector units, or a GPU's for integers and comparisons */
    RESOURCE_SINGLE,     /* multipliers of float32; on a GPU, its adders too */
    RESOURCE_DOUBLE,
    RESOURCE_SLOW, /* division, square roots, and a GPU's conversions */
    RESOURCE_SHUFFLE,
    RESOURCE_LOAD, /* on a GPU, lines of the first-level cache and rounds of local memory */
    RESOURCE_STORE,
    RESOURCE_MATRIX, /* a step in tf32 counts 1, and one in float64 counts 8 */
    RESOURCE_COUNT
} resource;

typedef struct target_costs {
    double hertz;
    double per_cycle[RESOURCE_COUNT];

    double arithmetic_latency, near_latency,
        far_latency;              /* the last two are of a load that hits, and that misses */
    double branch_latency;        /* a CPU's mispredicted branch, or a GPU's barrier */
    double window;                /* instructions that a CPU looks ahead */
    double most_warps, registers; /* that a GPU's unit holds; the registers are of 4 bytes */
    double local_bytes;

    /* The nearest cache is a unit's own. The second is too on a CPU, and is shared on a GPU. */
    double first_cache_bytes, second_cache_bytes, line_bytes;
    /* Bytes a cycle for each unit: from the second cache, from a CPU's third, and from memory. */
    double second_cache_rate, third_cache_rate, memory_rate;

    double launch_seconds, group_cycles;
    double build_seconds; /* for each operation in the text */
} target_costs;

const target_costs *target_costs_of(const device_figures *device);

#endif
