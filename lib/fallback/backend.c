/* The C loop as a back end: memory is the host's, and one thread works through a short queue of jobs. */
#include "backend.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "fallback/interpreter.h"
#include "os/aligned_memory.h"
#include "os/clock.h"
#include "os/hardware.h"
#include "os/thread.h"

enum { QUEUE_LENGTH = 256 };

typedef struct loop_program {
    bytecode *code;
    size_t input_count, output_count, scratch_count;
    uint64_t last_job;
    size_t element_sizes[]; /* of the inputs, 0 for a number; then of the outputs */
} loop_program;

typedef enum job_kind { JOB_RUN, JOB_COPY, JOB_ZERO, JOB_FREE } job_kind;

typedef struct job {
    job_kind kind;
    void *to;
    const void *from;
    size_t size;

    const bytecode *code;
    bytecode_arguments arguments;
    gpucl_progress_callback *progress;
    void *progress_data;
    bool has_reported;
    double *seconds; /* NULL unless profiling */

    /* Holds the lists in `arguments`, and is kept for the next job in this place of the queue. */
    void *lists;
    size_t lists_size;
} job;

typedef struct c_loop {
    backend base;
    thread_pool *pool;
    os_thread thread;
    failure_record records[RECORD_COUNT];
    failure_record no_record; /* for runs that cannot fail */
    job jobs[QUEUE_LENGTH];

    os_mutex lock; /* guards the rest */
    os_condition job_added, job_done;
    uint64_t added, done, awaited; /* counts of jobs; `awaited` is the least that a thread is waiting for */
    bool must_stop, has_failed;
} c_loop;

static void report_progress(void *context, double done)
{
    job *running = context;

    running->has_reported = true;
    if (done < 1)
        report_to_host(running->progress, done, running->progress_data);
}

static bool do_run(c_loop *loop, job *job)
{
    double start = job->seconds ? monotonic_seconds() : 0;
    bool had_memory = bytecode_run(job->code, loop->pool, &job->arguments);

    if (job->seconds)
        *job->seconds += monotonic_seconds() - start;
    if (job->has_reported)
        report_to_host(job->progress, 1, job->progress_data);
    return had_memory;
}

static bool do_job(c_loop *loop, job *job)
{
    switch (job->kind) {
    case JOB_RUN: return do_run(loop, job);
    case JOB_COPY: memcpy(job->to, job->from, job->size); break;
    case JOB_ZERO: memset(job->to, 0, job->size); break;
    case JOB_FREE: free(job->to); break;
    }
    return true;
}

static void *work(void *argument)
{
    c_loop *loop = argument;

    mutex_lock(&loop->lock);
    while (!loop->must_stop || loop->done < loop->added) {
        if (loop->done == loop->added) {
            condition_wait(&loop->job_added, &loop->lock);
            continue;
        }
        mutex_unlock(&loop->lock);
        bool had_memory = do_job(loop, &loop->jobs[loop->done % QUEUE_LENGTH]);
        mutex_lock(&loop->lock);
        loop->has_failed |= !had_memory;
        if (++loop->done >= loop->awaited) {
            loop->awaited = UINT64_MAX;
            condition_wake_all(&loop->job_done);
        }
    }
    mutex_unlock(&loop->lock);
    return NULL;
}

/* Waits for the first `count` jobs, or for all that there are now. Returns false if any has failed. */
static bool await_jobs(c_loop *loop, uint64_t count)
{
    mutex_lock(&loop->lock);
    if (count > loop->added)
        count = loop->added;
    while (loop->done < count) {
        if (loop->awaited > count)
            loop->awaited = count;
        condition_wait(&loop->job_done, &loop->lock);
    }
    bool has_failed = loop->has_failed;
    mutex_unlock(&loop->lock);
    return !has_failed;
}

static gpucl_status loop_wait_fence(backend *backend, fence fence)
{
    if (await_jobs((c_loop *)backend, fence.job))
        return GPUCL_OK;
    return FAIL(GPUCL_ERROR_LOST, "the context is lost: the C loop ran out of memory during a run");
}

static gpucl_status loop_finish(backend *backend)
{
    return loop_wait_fence(backend, (fence){.job = UINT64_MAX});
}

static bool loop_has_passed(backend *backend, fence fence)
{
    c_loop *loop = (c_loop *)backend;

    mutex_lock(&loop->lock);
    bool has_passed = loop->done >= fence.job;
    mutex_unlock(&loop->lock);
    return has_passed;
}

/* Room is made for half the queue at a time, so that the two threads seldom wake each other. */
static job *next_job(c_loop *loop)
{
    if (loop->added % (QUEUE_LENGTH / 2) == 0 && loop->added)
        await_jobs(loop, loop->added - QUEUE_LENGTH / 2);
    return &loop->jobs[loop->added % QUEUE_LENGTH];
}

static void add_job(c_loop *loop)
{
    mutex_lock(&loop->lock);
    loop->added++;
    mutex_unlock(&loop->lock);
    condition_wake_one(&loop->job_added);
}

