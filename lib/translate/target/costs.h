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
    double overlap; /* the bottlenecks' times add up as a norm of this order */

    /* Instructions for what is no single one. `math_steps` scales the costs of IR_MATH_FUNCTIONS. */
    double math_steps, random_steps, division_steps, gathered_lane_steps;
    double scattered_lines; /* that a warp touches at computed places, which are often near one another */
    double wide_load_bytes; /* of each lane, that a GPU loads in a cycle */
    double divergence;      /* more iterations of a varying loop, for each doubling of the cells in step */

    /* Of a load from the first cache, from the second, and from memory. */
    double arithmetic_latency, near_latency, middle_latency, far_latency;
    double miss_exponent;  /* a block waits for its slowest load, so a few misses count for much */
    double branch_latency; /* a CPU's mispredicted branch, or a GPU's barrier */
    double window;         /* instructions that a CPU looks ahead, or iterations that a GPU's compiler does */
    double decoded_instructions, decoding_cycles; /* a CPU's longer loops take this much more for each */

    double live_share;      /* of the values live in the IR, those that need a register */
    double kept_lane_share; /* the same, of the lanes of vectors that a GPU's loop uses */
    double spare_registers, spill_steps;

    /* The nearest cache is a unit's own. The second is too on a CPU, and is shared on a GPU. */
    double first_cache_bytes, second_cache_bytes, line_bytes;
    /* Bytes a cycle for each unit: from the second cache, from a CPU's third, and from memory. */
    double second_cache_rate, third_cache_rate, memory_rate;
    double run_waste;        /* bytes that move for nothing with each run of an array */
    double write_allocation; /* bytes that move for each that is stored through the caches */
    double most_streams,
        stream_excess; /* each doubling of a tile's runs past the most costs this share more */

    double walking_excess; /* a sliding window has fewer loads in flight, so memory takes this share longer */
    double border_cycles;  /* for each operation of a cell that no tile has */
    double restart_bytes;  /* lost where a short row begins, if it does not follow the last one in memory */
    double launch_seconds, group_cycles;
    double ramp;          /* the share of one group's time for which a GPU is not yet full, or no longer */
    double build_seconds; /* for each operation in the text */

    /* For the rough estimate of a fused group. */
    double program_seconds;  /* that any build takes */
    double fused_operations; /* of a digest, that a unit does in a cycle, each on a whole vector or warp */
    double write_back;       /* bytes that move for each that is stored where it was just read */
    double ring_rate;        /* bytes a cycle, from the cache or the local memory that holds the rings */
    double ring_share;       /* of a CPU's second cache, that rings can count on */
    double row_cycles;       /* to begin a row of a ring */
    double lone_warp_cycles; /* for each operation, where no other warp fills the gaps */
} target_costs;

/* How many times longer the C loop takes over an operation than compiled code does. */
enum { C_LOOP_SLOWDOWN = 4 };

const target_costs *target_costs_of(const device_figures *device);

#endif
