/* The entry point, and the rounds. */
#include "translate/lower/lowering.h"

static bool has_float64(const translate_request *request)
{
    for (size_t i = 0; i < request->input_count; i++)
        if (request->inputs[i].kind == INPUT_ARRAY && request->inputs[i].layout.element == ELEMENT_F64)
            return true;
    for (const kernel_output *output = request->outputs; output < request->outputs + request->output_count;
         output++)
        if ((output->has_type && output->type == ELEMENT_F64) ||
            (output->has_layout && output->layout.element == ELEMENT_F64 && !is_widened_extreme(output)))
            return true;
    return false;
}

static ir_type choose_precision(arena *arena, const translate_request *request)
{
    bool has_data = has_float64(request);

    if (!request->device.has_fp64 && (has_data || request->precision == PRECISION_DOUBLE))
        arena_fail(arena, ARENA_UNSUPPORTED, "%s, but this device has no double precision (fp64)",
                   has_data ? "an array is float64" : "the kernel's precision is double");
    return request->precision == PRECISION_DOUBLE || (request->precision == PRECISION_AUTO && has_data)
               ? IR_F64
               : IR_F32;
}

static void check_extents(arena *arena, const translate_request *request)
{
    int64_t cells = 1;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (__builtin_mul_overflow(cells, request->extent[axis], &cells) || cells > (int64_t)1
                                                                                        << MAX_CELLS_LOG2)
            arena_fail(arena, ARENA_BAD_ARGUMENT, "the output is too large: the limit is 2^%d cells",
                       MAX_CELLS_LOG2);
}

static void check_arguments(lowering *lowering)
{
    const syntax_function *kernel = lowering->kernel;
    const seen_value *seen = lowering->request->seen;
    size_t given = seen ? seen[SEEN_ARGUMENTS].part_count : lowering->argument_count;
    const char *fault = argument_count_fault(lowering->arena, kernel, given);

    if (fault)
        refuse_as(lowering, ARENA_BAD_ARGUMENT,
                  given < kernel->parameters.count ? kernel->parameters.items[given]->token : kernel->token,
                  "the kernel %s", fault);
}

static void begin_round(lowering *lowering)
{
    trail_undo(lowering, 0);
    lowering->epoch += lowering->must_forget;
    lowering->has_learnt = lowering->must_forget = lowering->is_in_kernel = false;
    lowering->builder = ir_builder_create(lowering->arena);
    lowering->undefined = value_new(lowering, FORM_UNDEFINED, 0);
    lowering->booleans[false] = value_of_op(lowering, ir_bool(lowering->builder, false));
    lowering->booleans[true] = value_of_op(lowering, ir_bool(lowering->builder, true));
    lowering->node = &lowering->root;
    lowering->loop = NULL;
    lowering->jumps.count = lowering->sites.count = lowering->returns.count = lowering->steps = 0;
    lowering->logged.count = lowering->most_logged = lowering->translation->warnings.count = 0;
    lowering->translation->result_keys = NULL;
    lowering->updates = ARENA_ARRAY(lowering->arena, reduction, lowering->request->output_count);
    lowering->round++;
    lowering->deferred_refusal = NULL;
    lowering->depth = 0;
    lowering->hidden_count = 0;
    lowering->local_elements = 0;
    for (size_t i = 0; i < lowering->request->input_count; i++)
        lowering->translation->inputs[i] = (plan_input){.takes_any_value = true};
}

/* Each cell works out the top-level constants that it needs, those of the helpers' sources first. */
static void lower_top_level(lowering *lowering)
{
    for (size_t i = 0; i < lowering->request->source_count; i++) {
        lowering->frame = lowering->top_frames[i];
        scope_enter(lowering, lowering->programs[i]->top.scope);
    }
    for (size_t i = lowering->request->source_count; i-- > 0;) {
        const syntax_program *program = lowering->programs[i];

        lowering->frame = lowering->top_frames[i];
        for (size_t j = 0; j < program->items.count; j++)
            if (program->items.items[j]->declarator && program->items.items[j]->is_reached)
                lower_declarator(lowering, program->items.items[j]->declarator);
    }
}

static void find_sub_kernels(lowering *lowering)
{
    for (size_t i = 0; i < lowering->recorded_count; i++) {
        if (!lowering->sub_kernel_names[i])
            continue;
        const value *sub_kernel = slot_of(lowering, lowering->sub_kernel_names[i])->value;

        if (!sub_kernel || !is_only(sub_kernel, FORM_FUNCTION))
            arena_fail(lowering->arena, ARENA_BAD_ARGUMENT,
                       "'%s' is not a function, so it cannot be a sub-kernel",
                       lowering->sub_kernel_names[i]->name);
        lowering->sub_kernels[i] = sub_kernel;
    }
}

