/* The pipeline, and the one place that a failed translation unwinds to. */
#include <string.h>

#include "base/hash.h"
#include "translate/fusion/cells.h"
#include "translate/fusion/fuse.h"
#include "translate/ir/builder.h"
#include "translate/partial.h"

typedef struct ir_hasher {
    uint64_t hash;
    uint32_t *ordinals; /* by id; ids themselves have gaps that depend on sizes */
    uint32_t count;
} ir_hasher;

static void hash_value(ir_hasher *hasher, const ir_op *op)
{
    if (!hasher->ordinals[op->id])
        hasher->ordinals[op->id] = ++hasher->count;
    hasher->hash = hash_word(hasher->hash, hasher->ordinals[op->id]);
}

/* The values of sizes stay out of the hash, so that one tuning result serves nearby shapes. */
static void hash_op(ir_op *op, void *context)
{
    ir_hasher *hasher = context;

    hasher->hash = hash_word(hash_word(hash_word(hasher->hash, op->code), op->type), (uint64_t)op->integer);
    if (op->code == IR_CONST)
        hasher->hash = hash_bytes(hasher->hash, &op->number, sizeof op->number);
    if (op->buffer)
        hasher->hash = hash_word(hash_word(hasher->hash, op->buffer->space), op->buffer->index);
    hash_value(hasher, op);
    for (size_t i = 0; i < op->arg_count; i++)
        hash_value(hasher, op->args[i]);
    for (size_t i = 0; i < 2 && op->bodies[i]; i++)
        for (size_t j = 0; j < op->result_count; j++)
            hash_value(hasher, op->bodies[i]->yields[j]);
}

static uint64_t hash_function(const ir_function *function)
{
    ir_hasher hasher = {.ordinals = ARENA_ARRAY(function->arena, uint32_t, function->op_count)};

    ir_walk(function->body, hash_op, &hasher);
    return hasher.hash;
}

static bool has_checks(stage_list stages)
{
    for (size_t i = 0; i < stages.count; i++)
        if (ir_contains(stages.items[i].general->body, IR_CHECK) ||
            ir_contains(stages.items[i].interior->body, IR_CHECK))
            return true;
    return false;
}

static const int64_t *scratch_sizes(const translation *translation)
{
    int64_t *bytes = ARENA_ARRAY(translation->arena, int64_t, translation->scratch.count);

    for (size_t i = 0; i < translation->scratch.count; i++) {
        const ir_buffer *buffer = translation->scratch.items[i];
        bytes[i] = (buffer->length ? buffer->length : 1) * (int64_t)element_size(buffer->element);
    }
    return bytes;
}

/* A short kernel's first run should take about a second, and a long one's grow with its length. */
static double build_budget(const ir_function *kernel)
{
    return 0.6 + 3e-4 * kernel->op_count;
}

static const plan_output *publish_outputs(const translation *translation)
{
    size_t count = translation->request->output_count;
    plan_output *outputs = ARENA_COPY(translation->arena, plan_output, translation->outputs, count);

    for (size_t i = 0; i < count; i++)
        outputs[i].layout = stored_layout(&outputs[i]);
    return outputs;
}

static ir_function *begin_kernel(translation *made, arena *arena, const translate_request *request,
                                 bool is_generic)
{
    *made = (translation){.arena = arena,
                          .request = request,
                          .is_generic = is_generic,
                          .inputs = ARENA_ARRAY(arena, plan_input, request->input_count),
                          .outputs = ARENA_ARRAY(arena, plan_output, request->output_count),
                          .ir_text = {.arena = arena}};
    ir_function *kernel = lower_kernel(made);

    translation_trace(made, "lowering", kernel);
    made->build_budget = build_budget(kernel);
    return kernel;
}

/* A small run's best schedule is the one that needs no new build: the plain one, translated generically. */
static scheduled_program schedule_program(translation *translation, stage_list *stages)
{
    const translate_request *request = translation->request;

    if (translation->log.messages || !is_small_run(translation, *stages))
        return schedule_stages(translation, *stages, request->candidate);

    scheduled_program program =
        schedule_stages(translation, *stages, request->candidate ? request->candidate - 1 : SIZE_MAX);
    size_t count = program.candidate_count + 1;
    if (request->candidate == 0) {
        *stages = optimise_kernel(translation, begin_kernel(translation, translation->arena, request, true));
        program = schedule_stages(translation, *stages, SIZE_MAX);
    }
    program.candidate_count = count;
    return program;
}

