#include "translate/target/target.h"

enum { MOST_CACHE_PER_UNIT = 16 << 20 };

/* NVIDIA added it with the first matrix units that gpucl uses. */
bool target_has_async_copy(const device_figures *device)
{
    return device->matrix_units != MATRIX_UNITS_NONE;
}

bool target_has_warp_exchange(const device_figures *device)
{
    return device->matrix_units == MATRIX_UNITS_SM80 || device->matrix_units == MATRIX_UNITS_SM90;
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
