/* One run of a pipeline: its top level, then its entry, then its outputs. */
#include <stdlib.h>

#include "cluster/pipelines.h"
#include "os/float_environment.h"
#include "os/stack.h"
#include "pipeline/kernels/kernels.h"
#include "runtime/kernel/input.h"
#include "runtime/kernel/translator.h"

enum { MOST_OUTPUTS = 4096 };

typedef struct run_job {
    host host;
    const gpucl_value *arguments;
    size_t argument_count;
    activation top;
    syntax_node root; /* stands for the call of the entry */
} run_job;

/* These stay at the bottom of the stack. */
static void create_roots(host *host)
{
    host->added = host_create(host, HOST_RECORD, 0);
    host->self = host_create(host, HOST_RECORD, 0);
    host->given_constants = host_create(host, HOST_RECORD, 0);
    record_set(host, host->self, host_string(host, "constants"), host_value_of(host->given_constants));
    CHAIN_EACH (node, &host->pipeline->constants) {
        const named_value *constant = CHAIN_ITEM(node, named_value);
        host_value name = host_string(host, constant->name);

        record_set(host, host->given_constants, name, host_import(host, constant->value));
    }
}

static void run_top_level(host *host, activation *top)
{
    const syntax_program *program = host->pipeline->program;

    host->top_level_end = UINT64_MAX;
    host_activate(host, top);
    host_hoist_functions(host, program->top.scope);
    for (size_t i = 0, mark = host->heap.stack.count; i < program->items.count; i++) {
        const top_item *item = program->items.items[i];

        if (item->declarator)
            host_declare(host, item->declarator);
        else if (item->statement)
            host_evaluate(host, item->statement);
        heap_truncate(&host->heap, &host->heap.stack, mark);
    }
    host->top_level_end = host->heap.clock;
}

static host_value find_entry(host *host, const top_item *item)
{
    host_value entry = item->declarator ? host_read_variable(host, item->declarator->left)
                                        : host_make_closure(host, item->function);

    if (entry.kind != HOST_CLOSURE && entry.kind != HOST_PROGRAM)
        host_fail(host, "the pipeline must be a function, but this is %s", host_kind_name(entry));
    return host_hold(host, entry);
}

static void check_argument_count(host *host, const syntax_function *entry, size_t given)
{
    const char *fault = argument_count_fault(host->arena, entry, given);

    if (fault)
        host_fail_as(host, GPUCL_ERROR_ARGUMENT, "the pipeline %s", fault);
}

static void keep_output(host *host, const char *key, host_value value)
{
    gpucl_array *array = host_export(host, value, arena_format(host->arena, "the output '%s'", key)), *kept;

    host_check(host, array_alias(array, &kept));
    host_check(host, named_add(&host->pipeline->outputs, key, gpucl_device_array(kept), kept));
}

static void keep_outputs(host *host, host_value result)
{
    array_layout layout;
    uint64_t version;
    bool is_record = result.kind == HOST_RECORD && !host_is_complex(result);

    if (!is_record && (result.kind != HOST_LIST ||
                       (list_measure(result.object, &layout, &version) && !layout.is_complex))) {
        if (result.kind != HOST_UNDEFINED)
            keep_output(host, "result", result);
        return;
    }
    const host_object *outputs = result.object;
    if (outputs->count >> is_record > MOST_OUTPUTS)
        host_fail(host, "a pipeline has at most %d outputs: use gpu.save(), or one larger array",
                  MOST_OUTPUTS);
    for (size_t i = 0; i < outputs->count; i += 1 + is_record)
        keep_output(host, is_record ? host_text(outputs->items[i]) : arena_format(host->arena, "%zu", i),
                    outputs->items[i + is_record]);
}

static void run_program(run_job *job)
{
    host *host = &job->host;
    const syntax_program *program = host->pipeline->program;
    const top_item *item = choose_entry(host->arena, program, host->pipeline->entry);

    job->top.function = &program->top;
    job->root = (syntax_node){.kind = NODE_EMPTY,
                              .token = item->function ? item->function->token : item->declarator->token};
    host->node = &job->root;
    host->scratch = arena_create_part(host->arena);
    host->capture = ARENA_NEW(host->arena, capture);
    host->origins = ARENA_ARRAY(host->arena, call_origin *, program->functions.count);
    host_check_names(host);
    create_roots(host);
    run_top_level(host, &job->top);

    host_value entry = find_entry(host, item);
    host_call call = {.first = host->heap.stack.count, .count = job->argument_count};
    check_argument_count(
        host, (entry.kind == HOST_PROGRAM ? program_body(entry.object) : entry.object)->function, call.count);
    for (size_t i = 0; i < call.count; i++)
        host_settle(host, call.first + i, host_import(host, job->arguments[i]));
    keep_outputs(host, host_hold(host, host_apply(host, entry, call)));
}

