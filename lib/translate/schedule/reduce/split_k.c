#include "translate/schedule/reduce/split_k.h"

#include <math.h>

#include "translate/analysis/axes.h"
#include "translate/optimise/rewrite.h"
#include "translate/schedule/build.h"
#include "translate/schedule/choose/traits.h"
#include "translate/schedule/reduce/accumulators.h"
#include "translate/schedule/schedule.h"

enum {
    SLICE_MULTIPLE = 64, /* iterations; it keeps each slice's start aligned and its chunks whole */
    GPU_CELLS_PER_UNIT = 1024,
    GPU_LEAST_SLICE = 256,
    GPU_SPLIT_ITEMS = 256,
    CPU_CELLS_PER_UNIT = 32,
    CPU_SPLIT_CELLS = 8, /* a cell with a split loop fills a vector by itself */
    CPU_LEAST_SLICE = 4096,
    SURPLUS = 8 /* once split at all, finely enough that no compute unit waits for the last slice */
};

typedef struct split_k {
    rewriter rewriter;
    const summary *summary;
    const ir_code *combine;
    int axis;
    int64_t slices, slice_length;
    ir_buffer **partials; /* for each carried value, [slice][cell] */
} split_k;

static int64_t count_slices(const summary *summary, int64_t trips)
{
    bool is_gpu = summary->device->kind == DEVICE_GPU;
    int first = schedule_start(SCHEDULE_PLAIN, summary, NULL).first;
    bool is_split = reads_along_loop(summary, first) || summary->cells < CPU_SPLIT_CELLS;
    double share = !is_split ? 1 : is_gpu ? GPU_SPLIT_ITEMS : CPU_SPLIT_CELLS;
    double wanted =
        (double)(is_gpu ? GPU_CELLS_PER_UNIT : CPU_CELLS_PER_UNIT) * summary->device->compute_units;

    if (summary->cells * share >= wanted)
        return 1;
    double least_slice = is_gpu ? GPU_LEAST_SLICE * sqrt(share) : CPU_LEAST_SLICE;
    return power_of_two_within(
        (int64_t)fmin(SURPLUS * wanted / (summary->cells * share), (double)trips / least_slice));
}

static ir_op *partial_offset(const split_k *split_k, ir_op *slice)
{
    ir_builder *builder = split_k->rewriter.builder;
    const summary *summary = split_k->summary;
    ir_op *offset = ir_int(builder, IR_I64, 0), *stride = ir_int(builder, IR_I64, 1);
    int64_t cells = 1;

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        if (summary->extent[axis] == 1)
            continue;
        ir_op *place = ir_leaf(builder, IR_THREAD, position_type(summary->translation->request, axis), axis);
        place = ir_convert(builder, IR_I64, position_in_box(builder, place, &summary->box));
        offset = build_add(builder, offset, ir_binary(builder, IR_MUL, place, stride));
        cells *= summary->extent[axis];
        stride = ir_size(builder, IR_I64, arena_format(builder->arena, "cells_to_%c", "xyz"[axis]), cells);
    }
    return build_add(builder, offset, ir_binary(builder, IR_MUL, ir_convert(builder, IR_I64, slice), stride));
}

/* Iterations `first` to first + trips - 1 of the main loop. */
static ir_op **copy_iterations(split_k *split_k, ir_op *const *initial, ir_op *first, ir_op *trips)
{
    rewriter *rewriter = &split_k->rewriter;
    const ir_op *loop = split_k->summary->main_loop;
    const ir_block *body = loop->bodies[0];
    ir_op *copy = ir_begin_for(rewriter->builder, trips, initial, loop->result_count);

    rewriter->copies[body->counter->id] = build_add(rewriter->builder, first, copy->bodies[0]->counter);
    set_copies(rewriter, body->carried, copy->bodies[0]->carried, loop->result_count);
    ir_end_loop(rewriter->builder, copy, rewrite_body(rewriter, body));
    return copy->results;
}

static void store_slice(split_k *split_k, const ir_op *loop)
{
    ir_builder *builder = split_k->rewriter.builder;
    ir_type type = ir_control(loop)->type;
    ir_op *slice = ir_leaf(builder, IR_THREAD, IR_I32, split_k->axis);
    ir_op *length = ir_size(builder, type, "slice_length", split_k->slice_length);
    ir_op **identities = ARENA_ARRAY(builder->arena, ir_op *, loop->result_count);

    for (size_t i = 0; i < loop->result_count; i++)
        identities[i] = build_identity(builder, split_k->combine[i], loop->results[i]->type);
    ir_op **totals = copy_iterations(
        split_k, identities, ir_binary(builder, IR_MUL, ir_convert(builder, type, slice), length), length);
    for (size_t i = 0; i < loop->result_count; i++)
        ir_store(builder, split_k->partials[i], partial_offset(split_k, slice), totals[i]);
}

static stage finish_stage(split_k *split_k, const char *pass)
{
    sweep *sweep = split_k->rewriter.sweep;

    sweep->function = rewrite_end(&split_k->rewriter, pass);
    find_ranges(sweep);
    find_variance(sweep->function);
    return (stage){sweep->box, sweep->function, sweep->box, sweep->function};
}