static gpucl_status add_memory_job(backend *backend, job_kind kind, void *to, const void *from, size_t size)
{
    job *job = next_job((c_loop *)backend);

    job->kind = kind;
    job->to = to;
    job->from = from;
    job->size = size;
    add_job((c_loop *)backend);
    return GPUCL_OK;
}

static gpucl_status loop_place_fence(backend *backend, fence *out)
{
    out->job = ((c_loop *)backend)->added;
    return GPUCL_OK;
}

static void loop_release_fence(backend *backend, fence fence)
{
    (void)backend, (void)fence;
}

static gpucl_status loop_allocate(backend *backend, size_t size, device_memory **out)
{
    (void)backend;
    *out = aligned_allocate(FULL_ALIGNMENT, size);
    prefer_huge_pages(*out, size);
    return *out ? GPUCL_OK : FAIL_NO_MEMORY();
}

static void loop_release(backend *backend, device_memory *memory)
{
    if (loop_has_passed(backend, (fence){.job = ((c_loop *)backend)->added}))
        aligned_free(memory);
    else
        add_memory_job(backend, JOB_FREE, memory, NULL, 0);
}

static gpucl_status loop_borrow(backend *backend, const void *data, size_t size, device_memory **out)
{
    (void)backend, (void)size;
    *out = (device_memory *)data;
    return GPUCL_OK;
}

static void loop_give_back(backend *backend, device_memory *memory)
{
    (void)backend, (void)memory;
}

static gpucl_status loop_write(backend *backend, device_memory *memory, size_t offset, const void *data,
                               size_t size)
{
    gpucl_status status = loop_finish(backend);

    if (status == GPUCL_OK)
        memcpy((char *)memory + offset, data, size);
    return status;
}

static gpucl_status loop_read(backend *backend, device_memory *memory, size_t offset, void *out, size_t size)
{
    gpucl_status status = loop_finish(backend);

    if (status == GPUCL_OK)
        memcpy(out, (char *)memory + offset, size);
    return status;
}

static gpucl_status loop_map(backend *backend, device_memory *memory, size_t offset, size_t size,
                             bool writable, void **out)
{
    (void)size, (void)writable;
    *out = (char *)memory + offset;
    return loop_finish(backend);
}

static gpucl_status loop_unmap(backend *backend, device_memory *memory, void *data)
{
    (void)backend, (void)memory, (void)data;
    return GPUCL_OK;
}

static gpucl_status loop_zero(backend *backend, device_memory *memory, size_t size)
{
    return add_memory_job(backend, JOB_ZERO, memory, NULL, size);
}

static gpucl_status loop_read_later(backend *backend, device_memory *memory, size_t offset, void *out,
                                    size_t size)
{
    return add_memory_job(backend, JOB_COPY, out, (char *)memory + offset, size);
}

static gpucl_status loop_load(backend *backend, const translate_request *request, const plan *plan,
                              double *statistics, executable **out)
{
    size_t inputs = request->input_count, outputs = request->output_count;
    loop_program *program = malloc(sizeof *program + (inputs + outputs) * sizeof *program->element_sizes);
    bytecode *code = program ? bytecode_compile(request, plan) : NULL;

    (void)backend, (void)statistics;
    if (!code) {
        free(program);
        return FAIL_NO_MEMORY();
    }
    *program = (loop_program){code, inputs, outputs, plan->scratch_count, 0};
    for (size_t i = 0; i < inputs; i++)
        program->element_sizes[i] =
            request->inputs[i].kind == INPUT_ARRAY ? element_size(request->inputs[i].layout.element) : 0;
    for (size_t i = 0; i < outputs; i++)
        program->element_sizes[inputs + i] = element_size(plan->outputs[i].layout.element);
    *out = (executable *)program;
    return GPUCL_OK;
}

static gpucl_status loop_warm_up(backend *backend, executable *executable, bool reports_progress)
{
    (void)backend, (void)executable, (void)reports_progress;
    return GPUCL_OK;
}

static void loop_unload(backend *backend, executable *executable)
{
    loop_program *program = (loop_program *)executable;

    await_jobs((c_loop *)backend, program->last_job);
    bytecode_destroy(program->code);
    free(program);
}

static void *first_element(binding binding, size_t size)
{
    return size ? (char *)binding.memory + (size_t)binding.offset * size : NULL;
}

static bool copy_lists(job *job, const loop_program *program, const run_arguments *arguments)
{
    size_t pointer_count = program->input_count + program->output_count + program->scratch_count;
    size_t size = program->input_count * sizeof(double) + pointer_count * sizeof(void *);

    if (size > job->lists_size) {
        void *larger = realloc(job->lists, size);
        if (!larger)
            return false;
        job->lists = larger;
        job->lists_size = size;
    }
    double *numbers = job->lists;
    void **inputs = (void **)(numbers + program->input_count);
    void **outputs = inputs + program->input_count, **scratch = outputs + program->output_count;

    for (size_t i = 0; i < program->input_count; i++) {
        numbers[i] = arguments->numbers[i];
        inputs[i] = first_element(arguments->inputs[i], program->element_sizes[i]);
    }
    for (size_t i = 0; i < program->output_count; i++)
        outputs[i] = first_element(arguments->outputs[i], program->element_sizes[program->input_count + i]);
    for (size_t i = 0; i < program->scratch_count; i++)
        scratch[i] = arguments->scratch[i];
    job->arguments = (bytecode_arguments){
        .inputs = (const void *const *)inputs, .numbers = numbers, .outputs = outputs, .scratch = scratch};
    return true;
}

