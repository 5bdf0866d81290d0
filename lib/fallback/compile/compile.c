/* From a plan's stages to routines: one for the inner box, and one for each side of the border. */
#include <math.h>

#include "fallback/compile/compiler.h"
#include "translate/translation.h"

enum {
    STREAMING_BYTES = 1 << 24,
    TILES_PER_THREAD = 2,
    REDUCING_TILES = 16, /* in place of those, as the order of a sum must not depend on the threads */
    MAX_TASKS = 1024,
    MOST_SCATTER_TOTALS = 1 << 18,
    TASK_COST = 1 << 18,      /* operations, enough to repay waking a thread */
    MAX_TASK_TOTALS = 1 << 20 /* of a reduction without bins, where each task keeps its own */
};

typedef struct compilation {
    bytecode *code;
    bytecode_options options;
    bool may_reorder_sums;
    int64_t max_tasks;
    int wanted_tiles;
} compilation;

static bool is_empty(cell_box box)
{
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        if (box.end[axis] <= box.first[axis])
            return true;
    return false;
}

static double cell_count(cell_box box)
{
    double count = 1;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        count *= (double)(box.end[axis] - box.first[axis]);
    return count;
}

static void divide_into_tasks(routine *routine, double cell_cost, int64_t max_tasks)
{
    const tiling *tiling = &routine->tiling;
    double cost = cell_cost * cell_count(routine->box);

    routine->tile_count = 1;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        int64_t width = routine->box.end[axis] - routine->box.first[axis];

        routine->tile_counts[axis] = (width - 1) / tile_extent(tiling, axis) + 1;
        routine->tile_count *= routine->tile_counts[axis];
    }
    routine->task_count =
        (int64_t)fmin(fmax(cost / TASK_COST, 1), fmin((double)max_tasks, (double)routine->tile_count));
}

static void add_routine(const compilation *whole, bytecode_stage *stage, const ir_function *function,
                        cell_box box)
{
    if (is_empty(box))
        return;
    bytecode *code = whole->code;
    routine *routine = ARENA_NEW(code->arena, struct routine);
    compiler c = {
        code->arena,       whole->options, whole->may_reorder_sums,
        code->outputs,     function,       ARENA_ARRAY(code->arena, value_state, function->op_count),
        .routine = routine};

    routine->box = box;
    choose_tiling(&c);
    c.fair_cells = fmax(cell_count(box) / whole->wanted_tiles, TASK_COST / c.traits.cost);
    for (int i = 0; i < FIXED_REGISTER_COUNT; i++)
        new_register(&c, IR_I64, SHAPE_UNIFORM);
    mark_needed(&c, function->body);
    compile_block(&c, function->body);
    if (!c.options.is_plain)
        fuse_instructions(&c);
    place_registers(&c);
    divide_into_tasks(routine, c.traits.cost, whole->max_tasks);

    LIST_PUSH(code->arena, stage->routines, routine);
    stage->task_count += routine->task_count;
    if (routine->registers.count > code->max_registers)
        code->max_registers = routine->registers.count;
    if (routine->memory_size > code->max_memory)
        code->max_memory = routine->memory_size;
}

static void compile_stage(const compilation *whole, bytecode_stage *compiled, const stage *stage)
{
    cell_box rest = stage->box;

    if (is_empty(rest))
        return;
    add_routine(whole, compiled, stage->interior, stage->inner);
    for (int axis = AXIS_COUNT; axis-- > 0;) {
        cell_box before = rest, after = rest;

        before.end[axis] = rest.first[axis] = stage->inner.first[axis];
        after.first[axis] = rest.end[axis] = stage->inner.end[axis];
        add_routine(whole, compiled, stage->general, before);
        add_routine(whole, compiled, stage->general, after);
    }
}

static void describe_outputs(bytecode *code, const translate_request *request, const plan *plan)
{
    code->has_bins = request_has_bins(request);
    code->output_count = request->output_count;
    code->outputs = ARENA_ARRAY(code->arena, bytecode_output, code->output_count);
    for (size_t i = 0; i < code->output_count; i++) {
        bytecode_output *output = &code->outputs[i];

        output->reduce = plan->outputs[i].reduce;
        output->layout = plan->outputs[i].layout;
        output->is_marked = plan->outputs[i].is_marked;
        if (output->is_marked)
            output->layout =
                (array_layout){plan->outputs[i].element, 1, {output->layout.shape[0]}, .strides = {1}};
        output->slot_count = output->reduce != REDUCE_NONE;
        for (int axis = 0; axis < output->layout.rank; axis++)
            output->slot_count *= output->layout.shape[axis];
        element_type element = is_search(output->reduce) ? plan->outputs[i].key : output->layout.element;
        output->term = element_is_float(element) ? ir_storage_type(ir_register_type(element)) : ELEMENT_I64;
        output->cell_count = plan->outputs[i].cell_count;
        output->is_scatter = plan->outputs[i].is_scatter;
        output->is_direct =
            output->reduce == REDUCE_ANY || (output->is_scatter && output->slot_count > MOST_SCATTER_TOTALS);
        output->is_widened = output->is_direct && element == ELEMENT_F16 && output->reduce != REDUCE_ANY;
        output->first_total = code->total_count;
        code->total_count += output->is_direct ? 0 : output->slot_count;
    }
}

static bytecode *compile_plan(arena *arena, const translate_request *request, const plan *plan,
                              bytecode_options options)
{
    bytecode *code = ARENA_NEW(arena, bytecode);
    compilation whole = {code, options, request->math != MATH_STRICT, MAX_TASKS, REDUCING_TILES};

    code->arena = arena;
    code->loops = options.loops;
    describe_outputs(code, request, plan);
    if (code->total_count == 0)
        whole.wanted_tiles = TILES_PER_THREAD * request->device.compute_units + 1;
    if (!code->has_bins && code->total_count > MAX_TASK_TOTALS / MAX_TASKS)
        whole.max_tasks = MAX_TASK_TOTALS / code->total_count + 1;

    code->stage_count = plan->stage_count;
    code->stages = ARENA_ARRAY(arena, bytecode_stage, plan->stage_count);
    for (size_t i = 0; i < plan->stage_count; i++)
        compile_stage(&whole, &code->stages[i], &plan->stages[i]);
    return code;
}

bytecode *bytecode_compile_with(const translate_request *request, const plan *plan, bytecode_options options)
{
    arena *const volatile arena = arena_create();

    if (!arena)
        return NULL;
    if (setjmp(arena->escape)) {
        arena_destroy(arena);
        return NULL;
    }
    return compile_plan(arena, request, plan, options);
}

bytecode *bytecode_compile(const translate_request *request, const plan *plan)
{
    return bytecode_compile_with(request, plan, (bytecode_options){best_loops(), STREAMING_BYTES, false});
}

void bytecode_destroy(bytecode *code)
{
    if (code)
        arena_destroy(code->arena);
}
