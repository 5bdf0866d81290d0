#include "translate/target/costs.h"

/* Fitted to an AMD EPYC core under POCL 3.1, with bench/candidates. */
static const target_costs cpu = {.hertz = 3.2e9,
                                 .per_cycle = {[RESOURCE_ISSUE] = 4.5,
                                               [RESOURCE_ARITHMETIC] = 3.2,
                                               [RESOURCE_SINGLE] = 2,
                                               [RESOURCE_DOUBLE] = 2,
                                               [RESOURCE_SLOW] = 0.22,
                                               [RESOURCE_SHUFFLE] = 1.3,
                                               [RESOURCE_LOAD] = 2,
                                               [RESOURCE_STORE] = 1,
                                               [RESOURCE_MATRIX] = 1},
                                 .arithmetic_latency = 3.5,
                                 .near_latency = 8,
                                 .far_latency = 14,
                                 .branch_latency = 16,
                                 .window = 100,
                                 .first_cache_bytes = 32 << 10,
                                 .second_cache_bytes = 512 << 10,
                                 .line_bytes = 64,
                                 .second_cache_rate = 26,
                                 .third_cache_rate = 13,
                                 .memory_rate = 6,
                                 .launch_seconds = 25e-6,
                                 .group_cycles = 600,
                                 .build_seconds = 100e-6};

/* Fitted to an NVIDIA H100, with bench/candidates. */
static const target_costs gpu = {.hertz = 1.75e9,
                                 .per_cycle = {[RESOURCE_ISSUE] = 3.7,
                                               [RESOURCE_ARITHMETIC] = 2,
                                               [RESOURCE_SINGLE] = 4,
                                               [RESOURCE_DOUBLE] = 2,
                                               [RESOURCE_SLOW] = 0.5,
                                               [RESOURCE_SHUFFLE] = 1,
                                               [RESOURCE_LOAD] = 1,
                                               [RESOURCE_STORE] = 1,
                                               [RESOURCE_MATRIX] = 1},
                                 .arithmetic_latency = 5,
                                 .near_latency = 35,
                                 .far_latency = 650,
                                 .branch_latency = 40,
                                 .most_warps = 64,
                                 .registers = 65536,
                                 .local_bytes = 228 << 10,
                                 .first_cache_bytes = 192 << 10,
                                 .second_cache_bytes = 24 << 20,
                                 .line_bytes = 32,
                                 .second_cache_rate = 24,
                                 .memory_rate = 12.8,
                                 .launch_seconds = 4e-6,
                                 .group_cycles = 140,
                                 .build_seconds = 25e-6};

const target_costs *target_costs_of(const device_figures *device)
{
    return device->kind == DEVICE_GPU ? &gpu : &cpu;
}
