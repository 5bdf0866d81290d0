#include "translate/schedule/reduce/split_k.h"

#include <math.h>

#include "translate/schedule/build.h"
#include "translate/schedule/choose/traits.h"
#include "translate/schedule/forms/forms.h"

enum {
    SLICE_MULTIPLE = 16, /* iterations; it keeps each slice's start aligned and its chunks whole */
    GPU_WAVES = 2,       /* of as many cells as its units hold at once */
    LEAST_SLICE = 64,
    CPU_CELLS_PER_UNIT = 64,
    CACHED_BYTES = 128 << 10, /* that a slice reads, so that a CPU's cache keeps them for all its cells */
    MOST_PARTIALS = 1 << 22
};

typedef struct split_k {
    rewriter rewriter;
    const summary *summary;
    const subject *subject;
    int axis;
    bool has_passed_loop;
    int64_t slices, slice_length;
    ir_buffer **partials; /* for each part of the combiner, [slice][cell] */
    ir_buffer *
        *totals; /* for each carried value, [cell]; or NULL if the last stage merges the slices itself */
} split_k;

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

/* Iterations `first` to first + trips - 1 of the loop. With more than its own values, it notes each search's
 * order. */
static ir_op **copy_iterations(split_k *split_k, ir_op *const *initial, size_t count, ir_op *first,
                               ir_op *trips)
{
    rewriter *rewriter = &split_k->rewriter;
    ir_builder *builder = rewriter->builder;
    const ir_op *loop = split_k->subject->loop;
    const ir_block *body = loop->bodies[0];
    ir_op *copy = ir_begin_for(builder, trips, initial, count),
          **next = ARENA_ARRAY(builder->arena, ir_op *, count);

    rewriter->copies[body->counter->id] = build_add(builder, first, copy->bodies[0]->counter);
    set_copies(rewriter, body->carried, copy->bodies[0]->carried, loop->result_count);
    ir_op **yields = rewrite_body(rewriter, body);
    for (size_t i = 0; i < count; i++)
        next[i] =
            i < loop->result_count
                ? yields[i]
                : ir_select(builder, copy_of(rewriter, split_k->subject->combiner->parts[i].search->test),
                            copy->bodies[0]->counter, copy->bodies[0]->carried[i]);
    ir_end_loop(builder, copy, next);
    return copy->results;
}

static void store_slice(split_k *split_k)
{
    ir_builder *builder = split_k->rewriter.builder;
    const combiner *combiner = split_k->subject->combiner;
    ir_type type = ir_control(split_k->subject->loop)->type;
    ir_op *slice = ir_leaf(builder, IR_THREAD, IR_I32, split_k->axis);
    ir_op *length = ir_size(builder, type, "slice_length", split_k->slice_length);
    ir_op **identities = ARENA_ARRAY(builder->arena, ir_op *, combiner->count);

    for (size_t i = 0; i < combiner->count; i++)
        identities[i] = combiner_identity(builder, combiner, i);
    ir_op **totals =
        copy_iterations(split_k, identities, combiner->count,
                        ir_binary(builder, IR_MUL, ir_convert(builder, type, slice), length), length);
    for (size_t i = 0; i < combiner->count; i++)
        ir_store(builder, split_k->partials[i], partial_offset(split_k, slice), totals[i]);
}

/* The slices are merged in order, by a loop of the same kind as the kernel's, so that it can be split in
 * turn. */
static ir_op *merged_part(split_k *split_k, ir_op *const *carried, ir_op *const *partials, size_t i)
{
    ir_builder *builder = split_k->rewriter.builder;
    const combiner_part *part = &split_k->subject->combiner->parts[i];
    const search *search = part->search;

    if (!search)
        return ir_binary(builder, part->code, carried[i], partials[i]);
    ir_op *wins =
        search_prefers(builder, search, partials[search->key], carried[search->key], search->takes_ties);
    ir_op *has_any =
        ir_binary(builder, IR_LE, ir_int(builder, partials[search->order]->type, 0), partials[search->order]);
    return ir_select(builder, ir_binary(builder, IR_AND, has_any, wins), partials[i], carried[i]);
}

