/* The public functions of pipelines. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "os/float_environment.h"
#include "os/stack.h"
#include "pipeline/kernels/kernels.h"
#include "runtime/kernel/translator.h"
#include "translate/parse/limits.h"

static void mark_mentions(const syntax_program *program)
{
    for (size_t i = 0; i < program->items.count; i++) {
        const top_item *item = program->items.items[i];

        for (size_t j = 0; j < item->uses.count; j++) {
            const syntax_declaration *declaration = item->uses.items[j]->declaration;
            if (declaration && declaration->item != item)
                declaration->item->is_mentioned = true;
        }
    }
}

/* The source is the caller's until it is copied here. */
static gpucl_status parse(void *argument)
{
    gpucl_pipeline *pipeline = argument;
    arena *arena = pipeline->arena;
    source_text *source = &pipeline->source;

    if (setjmp(arena->escape))
        return FAIL(status_of_failure(arena->failure), "%s", arena->message);
    source->name = arena_format(arena, "%s", source->name);
    source->text = arena_format(arena, "%.*s", MAX_SOURCE_BYTES + 1, source->text);
    pipeline->program = parse_program(arena, source);
    mark_mentions(pipeline->program);
    return GPUCL_OK;
}

static void destroy(dependent *self)
{
    gpucl_pipeline *pipeline = (gpucl_pipeline *)self;

    context_lock(pipeline->context);
    chain_remove(&self->link);
    context_unlock(pipeline->context);
    named_clear(&pipeline->constants);
    named_clear(&pipeline->outputs);
    named_clear(&pipeline->named_bounds);
    kernel_cache_clear(pipeline);
    arena_destroy(pipeline->arena);
    mutex_destroy(&pipeline->lock);
    free(pipeline->entry);
    free(pipeline);
}

gpucl_status gpucl_pipeline_create(gpucl_context *context, const char *text, const char *name, int first_line,
                                   gpucl_pipeline **pipeline)
{
    if (!pipeline)
        return FAIL_NULL("the place for the pipeline");
    *pipeline = NULL;
    gpucl_status status = text ? context_enter(context) : FAIL_NULL("the source");
    if (status != GPUCL_OK)
        return status;

    gpucl_pipeline *made = calloc(1, sizeof *made);
    if (!made)
        return context_leave(context, FAIL_NO_MEMORY());
    *made = (gpucl_pipeline){
        .dependent.destroy = destroy,
        .context = context,
        .arena = arena_create(),
        .source = {name ? name : "pipeline", text, first_line < 1 ? 1 : first_line, true},
        .defaults = {.bounds = bounds_pack(GPUCL_MODES(GPUCL_BOUNDS_ERROR)), .max_iterations = -1}};
    mutex_init(&made->lock);
    chain_init(&made->constants);
    chain_init(&made->outputs);
    chain_init(&made->named_bounds);
    chain_init(&made->kernels);
    chain_init(&made->waiting_lines);
    chain_append(&context->dependents, &made->dependent.link);
    status = context_leave(context, made->arena ? call_with_large_stack(parse, made) : FAIL_NO_MEMORY());
    if (status == GPUCL_OK)
        *pipeline = made;
    else
        destroy(&made->dependent);
    return status;
}

void gpucl_pipeline_release(gpucl_pipeline *pipeline)
{
    if (pipeline && !context_is_orphan(pipeline->context))
        destroy(&pipeline->dependent);
}

/* Where the text cannot be read to its end, the letters decide, so that the fault itself gets reported. */
static bool has_gpu_token(arena *arena, const char *text)
{
    if (setjmp(arena->escape))
        return true;
    const source_text source = {"", text, 1, true};
    const token *first = tokenize(arena, &source), *each = first;

    for (; each->kind != TOKEN_END && each->kind != TOKEN_INVALID; each++)
        if (each->kind == TOKEN_NAME && strcmp(each->text, "gpu") == 0 &&
            (each == first || strcmp(each[-1].text, ".") != 0))
            return true;
    return each->kind == TOKEN_INVALID;
}

bool gpucl_source_names_gpu(const char *text)
{
    if (!text || !strstr(text, "gpu"))
        return false;
    arena *arena = arena_create();

    float_environment_enter();
    bool has_token = !arena || has_gpu_token(arena, text);
    float_environment_leave();
    arena_destroy(arena);
    return has_token;
}

