#include "translate/target/target.h"

#include <math.h>

enum { MOST_CACHE_PER_UNIT = 16 << 20 };

const gpu_unit *target_unit(const device_figures *device)
{
    return &target_of_family(device->family)->unit;
}

int target_unit_count(const device_figures *device)
{
    int reported = target_unit(device)->reported_units;

    return (device->compute_units + reported - 1) / reported;
}

int target_warp_size(const device_figures *device)
{
    return target_unit(device)->warp_size;
}

double target_registers_allowed(const device_figures *device, double group_size)
{
    return fmin(target_unit(device)->item_registers, target_unit(device)->registers / group_size);
}

double target_groups_held(const device_figures *device, double group_size, double registers,
                          double local_bytes)
{
    const gpu_unit *unit = target_unit(device);

    return fmin(
        fmin(unit->most_warps * unit->warp_size / group_size, unit->registers / (group_size * registers)),
        fmin(unit->local_bytes / fmax(local_bytes, 1), unit->most_groups));
}

/* NVIDIA added it with the first matrix units that gpucl uses. */
bool target_has_async_copy(const device_figures *device)
{
    return device->matrix_units != MATRIX_UNITS_NONE;
}

bool target_has_warp_exchange(const device_figures *device)
{
    return device->matrix_units == MATRIX_UNITS_SM80 || device->matrix_units == MATRIX_UNITS_SM90;
}

/* OpenCL does not promise it, but NVIDIA's GPUs with matrix units do it. */
bool target_lets_groups_wait(const device_figures *device)
{
    return device->matrix_units != MATRIX_UNITS_NONE;
}

const char *target_kernel_attribute(const device_figures *device)
{
    return device->quirks & QUIRK_SPILLS_IN_WIDE_WARPS ? " __attribute__((intel_reqd_sub_group_size(16)))"
                                                       : "";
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

/* Spilled registers and calls need some too. */
int64_t target_private_room(const device_figures *device)
{
    return device->private_bytes - device->private_bytes / 16;
}
