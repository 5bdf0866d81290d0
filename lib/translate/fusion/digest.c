#include "translate/fusion/digest.h"

#include <string.h>

#include "translate/analysis/axes.h"
#include "translate/analysis/uses.h"
#include "translate/fusion/split.h"
#include "translate/ir/evaluate.h"
#include "translate/optimise/optimise.h"
#include "translate/optimise/rewrite.h"

enum {
    LARGEST_FUNCTION = 4000, /* operations */
    LONGEST_SHORT_LOOP = 4096,
    GUESSED_TRIPS = 64,
    MOST_REACHES = 256,
    DIVISION_COST = 12,
    CALL_COST = 20,
    RANDOM_COST = 50
};

static const int64_t longest_axis = INT64_C(1) << 30;

/* Writes the function out for each cell of the short axes. */
typedef struct spreading {
    rewriter rewriter;
    const digest *digest;
    gridding cells;
    int cell; /* among those of the short axes */
} spreading;

static ir_op *spread_thread(spreading *spreading, int axis)
{
    const translate_request *request = spreading->rewriter.sweep->translation->request;
    ir_builder *builder = spreading->rewriter.builder;
    int place = request->axis_count - 1 - axis;

    if (spreading->cells.axis[place] != NOT_IN_GRID)
        return ir_leaf(builder, IR_THREAD, IR_WHOLE, spreading->cells.axis[place]);
    return ir_int(builder, IR_WHOLE,
                  spreading->cell / spreading->cells.weight[place] % request->extent[axis]);
}

static ir_op *spread_op(rewriter *rewriter, ir_op *op)
{
    spreading *spreading = (struct spreading *)rewriter;

    if (op->code == IR_THREAD)
        return spread_thread(spreading, (int)op->integer);
    if (op->code != IR_WRITE)
        return rewrite_copy(rewriter, op);
    int slots = spreading->digest->outputs[op->integer].components / spreading->cells.components;
    ir_op *component = ir_binary(rewriter->builder, IR_ADD, copy_of(rewriter, op->args[0]),
                                 ir_int(rewriter->builder, IR_WHOLE, (int64_t)spreading->cell * slots));
    return rewrite_as(rewriter, op, op->type, (ir_op *[]){component, copy_of(rewriter, op->args[1])});
}

static void spread_components(sweep *sweep, const digest *digest, gridding cells)
{
    spreading spreading = {.rewriter = {.replace = spread_op}, .digest = digest, .cells = cells};

    rewrite_begin(&spreading.rewriter, sweep);
    for (; spreading.cell + 1 < cells.components; spreading.cell++)
        rewrite_body(&spreading.rewriter, sweep->function->body);
    sweep->box = grid_box(&cells.grid);
    rewrite_rest(&spreading.rewriter, "writing out the short axes");
}

typedef struct surveyor {
    digest *digest;
    arena *arena;
    facts *facts;
    ir_op *threads[AXIS_COUNT];
    bool *is_data; /* by id: it depends on what is read, so no edge test or address accounts for it */
    LIST(const ir_op *) reads;
    int written_components;
    offsets farthest[AXIS_COUNT];
} surveyor;

static bool is_at_same_cell(const digest_input *input, const ir_op *a, const ir_op *b)
{
    bool is_same = a->integer == b->integer && a->arg_count == b->arg_count;

    for (size_t i = 0; i < a->arg_count && is_same; i++)
        is_same = input->axes.axis[i] == NOT_IN_GRID || a->args[i] == b->args[i];
    return is_same;
}

static void add_reach(surveyor *surveyor, digest_input *input, reach found)
{
    for (size_t i = 0; i < input->reaches.count; i++)
        if (reaches_equal(&input->reaches.items[i], &found))
            return;
    if (input->reaches.count == MOST_REACHES)
        input->reaches.items[0] = (reach){.component = ANY_COMPONENT};
    else
        LIST_PUSH(surveyor->arena, input->reaches, found);
}

