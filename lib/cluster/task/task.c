/* Runs one task: the halos set out, the interior runs, and each edge runs when its halos have landed. */
#include "cluster/task/task.h"

#include <stdio.h>
#include <stdlib.h>

#include "cluster/combine/lines.h"
#include "cluster/combine/totals.h"
#include "cluster/task/footprint.h"
#include "cluster/task/parts.h"

typedef struct progress {
    landing_hook hook; /* first, so that the exchange's pointer to it is one to this */
    const task *task;
    step *step;
    part parts[MOST_PARTS];
    int end_waiting;        /* the parts from here on have been launched */
    gpucl_array **partials; /* MOST_PARTS for each output */
    shipment *shipments;
    log_book lines;
    bool has_written;
} progress;

/* Every fetch is prepared whatever fails, since that changes what all ranks take to be held. */
static gpucl_status prepare(progress *work)
{
    const task *task = work->task;
    step *step = work->step;
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; i < step->input_count; i++) {
        if (split_input(task, i) && step->inputs[i].first_use == i) {
            gpucl_status prepared = fetch_prepare(step->inputs[i].fetch, split_input(task, i));

            status = prepared == GPUCL_OK ? status : prepared;
        }
    }
    for (int i = 0; i < step->box_count && status == GPUCL_OK; i++)
        status = part_begin(task, step, i, &work->parts[i]);
    return status;
}

static gpucl_status warn_of_gathers(const task *task, const step *step)
{
    gpucl_kernel *kernel = task->fallible->call->kernel;
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; i < step->input_count && status == GPUCL_OK && kernel->log.callback; i++) {
        const fetch *fetch = step->inputs[i].fetch;
        const array_layout *layout = &step->inputs[i].described.layout;
        size_t elements = layout_bytes(layout) / gpucl_type_size(layout_type(layout));
        char text[512];

        if (!fetch || !fetch->is_gather || elements < LEAST_WARNED_GATHER)
            continue;
        snprintf(text, sizeof text,
                 "%.300s: warning: a rank's cells may read any element of an array of %zu, so all of it is "
                 "gathered on that rank",
                 kernel->name, elements);
        status = log_warning(&kernel->context->library, text, kernel->log);
    }
    return status;
}

/* The ranks agree twice: on what they read, and then that each has the memory and programs for it. */
static task_outcome begin_new_step(progress *work)
{
    const task *task = work->task;
    cluster *cluster = task->cluster;
    gpucl_status own;
    bool any_failed;

    if (!(work->step = step_create(task)))
        return (task_outcome){.status = FAIL_NO_MEMORY()};
    gpucl_status status = step_agree(task, work->step, &own, &any_failed);
    if (status == GPUCL_OK && !any_failed) {
        own = prepare(work);
        total failed = whole_total(REDUCE_MAX, own != GPUCL_OK);

        status = cluster_combine(cluster, &failed, 1);
        any_failed = failed.whole;
    }
    if (status == GPUCL_OK && !any_failed) {
        step_keep(cluster, work->step);
        cluster_note(cluster, warn_of_gathers(task, work->step));
        return (task_outcome){.status = GPUCL_OK};
    }
    step_destroy(cluster, work->step);
    work->step = NULL;
    if (status != GPUCL_OK)
        return (task_outcome){.status = status};
    if (task->group)
        return (task_outcome){.is_refused = true};
    cluster_note(cluster, own);
    return (task_outcome){.status = cluster_interrupt(cluster)};
}

static bool shares_lines(const task *task)
{
    return task->whole->log.messages && is_split(&task->split);
}

static void launch_part(progress *work, int index)
{
    const task *task = work->task;
    log_sink log = task->fallible->call->kernel->log;

    log.book = shares_lines(task) ? &work->lines : NULL;
    if (cluster_note(task->cluster, GPUCL_OK)) {
        work->has_written = true;
        cluster_note(task->cluster, part_launch(task, &work->parts[index], log, &work->partials[index]));
    }
}

static bool awaits_halo(const task *task, const part *part)
{
    for (size_t i = 0; i < task->request->input_count; i++) {
        const distribution *array = split_input(task, i);

        if (!array)
            continue;
        region reads = reads_of(&part->variant->plan->inputs[i], array);
        if (exchange_awaits(task->cluster, &array->layout, &reads))
            return true;
    }
    return false;
}

/* An interior waits for no halo. */
static int first_waiting(const step *step)
{
    return step->box_count > 1;
}

/* The last edges are those of the innermost axis, whose halos are sent first. */
static void launch_ready_parts(landing_hook *hook)
{
    progress *work = (progress *)hook;

    while (work->end_waiting > first_waiting(work->step) && cluster_note(work->task->cluster, GPUCL_OK) &&
           !awaits_halo(work->task, &work->parts[work->end_waiting - 1]))
        launch_part(work, --work->end_waiting);
}