static ir_op *replace_in_slices(rewriter *rewriter, ir_op *op)
{
    const split_k *self = (const split_k *)rewriter;

    if (op->code == IR_THREAD && op->integer == self->axis)
        return ir_size(rewriter->builder, op->type, "spare_place", self->summary->box.first[self->axis]);
    return rewrite_copy(rewriter, op);
}

static stage build_slices(split_k *split_k, const stage *whole)
{
    sweep slices = {split_k->summary->translation, whole->box, whole->general};
    ir_op *const *ops = whole->general->body->ops.items;

    slices.box.first[split_k->axis] = 0;
    slices.box.end[split_k->axis] = split_k->slices;
    split_k->rewriter = (rewriter){.replace = replace_in_slices};
    rewrite_begin(&split_k->rewriter, &slices);
    for (; *ops != split_k->summary->main_loop; ops++)
        rewrite_op(&split_k->rewriter, *ops);
    store_slice(split_k, *ops);
    return finish_stage(split_k, "splitting a loop into slices");
}

static ir_op *replace_in_rest(rewriter *rewriter, ir_op *op)
{
    split_k *self = (split_k *)rewriter;
    ir_builder *builder = rewriter->builder;

    if (op != self->summary->main_loop)
        return rewrite_copy(rewriter, op);
    ir_op *sum = ir_begin_for(builder, ir_size(builder, IR_I32, "slices", self->slices),
                              rewrite_slots(rewriter, op, op->args), op->result_count);
    ir_op **next = ARENA_ARRAY(builder->arena, ir_op *, op->result_count);

    for (size_t i = 0; i < op->result_count; i++)
        next[i] =
            ir_binary(builder, self->combine[i], sum->bodies[0]->carried[i],
                      ir_load(builder, self->partials[i], partial_offset(self, sum->bodies[0]->counter)));
    ir_end_loop(builder, sum, next);

    ir_type type = ir_control(op)->type;
    int64_t done = self->slices * self->slice_length;
    ir_op *first = ir_size(builder, type, "sliced_iterations", done);
    set_copies(rewriter, op->results,
               copy_iterations(self, sum->results, first,
                               ir_size(builder, type, "iterations_left", fixed_trips(op) - done)),
               op->result_count);
    return NULL;
}

static stage build_rest(split_k *split_k, const stage *whole)
{
    sweep rest = {split_k->summary->translation, whole->box, whole->general};

    split_k->rewriter = (rewriter){.replace = replace_in_rest};
    rewrite_begin(&split_k->rewriter, &rest);
    rewrite_body(&split_k->rewriter, whole->general->body);
    return finish_stage(split_k, "combining a loop's slices");
}

static bool has_effect_before(const ir_block *body, const ir_op *loop)
{
    for (ir_op *const *op = body->ops.items; *op != loop; op++) {
        ir_block alone = {.ops = {(ir_op **)op, 1, 1}};
        if (ir_contains(&alone, IR_STORE) || ir_contains(&alone, IR_REDUCE))
            return true;
    }
    return false;
}

static bool plan_slices(split_k *split_k, translation *translation, const stage *whole)
{
    const summary *summary = summarise_cells(translation, whole->general, whole->box);
    const ir_op *loop = summary->main_loop;

    *split_k =
        (struct split_k){.summary = summary, .combine = find_accumulators(summary, loop), .axis = AXIS_Z};
    while (split_k->axis >= 0 && summary->extent[split_k->axis] != 1)
        split_k->axis--;
    if (!split_k->combine || split_k->axis < 0 || summary->cells <= 0 || summary->has_checks ||
        fixed_trips(loop) < 0 || whole->interior != whole->general ||
        has_effect_before(whole->general->body, loop))
        return false;
    split_k->slices = count_slices(summary, fixed_trips(loop));
    if (split_k->slices < 2)
        return false;

    /* The iterations after the last whole slice are not shared out, so keep them few. */
    split_k->slice_length = fixed_trips(loop) / split_k->slices / SLICE_MULTIPLE * SLICE_MULTIPLE;
    split_k->slices = fixed_trips(loop) / split_k->slice_length;
    split_k->partials = ARENA_ARRAY(translation->arena, ir_buffer *, loop->result_count);
    for (size_t i = 0; i < loop->result_count; i++)
        split_k->partials[i] = translation_add_scratch(translation, "partials", loop->results[i]->type,
                                                       split_k->slices * (int64_t)summary->cells);
    return true;
}

stage_list split_long_loops(translation *translation, stage_list stages)
{
    stage_list result = {0};

    for (size_t i = 0; i < stages.count; i++) {
        stage next = stages.items[i];
        split_k sliced;

        if (plan_slices(&sliced, translation, &next)) {
            LIST_PUSH(translation->arena, result, build_slices(&sliced, &next));
            next = build_rest(&sliced, &next);
        }
        LIST_PUSH(translation->arena, result, next);
    }
    return result;
}