/* The C loop takes the stages, and any other device the scheduled program. */
static plan *complete_plan(translation *translation, stage_list stages, const scheduled_program *scheduled)
{
    plan *result = ARENA_NEW(translation->arena, plan);

    if (scheduled) {
        result->schedule = scheduled->description;
        result->estimated_seconds = scheduled->estimated_seconds;
        emit_program(translation, scheduled, result);
    } else {
        result->stages = stages.items;
        result->stage_count = stages.count;
    }
    result->candidate_count = scheduled ? scheduled->candidate_count : 1;
    result->can_fail = has_checks(stages);
    result->arena = translation->arena;
    result->is_double = translation->real == IR_F64;
    result->is_generic = translation->is_generic;
    result->inputs = translation->inputs;
    result->outputs = publish_outputs(translation);
    result->scratch_bytes = scratch_sizes(translation);
    result->scratch_count = translation->scratch.count;
    result->cells = translation->cells;
    result->sites = translation->sites.items;
    result->result_keys = translation->result_keys;
    result->result_key_count = translation->result_key_count;
    result->warnings = translation->warnings.items;
    result->warning_count = translation->warnings.count;
    result->log = translation->log;
    result->ir_text = text_string(&translation->ir_text);
    return result;
}

static plan *make_digest(arena *arena, const translate_request *request)
{
    translation translation;
    const digest *digest =
        digest_kernel(&translation, begin_kernel(&translation, arena, request, request->is_generic));
    plan *result = complete_plan(&translation, (stage_list){0}, NULL);

    result->digest = digest;
    result->can_fail = digest->can_fail;
    result->build_seconds = digest_build_seconds(digest, &request->device);
    return result;
}

static plan *make_plan(arena *arena, const translate_request *request)
{
    translation translation;
    ir_function *kernel = begin_kernel(&translation, arena, request, false);

    if (translation.result_keys)
        return complete_plan(&translation, (stage_list){0}, NULL);
    uint64_t hash = hash_function(kernel);
    stage_list stages = optimise_kernel(&translation, kernel);
    bool is_scheduled = request->device.kind != DEVICE_C_LOOP;
    scheduled_program scheduled =
        is_scheduled ? schedule_program(&translation, &stages) : (scheduled_program){0};
    plan *result = complete_plan(&translation, stages, is_scheduled ? &scheduled : NULL);

    result->ir_hash = hash;
    return result;
}

/* An empty part of any form is made here, and only gives its totals their identities. */
static plan *make_cells_plan(translation *translation, const group *group)
{
    bool is_empty = box_cell_count(&translation->request->box) == 0;
    ir_function *cells =
        is_empty ? ir_builder_create(translation->arena)->function : compose_cells(translation, group);

    translation_trace(translation, "composing", cells);
    translation->build_budget = build_budget(cells);
    stage_list stages = optimise_kernel(translation, cells);
    if (translation->request->device.kind == DEVICE_C_LOOP)
        return complete_plan(translation, stages, NULL);
    scheduled_program scheduled =
        schedule_stages(translation, stages, translation->is_generic ? SIZE_MAX : 0);
    return complete_plan(translation, stages, &scheduled);
}

static plan *make_group_plan(arena *arena, const group *group, const group_part *part,
                             const device_figures *device)
{
    translation translation;
    plan *result;

    begin_group(&translation, arena, group, part, device);
    if (group->form == FUSION_CELLS || box_cell_count(&translation.request->box) == 0) {
        result = make_cells_plan(&translation, group);
    } else {
        scheduled_program scheduled = schedule_stream(&translation, group);
        result = complete_plan(&translation, (stage_list){0}, &scheduled);
    }
    check_group_plan(&translation, group, result);
    result->request = translation.request;
    return result;
}

static arena_failure give_up(arena *arena, char **message)
{
    arena_failure failure = arena->failure;

    *message = strdup(arena->message);
    arena_destroy(arena);
    return failure;
}

arena_failure translate(const translate_request *request, plan **out, char **message)
{
    arena *volatile memory = arena_create();

    *message = NULL;
    if (!memory)
        return ARENA_NO_MEMORY;
    if (setjmp(memory->escape))
        return give_up(memory, message);
    *out = (request->wants_digest ? make_digest : make_plan)(memory, request);
    return ARENA_OK;
}

arena_failure translate_group(const group *group, const group_part *part, const device_figures *device,
                              plan **out, char **message)
{
    arena *volatile memory = arena_create();

    *message = NULL;
    if (!memory)
        return ARENA_NO_MEMORY;
    if (setjmp(memory->escape))
        return give_up(memory, message);
    *out = make_group_plan(memory, group, part, device);
    return ARENA_OK;
}

arena_failure translate_check_syntax(const source_text *source, char **message)
{
    arena *volatile memory = arena_create();

    *message = NULL;
    if (!memory)
        return ARENA_NO_MEMORY;
    if (setjmp(memory->escape))
        return give_up(memory, message);
    parse_check_syntax(memory, source);
    arena_destroy(memory);
    return ARENA_OK;
}

void plan_destroy(plan *plan)
{
    if (plan)
        arena_destroy(plan->arena);
}
