/* Turns stages into launches: survey, choose, build, print. */

#include "translate/emit/emit.h"
#include "translate/schedule/build.h"
#include "translate/schedule/grid/launch.h"
#include "translate/schedule/reduce/reduce.h"
#include "translate/schedule/reduce/split_k.h"

enum { PLAIN_GROUP_SIZE = 64, PLAIN_GROUP_PRIVATE_BYTES = 256 << 10 };

typedef struct surveyed_stage {
    const survey *whole, *interior;
    schedule_list candidates;
} surveyed_stage;

typedef struct scheduler {
    translation *translation;
    program *program;
    LIST(plan_launch) launches;
    text description;
} scheduler;

static surveyed_stage survey_stage(translation *translation, const stage *stage)
{
    surveyed_stage result = {.whole = survey_cells(translation, stage->general, stage->box)};

    result.interior = stage->interior == stage->general
                          ? result.whole
                          : survey_cells(translation, stage->interior, stage->inner);
    if (result.whole->cells > 0)
        (translation->request->device.kind == DEVICE_GPU ? choose_for_gpu : choose_for_cpu)(
            &result.candidates, result.interior);
    return result;
}

static schedule plain_schedule(const survey *survey)
{
    schedule plain = schedule_start(SCHEDULE_PLAIN, survey, "no other schedule was left to try");
    int64_t by_arrays = PLAIN_GROUP_PRIVATE_BYTES / greatest(survey->private_bytes, 1);

    if (survey->device->kind == DEVICE_GPU)
        plain.axes[AXIS_X].items =
            power_of_two_within(least(least(PLAIN_GROUP_SIZE, survey->device->max_group_size), by_arrays));
    return plain;
}

static void add_launch(scheduler *scheduler, const char *role, ir_function *function, plan_launch launch)
{
    translation *translation = scheduler->translation;

    if (launch.group_count == 0)
        return;
    ir_remove_dead(function);
    translation_trace(translation, "scheduling", function);
    program_add_kernel(scheduler->program, function,
                       arena_format(translation->arena, "gpucl_%s_%zu", role, scheduler->launches.count),
                       &launch);
    LIST_PUSH(translation->arena, scheduler->launches, launch);
}

static void add_stage(scheduler *scheduler, const surveyed_stage *stage, const schedule *schedule,
                      bool is_last)
{
    translation *translation = scheduler->translation;
    reducer *totals = is_last ? reducer_create(stage->whole, stage->interior, schedule) : NULL;
    size_t total_count = totals ? totals->totals.count : 0;
    plan_launch cells = {0};
    ir_function *function = build_launch(stage->whole, stage->interior, schedule, totals, &cells);

    for (size_t i = 0; i < total_count; i++) {
        if (totals->totals.items[i].home == TOTAL_IN_ONE_ROW) {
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

void schedule_stages(translation *translation, stage_list stages, plan *plan)
{
    scheduler scheduler = {translation, program_create(translation),
                           .description = {.arena = translation->arena}};
    stage_list parted = split_long_loops(translation, stages);
    surveyed_stage *surveyed = ARENA_ARRAY(translation->arena, surveyed_stage, parted.count);
    size_t candidate = translation->request->candidate, most = 0;

    for (size_t i = 0; i < parted.count; i++) {
        surveyed[i] = survey_stage(translation, &parted.items[i]);
        most = surveyed[i].candidates.count > most ? surveyed[i].candidates.count : most;
    }
    bool is_plain = candidate >= most;
    size_t count = is_plain ? stages.count : parted.count;
    for (size_t i = 0; i < count; i++) {
        surveyed_stage next = is_plain ? survey_stage(translation, &stages.items[i]) : surveyed[i];
        schedule chosen = is_plain || !next.candidates.count
                              ? plain_schedule(next.whole)
                              : next.candidates.items[candidate % next.candidates.count];
        add_stage(&scheduler, &next, &chosen, i + 1 == count);
    }

    plan->candidate_count = most + 1;
    plan->source = program_source(scheduler.program);
    plan->build_options = program_build_options(scheduler.program);
    plan->launches = scheduler.launches.items;
    plan->launch_count = scheduler.launches.count;
    plan->schedule = text_string(&scheduler.description);
}
