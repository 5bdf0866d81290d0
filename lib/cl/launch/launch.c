/* A plan's launches: their kernels, their arguments, and their way into the queue. */
#include <stdlib.h>
#include <string.h>

#include "cl/launch/pace.h"
#include "cl/launch/warm_up.h"
#include "cl/memory/read_only.h"
#include "os/clock.h"

enum { MILESTONE_INTERVAL = 256 };

/* Drivers count groups in 32 bits, and some count work-items so too. */
static const int64_t max_work_items = INT32_MAX;

typedef union argument_value {
    cl_mem buffer;
    cl_float f32;
    cl_double f64;
    cl_int i32;
    cl_long i64; /* covers all the others */
} argument_value;

typedef struct argument {
    argument_value value;
    size_t size;
} argument;

typedef struct loaded_launch {
    const plan_launch *planned;
    cl_kernel kernel;
    argument *arguments; /* as the kernel has them; a size of 0 if unset */
    cl_long *packed;
    cl_mem packed_copy; /* if it packs in memory */
    cl_mem tables;      /* the plan's */
    bool is_packed_set, has_launched;
    uint64_t release_count;
    launch_pace pace;
} loaded_launch;

typedef struct loaded_plan {
    built_program *program;
    cl_mem tables;
    bool counts_arrivals;
    size_t launch_count;
    loaded_launch launches[];
} loaded_plan;

/* POCL aborts at the launch of a kernel that has too much local memory. */
gpucl_status opencl_check_limits(opencl_queue *queue, cl_kernel kernel, int wanted_group_size)
{
    const gpucl_device *device = &queue->base.device;
    size_t group_size = 0;
    cl_ulong needed = 0, offered = 0;

    /* These drivers understate a kernel's limits. NVIDIA's refuses cleanly at the build or the launch. */
    if (strstr(device->platform, "NVIDIA") || strstr(device->name, "llvmpipe"))
        return GPUCL_OK;

    cl_int error = cl.GetKernelWorkGroupInfo(kernel, queue->device, CL_KERNEL_WORK_GROUP_SIZE,
                                             sizeof group_size, &group_size, NULL);

    if (error == CL_SUCCESS)
        error = cl.GetKernelWorkGroupInfo(kernel, queue->device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof needed,
                                          &needed, NULL);
    if (error == CL_SUCCESS)
        error = cl.GetDeviceInfo(queue->device, CL_DEVICE_LOCAL_MEM_SIZE, sizeof offered, &offered, NULL);
    if (error != CL_SUCCESS)
        return opencl_status(error, "a query of the kernel's limits");
    if (group_size < (size_t)wanted_group_size)
        return FAIL(GPUCL_ERROR_INTERNAL,
                    "%s refuses gpucl's schedule: it needs groups of %d, and the limit is %zu", device->name,
                    wanted_group_size, group_size);
    if (needed > offered)
        return FAIL(GPUCL_ERROR_INTERNAL, "%s refuses gpucl's schedule: it needs %zu bytes of local memory",
                    device->name, (size_t)needed);
    return GPUCL_OK;
}

static gpucl_status load_launch(opencl_queue *queue, const plan *plan, loaded_plan *loaded)
{
    const plan_launch *planned = &plan->launches[loaded->launch_count];
    cl_int error;
    cl_kernel kernel = cl.CreateKernel(loaded->program->handle, planned->kernel_name, &error);

    if (error != CL_SUCCESS)
        return opencl_status(error, "clCreateKernel");

    for (size_t i = 0; i < planned->parameter_count; i++)
        loaded->counts_arrivals |= planned->parameters[i].kind == PARAMETER_ARRIVALS;

    loaded_launch *launch = &loaded->launches[loaded->launch_count++];
    *launch = (loaded_launch){.planned = planned,
                              .kernel = kernel,
                              .tables = loaded->tables,
                              .arguments = calloc(planned->parameter_count + 1, sizeof(argument)),
                              .packed = calloc(planned->packed_count, sizeof(cl_long)),
                              .pace = pace_estimate(&queue->base.device, plan, planned)};
    return launch->arguments && launch->packed ? opencl_check_limits(queue, kernel, planned->group_size)
                                               : FAIL_NO_MEMORY();
}