static void survey_read(surveyor *surveyor, const ir_op *read, double weight)
{
    digest *digest = surveyor->digest;
    digest_input *input = &digest->inputs[read->integer];
    reach found =
        find_reach(surveyor->facts, read, &input->described.layout, &digest->grid, surveyor->threads);
    bool is_new_place = true;

    digest->reach_of[read->id] = ARENA_COPY(surveyor->arena, reach, &found, 1);
    add_reach(surveyor, input, found);
    for (int axis = 0; axis < input->axes.grid.rank; axis++) {
        offsets *all = &input->all_reaches[axis], own = found.axes[axis];

        *all = (offsets){(int)fmin(all->low, own.low), (int)fmax(all->high, own.high),
                         own.is_near && (all->is_near || !input->is_used), all->wraps || own.wraps};
        surveyor->farthest[axis].low = (int)fmin(surveyor->farthest[axis].low, found.axes[axis].low);
        surveyor->farthest[axis].high = (int)fmax(surveyor->farthest[axis].high, found.axes[axis].high);
    }
    input->is_used = true;
    input->is_read_flat |= read->arg_count != (size_t)input->described.layout.rank;
    input->is_read_in_a_loop |= read->block->loop_depth > 0;
    input->is_read_in_place &= reach_is_zero(&found, digest->grid.rank);
    for (size_t i = 0; i < surveyor->reads.count && is_new_place; i++)
        is_new_place = !is_at_same_cell(input, read, surveyor->reads.items[i]);
    if (is_new_place) {
        LIST_PUSH(surveyor->arena, surveyor->reads, read);
        input->places += weight;
        input->written_places++;
    }
}

static double cost_of(const ir_op *op)
{
    double cost = op->code == IR_RANDOM              ? RANDOM_COST
                  : ir_codes[op->code].math_cost > 0 ? ir_codes[op->code].math_cost
                  : ir_is_costly(op->code)           ? CALL_COST
                  : ir_is_slow(op->code)             ? DIVISION_COST
                                                     : 1;
    return op->type == IR_F64 ? 2 * cost : cost;
}

static bool is_data(const surveyor *surveyor, const ir_op *op)
{
    bool found = op->code == IR_READ || op->code == IR_LOAD || ir_is_float(op->type);

    for (size_t i = 0; i < op->arg_count; i++)
        found |= surveyor->is_data[op->args[i]->id] || op->args[i]->code == IR_CARRIED;
    return found;
}

static double survey_loop(digest *digest, const ir_op *loop)
{
    ir_range trips = loop->code == IR_FOR ? ir_control(loop)->range : range_of_wholes(0, INFINITY);
    bool is_long = !range_is_point(trips) && !(trips.high <= LONGEST_SHORT_LOOP);

    digest->has_loops = true;
    digest->has_long_loops |= is_long;
    return is_long ? GUESSED_TRIPS : fmax((fmax(trips.low, 0) + trips.high) / 2, 1);
}

static void survey_reduction(surveyor *surveyor, const ir_op *reduce)
{
    digest *digest = surveyor->digest;

    digest->outputs[reduce->integer].first_component = digest->component_count;
    if (is_term(reduce))
        LIST_PUSH(surveyor->arena, digest->terms,
                  (digest_term){(int)reduce->integer, (int64_t)reduce->args[0]->number});
    else
        digest->outputs[reduce->integer].has_uneven_terms = true;
}