static const value *call_kernel(lowering *lowering, const value *kernel, value_list arguments)
{
    lowering->is_in_kernel = true;
    slot_write(lowering, &lowering->draws, value_constant(lowering, 0));
    recording_begin(lowering);
    return call_function(lowering, kernel, &lowering->root, arguments);
}

static const value *call_seen_kernel(lowering *lowering)
{
    const translate_request *request = lowering->request;
    const seen_value *given = &request->seen[SEEN_ARGUMENTS];
    value_list arguments = {0};

    lower_surroundings(lowering);
    for (size_t i = 0; i < lowering->recorded_count; i++)
        if (sub_kernel_name(request, i))
            lowering->sub_kernels[i] =
                seen_at(lowering, find_seen_member(request, SEEN_SUB_KERNELS, sub_kernel_name(request, i)));
    for (size_t i = 0; i < given->part_count; i++)
        LIST_PUSH(lowering->arena, arguments, seen_at(lowering, given->first_part + i));
    return call_kernel(lowering, seen_at(lowering, SEEN_KERNEL), arguments);
}

static const value *call_top_level_kernel(lowering *lowering)
{
    value *kernel = value_new(lowering, FORM_FUNCTION, 0);
    value_list arguments = {0};

    find_sub_kernels(lowering);
    kernel->function = lowering->kernel;
    kernel->closure = lowering->frame;
    for (size_t i = 0; i < lowering->argument_count; i++) {
        const syntax_node *parameter =
            i < kernel->function->parameters.count ? kernel->function->parameters.items[i] : NULL;
        bool is_unused = parameter && parameter->kind == NODE_NAME && !parameter->declaration->is_used;

        LIST_PUSH(lowering->arena, arguments, is_unused ? lowering->undefined : input_value(lowering, i));
    }
    return call_kernel(lowering, kernel, arguments);
}

/* Returns whether the round can be kept. */
static bool lower_round(lowering *lowering)
{
    if (setjmp(lowering->next_round))
        return false;
    begin_round(lowering);
    lower_top_level(lowering);
    const value *result =
        lowering->surroundings ? call_seen_kernel(lowering) : call_top_level_kernel(lowering);
    if (lowering->has_learnt)
        return false;
    if (lowering->deferred_refusal)
        arena_fail(lowering->arena, ARENA_BAD_KERNEL, "%s", lowering->deferred_refusal);
    if (settle_result_keys(lowering, result))
        outputs_write(lowering, result);
    return !lowering->has_learnt;
}

static lowering *lowering_create(translation *translation)
{
    arena *arena = translation->arena;
    const translate_request *request = translation->request;
    lowering *made = ARENA_NEW(arena, lowering);

    made->arena = arena;
    made->translation = translation;
    made->request = request;
    made->real = translation->real = choose_precision(arena, request);
    made->epoch = 1;
    made->draws.name = "draws";
    while (made->argument_count < request->input_count &&
           !request->inputs[made->argument_count].constant_name)
        made->argument_count++;
    made->recorded_count = request->output_count + (request->bins_function != NULL);
    made->recorded = ARENA_ARRAY(arena, slot, made->recorded_count);
    made->sub_kernel_names = ARENA_ARRAY(arena, const syntax_declaration *, made->recorded_count);
    made->sub_kernels = ARENA_ARRAY(arena, const value *, made->recorded_count);
    made->top_frames = ARENA_ARRAY(arena, frame *, request->source_count);
    return made;
}

ir_function *lower_kernel(translation *translation)
{
    lowering *lowering = lowering_create(translation);

    check_extents(lowering->arena, lowering->request);
    link_program(lowering);
    check_arguments(lowering);
    lowering->root = (syntax_node){.kind = NODE_CALL, .token = lowering->kernel->token};
    for (size_t i = 0; i < lowering->request->source_count; i++)
        lowering->top_frames[i] = frame_create(lowering, &lowering->programs[i]->top, NULL);
    if (lowering->request->seen)
        surroundings_create(lowering);
    check_bounds_names(lowering);
    while (!lower_round(lowering))
        continue;
    publish_sites(lowering);
    publish_log(lowering);
    translation->input_names = ARENA_ARRAY(translation->arena, const char *, lowering->request->input_count);
    for (size_t i = 0; i < lowering->request->input_count; i++)
        translation->input_names[i] = input_name(lowering, i);
    ir_remove_dead(lowering->builder->function);
    return lowering->builder->function;
}
