#include "translate/schedule/reduce/split_k.h"

#include <math.h>

#include "translate/analysis/axes.h"
#include "translate/optimise/rewrite.h"
#include "translate/schedule/build.h"
#include "translate/schedule/choose/traits.h"
#include "translate/schedule/reduce/accumulators.h"
#include "translate/schedule/schedule.h"

enum {
    PART_MULTIPLE = 64, /* passes; it keeps each part's start aligned and its chunks whole */
    GPU_CELLS_PER_UNIT = 1024,
    GPU_LEAST_PART = 256,
    GPU_SPREAD_ITEMS = 256,
    CPU_CELLS_PER_UNIT = 32,
    CPU_SPREAD_CELLS = 8, /* a spread cell fills a vector by itself */
    CPU_LEAST_PART = 4096,
    SURPLUS = 8 /* once split at all, finely enough that no compute unit waits for the last part */
};

typedef struct parting {
    rewriter rewriter;
    const survey *survey;
    const ir_code *combine;
    int axis;
    int64_t parts, part_length;
    ir_buffer **partials; /* for each carried value, [part][cell] */
} parting;

static int64_t count_parts(const survey *survey, int64_t trips)
{
    bool is_gpu = survey->device->kind == DEVICE_GPU;
    int first = schedule_start(SCHEDULE_PLAIN, survey, NULL).first;
    bool spreads = reads_along_passes(survey, first) || survey->cells < CPU_SPREAD_CELLS;
    double share = !spreads ? 1 : is_gpu ? GPU_SPREAD_ITEMS : CPU_SPREAD_CELLS;
    double wanted =
        (double)(is_gpu ? GPU_CELLS_PER_UNIT : CPU_CELLS_PER_UNIT) * survey->device->compute_units;

    if (survey->cells * share >= wanted)
        return 1;
    double least_part = is_gpu ? GPU_LEAST_PART * sqrt(share) : CPU_LEAST_PART;
    return power_of_two_within(
        (int64_t)fmin(SURPLUS * wanted / (survey->cells * share), (double)trips / least_part));
}

static ir_op *partial_offset(const parting *parting, ir_op *part)
{
    ir_builder *builder = parting->rewriter.builder;
    const survey *survey = parting->survey;
    ir_op *offset = ir_int(builder, IR_I64, 0), *stride = ir_int(builder, IR_I64, 1);
    int64_t cells = 1;

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        if (survey->extent[axis] == 1)
            continue;
        ir_op *place = ir_leaf(builder, IR_THREAD, position_type(survey->translation->request, axis), axis);
        place = ir_convert(builder, IR_I64, position_in_box(builder, place, &survey->box));
        offset = build_add(builder, offset, ir_binary(builder, IR_MUL, place, stride));
        cells *= survey->extent[axis];
        stride = ir_size(builder, IR_I64, arena_format(builder->arena, "cells_to_%c", "xyz"[axis]), cells);
    }
    return build_add(builder, offset, ir_binary(builder, IR_MUL, ir_convert(builder, IR_I64, part), stride));
}

/* Passes `first` to first + trips - 1 of the main loop. */
static ir_op **copy_passes(parting *parting, ir_op *const *initial, ir_op *first, ir_op *trips)
{
    rewriter *rewriter = &parting->rewriter;
    const ir_op *loop = parting->survey->main_loop;
    const ir_block *body = loop->bodies[0];
    ir_op *copy = ir_begin_for(rewriter->builder, trips, initial, loop->result_count);

    rewriter->copies[body->counter->id] = build_add(rewriter->builder, first, copy->bodies[0]->counter);
    set_copies(rewriter, body->carried, copy->bodies[0]->carried, loop->result_count);
    ir_end_loop(rewriter->builder, copy, rewrite_body(rewriter, body));
    return copy->results;
}

static void store_part(parting *parting, const ir_op *loop)
{
    ir_builder *builder = parting->rewriter.builder;
    ir_type type = ir_control(loop)->type;
    ir_op *part = ir_leaf(builder, IR_THREAD, IR_I32, parting->axis);
    ir_op *length = ir_size(builder, type, "part_length", parting->part_length);
    ir_op **identities = ARENA_ARRAY(builder->arena, ir_op *, loop->result_count);

    for (size_t i = 0; i < loop->result_count; i++)
        identities[i] = build_identity(builder, parting->combine[i], loop->results[i]->type);
    ir_op **totals = copy_passes(parting, identities,
                                 ir_binary(builder, IR_MUL, ir_convert(builder, type, part), length), length);
    for (size_t i = 0; i < loop->result_count; i++)
        ir_store(builder, parting->partials[i], partial_offset(parting, part), totals[i]);
}