static ir_op **merge_slices(split_k *split_k)
{
    rewriter *rewriter = &split_k->rewriter;
    ir_builder *builder = rewriter->builder;
    const ir_op *loop = split_k->subject->loop;
    size_t count = split_k->subject->combiner->count;
    ir_op *merge = ir_begin_for(builder, ir_size(builder, IR_I32, "slices", split_k->slices),
                                rewrite_slots(rewriter, loop, loop->args), loop->result_count);
    ir_op **partials = ARENA_ARRAY(builder->arena, ir_op *, count),
          **next = ARENA_ARRAY(builder->arena, ir_op *, count);

    for (size_t i = 0; i < count; i++)
        partials[i] =
            ir_load(builder, split_k->partials[i], partial_offset(split_k, merge->bodies[0]->counter));
    for (size_t i = 0; i < loop->result_count; i++)
        next[i] = merged_part(split_k, merge->bodies[0]->carried, partials, i);
    ir_end_loop(builder, merge, next);

    ir_type type = ir_control(loop)->type;
    int64_t done = split_k->slices * split_k->slice_length;
    ir_op *first = ir_size(builder, type, "sliced_iterations", done);
    return copy_iterations(split_k, merge->results, loop->result_count, first,
                           ir_size(builder, type, "iterations_left", split_k->subject->most_trips - done));
}

/* What comes after the loop is left out of the stages before the last. */
static bool follows_loop(const split_k *split_k, const ir_op *op)
{
    return !op->block->owner && split_k->has_passed_loop;
}

static ir_op *replace_in_slices(rewriter *rewriter, ir_op *op)
{
    split_k *self = (split_k *)rewriter;

    if (follows_loop(self, op))
        return NULL;
    if (op->code == IR_THREAD && op->integer == self->axis)
        return ir_size(rewriter->builder, op->type, "spare_place", self->summary->box.first[self->axis]);
    if (op != self->subject->loop)
        return rewrite_copy(rewriter, op);
    store_slice(self);
    self->has_passed_loop = true;
    return NULL;
}

static ir_op *replace_in_totals(rewriter *rewriter, ir_op *op)
{
    split_k *self = (split_k *)rewriter;

    if (follows_loop(self, op))
        return NULL;
    if (op != self->subject->loop)
        return rewrite_copy(rewriter, op);
    ir_op **totals = merge_slices(self);
    for (size_t i = 0; i < op->result_count; i++)
        ir_store(rewriter->builder, self->totals[i],
                 partial_offset(self, ir_int(rewriter->builder, IR_I32, 0)), totals[i]);
    self->has_passed_loop = true;
    return NULL;
}

static ir_op *replace_in_rest(rewriter *rewriter, ir_op *op)
{
    split_k *self = (split_k *)rewriter;

    if (op != self->subject->loop)
        return rewrite_copy(rewriter, op);
    ir_op **totals =
        self->totals ? ARENA_ARRAY(rewriter->arena, ir_op *, op->result_count) : merge_slices(self);
    for (size_t i = 0; self->totals && i < op->result_count; i++)
        totals[i] = ir_load(rewriter->builder, self->totals[i],
                            partial_offset(self, ir_int(rewriter->builder, IR_I32, 0)));
    set_copies(rewriter, op->results, totals, op->result_count);
    return NULL;
}