gpucl_status opencl_load_plan(backend *backend, const translate_request *request, const plan *plan,
                              double *statistics, executable **out)
{
    opencl_queue *queue = (opencl_queue *)backend;
    loaded_plan *loaded = calloc(1, sizeof *loaded + plan->launch_count * sizeof *loaded->launches);
    program_text text = {plan->source, plan->build_options, request->natives, request->native_count};
    gpucl_status status = loaded ? GPUCL_OK : FAIL_NO_MEMORY();
    signal_handlers handlers;

    if (!loaded)
        return status;
    driver_start_begin(&handlers);
    if (plan->launch_count)
        status = program_acquire(queue, &text, statistics, &loaded->program);
    if (status == GPUCL_OK && plan->table_bytes)
        status = opencl_status(create_read_only(queue, plan->tables, plan->table_bytes, &loaded->tables),
                               "clCreateBuffer");
    while (status == GPUCL_OK && loaded->launch_count < plan->launch_count)
        status = load_launch(queue, plan, loaded);
    driver_start_end(&handlers);
    if (status == GPUCL_OK)
        *out = (executable *)loaded;
    else
        opencl_unload(backend, (executable *)loaded);
    return status;
}

/* A launch that is made in pieces may have pieces of any size up to the largest. */
static gpucl_status warm_up_pieces(opencl_queue *queue, built_program *program, const loaded_launch *launch,
                                   bool reports_progress)
{
    const plan_launch *planned = launch->planned;
    int64_t all = planned->group_count, most = max_work_items / planned->group_size;
    bool has_pieces =
        all > most || (reports_progress && pace_next_piece(&launch->pace, &queue->base, planned, 0, 0) < all);
    gpucl_status status = warm_up_launch(queue, program, planned, all < most ? all : most);

    return status == GPUCL_OK && has_pieces ? warm_up_launch(queue, program, planned, 1) : status;
}

gpucl_status opencl_warm_up(backend *backend, executable *executable, bool reports_progress)
{
    opencl_queue *queue = (opencl_queue *)backend;
    loaded_plan *loaded = (loaded_plan *)executable;
    gpucl_status status = GPUCL_OK;
    signal_handlers handlers;

    driver_start_begin(&handlers);
    for (size_t i = 0; status == GPUCL_OK && i < loaded->launch_count; i++)
        status = warm_up_pieces(queue, loaded->program, &loaded->launches[i], reports_progress);
    if (status == GPUCL_OK && loaded->program)
        program_save(queue, loaded->program);
    driver_start_end(&handlers);
    return status;
}

void opencl_unload(backend *backend, executable *executable)
{
    loaded_plan *loaded = (loaded_plan *)executable;

    for (size_t i = 0; i < loaded->launch_count; i++) {
        cl.ReleaseKernel(loaded->launches[i].kernel);
        free(loaded->launches[i].arguments);
        free(loaded->launches[i].packed);
        release_read_only(loaded->launches[i].packed_copy);
    }
    release_read_only(loaded->tables);
    if (loaded->program)
        program_release((opencl_queue *)backend, loaded->program);
    free(loaded);
}

static argument buffer_argument(void *buffer)
{
    argument made = {.value.i64 = 0, .size = sizeof(cl_mem)};

    made.value.buffer = buffer;
    return made;
}

static argument long_argument(int64_t number)
{
    return (argument){.value.i64 = number, .size = sizeof(cl_long)};
}

static argument int_argument(uint32_t bits)
{
    argument made = {.value.i64 = 0, .size = sizeof(cl_int)};

    made.value.i32 = (cl_int)bits;
    return made;
}