static void survey_op(surveyor *surveyor, const ir_op *op, double weight)
{
    digest *digest = surveyor->digest;

    digest->size++;
    surveyor->is_data[op->id] = is_data(surveyor, op);
    if (surveyor->is_data[op->id] && op->arg_count && (op->varies || op->block->loop_depth)) {
        digest->operations += weight * cost_of(op);
        digest->text_operations += cost_of(op);
    }
    /* A driver may round one otherwise in a vector, or with an operand that has become a constant. */
    if (digest->math == MATH_STRICT && ir_codes[op->code].math_cost > 0 && op->code != IR_HALF)
        digest->obstacle = "strict math keeps a function such as exp or pow in the code that it has alone";
    switch (op->code) {
    case IR_READ: survey_read(surveyor, op, weight); break;
    case IR_SCALAR: digest->inputs[op->integer].is_used = true; break;
    case IR_REDUCE: survey_reduction(surveyor, op); break;
    case IR_CHECK: digest->can_fail = true; break;
    case IR_RANDOM: digest->draws = true; break;
    case IR_NATIVE: digest->obstacle = "a kernel calls a native function"; break;
    case IR_WRITE: surveyor->written_components += !op->block->owner && op->args[0]->code == IR_CONST; break;
    default: break;
    }
}

static void survey_block(surveyor *surveyor, const ir_block *block, double weight)
{
    size_t mark = facts_enter(surveyor->facts, block);

    for (size_t i = 0; i < block->ops.count; i++) {
        ir_op *op = block->ops.items[i];
        double repeats = ir_is_loop(op) ? survey_loop(surveyor->digest, op) : 1;

        survey_op(surveyor, op, weight);
        for (size_t side = 0; side < 2 && op->bodies[side]; side++)
            survey_block(surveyor, op->bodies[side], weight * repeats);
        for (size_t j = 0; j < op->result_count; j++)
            surveyor->is_data[op->results[j]->id] = true;
        facts_pass(surveyor->facts, op);
    }
    facts_restore(surveyor->facts, mark);
}

static void survey(digest *digest, const sweep *sweep)
{
    const ir_function *function = digest->function = sweep->function;
    arena *arena = sweep->translation->arena;
    surveyor surveyor = {.digest = digest,
                         .arena = arena,
                         .facts = find_ranges(sweep),
                         .is_data = ARENA_ARRAY(arena, bool, function->op_count)};
    buffer_list locals = number_local_buffers(function);

    for (size_t i = 0; i < function->body->ops.count; i++)
        if (function->body->ops.items[i]->code == IR_THREAD)
            surveyor.threads[function->body->ops.items[i]->integer] = function->body->ops.items[i];
    for (size_t i = 0; i < locals.count; i++)
        if (locals.items[i]->space == IR_SPACE_PRIVATE)
            digest->private_bytes +=
                locals.items[i]->length * (int64_t)element_size(locals.items[i]->element);
    digest->reach_of = ARENA_ARRAY(arena, const reach *, function->op_count);
    find_variance(sweep->function);
    survey_block(&surveyor, function->body, 1);
    for (int axis = 0; axis < digest->grid.rank; axis++)
        digest->edge_share += (1 - digest->edge_share) *
                              (surveyor.farthest[axis].high - surveyor.farthest[axis].low) /
                              (double)digest->grid.extent[axis];
    if (surveyor.written_components != digest->component_count)
        digest->obstacle = "a kernel returns a long array";
}

static void list_inputs(digest *digest, const translation *translation)
{
    const translate_request *request = translation->request;

    digest->input_count = request->input_count;
    digest->inputs = ARENA_ARRAY(translation->arena, digest_input, request->input_count);
    for (size_t i = 0; i < request->input_count; i++) {
        digest_input *input = &digest->inputs[i];

        input->described = request->inputs[i];
        input->described.constant_name = NULL;
        input->name = arena_format(translation->arena, "%s", translation->input_names[i]);
        input->axes = grid_of_layout(&input->described.layout);
        input->is_read_in_place = input->axes.is_valid && grids_equal(&input->axes.grid, &digest->grid);
    }
}

static bool lies_on_grid(const gridding *output, const gridding *cells, int axis_count)
{
    return output->is_valid && output->grid.rank == cells->grid.rank &&
           memcmp(output->axis, cells->axis, (size_t)axis_count * sizeof *cells->axis) == 0;
}

