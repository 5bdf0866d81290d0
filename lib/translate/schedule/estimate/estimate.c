#include "translate/schedule/estimate/estimate.h"

#include <math.h>

#include "translate/schedule/reduce/reduce.h"

enum { BOTTLENECK_COUNT = BOUND_BY_LAUNCH + 1 };

/* Cycles by each bottleneck alone. */
typedef struct bounds {
    double cycles[BOTTLENECK_COUNT];
} bounds;

static void add_busy_cycles(bounds *bounds, const work *work, const target_costs *costs, double repeats)
{
    for (int r = 0; r < RESOURCE_COUNT; r++) {
        double *cycles =
            &bounds->cycles[r == RESOURCE_LOAD || r == RESOURCE_STORE ? BOUND_BY_LOADS : BOUND_BY_ARITHMETIC];
        *cycles = fmax(*cycles, repeats * work->demand[r] / costs->per_cycle[r]);
    }
}

static double scattering(const traffic *traffic, const target_costs *costs)
{
    return 1 + costs->stream_excess * log2(1 + fmin(traffic->runs / costs->most_streams, 16)) +
           costs->restart_bytes * traffic->restarts;
}

/* A core takes the next group when it has finished one. */
static bounds bounds_on_cpu(const launch_layout *layout, const work *work, const traffic *traffic)
{
    const device_figures *device = layout->whole->device;
    const target_costs *costs = target_costs_of(device);
    double groups = (double)layout->tile_groups, cores = fmin(groups, target_unit_count(device)),
           rounds = ceil(groups / cores);
    bounds own = {0}, result = {0};

    add_busy_cycles(&own, work, costs, 1);
    bottleneck reason = fmax(own.cycles[BOUND_BY_ARITHMETIC], own.cycles[BOUND_BY_LOADS]) < 0.6 * work->cycles
                            ? BOUND_BY_LATENCY
                        : own.cycles[BOUND_BY_LOADS] > own.cycles[BOUND_BY_ARITHMETIC] ? BOUND_BY_LOADS
                                                                                       : BOUND_BY_ARITHMETIC;
    result.cycles[reason] = rounds * (work->cycles + costs->group_cycles);
    result.cycles[BOUND_BY_CACHE] = fmax(traffic->into_first_cache / costs->second_cache_rate,
                                         traffic->into_second_cache / costs->third_cache_rate) *
                                    scattering(traffic, costs) / cores;
    result.cycles[BOUND_BY_MEMORY] =
        traffic->with_memory * scattering(traffic, costs) / costs->memory_rate / cores;
    return result;
}

/* A unit holds as many groups as its registers and local memory allow, and hides one warp's waits behind the
 * others. */
static bounds bounds_on_gpu(const launch_layout *layout, const work *work, const traffic *traffic)
{
    const device_figures *device = layout->whole->device;
    const target_costs *costs = target_costs_of(device);
    double warps = ceil(schedule_group_size(layout->schedule) / (double)target_warp_size(device)),
           items = warps * target_warp_size(device);
    double needed = target_unit(device)->register_scale * work->registers,
           registers = fmin(needed, target_registers_allowed(device, items));
    double held = target_groups_held(device, items, registers, work->local_bytes);
    double groups = ceil((double)layout->tile_groups / target_unit_count(device)),
           waves = groups / fmax(floor(held), 1);
    double spilling = 1 + costs->spill_steps * (needed - registers) / registers;
    bounds result = {0};

    add_busy_cycles(&result, work, costs, groups * warps * spilling);
    result.cycles[BOUND_BY_LATENCY] = fmax((waves + ceil(waves)) / 2, 1) * work->cycles * spilling;
    result.cycles[BOUND_BY_LAUNCH] = groups * costs->group_cycles;
    result.cycles[BOUND_BY_CACHE] =
        fmax(traffic->into_first_cache / target_unit_count(device), groups * warps * work->stored_bytes) /
        costs->second_cache_rate;
    result.cycles[BOUND_BY_MEMORY] =
        traffic->with_memory * scattering(traffic, costs) / target_unit_count(device) / costs->memory_rate;
    if (layout->schedule->window_axis != NO_WINDOW)
        result.cycles[BOUND_BY_MEMORY] *= 1 + costs->walking_excess;
    for (int i = 0; i < BOTTLENECK_COUNT; i++)
        result.cycles[i] += i == BOUND_BY_LATENCY ? 0 : costs->ramp * result.cycles[i] / fmax(waves, 1);
    return result;
}

