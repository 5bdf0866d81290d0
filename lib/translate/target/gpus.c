/* The families of GPUs. docs/targets.md says where each figure comes from, and costs.c has their speeds. */
#include <string.h>

#include "translate/target/target.h"

/* clang-format off */
static const gpu_target targets[FAMILY_COUNT] = {
    [FAMILY_NVIDIA] = {
        "nvidia", "NVIDIA H100",
        {.reported_units = 1, .warp_size = 32, .schedulers = 4, .most_warps = 64, .most_groups = 32,
         .registers = 65536, .item_registers = 255, .local_bytes = 228 << 10, .banks = 32,
         .request_bytes = 128, .register_scale = 1, .tile_register_scale = 1},
        {.kind = DEVICE_GPU, .family = FAMILY_NVIDIA, .compute_units = 132, .vector_bytes = 4,
         .max_group_size = 1024, .local_bytes = 48 << 10, .cache_bytes = 4325376, .parameter_bytes = 4352,
         .constant_bytes = 64 << 10, .constant_count = 9, .private_bytes = 512 << 10, .has_fp64 = true,
         .has_int64_atomics = true, .fp32 = {true, true}, .fp64 = {true, true}, .rounds_divide_sqrt = true,
         .matrix_units = MATRIX_UNITS_SM90, .quirks = QUIRK_MISFUSES_MIN_MAX}},
    [FAMILY_CDNA] = {
        "amd-cdna", "AMD Instinct MI250X",
        {.reported_units = 1, .warp_size = 64, .schedulers = 4, .most_warps = 32, .most_groups = 16,
         .registers = 131072, .item_registers = 256, .local_bytes = 64 << 10, .banks = 32,
         .request_bytes = 64, .register_scale = 1.1, .tile_register_scale = 1.65},
        {.kind = DEVICE_GPU, .family = FAMILY_CDNA, .compute_units = 110, .vector_bytes = 4,
         .max_group_size = 256, .local_bytes = 64 << 10, .cache_bytes = 16 << 10, .parameter_bytes = 1024,
         .constant_bytes = 1 << 30, .constant_count = 8, .private_bytes = 131056, .has_fp64 = true,
         .has_int64_atomics = true, .fp32 = {true, true}, .fp64 = {true, true}, .rounds_divide_sqrt = true}},
    [FAMILY_RDNA] = {
        "amd-rdna", "AMD Radeon RX 7900 XTX",
        {.reported_units = 1, .warp_size = 32, .schedulers = 4, .most_warps = 64, .most_groups = 32,
         .registers = 196608, .item_registers = 256, .local_bytes = 128 << 10, .banks = 32,
         .request_bytes = 128, .register_scale = 1.1, .tile_register_scale = 1.65},
        {.kind = DEVICE_GPU, .family = FAMILY_RDNA, .compute_units = 48, .vector_bytes = 4,
         .max_group_size = 256, .local_bytes = 64 << 10, .cache_bytes = 32 << 10, .parameter_bytes = 1024,
         .constant_bytes = 1 << 30, .constant_count = 8, .private_bytes = 131056, .has_fp64 = true,
         .has_int64_atomics = true, .fp32 = {true, true}, .fp64 = {true, true}, .rounds_divide_sqrt = true}},
    [FAMILY_PVC] = {
        "intel-pvc", "Intel Data Center GPU Max 1550",
        {.reported_units = 8, .warp_size = 16, .schedulers = 8, .most_warps = 64, .most_groups = 32,
         .registers = 131072, .item_registers = 128, .local_bytes = 128 << 10, .banks = 16,
         .request_bytes = 64, .register_scale = 1.25, .tile_register_scale = 1.5},
        {.kind = DEVICE_GPU, .family = FAMILY_PVC, .compute_units = 512, .vector_bytes = 4,
         .max_group_size = 1024, .local_bytes = 128 << 10, .cache_bytes = 192 << 20,
         .parameter_bytes = 2048, .constant_bytes = 1 << 30, .constant_count = 8,
         .private_bytes = 64 << 10, .has_fp64 = true, .has_int64_atomics = true, .fp32 = {true, true},
         .fp64 = {true, true}, .rounds_divide_sqrt = true, .quirks = QUIRK_SPILLS_IN_WIDE_WARPS}},
    [FAMILY_ARC] = {
        "intel-arc", "Intel Arc A770",
        {.reported_units = 16, .warp_size = 16, .schedulers = 8, .most_warps = 128, .most_groups = 32,
         .registers = 131072, .item_registers = 128, .local_bytes = 128 << 10, .banks = 16,
         .request_bytes = 64, .register_scale = 1.25, .tile_register_scale = 1.5},
        {.kind = DEVICE_GPU, .family = FAMILY_ARC, .compute_units = 512, .vector_bytes = 4,
         .max_group_size = 1024, .local_bytes = 64 << 10, .cache_bytes = 16 << 20, .parameter_bytes = 2048,
         .constant_bytes = 1 << 30, .constant_count = 8, .private_bytes = 64 << 10,
         .has_int64_atomics = true, .fp32 = {true, true}, .rounds_divide_sqrt = true}},
    [FAMILY_APPLE] = {
        "apple", "Apple M1 Max",
        {.reported_units = 1, .warp_size = 32, .schedulers = 4, .most_warps = 96, .most_groups = 24,
         .registers = 53248, .item_registers = 128, .local_bytes = 64 << 10, .banks = 32,
         .request_bytes = 128, .register_scale = 1.25, .tile_register_scale = 1.5},
        {.kind = DEVICE_GPU, .family = FAMILY_APPLE, .compute_units = 32, .vector_bytes = 4,
         .max_group_size = 256, .local_bytes = 32 << 10, .cache_bytes = 0, .parameter_bytes = 4096,
         .constant_bytes = 1 << 30, .constant_count = 31, .private_bytes = 64 << 10,
         .shares_host_memory = true, .fp32 = {.has_fma = true}, .rounds_divide_sqrt = true}},
    [FAMILY_UNKNOWN] = {
        "unknown-gpu", "an unknown GPU",
        {.reported_units = 1, .warp_size = 32, .schedulers = 4, .most_warps = 32, .most_groups = 16,
         .registers = 65536, .item_registers = 128, .local_bytes = 64 << 10, .banks = 32,
         .request_bytes = 64, .register_scale = 1.25, .tile_register_scale = 1.5},
        {.kind = DEVICE_GPU, .family = FAMILY_UNKNOWN, .compute_units = 16, .vector_bytes = 4,
         .max_group_size = 256, .local_bytes = 32 << 10, .cache_bytes = 0, .parameter_bytes = 1024,
         .constant_bytes = 64 << 10, .constant_count = 8, .private_bytes = 64 << 10, .has_fp64 = true,
         .fp64 = {true, true}}},
};
/* clang-format on */

const gpu_target *target_of_family(gpu_family family)
{
    return &targets[family];
}

const gpu_target *target_named(const char *name)
{
    for (int family = 0; family < FAMILY_COUNT; family++)
        if (strcmp(targets[family].name, name) == 0)
            return &targets[family];
    return NULL;
}
