#include "translate/target/target.h"

enum { MOST_CACHE_PER_UNIT = 16 << 20 };

const device_figures target_h100 = {.kind = DEVICE_GPU,
                                    .compute_units = 132,
                                    .vector_bytes = 4,
                                    .max_group_size = 1024,
                                    .local_bytes = 48 << 10,
                                    .cache_bytes = 4325376,
                                    .has_fp64 = true,
                                    .has_fma = true,
                                    .has_int64_atomics = true,
                                    .rounds_divide_sqrt = true,
                                    .matrix_units = MATRIX_UNITS_SM90};

/* NVIDIA added it with the first matrix units that gpucl uses. */
bool target_has_async_copy(const device_figures *device)
{
    return device->matrix_units != MATRIX_UNITS_NONE;
}

bool target_has_warp_exchange(const device_figures *device)
{
    return device->matrix_units == MATRIX_UNITS_SM80 || device->matrix_units == MATRIX_UNITS_SM90;
}

/* A fault of NVIDIA's assembler, for the GPUs that have three-operand minima. */
bool target_misfuses_min_max(const device_figures *device)
{
    return device->matrix_units != MATRIX_UNITS_NONE;
}

/* Machines with the widest vectors also have twice the registers. */
int target_register_count(const device_figures *device)
{
    return device->vector_bytes >= 64 ? 32 : 16;
}

/* A virtual machine reports the whole socket's cache, of which its cores get a part. */
int64_t target_cache_bytes(const device_figures *device)
{
    int64_t share = (int64_t)MOST_CACHE_PER_UNIT * device->compute_units;
    return device->cache_bytes < share ? device->cache_bytes : share;
}