static argument number_argument(element_type type, double number)
{
    argument made = {.value.i64 = 0, .size = element_size(type)};

    if (type == ELEMENT_F32)
        made.value.f32 = (float)number;
    else if (type == ELEMENT_F64)
        made.value.f64 = number;
    else
        made = type == ELEMENT_I64 ? long_argument((int64_t)number) : int_argument((uint32_t)(int64_t)number);
    return made;
}

static argument argument_for(const opencl_queue *queue, const loaded_launch *launch,
                             const plan_parameter *parameter, const run_arguments *run, int64_t first_group)
{
    switch (parameter->kind) {
    case PARAMETER_INPUT: return buffer_argument(run->inputs[parameter->index].memory);
    case PARAMETER_INPUT_OFFSET: return long_argument(run->inputs[parameter->index].offset);
    case PARAMETER_OUTPUT: return buffer_argument(run->outputs[parameter->index].memory);
    case PARAMETER_OUTPUT_OFFSET: return long_argument(run->outputs[parameter->index].offset);
    case PARAMETER_SCRATCH: return buffer_argument(run->scratch[parameter->index]);
    case PARAMETER_FAILURE: return buffer_argument(run->record >= 0 ? queue->records : NULL);
    case PARAMETER_FAILURE_OFFSET:
        return long_argument(
            run->record >= 0 ? run->record * (int64_t)(sizeof(failure_record) / sizeof(cl_int)) : 0);
    case PARAMETER_ARRIVALS: return buffer_argument(queue->arrivals);
    case PARAMETER_TABLES: return buffer_argument(launch->tables);
    case PARAMETER_SCALAR: return number_argument(parameter->type, run->numbers[parameter->index]);
    case PARAMETER_SIZE: return number_argument(parameter->type, parameter->value);
    case PARAMETER_SEED: return long_argument((int64_t)run->seed);
    case PARAMETER_RUN: return int_argument(run->run);
    case PARAMETER_GROUP_STEP: return int_argument(run->goes_backwards ? UINT32_MAX : 1);
    case PARAMETER_FIRST_GROUP: break;
    }
    return long_argument(first_group);
}

/* Sets only the arguments that have changed since the last launch. */
static gpucl_status set_arguments(opencl_queue *queue, loaded_launch *launch, const run_arguments *run,
                                  int64_t first_group)
{
    const plan_launch *planned = launch->planned;

    if (launch->release_count != queue->release_count) {
        memset(launch->arguments, 0, planned->parameter_count * sizeof *launch->arguments);
        launch->release_count = queue->release_count;
    }
    cl_int error = CL_SUCCESS;
    for (size_t i = 0; i < planned->parameter_count && error == CL_SUCCESS; i++) {
        const plan_parameter *parameter = &planned->parameters[i];
        argument wanted = argument_for(queue, launch, parameter, run, first_group);
        argument *held = &launch->arguments[i];

        if (held->size && held->value.i64 == wanted.value.i64)
            continue;
        held->size = 0;
        if (parameter->is_packed) {
            launch->packed[parameter->position] =
                wanted.size == sizeof(cl_int) ? wanted.value.i32 : wanted.value.i64;
            launch->is_packed_set = false;
        } else {
            error = cl.SetKernelArg(launch->kernel, (cl_uint)parameter->position, wanted.size, &wanted.value);
        }
        if (error == CL_SUCCESS)
            *held = wanted;
    }
    if (error == CL_SUCCESS && !launch->is_packed_set) {
        error = set_packed_argument(queue, launch->kernel, planned, launch->packed, &launch->packed_copy);
        launch->is_packed_set = error == CL_SUCCESS;
    }
    return opencl_status(error, "clSetKernelArg");
}

