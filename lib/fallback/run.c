/* Runs the stages in turn, with the threads taking each one's tasks from a counter. */
#include <stdlib.h>

#include "fallback/machine.h"
#include "os/thread_pool.h"

enum {
    MAX_BINNED_TOTALS = 1 << 22, /* in all threads' sets together; past that, fewer threads run */
    TOTALS_APART = 8             /* so that two threads' sets share no cache line */
};

typedef struct job {
    const bytecode *code;
    const bytecode_arguments *arguments;
    const bytecode_stage *stage;
    int worker_count;
    atomic_int_least64_t next_task;
    int64_t tasks_before, task_count; /* in earlier stages, and in all */
    atomic_bool is_stopped, is_out_of_memory;
    /* A set of totals for each task, so that the order of a sum is fixed; with bins, for each worker. */
    total *sets;
    size_t set_count, set_pitch;
} job;

static bool run_task(machine *m, const bytecode_stage *stage, int64_t task)
{
    routine *const *owner = stage->routines.items;

    for (; task >= (*owner)->task_count; owner++)
        task -= (*owner)->task_count;
    if (m->routine != *owner)
        machine_load(m, *owner);

    int64_t share = (*owner)->tile_count / (*owner)->task_count,
            spare = (*owner)->tile_count % (*owner)->task_count;
    int64_t first = task * share + (task < spare ? task : spare);
    for (int64_t tile = first; tile < first + share + (task < spare); tile++)
        if (!machine_run_tile(m, tile))
            return false;
    return true;
}

static void take_tasks(job *job, machine *m, int worker)
{
    const bytecode_arguments *arguments = job->arguments;

    for (int64_t task; (task = atomic_fetch_add(&job->next_task, 1)) < job->stage->task_count;) {
        if (job->sets)
            m->totals = job->sets + (size_t)(job->code->has_bins ? worker : task) * job->set_pitch;
        if (!run_task(m, job->stage, task))
            return;
        if (worker == 0 && arguments->progress)
            arguments->progress(arguments->progress_context,
                                (double)(job->tasks_before + task + 1) / (double)job->task_count);
    }
}

static void work(void *context, int worker)
{
    job *job = context;
    machine m = {job->code, job->arguments, .is_stopped = &job->is_stopped};

    if (machine_open(&m)) {
        take_tasks(job, &m, worker);
    } else {
        atomic_store(&job->is_out_of_memory, true);
        atomic_store(&job->is_stopped, true);
    }
    machine_close(&m);
}

static int at_most(int count, int64_t limit)
{
    return limit < count ? (int)limit : count;
}

static bool prepare_totals(job *job, int64_t most_tasks)
{
    const bytecode *code = job->code;

    if (code->total_count == 0)
        return true;
    if (code->has_bins)
        job->worker_count = at_most(job->worker_count, MAX_BINNED_TOTALS / code->total_count + 1);
    job->set_count = (size_t)(code->has_bins ? at_most(job->worker_count, most_tasks) : most_tasks);
    job->set_pitch = (size_t)code->total_count + TOTALS_APART;
    job->sets = calloc(job->set_count * job->set_pitch, sizeof(total));
    return job->sets != NULL;
}

static bool run_stages(const bytecode *code, thread_pool *pool, const bytecode_arguments *arguments)
{
    job job = {code, arguments, .worker_count = thread_pool_size(pool)};
    int64_t most_tasks = 1;

    for (size_t i = 0; i < code->stage_count; i++) {
        job.task_count += code->stages[i].task_count;
        most_tasks = code->stages[i].task_count > most_tasks ? code->stages[i].task_count : most_tasks;
    }
    if (!prepare_totals(&job, most_tasks))
        return false;
    for (size_t i = 0; i < code->stage_count && !job.is_stopped; i++) {
        job.stage = &code->stages[i];
        job.next_task = 0;
        if (job.stage->task_count > 0)
            thread_pool_run(pool, at_most(job.worker_count, job.stage->task_count), work, &job);
        job.tasks_before += job.stage->task_count;
    }
    for (size_t i = 0; i < code->output_count && !job.is_stopped; i++)
        if (code->outputs[i].slot_count > 0 && !code->outputs[i].is_direct)
            totals_store(job.sets, job.set_count, job.set_pitch, &code->outputs[i], arguments->outputs[i]);
    free(job.sets);
    return !job.is_out_of_memory;
}

bool bytecode_run(const bytecode *code, thread_pool *pool, const bytecode_arguments *arguments)
{
    bytecode_arguments updated = *arguments;
    bool has_direct = false, has_memory = true;

    for (size_t i = 0; i < code->output_count; i++)
        has_direct |= code->outputs[i].is_direct;
    if (!has_direct)
        return run_stages(code, pool, arguments);

    void **outputs = calloc(code->output_count, sizeof *outputs);
    if (!outputs)
        return false;
    for (size_t i = 0; i < code->output_count; i++) {
        outputs[i] = code->outputs[i].is_direct ? scatter_begin(&code->outputs[i], arguments->outputs[i])
                                                : arguments->outputs[i];
        has_memory &= outputs[i] || !code->outputs[i].is_widened;
    }
    updated.outputs = outputs;
    has_memory = has_memory && run_stages(code, pool, &updated);
    for (size_t i = 0; i < code->output_count; i++)
        scatter_end(&code->outputs[i], outputs[i], arguments->outputs[i]);
    free(outputs);
    return has_memory;
}