static void list_outputs(digest *digest, const translation *translation, const gridding *cells)
{
    const translate_request *request = translation->request;

    digest->output_count = request->output_count;
    digest->outputs = ARENA_ARRAY(translation->arena, digest_output, request->output_count);
    for (size_t i = 0; i < request->output_count; i++) {
        plan_output planned = translation->outputs[i];
        gridding axes = grid_of_layout(&planned.layout);
        bool is_reduced = planned.reduce != REDUCE_NONE;

        digest->outputs[i] = (digest_output){arena_format(translation->arena, "%s", request->outputs[i].key),
                                             planned.layout,
                                             planned.reduce,
                                             &translation->outputs[i],
                                             is_reduced ? 0 : axes.components,
                                             digest->component_count,
                                             planned.is_scatter || is_search(planned.reduce)};
        digest->component_count += digest->outputs[i].components;
        digest->reduces |= is_reduced;
        if (!is_reduced && !lies_on_grid(&axes, cells, request->axis_count))
            digest->obstacle = "a kernel returns a long array";
        if (planned.reduce == REDUCE_SUM && element_is_float(planned.layout.element) &&
            request->math == MATH_STRICT)
            digest->obstacle = "strict math keeps a sum in the order that it has alone";
    }
}

static gridding grid_of_cells(const translate_request *request)
{
    int64_t shape[AXIS_COUNT] = {0};

    for (int i = 0; i < request->axis_count; i++)
        shape[i] = request->extent[request->axis_count - 1 - i];
    gridding cells = grid_of_shape(shape, request->axis_count);
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        cells.is_valid &= request->extent[axis] < longest_axis;
    return cells;
}

/* A failure names its cell, and a cell of the grid would not say which component. */
static bool keeps_axes(const gridding *cells, const translate_request *request)
{
    return memcmp(cells->grid.extent, request->extent, sizeof request->extent) == 0;
}

/* Only then must loops be written out, to give each read its offset and component. The schedules do more with
 * a loop that is left. */
static bool loops_over_neighbours(digest trial, const sweep *sweep)
{
    list_inputs(&trial, sweep->translation);
    trial.outputs = ARENA_COPY(sweep->translation->arena, digest_output, trial.outputs, trial.output_count);
    survey(&trial, sweep);
    for (size_t i = 0; i < trial.input_count; i++)
        if (trial.inputs[i].is_read_in_a_loop && grids_are_alike(&trial.inputs[i].axes.grid, &trial.grid))
            return true;
    return trial.obstacle;
}

const digest *digest_kernel(translation *translation, ir_function *kernel)
{
    const translate_request *request = translation->request;
    gridding cells = grid_of_cells(request);
    digest *made = ARENA_NEW(translation->arena, digest);
    sweep sweep = {translation, request->box, kernel};

    *made = (digest){.obstacle = cells.is_valid ? NULL : "an output is empty, or has too long an axis",
                     .grid = cells.grid,
                     .split = request->split,
                     .math = request->math,
                     .real = translation->real,
                     .has_max_iterations = request->has_max_iterations,
                     .has_bins = request->bins_function,
                     .is_generic = translation->is_generic,
                     .verifies_ir = request->verify_ir,
                     .sites = translation->sites.items,
                     .site_count = translation->sites.count};
    list_inputs(made, translation);
    list_outputs(made, translation, &cells);
    if (made->obstacle)
        return made;
    translation->keeps_reads_guarded = true;
    optimise_sweep(&sweep);
    if ((int64_t)sweep.function->op_count * cells.components > LARGEST_FUNCTION) {
        made->obstacle = "a kernel is too long";
        return made;
    }
    spread_components(&sweep, made, cells);
    optimise_sweep(&sweep);
    if (loops_over_neighbours(*made, &sweep))
        unroll_short_loops(&sweep);
    survey_block_reads(made, sweep);
    survey(made, &sweep);
    if (made->can_fail && !keeps_axes(&cells, request))
        made->obstacle = "a kernel with a short axis can fail";
    return made;
}