static gpucl_status exchange_and_launch(progress *work)
{
    const task *task = work->task;
    const step *step = work->step;
    cluster *cluster = task->cluster;
    size_t count = 0;

    for (size_t i = 0; i < step->input_count; i++)
        count += fetch_ship(step->inputs[i].fetch, split_input(task, i), &work->shipments[count]);
    gpucl_status status = count ? exchange_start(cluster, work->shipments, count) : GPUCL_OK;
    if (status != GPUCL_OK)
        return status;
    work->end_waiting = step->box_count;
    if (step->box_count > 1)
        launch_part(work, 0);
    status = count ? exchange_finish(cluster, &work->hook, &cluster->bytes_sent) : GPUCL_OK;
    if (status != GPUCL_OK)
        return status;
    for (size_t i = 0; i < step->input_count; i++)
        if (fetch_ship(step->inputs[i].fetch, split_input(task, i), work->shipments))
            fetch_arrived(step->inputs[i].fetch, split_input(task, i));
    while (work->end_waiting > first_waiting(step))
        launch_part(work, --work->end_waiting);
    return GPUCL_OK;
}

/* Of a run that is not split, every rank has made the same, and one alone adds it. */
static gpucl_status add_totals(const progress *work, size_t output)
{
    const task *task = work->task;
    bool adds = (is_split(&task->split) || task->cluster->transport->rank == 0) &&
                cluster_note(task->cluster, GPUCL_OK);

    return totals_add(task->cluster, task->outputs[output], &task->whole->outputs[output],
                      &work->partials[output * MOST_PARTS], adds ? (size_t)work->step->box_count : 0);
}

static void take_memory(const progress *work, distribution *output, size_t input)
{
    distribution *overwritten = split_input(work->task, input);
    holding *memory = fetch_destination(work->step->inputs[input].fetch, overwritten);

    holding_destroy(&output->own);
    output->own = *memory;
    memory->array = NULL;
    distribution_vacate(overwritten);
}

static gpucl_status finish_outputs(const progress *work)
{
    const task *task = work->task;
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; i < task->request->output_count && status == GPUCL_OK; i++) {
        distribution *array = distribution_of(task->outputs[i]);

        if (is_partial(task, i)) {
            status = add_totals(work, i);
        } else if (!array) {
            array_replaced(task->outputs[i]);
        } else {
            distribution_forget_copies(array);
            if (overwritten_input(task, i) >= 0 && work->step->box_count > 0)
                take_memory(work, array, (size_t)overwritten_input(task, i));
            cluster_note(task->cluster, distribution_prepare(array));
        }
    }
    return status;
}

static gpucl_status await_totals(const task *task)
{
    for (size_t i = 0; i < task->request->input_count; i++)
        if (task->inputs[i] && totals_are_due(task->cluster, task->inputs[i]))
            return totals_combine(task->cluster, false);
    return GPUCL_OK;
}

static task_outcome run(progress *work)
{
    const task *task = work->task;
    task_outcome outcome = {await_totals(task), false, false};

    task->cluster->turn++;
    if (outcome.status != GPUCL_OK)
        return outcome;
    work->step = step_find(task);
    if (work->step)
        cluster_note(task->cluster, prepare(work));
    else
        outcome = begin_new_step(work);
    if (work->step)
        outcome.status = exchange_and_launch(work);
    if (work->step && outcome.status == GPUCL_OK)
        outcome.status = finish_outputs(work);
    if (work->step && outcome.status == GPUCL_OK && shares_lines(task))
        outcome.status = lines_share(task->cluster, &work->lines, task->fallible->call->kernel->log);
    outcome.has_written = work->has_written;
    return outcome;
}

task_outcome task_run(const task *task)
{
    size_t partial_count = task->request->output_count * MOST_PARTS;
    progress work = {.hook = {launch_ready_parts},
                     .task = task,
                     .partials = calloc(partial_count + 1, sizeof(gpucl_array *)),
                     .shipments = calloc(task->request->input_count + 1, sizeof(shipment))};
    task_outcome outcome =
        work.partials && work.shipments ? run(&work) : (task_outcome){.status = FAIL_NO_MEMORY()};

    for (size_t i = 0; i < partial_count && work.partials; i++)
        array_destroy(work.partials[i]);
    for (int i = 0; i < MOST_PARTS; i++)
        part_end(task, &work.parts[i]);
    log_book_clear(&work.lines);
    free(work.shipments);
    free(work.partials);
    return outcome;
}