static stage finish_stage(parting *parting, const char *pass)
{
    sweep *sweep = parting->rewriter.sweep;

    sweep->function = rewrite_end(&parting->rewriter, pass);
    find_ranges(sweep);
    find_variance(sweep->function);
    return (stage){sweep->box, sweep->function, sweep->box, sweep->function};
}

static ir_op *replace_in_parts(rewriter *rewriter, ir_op *op)
{
    const parting *self = (const parting *)rewriter;

    if (op->code == IR_THREAD && op->integer == self->axis)
        return ir_size(rewriter->builder, op->type, "spare_place", self->survey->box.first[self->axis]);
    return rewrite_copy(rewriter, op);
}

static stage build_parts(parting *parting, const stage *whole)
{
    sweep parts = {parting->survey->translation, whole->box, whole->general};
    ir_op *const *ops = whole->general->body->ops.items;

    parts.box.first[parting->axis] = 0;
    parts.box.end[parting->axis] = parting->parts;
    parting->rewriter = (rewriter){.replace = replace_in_parts};
    rewrite_begin(&parting->rewriter, &parts);
    for (; *ops != parting->survey->main_loop; ops++)
        rewrite_op(&parting->rewriter, *ops);
    store_part(parting, *ops);
    return finish_stage(parting, "splitting a loop into parts");
}

static ir_op *replace_in_rest(rewriter *rewriter, ir_op *op)
{
    parting *self = (parting *)rewriter;
    ir_builder *builder = rewriter->builder;

    if (op != self->survey->main_loop)
        return rewrite_copy(rewriter, op);
    ir_op *sum = ir_begin_for(builder, ir_size(builder, IR_I32, "parts", self->parts),
                              rewrite_slots(rewriter, op, op->args), op->result_count);
    ir_op **next = ARENA_ARRAY(builder->arena, ir_op *, op->result_count);

    for (size_t i = 0; i < op->result_count; i++)
        next[i] =
            ir_binary(builder, self->combine[i], sum->bodies[0]->carried[i],
                      ir_load(builder, self->partials[i], partial_offset(self, sum->bodies[0]->counter)));
    ir_end_loop(builder, sum, next);

    ir_type type = ir_control(op)->type;
    int64_t done = self->parts * self->part_length;
    ir_op *first = ir_size(builder, type, "passes_in_parts", done);
    set_copies(
        rewriter, op->results,
        copy_passes(self, sum->results, first, ir_size(builder, type, "passes_left", fixed_trips(op) - done)),
        op->result_count);
    return NULL;
}

static stage build_rest(parting *parting, const stage *whole)
{
    sweep rest = {parting->survey->translation, whole->box, whole->general};

    parting->rewriter = (rewriter){.replace = replace_in_rest};
    rewrite_begin(&parting->rewriter, &rest);
    rewrite_body(&parting->rewriter, whole->general->body);
    return finish_stage(parting, "combining a loop's parts");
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

static bool plan_parts(parting *parting, translation *translation, const stage *whole)
{
    const survey *survey = survey_cells(translation, whole->general, whole->box);
    const ir_op *loop = survey->main_loop;

    *parting = (struct parting){.survey = survey, .combine = find_accumulators(survey, loop), .axis = AXIS_Z};
    while (parting->axis >= 0 && survey->extent[parting->axis] != 1)
        parting->axis--;
    if (!parting->combine || parting->axis < 0 || survey->cells <= 0 || survey->has_checks ||
        fixed_trips(loop) < 0 || whole->interior != whole->general ||
        has_effect_before(whole->general->body, loop))
        return false;
    parting->parts = count_parts(survey, fixed_trips(loop));
    if (parting->parts < 2)
        return false;

    /* Whole parts leave the rest to one cell's work-items, so it must be little. */
    parting->part_length = fixed_trips(loop) / parting->parts / PART_MULTIPLE * PART_MULTIPLE;
    parting->parts = fixed_trips(loop) / parting->part_length;
    parting->partials = ARENA_ARRAY(translation->arena, ir_buffer *, loop->result_count);
    for (size_t i = 0; i < loop->result_count; i++)
        parting->partials[i] = translation_add_scratch(translation, "partials", loop->results[i]->type,
                                                       parting->parts * (int64_t)survey->cells);
    return true;
}

stage_list split_long_loops(translation *translation, stage_list stages)
{
    stage_list result = {0};

    for (size_t i = 0; i < stages.count; i++) {
        stage next = stages.items[i];
        parting parted;

        if (plan_parts(&parted, translation, &next)) {
            LIST_PUSH(translation->arena, result, build_parts(&parted, &next));
            next = build_rest(&parted, &next);
        }
        LIST_PUSH(translation->arena, result, next);
    }
    return result;
}
