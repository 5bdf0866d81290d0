#include "translate/target/costs.h"

/* Fitted to an AMD EPYC core under POCL 3.1, with bench/candidates. */
static const target_costs cpu = {.hertz = 3.2e9,
                                 .per_cycle = {[RESOURCE_ISSUE] = 4.9,
                                               [RESOURCE_ARITHMETIC] = 4.9,
                                               [RESOURCE_SINGLE] = 2.6,
                                               [RESOURCE_DOUBLE] = 1.59,
                                               [RESOURCE_SLOW] = 0.24,
                                               [RESOURCE_SHUFFLE] = 0.74,
                                               [RESOURCE_LOAD] = 1.67,
                                               [RESOURCE_STORE] = 0.96,
                                               [RESOURCE_MATRIX] = 1},
                                 .overlap = 1.55,
                                 .math_steps = 1.95,
                                 .random_steps = 200,
                                 .division_steps = 0.89,
                                 .gathered_lane_steps = 0.86,
                                 .divergence = 0.06,
                                 .middle_latency = 9.6,
                                 .miss_exponent = 0.61,
                                 .decoded_instructions = 2600,
                                 .decoding_cycles = 0.144,
                                 .live_share = 1.41,
                                 .spare_registers = 3.1,
                                 .spill_steps = 1.25,
                                 .run_waste = 280,
                                 .write_allocation = 1.4,
                                 .most_streams = 11.3,
                                 .stream_excess = 0.058,
                                 .arithmetic_latency = 2.7,
                                 .near_latency = 6.4,
                                 .far_latency = 15.7,
                                 .branch_latency = 12.3,
                                 .window = 280,
                                 .first_cache_bytes = 32 << 10,
                                 .second_cache_bytes = 512 << 10,
                                 .line_bytes = 64,
                                 .second_cache_rate = 106,
                                 .third_cache_rate = 14.3,
                                 .memory_rate = 6.2,
                                 .border_cycles = 0.6,
                                 .restart_bytes = 300,
                                 .launch_seconds = 25e-6,
                                 .group_cycles = 630,
                                 .build_seconds = 100e-6,
                                 .program_seconds = 0.2,
                                 .fused_operations = 3,
                                 .write_back = 0.6,
                                 .ring_rate = 32,
                                 .ring_share = 0.8,
                                 .row_cycles = 60};

/* clang-format off */
/* Fitted to an NVIDIA H100, with bench/candidates. No other GPU has been timed, so all borrow these. */
#define FITTED_ON_H100                                                                                       \
    .overlap = 2.3, .math_steps = 1.1, .random_steps = 38, .division_steps = 13.7, .scattered_lines = 30,    \
    .divergence = 0.06, .arithmetic_latency = 4.9, .near_latency = 35,                                       \
    .middle_latency = 410, .far_latency = 600, .miss_exponent = 0.058, .branch_latency = 39, .window = 4.7,  \
    .live_share = 1.13, .spare_registers = 12, .second_cache_rate = 53, .run_waste = 18.7,                   \
    .write_allocation = 0.99, .most_streams = 24, .stream_excess = 0.024, .walking_excess = 0.06,            \
    .border_cycles = 1.08, .launch_seconds = 4e-6, .group_cycles = 105, .ramp = 0.38,                        \
    .build_seconds = 25e-6, .program_seconds = 0.1, .write_back = 0.99, .ring_rate = 128, .row_cycles = 150, \
    .lone_warp_cycles = 2

/* The H100's rates, for a unit that does so many times as many warps' fp32 operations in a cycle, and whose
 * rate in fp64 is that share of its rate in fp32. */
#define RATES(times, fp64_share)                                                                             \
    .per_cycle = {[RESOURCE_ISSUE] = 6.7 * (times), [RESOURCE_ARITHMETIC] = 2.2 * (times),                   \
                  [RESOURCE_SINGLE] = 4.2 * (times), [RESOURCE_DOUBLE] = 4 * (times) * (fp64_share),         \
                  [RESOURCE_SLOW] = 0.49 * (times), [RESOURCE_SHUFFLE] = 1, [RESOURCE_LOAD] = 1.41,          \
                  [RESOURCE_STORE] = 1, [RESOURCE_MATRIX] = 1},                                              \
    .fused_operations = 3.6 * (times)

/* Where the price of a spill is not known, it is set so high that a schedule which fits nearly always wins,
 * and registers are counted with more care than the H100's fit called for. */
#define SHUNS_SPILLS .spill_steps = 100, .kept_lane_share = 1

static const target_costs gpus[FAMILY_COUNT] = {
    [FAMILY_NVIDIA] = {
        FITTED_ON_H100, RATES(1, 0.5), .spill_steps = 0.53, .hertz = 1.75e9, .memory_rate = 12.5,
        .first_cache_bytes = 192 << 10, .second_cache_bytes = 24 << 20, .line_bytes = 32,
        .wide_load_bytes = 2.8},
    [FAMILY_CDNA] = {
        FITTED_ON_H100, RATES(0.25, 1), SHUNS_SPILLS, .hertz = 1.7e9, .memory_rate = 7,
        .first_cache_bytes = 16 << 10, .second_cache_bytes = 8 << 20, .line_bytes = 64,
        .wide_load_bytes = 0.7},
    [FAMILY_RDNA] = {
        FITTED_ON_H100, RATES(1, 1.0 / 32), SHUNS_SPILLS, .hertz = 2.3e9, .memory_rate = 7,
        .first_cache_bytes = 64 << 10, .second_cache_bytes = 6 << 20, .line_bytes = 64,
        .wide_load_bytes = 2.8},
    [FAMILY_PVC] = {
        FITTED_ON_H100, RATES(2, 1), SHUNS_SPILLS, .hertz = 1.6e9, .memory_rate = 10,
        .first_cache_bytes = 384 << 10, .second_cache_bytes = 96 << 20, .line_bytes = 64,
        .wide_load_bytes = 5.6},
    [FAMILY_ARC] = {
        FITTED_ON_H100, RATES(2, 1.0 / 32), SHUNS_SPILLS, .hertz = 2.1e9, .memory_rate = 7,
        .first_cache_bytes = 64 << 10, .second_cache_bytes = 16 << 20, .line_bytes = 64,
        .wide_load_bytes = 5.6},
    [FAMILY_APPLE] = {
        FITTED_ON_H100, RATES(1, 1.0 / 32), SHUNS_SPILLS, .hertz = 1.3e9, .memory_rate = 8,
        .first_cache_bytes = 8 << 10, .second_cache_bytes = 24 << 20, .line_bytes = 64,
        .wide_load_bytes = 1.4},
    [FAMILY_UNKNOWN] = {
        FITTED_ON_H100, RATES(0.5, 1.0 / 32), SHUNS_SPILLS, .hertz = 1e9, .memory_rate = 6,
        .first_cache_bytes = 16 << 10, .second_cache_bytes = 1 << 20, .line_bytes = 64,
        .wide_load_bytes = 1.4}};
/* clang-format on */

const target_costs *target_costs_of(const device_figures *device)
{
    return device->kind == DEVICE_GPU ? &gpus[device->family] : &cpu;
}