static void collect_oldest(opencl_queue *queue, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        cl_event event = queue->timed[i].event;
        cl_ulong start, end;

        if (cl.WaitForEvents(1, &event) == CL_SUCCESS &&
            cl.GetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) ==
                CL_SUCCESS &&
            cl.GetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) == CL_SUCCESS)
            *queue->timed[i].seconds += (double)(end - start) * 1e-9;
        cl.ReleaseEvent(event);
    }
    queue->timed_count -= count;
    memmove(queue->timed, queue->timed + count, queue->timed_count * sizeof *queue->timed);
}

void opencl_collect(backend *backend)
{
    opencl_queue *queue = (opencl_queue *)backend;

    collect_oldest(queue, queue->timed_count);
}

/* Every few hundred launches, waits for the one that many back. That bounds the queue without draining it. */
static gpucl_status pass_milestone(opencl_queue *queue, cl_event event)
{
    cl_event previous = queue->milestone;
    cl_int error = cl.Flush(queue->queue);

    queue->milestone = event;
    queue->launches_since_milestone = 0;
    if (previous) {
        if (error == CL_SUCCESS)
            error = cl.WaitForEvents(1, &previous);
        cl.ReleaseEvent(previous);
    }
    return opencl_wait_status(error, "a wait for the queue");
}

gpucl_status opencl_enqueue(opencl_queue *queue, cl_kernel kernel, int64_t group_count, int group_size,
                            double *statistics)
{
    size_t local = (size_t)group_size, global = (size_t)group_count * local;
    bool needs_event = queue->base.is_profiling || ++queue->launches_since_milestone >= MILESTONE_INTERVAL;
    cl_event event = NULL;
    cl_int error = cl.EnqueueNDRangeKernel(queue->queue, kernel, 1, NULL, &global, &local, 0, NULL,
                                           needs_event ? &event : NULL);

    if (error != CL_SUCCESS)
        return opencl_launch_status(error, queue->base.device.name);
    statistics[GPUCL_LAUNCHES]++;
    if (!queue->base.is_profiling)
        return needs_event ? pass_milestone(queue, event) : GPUCL_OK;
    if (queue->timed_count == PROFILE_BACKLOG)
        collect_oldest(queue, PROFILE_BACKLOG / 2);
    queue->timed[queue->timed_count++] = (struct timed_launch){event, &statistics[GPUCL_DEVICE_SECONDS]};
    return GPUCL_OK;
}

static gpucl_status launch_groups(opencl_queue *queue, loaded_launch *launch, const run_arguments *run,
                                  int64_t first_group, int64_t group_count)
{
    gpucl_status status =
        set_arguments(queue, launch, run,
                      run->goes_backwards ? launch->planned->group_count - 1 - first_group : first_group);

    if (status != GPUCL_OK)
        return status;

    /* Some drivers generate code in a kernel's first launch. */
    bool is_first = !launch->has_launched;
    signal_handlers handlers;
    if (is_first)
        driver_start_begin(&handlers);
    status = opencl_enqueue(queue, launch->kernel, group_count, launch->planned->group_size, run->statistics);
    if (is_first)
        driver_start_end(&handlers);
    launch->has_launched = true;
    return status;
}

/* A run's way through its launches. */
typedef struct run_progress {
    const run_arguments *run;
    double cost_done, cost;
    bool has_reported;
    bool has_failed; /* a cell has, so the rest is pointless */
} run_progress;

static double launch_cost(const plan_launch *launch, int64_t groups)
{
    return (launch->group_cost + 1) * (double)groups;
}

static gpucl_status finish_piece(opencl_queue *queue, run_progress *progress)
{
    const run_arguments *run = progress->run;
    failure_record record = {0};
    gpucl_status status = run->record < 0
                              ? opencl_finish(&queue->base)
                              : opencl_read(&queue->base, (device_memory *)queue->records,
                                            (size_t)run->record * sizeof record, &record, sizeof record);

    progress->has_failed = record.claimed;
    if (status == GPUCL_OK && run->progress && progress->cost_done < progress->cost) {
        progress->has_reported = true;
        report_to_host(run->progress, progress->cost_done / progress->cost, run->progress_data);
    }
    return status;
}

