/* The rough figures that rank groups. They come from the digests alone, since a planner tries thousands. */
#include <math.h>

#include "translate/fusion/group.h"
#include "translate/target/costs.h"

/* Bytes that move for each that a scattered read wants. */
enum { SCATTERED_WASTE = 4 };

double operation_seconds(const device_figures *device, double operations)
{
    const target_costs *costs = target_costs_of(device);
    double lanes =
        device->kind == DEVICE_GPU ? target_warp_size(device) : fmax(device->vector_bytes / 4.0, 1);

    return operations / (costs->fused_operations * lanes * target_unit_count(device) * costs->hertz) *
           (device->kind == DEVICE_C_LOOP ? C_LOOP_SLOWDOWN : 1);
}

/* A CPU does the cells at an edge one at a time. */
double edge_seconds(const device_figures *device, double operations)
{
    const target_costs *costs = target_costs_of(device);

    return device->kind == DEVICE_CPU
               ? operations * costs->border_cycles / (target_unit_count(device) * costs->hertz)
               : 0;
}

static double bytes_of(const array_layout *layout)
{
    double bytes = (double)element_size(layout->element);

    for (int i = 0; i < layout->rank; i++)
        bytes *= (double)layout->shape[i];
    return bytes;
}

/* A large table may have only a few of its elements read. */
static double bytes_read(const group *group, int array)
{
    const array_layout *layout = array_layout_in(group, array);
    double wanted = group->arrays[array].age ? INFINITY : 0;

    for (int member = 0; member < group->length; member++) {
        const digest *digest = member_digest(group, member);

        for (size_t i = 0; i < digest->input_count && group->members[member].is_needed; i++)
            if (link_of(group, member, i)->kind == LINK_ARRAY && link_of(group, member, i)->slot == array)
                wanted += grid_cells(&digest->grid) * digest->inputs[i].places *
                          digest->inputs[i].axes.components * (double)element_size(layout->element);
    }
    return fmin(bytes_of(layout), SCATTERED_WASTE * wanted);
}

double memory_seconds(const group *group, const device_figures *device, double share)
{
    const target_costs *costs = target_costs_of(device);
    double bytes = 0, footprint = 0;

    for (int i = 0; i < group->array_count; i++)
        footprint = bytes += share * bytes_read(group, i);
    for (int i = 0; i < group->output_count; i++) {
        double written = share * bytes_of(&stored_output(group, i)->layout);
        bool is_new = group->outputs[i].overwrites < 0;

        bytes += written * (is_new ? costs->write_allocation : costs->write_back);
        footprint += written * is_new;
    }
    bool is_gpu = device->kind == DEVICE_GPU;
    double cache = is_gpu ? costs->second_cache_bytes : (double)target_cache_bytes(device) / 2;
    double cached_rate = is_gpu ? 2 * costs->memory_rate : costs->third_cache_rate;
    double cached = fmin(cache / fmax(footprint, 1), 1);

    return bytes * (cached * cached / cached_rate + (1 - cached * cached) / costs->memory_rate) /
           (target_unit_count(device) * costs->hertz);
}

double launch_seconds(const group *group, const device_figures *device)
{
    int launches = 1;

    for (int i = 0; i < group->output_count; i++)
        launches += stored_output(group, i)->reduce != REDUCE_NONE && !target_has_warp_exchange(device);
    return launches * target_costs_of(device)->launch_seconds;
}

double copying_seconds(const device_figures *device, int64_t bytes)
{
    const target_costs *costs = target_costs_of(device);

    return bytes ? costs->launch_seconds + SCATTERED_WASTE * (double)bytes /
                                               (costs->memory_rate * target_unit_count(device) * costs->hertz)
                 : 0;
}

double overlapped_seconds(double a, double b)
{
    return hypot(a, b);
}

double program_build_seconds(const device_figures *device, double operations)
{
    const target_costs *costs = target_costs_of(device);

    return device->kind == DEVICE_C_LOOP ? 0 : costs->program_seconds + operations * costs->build_seconds;
}
