/* Turns stages into launches: summarise, choose a schedule, and apply it. */
#include <math.h>

#include "translate/schedule/build.h"
#include "translate/schedule/choose/build_time.h"
#include "translate/schedule/grid/launch.h"
#include "translate/schedule/reduce/reduce.h"
#include "translate/schedule/reduce/split_k.h"

enum { PLAIN_GROUP_SIZE = 64, PLAIN_GROUP_PRIVATE_BYTES = 256 << 10 };

/* In operations: what finding a cell's place costs, and about as much work as a launch is worth. */
enum { PLAIN_CELL_COST = 10, SMALL_CPU_WORK = 50000, SMALL_GPU_WORK = 1000000, SMALL_GPU_CELL = 300 };

typedef struct summarised_stage {
    const summary *whole, *interior;
    schedule_list candidates;
} summarised_stage;

typedef struct scheduler {
    translation *translation;
    scheduled_program program;
    text description;
} scheduler;

static summarised_stage summarise_stage(translation *translation, const stage *stage)
{
    summarised_stage result = {.whole = summarise_cells(translation, stage->general, stage->box)};

    result.interior = stage->interior == stage->general
                          ? result.whole
                          : summarise_cells(translation, stage->interior, stage->inner);
    if (result.whole->cells > 0)
        (translation->request->device.kind == DEVICE_GPU ? choose_for_gpu : choose_for_cpu)(
            &result.candidates, result.interior);
    return result;
}

static schedule plain_schedule(const summary *summary)
{
    schedule plain = schedule_start(SCHEDULE_PLAIN, summary,
                                    summary->translation->is_generic
                                        ? "the run is small, so one program serves all small sizes"
                                        : "no other schedule was left to try");
    int64_t by_arrays = PLAIN_GROUP_PRIVATE_BYTES / greatest(summary->private_bytes, 1);

    if (summary->device->kind == DEVICE_GPU)
        plain.axes[AXIS_X].items =
            power_of_two_within(least(least(PLAIN_GROUP_SIZE, summary->device->max_group_size), by_arrays));
    return plain;
}

static void add_launch(scheduler *scheduler, const char *role, ir_function *function, plan_launch launch)
{
    translation *translation = scheduler->translation;

    if (launch.group_count == 0)
        return;
    ir_remove_dead(function);
    translation_trace(translation, "scheduling", function);
    LIST_PUSH(translation->arena, scheduler->program.kernels, (scheduled_kernel){role, function, launch});
}

static double estimate_build(const summarised_stage *stage, const schedule *schedule, bool is_last)
{
    translation *translation = stage->whole->translation;
    arena *trial = arena_create_part(translation->arena);
    size_t scratch_count = translation->scratch.count;
    reducer *totals = is_last ? reducer_create(stage->whole, stage->interior, schedule) : NULL;
    ir_function *function =
        build_launch(trial, stage->whole, stage->interior, schedule, totals, &(plan_launch){0});

    ir_remove_dead(function);
    double seconds = build_seconds(function, stage->whole->device);
    translation->scratch.count = scratch_count;
    arena_release(trial);
    return seconds;
}

/* Candidates that would take too long to build come after the others, the quickest first. */
static schedule pick(const summarised_stage *stage, size_t candidate, double budget, bool is_last)
{
    const schedule_list *list = &stage->candidates;
    double *seconds = ARENA_ARRAY(stage->whole->translation->arena, double, list->count);
    size_t rank = candidate % list->count, best = 0;

    for (size_t i = 0; i < list->count; i++) {
        seconds[i] = estimate_build(stage, &list->items[i], is_last);
        if (seconds[i] > budget)
            continue;
        if (rank-- == 0)
            return list->items[i];
        seconds[i] = INFINITY;
    }
    do {
        for (size_t i = 0; i < list->count; i++)
            best = seconds[i] < seconds[best] ? i : best;
        seconds[best] = INFINITY;
    } while (rank-- > 0);
    return list->items[best];
}

static void add_stage(scheduler *scheduler, const summarised_stage *stage, const schedule *schedule,
                      bool is_last)
{
    translation *translation = scheduler->translation;
    reducer *totals = is_last ? reducer_create(stage->whole, stage->interior, schedule) : NULL;
    size_t total_count = totals ? totals->totals.count : 0;
    plan_launch cells = {0};
    ir_function *function =
        build_launch(translation->arena, stage->whole, stage->interior, schedule, totals, &cells);

    for (size_t i = 0; i < total_count; i++) {
        if (totals->totals.items[i].placement == TOTAL_IN_ONE_ROW) {
            plan_launch launch = {0};
            ir_function *clearing = build_clearing(translation, &totals->totals.items[i], &launch);
            add_launch(scheduler, "clear", clearing, launch);
        }
    }
    add_launch(scheduler, "cells", function, cells);
    for (size_t i = 0; i < total_count; i++) {
        plan_launch launch = {0};
        ir_function *finishing = build_finishing(translation, &totals->totals.items[i], &launch);
        add_launch(scheduler, "finish", finishing, launch);
    }
    text_add(&scheduler->description, "%s", is_last ? "" : "first, into scratch memory: ");
    schedule_describe(&scheduler->description, schedule);
}

bool is_small_run(translation *translation, stage_list stages)
{
    double work = 0, longest = 0;

    for (size_t i = 0; i < stages.count; i++) {
        const summary *whole = summarise_cells(translation, stages.items[i].general, stages.items[i].box);

        if (whole->cost_is_guess)
            return false;
        work += whole->cells * (whole->cost + PLAIN_CELL_COST);
        longest = fmax(longest, whole->cost);
    }
    return translation->request->device.kind == DEVICE_GPU
               ? work <= SMALL_GPU_WORK && longest <= SMALL_GPU_CELL
               : work <= SMALL_CPU_WORK;
}

scheduled_program schedule_stages(translation *translation, stage_list stages, size_t candidate)
{
    scheduler scheduler = {translation, .description = {.arena = translation->arena}};
    size_t scratch_of_stages = translation->scratch.count;
    stage_list sliced = split_long_loops(translation, stages);
    summarised_stage *summarised = ARENA_ARRAY(translation->arena, summarised_stage, sliced.count);
    size_t most = 0;

    for (size_t i = 0; i < sliced.count; i++) {
        summarised[i] = summarise_stage(translation, &sliced.items[i]);
        most = summarised[i].candidates.count > most ? summarised[i].candidates.count : most;
    }
    bool is_plain = candidate >= most;
    if (is_plain)
        translation->scratch.count = scratch_of_stages;
    size_t count = is_plain ? stages.count : sliced.count;
    for (size_t i = 0; i < count; i++) {
        summarised_stage next = is_plain ? summarise_stage(translation, &stages.items[i]) : summarised[i];
        schedule chosen = is_plain || !next.candidates.count
                              ? plain_schedule(next.whole)
                              : pick(&next, candidate, translation->build_budget, i + 1 == count);
        add_stage(&scheduler, &next, &chosen, i + 1 == count);
    }

    scheduler.program.candidate_count = most + 1;
    scheduler.program.description = text_string(&scheduler.description);
    return scheduler.program;
}