static stage build_stage(split_k *split_k, ir_op *(*replace)(rewriter *, ir_op *), cell_box box,
                         const char *pass)
{
    summary over_box = *split_k->summary;

    over_box.box = box;
    split_k->rewriter = (rewriter){.replace = replace};
    split_k->has_passed_loop = false;
    ir_function *function = rewrite_form(&split_k->rewriter, &over_box, pass);
    return (stage){box, function, box, function};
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

/* A failure names its cell, so with checks the slices need an axis that is no part of that name. */
static int find_spare_axis(const summary *summary)
{
    for (int axis = AXIS_Z; axis >= 0; axis--) {
        bool is_named = false;
        for (int i = 0; i < AXIS_COUNT; i++)
            is_named |= summary->translation->cells.factor[i][axis] != 0;
        if (summary->extent[axis] == 1 && !(is_named && summary->has_checks))
            return axis;
    }
    return -1;
}

/* The first loop that can be sliced, after `skipped` others that can. */
static const subject *find_long_loop(const summary *summary, size_t skipped)
{
    for (size_t i = 0; i < summary->subjects.count; i++) {
        const subject *subject = &summary->subjects.items[i];
        if (subject->combiner && subject->is_fixed && subject->most_trips / 2 >= LEAST_SLICE &&
            !has_effect_before(summary->function->body, subject->loop) && skipped-- == 0)
            return subject;
    }
    return NULL;
}

size_t list_slicings(translation *translation, const stage *whole, int64_t slices[MOST_SLICINGS])
{
    if (whole->interior != whole->general || !ir_contains(whole->general->body, IR_FOR))
        return 0;
    const summary *summary = summarise_cells(translation, whole->general, whole->box, SUBJECTS_OUTERMOST);
    const subject *subject =
        summary->cells > 0 && find_spare_axis(summary) >= 0 ? find_long_loop(summary, 0) : NULL;
    if (!subject)
        return 0;

    bool is_gpu = summary->device->kind == DEVICE_GPU;
    schedule start = schedule_start(summary);
    double trips = (double)subject->most_trips,
           most = fmin(trips / (double)LEAST_SLICE, MOST_PARTIALS / summary->cells);
    double filling =
        (is_gpu ? GPU_WAVES * target_unit(summary->device)->most_warps * target_warp_size(summary->device)
                : CPU_CELLS_PER_UNIT) *
        target_unit_count(summary->device) / summary->cells;
    bool is_shared = shares_along(summary, start.second);
    /* Several work-items or lanes may share a slice, and one may hold several cells. */
    const double wanted[MOST_SLICINGS] = {reads_along_loop(summary, start.first) || summary->cells < MAX_LANES
                                              ? filling / (is_gpu ? 256 : 4)
                                              : 0,
                                          filling * (is_gpu ? 1 : 4),
                                          is_gpu ? (is_shared ? 8 * filling : 0)
                                          : reads_along_loop(summary, start.first) && !is_shared
                                              ? 0
                                              : (double)summary->bytes_touched / CACHED_BYTES};
    size_t count = 0;

    for (size_t i = 0; i < MOST_SLICINGS; i++) {
        int64_t next = (int64_t)fmin(wanted[i], most);
        if (next >= 2 && (count == 0 || next > slices[count - 1] * 3 / 2) &&
            (i < 2 || is_gpu || wanted[i] <= 8 * most))
            slices[count++] = next;
    }
    return count;
}

/* The iterations after the last whole slice are not shared out, so the length is the one nearby that leaves
 * fewest. */
static int64_t choose_length(int64_t trips, int64_t slices)
{
    int64_t longest = greatest(trips / slices / SLICE_MULTIPLE, 1) * SLICE_MULTIPLE, best = longest;

    for (int64_t length = longest, tries = 0; length > longest * 7 / 8 && tries < 1000;
         length -= SLICE_MULTIPLE, tries++)
        if (trips % length < trips % best)
            best = length;
    return best;
}

static ir_buffer **add_scratch(translation *translation, const split_k *split_k, const char *name,
                               size_t count, int64_t copies)
{
    ir_buffer **buffers = ARENA_ARRAY(translation->arena, ir_buffer *, count);

    for (size_t i = 0; i < count; i++)
        buffers[i] = translation_add_scratch(translation, name, split_k->subject->combiner->parts[i].type,
                                             copies * (int64_t)split_k->summary->cells);
    return buffers;
}

/* A loop that another long one follows gets a stage for its totals, so that no slice of the later one merges
 * them again. */
stage_list slice_loops(translation *translation, const stage *whole, int64_t slices)
{
    stage_list stages = {0};
    stage rest = *whole;

    for (bool has_more = true; has_more;) {
        split_k split_k = {.summary =
                               summarise_cells(translation, rest.general, rest.box, SUBJECTS_OUTERMOST)};

        split_k.subject = find_long_loop(split_k.summary, 0);
        if (!split_k.subject)
            break;
        has_more = find_long_loop(split_k.summary, 1) != NULL;
        split_k.axis = find_spare_axis(split_k.summary);
        split_k.slice_length = choose_length(split_k.subject->most_trips,
                                             least(slices, split_k.subject->most_trips / LEAST_SLICE));
        split_k.slices = split_k.subject->most_trips / split_k.slice_length;
        split_k.partials =
            add_scratch(translation, &split_k, "partials", split_k.subject->combiner->count, split_k.slices);

        cell_box sliced = rest.box;
        sliced.first[split_k.axis] = 0;
        sliced.end[split_k.axis] = split_k.slices;
        stage next = build_stage(&split_k, replace_in_slices, sliced, "splitting a loop into slices");
        LIST_PUSH(translation->arena, stages, next);
        if (has_more) {
            split_k.totals =
                add_scratch(translation, &split_k, "totals", split_k.subject->loop->result_count, 1);
            next = build_stage(&split_k, replace_in_totals, rest.box, "merging a loop's slices");
            LIST_PUSH(translation->arena, stages, next);
        }
        rest = build_stage(&split_k, replace_in_rest, rest.box, "using a sliced loop's totals");
    }
    LIST_PUSH(translation->arena, stages, rest);
    return stages;
}
