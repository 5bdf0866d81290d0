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
enum { SMALL_CPU_WORK = 100000, SMALL_GPU_WORK = 1000000, SMALL_GPU_CELL = 300 };

typedef LIST(ranked_stage) ranked_list;

typedef struct scheduler {
    translation *translation;
    scheduled_program program;
    text description;
    size_t fallible_launches;
} scheduler;

/* One way to do a stage, and the scratch buffers that it adds. */
typedef struct way {
    ranked_list stages;
    ir_buffer **scratch;
    size_t scratch_count;
} way;

/* A way, with the same candidate of each of its stages. */
typedef struct option {
    const way *way;
    size_t candidate;
    double score;
} option;

typedef LIST(option) option_list;

static schedule plain_schedule(const summary *summary)
{
    schedule plain = schedule_start(summary);
    int64_t by_arrays = PLAIN_GROUP_PRIVATE_BYTES / greatest(summary->private_bytes, 1);

    plain.is_plain = true;
    if (summary->device->kind == DEVICE_GPU)
        plain.axes[AXIS_X].items =
            power_of_two_within(least(least(PLAIN_GROUP_SIZE, largest_group_for_totals(summary)), by_arrays));
    return plain;
}

static void add_stage(scheduler *scheduler, const summary *whole, const schedule *schedule, bool is_last)
{
    translation *translation = scheduler->translation;
    reducer *totals = is_last ? reducer_create(whole, schedule, scheduler->fallible_launches > 0) : NULL;
    size_t total_count = totals ? totals->totals.count : 0;
    launch_layout layout = lay_out_launch(whole, schedule, totals);
    plan_launch cells = {0};
    layout.fallible_launches = scheduler->fallible_launches;
    ir_function *function = build_launch(translation->arena, &layout, &cells);

    for (size_t i = 0; i < total_count; i++) {
        plan_launch launch = {0};
        ir_function *clearing = build_clearing(translation, &totals->totals.items[i], &launch);

        if (clearing)
            add_scheduled_kernel(translation, &scheduler->program, "clear", clearing, launch);
    }
    add_scheduled_kernel(translation, &scheduler->program, "cells", function, cells);
    if (whole->has_checks)
        scheduler->fallible_launches = scheduler->program.kernels.count;
    add_finishing_launches(totals, &scheduler->program);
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
    }
    if (found.scratch_count)
        found.scratch = ARENA_COPY(translation->arena, ir_buffer *,
                                   translation->scratch.items + scratch_before, found.scratch_count);
    translation->scratch.count = scratch_before;
    return found;
}

static void add_options(arena *arena, option_list *options, const way *way)
{
    for (size_t candidate = 0;; candidate++) {
        option next = {way, candidate, 0};
        bool is_new = candidate == 0;

        for (size_t i = 0; i < way->stages.count; i++) {
            size_t count = way->stages.items[i].candidates.count;

            is_new |= candidate < count;
            next.score += count ? way->stages.items[i].candidates.items[candidate % count].score : 0;
        }
        if (!is_new)
            return;
        size_t place = options->count;
        LIST_PUSH(arena, *options, next);
        for (; place > 0 && next.score < options->items[place - 1].score; place--)
            options->items[place] = options->items[place - 1];
        options->items[place] = next;
    }
}

/* Best first. Past the most that are kept, each way still has its best. */
static option_list list_options(translation *translation, stage stage, bool is_last)
{
    int64_t slicings[1 + MOST_SLICINGS] = {1};
    option_list options = {0};
    size_t kept = 0;

    flatten_axes(translation, &stage);
    size_t count = 1 + list_slicings(translation, &stage, slicings + 1);
    way *ways = ARENA_ARRAY(translation->arena, way, count);
    for (size_t i = 0; i < count; i++) {
        ways[i] = rank_way(translation, stage, slicings[i], is_last);
        add_options(translation->arena, &options, &ways[i]);
    }
    for (size_t i = 0; i < options.count; i++)
        if (i < MOST_CANDIDATES || options.items[i].candidate == 0)
            options.items[kept++] = options.items[i];
    options.count = kept;
    return options;
}

scheduled_program schedule_stages(translation *translation, stage_list stages, size_t candidate)
{
    scheduler scheduler = {translation, .description = {.arena = translation->arena}};
    size_t scratch_of_stages = translation->scratch.count, most = 0;
    option *chosen = ARENA_ARRAY(translation->arena, option, stages.count);

    for (size_t i = 0; i < stages.count && !translation->is_generic && !translation->log.messages; i++) {
        option_list options = list_options(translation, stages.items[i], i + 1 == stages.count);

        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): the plain schedule is always offered. */
        chosen[i] = options.items[candidate % options.count];
        for (size_t j = 0; j < chosen[i].way->scratch_count; j++)
            LIST_PUSH(translation->arena, translation->scratch, chosen[i].way->scratch[j]);
        most = options.count > most ? options.count : most;
    }
    if (candidate < most) {
        for (size_t i = 0; i < stages.count; i++)
            for (size_t j = 0, count = chosen[i].way->stages.count; j < count; j++)
                add_ranked_stage(&scheduler, &chosen[i].way->stages.items[j], chosen[i].candidate,
                                 i + 1 == stages.count && j + 1 == count);
    } else {
        translation->scratch.count = scratch_of_stages;
        for (size_t i = 0; i < stages.count; i++)
            add_plain_stage(
                &scheduler, &stages.items[i], i + 1 == stages.count,
                translation->is_generic     ? "the run is small, so one program serves all small sizes"
                : translation->log.messages ? "the kernel logs"
                                            : "this is the last resort, which every device takes");
    }
    for (size_t i = 0; i < translation->rewrites.count; i++)
        text_add(&scheduler.description, "  rewritten: %s\n", translation->rewrites.items[i]);
    scheduler.program.candidate_count = most + 1;
    scheduler.program.description = text_string(&scheduler.description);
    return scheduler.program;
}
