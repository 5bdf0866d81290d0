#include "runtime/fusion/flush.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "runtime/fusion/divide.h"
#include "runtime/fusion/launch.h"

enum { LARGEST_SPARE = 8 << 10 };

static void explain(backlog *backlog, const run_graph *graph, run_span span, const variant *variant)
{
    const char *obstacle = graph ? planner_explain(backlog->planner, graph, span) : NULL;
    const plan *plan = variant->plan;
    char name[512], description[MESSAGE_SIZE];

    name_runs(&backlog->runs[span.first], span.length, span.repeats, name, sizeof name);
    snprintf(description, sizeof description, "%s: %s\n%s%s%s%s", span.form ? "Fused" : "Alone", name,
             obstacle ? "Not with the next run: " : "", obstacle ? obstacle : "", obstacle ? "\n" : "",
             plan->schedule ? plan->schedule : "");
    if (hash_set_add(&backlog->explained, hash_string(0, description)))
        backlog->explain(description, plan->source, backlog->explain_data);
}

/* Frees the memory of each storage whose latest value these runs have left with no reader. */
static void vacate_dead(backlog *backlog, const backlog_graph *linked, int first, int end)
{
    const run_graph *graph = &linked->graph;

    for (int round = 0; round < 2; round++) {
        for (int i = first; i < end; i++) {
            const translate_request *request = &backlog->runs[i]->call.request;

            for (size_t j = 0; j < request->input_count + request->output_count; j++) {
                int value = j < request->input_count
                                ? graph->runs[i].inputs[j]
                                : graph->runs[i].first_output + (int)(j - request->input_count);
                storage *storage = value < 0 ? NULL : linked->arrays[value]->storage;

                if (storage && round == 0)
                    storage->latest_value = value;
                else if (storage && storage->latest_value == value && linked->owns_memory[value] &&
                         !is_needed_after(&graph->values[value], end))
                    storage_vacate(backlog->context, storage);
            }
        }
    }
}

static void queue_alone(backlog *backlog, const run_graph *graph, int run)
{
    launch_alone(backlog->runs[run]);
    if (backlog->explain)
        explain(backlog, graph, (run_span){.first = run, .length = 1, .repeats = 1},
                backlog->runs[run]->alone);
}

/* The group is accounted for as if it had been launched, but the C loop does its runs one by one. */
static void rehearse_group(backlog *backlog, const backlog_graph *graph, const ready_step *step)
{
    run_span span = step->planned.span;

    credit_saving(backlog, step->planned.saving);
    if (backlog->explain)
        explain(backlog, &graph->graph, span, step->fused->variant);
    for (int i = span.first; i < span_end(span); i++) {
        launch_alone(backlog->runs[i]);
        vacate_dead(backlog, graph, i, i + 1);
    }
}

static void queue_step(backlog *backlog, const backlog_graph *graph, const ready_step *step)
{
    run_span span = step->planned.span;

    if (step->fused && step->fused->variant && context_stands_in(backlog->context)) {
        rehearse_group(backlog, graph, step);
        return;
    }
    if (step->fused && launch_group(backlog, graph, span.first, step->fused, &step->operands)) {
        credit_saving(backlog, step->planned.saving);
        if (backlog->explain)
            explain(backlog, &graph->graph, span, step->fused->variant);
        vacate_dead(backlog, graph, span.first, span_end(span));
        return;
    }
    for (int i = span.first; i < span_end(span); i++) {
        if (step->is_idle)
            skip_run(backlog->runs[i]);
        else
            queue_alone(backlog, &graph->graph, i);
        vacate_dead(backlog, graph, i, i + 1);
    }
}

/* Gives how many runs it has queued: none if there is no memory. */
static int queue_fused(backlog *backlog, bool is_open_ended, arena *arena)
{
    if (setjmp(arena->escape))
        return 0;
    ready_division division = divide_backlog(backlog, is_open_ended, arena);

    for (int i = 0; i < division.graph.graph.value_count; i++)
        if (division.graph.is_overwritten_first[i])
            storage_vacate(backlog->context, division.graph.arrays[i]->storage);
    for (size_t i = 0; i < division.count; i++)
        queue_step(backlog, &division.graph, &division.steps[i]);
    return span_end(division.steps[division.count - 1].planned.span);
}

static void retire(backlog *backlog, held_run *run)
{
    const call *call = &run->call;
    backend *backend = call->kernel->context->backend;

    for (size_t i = 0; i < call->request.input_count; i++)
        if (call->sources[i].array)
            array_let_go(call->sources[i].array, false);
    for (size_t i = 0; i < call->request.output_count; i++)
        array_let_go(call->output_arrays[i], true);
    if (run->future)
        future_let_go(run->future);
    if (run->digest)
        variant_release(backend, run->digest);
    variant_release(backend, run->alone);
    call->kernel->held_runs--;
    if (run->size <= LARGEST_SPARE)
        backlog->spares[backlog->spare_count++] = run;
    else
        free(run);
}

void flush_backlog(backlog *backlog, bool is_open_ended)
{
    gpucl_context *context = backlog->context;
    arena *arena = backlog->count > 1 && !context->is_lost ? arena_create() : NULL;
    char last_error[MESSAGE_SIZE];

    /* No call fails for what goes wrong here. */
    snprintf(last_error, sizeof last_error, "%s", gpucl_last_error());
    int count = arena ? queue_fused(backlog, is_open_ended, arena) : 0;
    arena_destroy(arena);
    bool has_graph = count > 0;
    if (context->is_collective && !has_graph && backlog->count > 1)
        context->collective->fail(context->collective,
                                  context->is_lost ? FAIL(GPUCL_ERROR_LOST, "%s", context->lost_reason)
                                                   : FAIL_NO_MEMORY());
    count = has_graph ? count : backlog->count;
    for (int i = 0; i < count && !has_graph; i++)
        queue_alone(backlog, NULL, i);
    if (context->is_collective)
        context->collective->end_flush(context->collective);
    for (int i = 0; i < count; i++)
        retire(backlog, backlog->runs[i]);
    backlog->count -= count;
    backlog->credited = backlog->credited > count ? backlog->credited - count : 0;
    memmove(backlog->runs, backlog->runs + count, (size_t)backlog->count * sizeof(held_run *));
    if (backlog->count == 0)
        context->flush = NULL;
    set_message("%s", last_error);
}