static gpucl_status enter(gpucl_pipeline *pipeline)
{
    if (!pipeline)
        return FAIL_NULL("the pipeline");
    if (context_is_orphan(pipeline->context))
        return context_enter(pipeline->context);
    mutex_lock(&pipeline->lock);
    return GPUCL_OK;
}

static gpucl_status leave(gpucl_pipeline *pipeline, gpucl_status status)
{
    mutex_unlock(&pipeline->lock);
    return status;
}

/* The body of a setter that has nothing more to check. */
#define SET(pipeline, ...)                                                                                   \
    gpucl_status entered = enter(pipeline);                                                                  \
    return entered == GPUCL_OK ? ((__VA_ARGS__), leave(pipeline, GPUCL_OK)) : entered

gpucl_status gpucl_pipeline_set_entry(gpucl_pipeline *pipeline, const char *function)
{
    gpucl_status status = enter(pipeline);

    if (status != GPUCL_OK)
        return status;
    char *copy = function ? strdup(function) : NULL;
    if (function && !copy)
        return leave(pipeline, FAIL_NO_MEMORY());
    free(pipeline->entry);
    pipeline->entry = copy;
    return leave(pipeline, GPUCL_OK);
}

static gpucl_status set_constant(gpucl_pipeline *pipeline, const char *name, gpucl_value value)
{
    gpucl_array *given = (gpucl_array *)value.data, *kept = NULL;
    gpucl_status status = context_enter(pipeline->context);

    if (status == GPUCL_OK)
        status = context_leave(pipeline->context, check_pipeline_input(pipeline->context, &value));
    if (status == GPUCL_OK && value.kind == GPUCL_VALUE_HOST_ARRAY)
        status = gpucl_array_upload(pipeline->context,
                                    gpucl_host_array((gpucl_type)value.type, value.data, value.shape,
                                                     (size_t)value.rank, value.strides),
                                    &kept);
    else if (status == GPUCL_OK && value.kind == GPUCL_VALUE_ARRAY)
        status = array_alias(given, &kept);
    if (status != GPUCL_OK)
        return FAIL(status, "constant '%s': %s", name, gpucl_last_error());
    if (kept) {
        value.kind = GPUCL_VALUE_ARRAY;
        value.data = kept;
    }
    return named_add(&pipeline->constants, name, value, kept);
}

gpucl_status gpucl_pipeline_set_constant(gpucl_pipeline *pipeline, const char *name, gpucl_value value)
{
    gpucl_status status = name ? enter(pipeline) : FAIL_NULL("the constant's name");
    return status == GPUCL_OK ? leave(pipeline, set_constant(pipeline, name, value)) : status;
}

gpucl_status gpucl_pipeline_set_precision(gpucl_pipeline *pipeline, gpucl_precision precision)
{
    if ((unsigned)precision > GPUCL_PRECISION_DOUBLE)
        return FAIL(GPUCL_ERROR_ARGUMENT, "%d is not a valid precision", (int)precision);
    SET(pipeline, pipeline->defaults.precision = precision);
}

gpucl_status gpucl_pipeline_set_math(gpucl_pipeline *pipeline, gpucl_math math)
{
    if ((unsigned)math > GPUCL_MATH_FAST)
        return FAIL(GPUCL_ERROR_ARGUMENT, "%d is not a valid math setting", (int)math);
    SET(pipeline, pipeline->defaults.math = math);
}

gpucl_status gpucl_pipeline_set_bounds(gpucl_pipeline *pipeline, gpucl_bounds bounds)
{
    return gpucl_pipeline_set_bounds_of(pipeline, NULL, &bounds, 1);
}

gpucl_status gpucl_pipeline_set_bounds_of(gpucl_pipeline *pipeline, const char *name,
                                          const gpucl_bounds *modes, size_t mode_count)
{
    if (!modes)
        return FAIL_NULL("the list of modes");
    if (mode_count < 1 || mode_count > MAX_RANK)
        return FAIL(GPUCL_ERROR_ARGUMENT, "bounds take 1 to %d modes, not %zu", MAX_RANK, mode_count);
    for (size_t i = 0; i < mode_count; i++)
        if ((unsigned)modes[i] > GPUCL_BOUNDS_MIRROR)
            return FAIL(GPUCL_ERROR_ARGUMENT, "%d is not a valid bounds setting", (int)modes[i]);
    gpucl_status status = enter(pipeline);
    if (status != GPUCL_OK)
        return status;

    if (name)
        status = named_add(&pipeline->named_bounds, name, gpucl_whole(bounds_pack(modes, mode_count)), NULL);
    else
        pipeline->defaults.bounds = bounds_pack(modes, mode_count);
    return leave(pipeline, status);
}