static gpucl_status loop_run(backend *backend, executable *executable, const run_arguments *arguments)
{
    c_loop *loop = (c_loop *)backend;
    loop_program *program = (loop_program *)executable;
    job *job = next_job(loop);

    if (!copy_lists(job, program, arguments))
        return FAIL_NO_MEMORY();
    job->kind = JOB_RUN;
    job->code = program->code;
    job->arguments.seed = arguments->seed;
    job->arguments.run = arguments->run;
    job->arguments.failure = arguments->record >= 0 ? &loop->records[arguments->record] : &loop->no_record;
    job->arguments.progress = arguments->progress ? report_progress : NULL;
    job->arguments.progress_context = job;
    job->progress = arguments->progress;
    job->progress_data = arguments->progress_data;
    job->has_reported = false;
    job->seconds = backend->is_profiling ? &arguments->statistics[GPUCL_DEVICE_SECONDS] : NULL;
    arguments->statistics[GPUCL_LAUNCHES]++;
    add_job(loop);
    program->last_job = loop->added;
    return GPUCL_OK;
}

static gpucl_status loop_fetch_records(backend *backend, int first, int count, const failure_record **all)
{
    (void)first, (void)count;
    *all = ((c_loop *)backend)->records;
    return GPUCL_OK;
}

static void loop_clear_record(backend *backend, int record)
{
    ((c_loop *)backend)->records[record] = (failure_record){0};
}

static void loop_collect(backend *backend)
{
    if (backend->is_profiling)
        await_jobs((c_loop *)backend, UINT64_MAX);
}

static void free_loop(c_loop *loop)
{
    for (size_t i = 0; i < QUEUE_LENGTH; i++)
        free(loop->jobs[i].lists);
    if (loop->pool)
        thread_pool_destroy(loop->pool);
    condition_destroy(&loop->job_added);
    condition_destroy(&loop->job_done);
    mutex_destroy(&loop->lock);
    free(loop);
}

static void loop_destroy(backend *backend)
{
    c_loop *loop = (c_loop *)backend;

    mutex_lock(&loop->lock);
    loop->must_stop = true;
    condition_wake_one(&loop->job_added);
    mutex_unlock(&loop->lock);
    thread_join(&loop->thread);
    free_loop(loop);
}

static const backend_ops loop_ops = {
    .destroy = loop_destroy,
    .allocate = loop_allocate,
    .release = loop_release,
    .borrow = loop_borrow,
    .give_back = loop_give_back,
    .write = loop_write,
    .read = loop_read,
    .map = loop_map,
    .unmap = loop_unmap,
    .zero = loop_zero,
    .read_later = loop_read_later,
    .load = loop_load,
    .warm_up = loop_warm_up,
    .unload = loop_unload,
    .run = loop_run,
    .fetch_records = loop_fetch_records,
    .clear_record = loop_clear_record,
    .finish = loop_finish,
    .place_fence = loop_place_fence,
    .wait_fence = loop_wait_fence,
    .has_passed = loop_has_passed,
    .release_fence = loop_release_fence,
    .collect = loop_collect,
};

static gpucl_device describe_host(int thread_count)
{
    int64_t memory = host_memory_bytes();

    return (gpucl_device){.index = -1,
                          .kind = GPUCL_DEVICE_C_LOOP,
                          .name = "C loop",
                          .platform = "gpucl",
                          .driver = GPUCL_VERSION,
                          .memory_bytes = memory,
                          .largest_buffer = memory,
                          .figures = {.kind = DEVICE_C_LOOP,
                                      .compute_units = thread_count,
                                      .vector_bytes = 32,
                                      .max_group_size = 1,
                                      .cache_bytes = host_cache_bytes(),
                                      .shares_host_memory = true,
                                      .has_fp64 = true,
                                      .fp32.keeps_denormals = true,
                                      .fp64.keeps_denormals = true,
                                      .has_int64_atomics = true,
                                      .rounds_divide_sqrt = true}};
}

gpucl_status c_loop_open(int core_limit, backend **out)
{
    c_loop *loop = calloc(1, sizeof *loop);

    if (!loop)
        return FAIL_NO_MEMORY();
    mutex_init(&loop->lock);
    condition_init(&loop->job_added);
    condition_init(&loop->job_done);
    loop->pool = thread_pool_create(core_limit < usable_core_count() ? core_limit : 0);
    if (!loop->pool || !thread_start(&loop->thread, work, loop)) {
        free_loop(loop);
        return FAIL(GPUCL_ERROR_MEMORY, "there is no memory for the C loop's threads");
    }
    loop->base = (backend){.ops = &loop_ops, .device = describe_host(thread_pool_size(loop->pool))};
    *out = &loop->base;
    return GPUCL_OK;
}