/* The bottlenecks overlap, but never quite. */
static estimate combine(const bounds *bounds, const target_costs *costs, double launches)
{
    estimate result = {0};
    double sum = 0;

    for (int i = 0; i < BOTTLENECK_COUNT; i++) {
        sum += pow(bounds->cycles[i], costs->overlap);
        if (bounds->cycles[i] > bounds->cycles[result.bottleneck])
            result.bottleneck = (bottleneck)i;
    }
    result.seconds = pow(sum, 1 / costs->overlap) / costs->hertz;
    if (result.seconds < launches * costs->launch_seconds)
        result.bottleneck = BOUND_BY_LAUNCH;
    result.seconds += launches * costs->launch_seconds;
    return result;
}

/* Border cells go one at a time on a core, and a warp at a time on a GPU. */
static double border_seconds(const launch_layout *layout)
{
    const summary *whole = layout->whole;
    double cells = whole->cells, tiled = 1,
           at_once = whole->device->kind == DEVICE_GPU ? target_warp_size(whole->device) : 1;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        tiled *= (double)(layout->tiled.end[axis] - layout->tiled.first[axis]);
    return (cells - tiled) * (whole->cost + BORDER_CELL_COST) *
           target_costs_of(whole->device)->border_cycles /
           (at_once * target_unit_count(whole->device) * target_costs_of(whole->device)->hertz);
}

static work find_work_on_side(const launch_layout *layout, const ir_function *function,
                              const traffic *traffic, int side)
{
    return find_work(function, layout->whole->device, layout->border_groups + typical_group(layout, side),
                     schedule_group_size(layout->schedule), traffic);
}

/* Where cells differ, one half of a triangle may have nothing to do, so both halves are followed. */
static work find_typical_work(const launch_layout *layout, const ir_function *function,
                              const traffic *traffic)
{
    const summary *summary = layout->schedule->summary;
    uint64_t differing = summary->loops_along | summary->branches_along;

    if (!(differing >> layout->schedule->first & differing >> layout->schedule->second & 1))
        return find_work_on_side(layout, function, traffic, 0);
    work mean = find_work_on_side(layout, function, traffic, -1),
         other = find_work_on_side(layout, function, traffic, 1);

    for (int r = 0; r < RESOURCE_COUNT; r++)
        mean.demand[r] = (mean.demand[r] + other.demand[r]) / 2;
    mean.cycles = (mean.cycles + other.cycles) / 2;
    mean.stored_bytes = (mean.stored_bytes + other.stored_bytes) / 2;
    mean.registers = fmax(mean.registers, other.registers);
    mean.local_bytes = fmax(mean.local_bytes, other.local_bytes);
    return mean;
}

estimate estimate_schedule(const summary *whole, const schedule *schedule, bool is_last)
{
    translation *translation = whole->translation;
    const device_figures *device = whole->device;
    arena *trial = arena_create_part(translation->arena);
    size_t scratch_count = translation->scratch.count;
    /* As if after checks, since the figures were fitted with a launch that finishes the totals. */
    reducer *totals = is_last ? reducer_create(whole, schedule, true) : NULL;
    launch_layout layout = lay_out_launch(whole, schedule, totals);
    const ir_function *function = build_launch(trial, &layout, &(plan_launch){0});

    traffic traffic = find_traffic(&layout);
    work work = find_typical_work(&layout, function, &traffic);
    bounds bounds = (device->kind == DEVICE_GPU ? bounds_on_gpu : bounds_on_cpu)(&layout, &work, &traffic);
    estimate result =
        combine(&bounds, target_costs_of(device), 1 + (totals ? (double)totals->totals.count : 0));

    result.seconds += border_seconds(&layout);
    result.build_seconds = build_seconds(function, device);
    translation->scratch.count = scratch_count;
    arena_release(trial);
    return result;
}