gpucl_status gpucl_pipeline_set_nan_trap(gpucl_pipeline *pipeline, bool traps)
{
    SET(pipeline, pipeline->traps_nan = traps);
}

gpucl_status gpucl_pipeline_set_max_iterations(gpucl_pipeline *pipeline, int64_t iterations)
{
    if (iterations < -1)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the maximum number of iterations is %" PRId64, iterations);
    SET(pipeline, pipeline->defaults.max_iterations = iterations);
}

gpucl_status gpucl_pipeline_set_seed(gpucl_pipeline *pipeline, uint64_t seed)
{
    SET(pipeline, pipeline->defaults.seed = seed);
}

gpucl_status gpucl_pipeline_set_tuning(gpucl_pipeline *pipeline, bool tune)
{
    SET(pipeline, pipeline->is_tuning = tune);
}

gpucl_status gpucl_pipeline_set_log(gpucl_pipeline *pipeline, gpucl_log_callback *callback, void *user_data)
{
    SET(pipeline, pipeline->log = callback, pipeline->log_data = user_data);
}

gpucl_status gpucl_pipeline_set_save(gpucl_pipeline *pipeline, gpucl_save_callback *callback, void *user_data)
{
    SET(pipeline, pipeline->save = callback, pipeline->save_data = user_data);
}

gpucl_status gpucl_pipeline_set_progress(gpucl_pipeline *pipeline, gpucl_steps_callback *callback,
                                         void *user_data)
{
    SET(pipeline, pipeline->progress = callback, pipeline->progress_data = user_data);
}

gpucl_status gpucl_pipeline_run(gpucl_pipeline *pipeline, const gpucl_value *arguments, size_t argument_count)
{
    gpucl_status status = argument_count && !arguments ? FAIL_NULL("the list of arguments") : enter(pipeline);
    return status == GPUCL_OK ? leave(pipeline, pipeline_run(pipeline, NULL, arguments, argument_count))
                              : status;
}

gpucl_status gpucl_cluster_run_pipeline(cluster *cluster, gpucl_pipeline *pipeline,
                                        const gpucl_value *arguments, size_t argument_count)
{
    gpucl_status status = argument_count && !arguments ? FAIL_NULL("the list of arguments") : enter(pipeline);

    return status == GPUCL_OK ? leave(pipeline, pipeline_run(pipeline, cluster, arguments, argument_count))
                              : gpucl_cluster_settle(cluster, status);
}

/* Gives how many outputs there are, and the key of one of them. */
static size_t find_key(gpucl_pipeline *pipeline, size_t index, const char **key)
{
    size_t count = 0;

    *key = NULL;
    if (!pipeline || enter(pipeline) != GPUCL_OK)
        return 0;
    CHAIN_EACH (node, &pipeline->outputs)
        if (count++ == index)
            *key = CHAIN_ITEM(node, named_value)->name;
    leave(pipeline, GPUCL_OK);
    return count;
}

size_t gpucl_pipeline_output_count(gpucl_pipeline *pipeline)
{
    const char *key;
    return find_key(pipeline, 0, &key);
}

const char *gpucl_pipeline_output_key(gpucl_pipeline *pipeline, size_t index)
{
    const char *key;

    find_key(pipeline, index, &key);
    return key;
}

gpucl_status gpucl_pipeline_output(gpucl_pipeline *pipeline, const char *key, gpucl_array **array)
{
    if (!array)
        return FAIL_NULL("the place for the array");
    *array = NULL;
    gpucl_status status = enter(pipeline);
    if (status != GPUCL_OK)
        return status;

    key = key ? key : "result";
    const named_value *output = named_find(&pipeline->outputs, key);
    if (!output)
        return leave(pipeline,
                     FAIL(GPUCL_ERROR_ARGUMENT, "the pipeline's last run gave no output '%s'", key));
    return leave(pipeline, array_alias(output->array, array));
}