/* Waits for each piece, and sizes the next by its time. */
static gpucl_status launch_paced(opencl_queue *queue, loaded_launch *launch, run_progress *progress)
{
    const plan_launch *planned = launch->planned;
    int64_t most = max_work_items / planned->group_size, done = 0, groups = 0;
    gpucl_status status = opencl_finish(&queue->base);
    double start = monotonic_seconds(), piece_start = start;

    while (status == GPUCL_OK && done < planned->group_count && !progress->has_failed) {
        groups = pace_next_piece(&launch->pace, &queue->base, planned, groups, done);
        groups = groups < most ? groups : most;
        status = launch_groups(queue, launch, progress->run, done, groups);
        done += groups;
        progress->cost_done += launch_cost(planned, groups);
        if (status == GPUCL_OK)
            status = finish_piece(queue, progress);

        double now = monotonic_seconds();
        if (status == GPUCL_OK && !progress->has_failed)
            pace_observe(&launch->pace, planned, groups, now - piece_start);
        piece_start = now;
    }
    if (status == GPUCL_OK && !progress->has_failed)
        pace_observe(&launch->pace, planned, done, piece_start - start);
    return status;
}

static gpucl_status launch_all_groups(opencl_queue *queue, loaded_launch *launch, run_progress *progress)
{
    const plan_launch *planned = launch->planned;
    int64_t piece = planned->group_count, most = max_work_items / planned->group_size;
    gpucl_status status = GPUCL_OK;

    /* A CPU has no watchdog. */
    if (queue->base.device.figures.kind == DEVICE_GPU || progress->run->progress)
        piece = pace_next_piece(&launch->pace, &queue->base, planned, 0, 0);
    if (piece < planned->group_count &&
        (!launch->pace.is_measured || planned->cost_is_guess || progress->run->progress))
        return launch_paced(queue, launch, progress);

    piece = piece < most ? piece : most;
    for (int64_t done = 0; status == GPUCL_OK && done < planned->group_count; done += piece) {
        int64_t left = planned->group_count - done;

        status = launch_groups(queue, launch, progress->run, done, left < piece ? left : piece);
        /* A watchdog times what is submitted together. */
        if (status == GPUCL_OK && left > piece)
            status = opencl_status(cl.Flush(queue->queue), "clFlush");
    }
    progress->cost_done += launch_cost(planned, planned->group_count);
    return status;
}

static gpucl_status create_arrivals(opencl_queue *queue)
{
    cl_int none = 0, error;

    queue->arrivals =
        cl.CreateBuffer(queue->context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof none, &none, &error);
    return opencl_status(error, "clCreateBuffer");
}

gpucl_status opencl_run(backend *backend, executable *executable, const run_arguments *arguments)
{
    opencl_queue *queue = (opencl_queue *)backend;
    loaded_plan *loaded = (loaded_plan *)executable;
    run_progress progress = {.run = arguments};
    gpucl_status status = arguments->record >= 0 ? opencl_ready_records(queue) : GPUCL_OK;

    if (status == GPUCL_OK && loaded->counts_arrivals && !queue->arrivals)
        status = create_arrivals(queue);
    for (size_t i = 0; i < loaded->launch_count; i++)
        progress.cost += launch_cost(loaded->launches[i].planned, loaded->launches[i].planned->group_count);
    for (size_t i = 0; status == GPUCL_OK && i < loaded->launch_count && !progress.has_failed; i++)
        status = launch_all_groups(queue, &loaded->launches[i], &progress);
    /* Only some of the groups may have been counted. */
    if (status != GPUCL_OK && queue->arrivals) {
        opencl_release(backend, (device_memory *)queue->arrivals);
        queue->arrivals = NULL;
    }
    if (progress.has_reported)
        report_to_host(arguments->progress, 1, arguments->progress_data);
    return status;
}
