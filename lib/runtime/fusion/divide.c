/* A group may turn out to be refused, or to cost more than the allowance. It is then barred, and the planner
 * tries again. */
#include "runtime/fusion/divide.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "runtime/fusion/digests.h"

enum { MOST_ROUNDS = 4, MOST_GROUPS = 256 };

static bool is_idle(const backlog *backlog, const run_graph *graph, run_span span)
{
    for (int i = span.first; i < span_end(span); i++) {
        const held_run *run = backlog->runs[i];

        if (run->alone->plan->can_fail || run->call.request.native_count)
            return false;
        for (size_t j = 0; j < run->call.request.output_count; j++)
            if (is_needed_after(&graph->values[graph->runs[i].first_output + (int)j], span_end(span)))
                return false;
    }
    return true;
}

/* Gives 0 if the step is ready, and else the allowance that it needs. */
static double ready_group(backlog *backlog, const run_graph *graph, ready_step *step, bool may_build)
{
    run_span span = step->planned.span;
    group group;

    step->fused = NULL;
    if (describe_group(backlog->planner, graph, span, &group, &step->operands))
        return INFINITY;
    fused_group *fused = find_group(backlog, &group);
    double seconds = step->planned.build_seconds;

    /* Only its text can tell whether a group shares a program that is built already. */
    if (!fused && may_build &&
        (backlog->allowance >= seconds || backlog->forced.form || span.form == FUSION_CELLS))
        fused = add_group(backlog, &group, &backlog->runs[span.first]);
    double need = !fused || (!may_build && fused->variant && !fused->variant->is_ready)
                      ? fmax(seconds, DBL_MIN)
                      : build_group(backlog, fused, seconds);
    step->fused = need == 0 ? fused : NULL;
    return need;
}

static int compare_savings(const void *left, const void *right)
{
    const division_step *a = &(*(ready_step *const *)left)->planned,
                        *b = &(*(ready_step *const *)right)->planned;

    return a->saving != b->saving ? (a->saving < b->saving) - (a->saving > b->saving)
                                  : a->span.first - b->span.first;
}

/* Builds those that save most first. Returns whether all are ready. */
static bool ready_groups(backlog *backlog, ready_division *division)
{
    const run_graph *graph = &division->graph.graph;
    ready_step *missing[MOST_HELD];
    size_t count = 0;

    for (size_t i = 0; i < division->count; i++) {
        ready_step *step = &division->steps[i];

        step->fused = NULL;
        step->is_idle = is_idle(backlog, graph, step->planned.span);
        if (step->planned.span.form && !step->is_idle && ready_group(backlog, graph, step, false) > 0)
            missing[count++] = step;
    }
    qsort(missing, count, sizeof(ready_step *), compare_savings);

    bool are_ready = true;
    for (size_t i = 0; i < count; i++) {
        double need = ready_group(backlog, graph, missing[i], true);

        if (need > 0)
            planner_bar(backlog->planner, &missing[i]->planned, need);
        are_ready &= need == 0;
    }
    return are_ready;
}

static backlog_graph link_in_order(backlog *backlog, bool is_open_ended, arena *arena)
{
    backlog_graph linked = link_backlog(backlog, is_open_ended, arena);
    const int *order = order_runs(&linked.graph, arena);

    if (!order)
        return linked;
    held_run **runs = ARENA_COPY(arena, held_run *, backlog->runs, (size_t)backlog->count);
    for (int i = 0; i < backlog->count; i++)
        backlog->runs[i] = runs[order[i]];
    return link_backlog(backlog, is_open_ended, arena);
}

static void create_planner(backlog *backlog, arena *arena)
{
    const gpucl_context *context = backlog->context;

    backlog->planner = planner_create(context->target, backlog->forced);
    if (!backlog->planner)
        arena_fail(arena, ARENA_NO_MEMORY, "out of host memory");
    if (context->is_collective)
        planner_set_network(backlog->planner, context->collective->network);
}

ready_division divide_backlog(backlog *backlog, bool is_open_ended, arena *arena)
{
    if (!backlog->planner)
        create_planner(backlog, arena);
    forget_groups(backlog, MOST_GROUPS);
    find_digests(backlog);
    for (; backlog->credited < backlog->count; backlog->credited++)
        credit_run(backlog, backlog->runs[backlog->credited]);

    ready_division division = {.graph = link_in_order(backlog, is_open_ended, arena)};
    for (int round = 0; round < MOST_ROUNDS; round++) {
        size_t count;
        const division_step *planned =
            planner_divide(backlog->planner, &division.graph.graph, backlog->allowance, arena, &count);

        while (is_open_ended && planned[count - 1].span.first >= backlog->count / 2)
            count--;
        division.count = count;
        division.steps = ARENA_ARRAY(arena, ready_step, count);
        for (size_t i = 0; i < count; i++)
            division.steps[i].planned = planned[i];
        bool are_ready = ready_groups(backlog, &division);
        for (size_t i = 0; i < count; i++)
            if (!division.steps[i].is_idle &&
                (division.steps[i].fused || (are_ready && !planned[i].span.form)))
                planner_note_built(backlog->planner, &planned[i]);
        if (are_ready)
            break;
    }
    return division;
}