static gpucl_status run_guarded(void *argument)
{
    run_job *job = argument;
    arena *arena = job->host.arena;

    if (setjmp(arena->escape))
        return FAIL(job->host.status ? job->host.status : status_of_failure(arena->failure), "%s",
                    arena->message);
    run_program(job);
    return GPUCL_OK;
}

gpucl_status check_pipeline_input(const gpucl_context *context, const gpucl_value *value)
{
    kernel_input input;
    gpucl_status status = describe_value(context, value, true, &input);

    if (status == GPUCL_OK && input.is_window)
        return FAIL(GPUCL_ERROR_ARGUMENT, "a pipeline takes whole arrays, not windows");
    return status;
}

static gpucl_status begin_run(run_job *job)
{
    gpucl_context *context = job->host.pipeline->context;
    gpucl_status status = context_enter(context);

    if (status != GPUCL_OK)
        return status;
    for (size_t i = 0; i < job->argument_count; i++)
        if (check_pipeline_input(context, &job->arguments[i]) != GPUCL_OK)
            return context_leave(context,
                                 FAIL(GPUCL_ERROR_ARGUMENT, "argument %zu: %s", i + 1, gpucl_last_error()));
    if (job->host.cluster)
        status = job->host.cluster->context == context
                     ? cluster_begin_pipeline(job->host.cluster, job->host.pipeline->epoch)
                     : FAIL(GPUCL_ERROR_ARGUMENT, "the pipeline was not made in gpucl_mpi_context_local()");
    if (status == GPUCL_OK)
        history_begin(&context->failures, &job->host.history);
    return context_leave(context, status);
}

/* All ranks meet a mistake in the program at the same call, and queue what came before it. Any other failure
 * may be this rank's alone. */
static gpucl_status end_run_together(host *host, gpucl_status status)
{
    gpucl_context *context = host->pipeline->context;

    context_lock(context);
    if (status >= GPUCL_ERROR_MEMORY)
        cluster_halt(host->cluster, status);
    cluster_end_pipeline(host->cluster);
    history_end(&host->history);
    context_unlock(context);
    return status;
}

/* A kernel's failure came before whatever the host went on to do, so it is the one to report. */
static gpucl_status end_run(host *host, gpucl_status status)
{
    gpucl_context *context = host->pipeline->context;

    if (host->cluster)
        return end_run_together(host, status);
    context_lock(context);
    context_flush(context);
    gpucl_status ended = context->is_lost ? GPUCL_OK : context_await(context, &host->history);
    if (ended == GPUCL_OK)
        ended = history_report(&context->failures, &host->history);
    failures_forget_origins(&context->failures, &host->history);
    history_end(&host->history);
    return context_leave(context, ended == GPUCL_OK ? status : ended);
}

static void enter_epoch(gpucl_pipeline *pipeline, const cluster *cluster)
{
    uint64_t epoch = cluster ? cluster->collective.epoch : 0;

    if (pipeline->epoch != epoch)
        kernel_cache_clear(pipeline);
    pipeline->epoch = epoch;
}

gpucl_status pipeline_run(gpucl_pipeline *pipeline, cluster *cluster, const gpucl_value *arguments,
                          size_t argument_count)
{
    run_job *job = calloc(1, sizeof *job);
    arena *arena = arena_create();
    gpucl_status status = job && arena ? GPUCL_OK : FAIL_NO_MEMORY();

    named_clear(&pipeline->outputs);
    pipeline->runs++;
    if (status == GPUCL_OK) {
        job->host.cluster = cluster;
        job->host.pipeline = pipeline;
        job->host.arena = arena;
        job->arguments = arguments;
        job->argument_count = argument_count;
        status = begin_run(job);
    }
    if (status == GPUCL_OK) {
        enter_epoch(pipeline, cluster);
        heap_init(&job->host.heap);
        float_environment_enter();
        status = end_run(&job->host, call_with_large_stack(run_guarded, job));
        heap_destroy(&job->host.heap);
        float_environment_leave();
    }
    /* The texts that place a failure are in the arena. */
    if (cluster)
        status = gpucl_cluster_settle(cluster, status);
    if (status != GPUCL_OK)
        named_clear(&pipeline->outputs);
    pipeline_drop_lines(pipeline);
    kernel_cache_drop_unfinished(pipeline);
    arena_destroy(arena);
    free(job);
    return status;
}
