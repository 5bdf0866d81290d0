/* Turns stages into launches. Each stage is ranked whole and with its long loops sliced, and the best way is
 * built. */
#include <math.h>

#include "translate/schedule/build.h"
#include "translate/schedule/choose/choose.h"
#include "translate/schedule/forms/forms.h"
#include "translate/schedule/reduce/reduce.h"
#include "translate/schedule/reduce/split_k.h"

enum { PLAIN_GROUP_SIZE = 64, PLAIN_GROUP_PRIVATE_BYTES = 256 << 10 };

/* In operations: about as much work as a launch is worth. */
enum { SMALL_CPU_WORK = 50000, SMALL_GPU_WORK = 1000000, SMALL_GPU_CELL = 300 };

typedef LIST(ranked_stage) ranked_list;

typedef struct scheduler {
    translation *translation;
    scheduled_program program;
    text description;
} scheduler;

/* One way to do a stage, and the scratch buffers that it adds. */
typedef struct way {
    ranked_list stages;
    double seconds;
    ir_buffer **scratch;
    size_t scratch_count;
} way;

static schedule plain_schedule(const summary *summary)
{
    schedule plain = schedule_start(summary);
    int64_t by_arrays = PLAIN_GROUP_PRIVATE_BYTES / greatest(summary->private_bytes, 1);

    plain.is_plain = true;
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

static void add_stage(scheduler *scheduler, const summary *whole, const schedule *schedule, bool is_last)
{
    translation *translation = scheduler->translation;
    reducer *totals = is_last ? reducer_create(whole, schedule) : NULL;
    size_t total_count = totals ? totals->totals.count : 0;
    launch_layout layout = lay_out_launch(whole, schedule, totals);
    plan_launch cells = {0};
    ir_function *function = build_launch(translation->arena, &layout, &cells);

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
    describe_schedule(&scheduler->description, schedule);
}

static void add_plain_stage(scheduler *scheduler, const stage *stage, bool is_last, const char *reason)
{
    const summary *whole =
        summarise_cells(scheduler->translation, stage->general, stage->box, SUBJECTS_OUTERMOST);
    schedule plain = plain_schedule(whole);

    add_stage(scheduler, whole, &plain, is_last);
    text_add(&scheduler->description, "  %s\n", reason);
}

static void add_ranked_stage(scheduler *scheduler, const ranked_stage *stage, size_t candidate, bool is_last)
{
    if (stage->candidates.count == 0) {
        schedule plain = plain_schedule(stage->whole);
        add_stage(scheduler, stage->whole, &plain, is_last);
        return;
    }
    candidate %= stage->candidates.count;
    add_stage(scheduler, stage->whole, &stage->candidates.items[candidate].schedule, is_last);
    explain_choice(&scheduler->description, stage, candidate);
    scheduler->program.estimated_seconds += stage->candidates.items[candidate].estimate.seconds;
}

bool is_small_run(translation *translation, stage_list stages)
{
    double work = 0, longest = 0;

    for (size_t i = 0; i < stages.count; i++) {
        const summary *whole =
            summarise_cells(translation, stages.items[i].general, stages.items[i].box, SUBJECTS_OUTERMOST);

        if (whole->cost_is_guess)
            return false;
        work += whole->cells * (whole->cost + BORDER_CELL_COST);
        longest = fmax(longest, whole->cost);
    }
    return translation->request->device.kind == DEVICE_GPU
               ? work <= SMALL_GPU_WORK && longest <= SMALL_GPU_CELL
               : work <= SMALL_CPU_WORK;
}

/* Leaves the translation's scratch buffers as they were. With one slice, the stage stays whole. */
static way rank_way(translation *translation, stage whole, int64_t slices, bool is_last)
{
    size_t scratch_before = translation->scratch.count;
    stage_list stages = slices > 1 ? slice_loops(translation, &whole, slices) : (stage_list){&whole, 1, 1};
    way found = {.scratch_count = translation->scratch.count - scratch_before};

    for (size_t i = 0; i < stages.count; i++) {
        ranked_stage ranked = rank_schedules(translation, &stages.items[i], is_last && i + 1 == stages.count);

        LIST_PUSH(translation->arena, found.stages, ranked);
        found.seconds += ranked.candidates.count ? ranked.candidates.items[0].estimate.seconds : 0;
    }
    if (found.scratch_count)
        found.scratch = ARENA_COPY(translation->arena, ir_buffer *,
                                   translation->scratch.items + scratch_before, found.scratch_count);
    translation->scratch.count = scratch_before;
    return found;
}

static void add_best_way(translation *translation, ranked_list *all, stage stage, bool is_last)
{
    int64_t slicings[MOST_SLICINGS];

    flatten_axes(translation, &stage);
    way best = rank_way(translation, stage, 1, is_last);
    for (size_t i = list_slicings(translation, &stage, slicings); i-- > 0;) {
        way sliced = rank_way(translation, stage, slicings[i], is_last);
        best = sliced.seconds < best.seconds ? sliced : best;
    }
    for (size_t i = 0; i < best.scratch_count; i++)
        LIST_PUSH(translation->arena, translation->scratch, best.scratch[i]);
    for (size_t i = 0; i < best.stages.count; i++)
        LIST_PUSH(translation->arena, *all, best.stages.items[i]);
}

scheduled_program schedule_stages(translation *translation, stage_list stages, size_t candidate)
{
    scheduler scheduler = {translation, .description = {.arena = translation->arena}};
    size_t scratch_of_stages = translation->scratch.count, most = 0;
    ranked_list ranked = {0};

    for (size_t i = 0; i < stages.count && !translation->is_generic; i++)
        add_best_way(translation, &ranked, stages.items[i], i + 1 == stages.count);
    for (size_t i = 0; i < ranked.count; i++)
        most = ranked.items[i].candidates.count > most ? ranked.items[i].candidates.count : most;

    if (candidate < most) {
        for (size_t i = 0; i < ranked.count; i++)
            add_ranked_stage(&scheduler, &ranked.items[i], candidate, i + 1 == ranked.count);
    } else {
        translation->scratch.count = scratch_of_stages;
        for (size_t i = 0; i < stages.count; i++)
            add_plain_stage(&scheduler, &stages.items[i], i + 1 == stages.count,
                            translation->is_generic
                                ? "the run is small, so one program serves all small sizes"
                                : "this is the last resort, which every device takes");
    }
    scheduler.program.candidate_count = most + 1;
    scheduler.program.description = text_string(&scheduler.description);
    return scheduler.program;
}
