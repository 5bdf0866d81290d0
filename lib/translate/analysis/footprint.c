/* What the reads ask of the arguments: which part of each, and whether an overwritten one is safe to
 * overwrite. */
#include <inttypes.h>
#include <stdlib.h>

#include "translate/analysis/footprint.h"
#include "translate/analysis/ranges/ranges.h"

enum { CHOICE_DEPTH = 3 };

typedef struct footprint_finder {
    const sweep *sweep;
    const translate_request *request;
    facts *facts;
    array_reads *reads;    /* by input; or NULL, to check those that are overwritten */
    double *written_slots; /* by output: how many of a cell's elements may have been written */
} footprint_finder;

int64_t elements_per_row(const array_layout *layout, size_t subscript_count)
{
    int64_t count = 1;

    for (size_t axis = subscript_count; axis < (size_t)layout->rank; axis++)
        count *= layout->shape[axis];
    return count;
}

static int64_t modulo(int64_t number, int64_t period)
{
    int64_t rest = number % period;
    return rest < 0 ? rest + period : rest;
}

static bool holds_places(const kernel_input *input, int axis, axis_range range)
{
    int64_t length = input->layout.shape[axis];
    axis_range held = held_range(input, axis);

    return held.count >= length || range.count == 0 ||
           modulo(range.first - held.first, length) + range.count <= held.count;
}

static int64_t end_of(axis_range range)
{
    return range.first + range.count;
}

static int compare_firsts(const void *a, const void *b)
{
    int64_t first = ((const axis_range *)a)->first, other = ((const axis_range *)b)->first;
    return (first > other) - (first < other);
}

range_list united_ranges(arena *arena, range_list ranges, int64_t length)
{
    range_list pieces = {0}, united = {0};

    for (size_t i = 0; i < ranges.count; i++) {
        axis_range range = ranges.items[i].count >= length
                               ? (axis_range){0, length}
                               : (axis_range){modulo(ranges.items[i].first, length), ranges.items[i].count};
        int64_t excess = range.first + range.count - length;

        if (excess > 0)
            LIST_PUSH(arena, pieces, (axis_range){0, excess});
        if (range.count > 0)
            LIST_PUSH(arena, pieces, (axis_range){range.first, range.count - (excess > 0 ? excess : 0)});
    }
    if (pieces.count > 0)
        qsort(pieces.items, pieces.count, sizeof *pieces.items, compare_firsts);
    for (size_t i = 0; i < pieces.count; i++) {
        axis_range piece = pieces.items[i], *last = united.count ? &united.items[united.count - 1] : NULL;

        if (!last || piece.first > end_of(*last))
            LIST_PUSH(arena, united, piece);
        else if (end_of(piece) > end_of(*last))
            last->count = end_of(piece) - last->first;
    }
    return united;
}

/* It is all but the widest gap. */
axis_range least_cover(arena *arena, range_list ranges, int64_t length)
{
    range_list united = united_ranges(arena, ranges, length);
    axis_range cover = {0, 0};

    for (size_t i = 0; i < united.count; i++) {
        int64_t end = i ? end_of(united.items[i - 1]) + length : end_of(united.items[united.count - 1]);

        if (i == 0 || end - united.items[i].first < cover.count)
            cover = (axis_range){united.items[i].first, end - united.items[i].first};
    }
    return cover;
}

/* The places that subscripts in `range` stand for, if each place has `per_place` of them. */
static axis_range places_of(ir_range range, double per_place)
{
    int64_t first = (int64_t)floor(range.low / per_place);

    return (axis_range){first, (int64_t)floor(range.high / per_place) - first + 1};
}

bool holds_read(const kernel_input *input, const ir_op *read)
{
    const array_layout *layout = &input->layout;
    double per_place = (double)elements_per_row(layout, read->arg_count);

    for (int axis = 0; axis < layout->rank; axis++) {
        axis_range places = {0, layout->shape[axis]};

        if ((size_t)axis < read->arg_count) {
            if (!range_is_within(read->args[axis]->range, 0, (double)layout->shape[axis] * per_place - 1))
                return false;
            places = places_of(read->args[axis]->range, per_place);
        }
        if (!holds_places(input, axis, places))
            return false;
    }
    return true;
}

static const char *describe_input(const translation *translation, size_t index)
{
    return arena_format(translation->arena, "%s '%s'",
                        translation->request->inputs[index].constant_name ? "constant" : "argument",
                        translation->input_names[index]);
}

static void add_places(footprint_finder *finder, const ir_op *read, int axis, axis_range places)
{
    LIST_PUSH(finder->sweep->translation->arena, finder->reads[read->integer].axes[axis], places);
}

static void note_subscript(footprint_finder *finder, const ir_op *read, int axis, ir_op *subscript, int depth)
{
    const array_layout *layout = &finder->request->inputs[read->integer].layout;
    double per_place = (double)elements_per_row(layout, read->arg_count),
           limit = (double)layout->shape[axis] * per_place;
    ir_range range = facts_range(finder->facts, subscript);

    if (subscript->code == IR_SELECT && depth < CHOICE_DEPTH) {
        for (size_t side = 1; side <= 2; side++) {
            if (facts_prove(finder->facts, subscript->args[0], side != 1))
                continue;
            size_t mark = facts_mark(finder->facts);
            facts_assume(finder->facts, subscript->args[0], side == 1);
            note_subscript(finder, read, axis, subscript->args[side], depth + 1);
            facts_restore(finder->facts, mark);
        }
        return;
    }
    range = range_of_wholes(fmax(range.low, 0), fmin(range.high, limit - 1));
    if (range.low > range.high)
        return;
    if ((subscript->code == IR_WRAP || subscript->code == IR_REM) &&
        range_is_within(subscript->args[1]->range, limit, limit)) {
        ir_range unwrapped = facts_range(finder->facts, subscript->args[0]);
        if (range_is_whole_below(unwrapped, EXACT_F64) &&
            unwrapped.high - unwrapped.low < range.high - range.low)
            range = unwrapped;
    }
    add_places(finder, read, axis, places_of(range, per_place));
}

/* A flat read counts as one of whole rows, unless it overwrites them and so must stay at its own cell. */
static void note_read(footprint_finder *finder, const ir_op *read)
{
    const kernel_input *input = &finder->request->inputs[read->integer];

    for (int axis = 0; axis < input->layout.rank; axis++) {
        axis_range whole = {0, input->layout.shape[axis]};

        if ((size_t)axis < read->arg_count)
            note_subscript(finder, read, axis, read->args[axis], 0);
        else if (whole.count > 0)
            add_places(finder, read, axis, input->is_overwritten ? held_range(input, axis) : whole);
    }
}

/* Where the read lies, counted from the first of the cell's own elements. False if that is unknown. */
static bool find_slot(const footprint_finder *finder, const ir_op *read, linear *slot)
{
    const kernel_input *input = &finder->request->inputs[read->integer];
    const cell_box *box = &finder->sweep->box;
    size_t axis_count = (size_t)finder->request->axis_count;

    for (size_t i = 0; i < read->arg_count; i++) {
        linear subscript = facts_form(finder->facts, read->args[i]);
        if (!linear_add(slot, &subscript,
                        read->arg_count == 1 ? 1 : (double)elements_per_row(&input->layout, i + 1)))
            return false;
    }
    for (size_t axis = 0; axis < axis_count; axis++) {
        double excess = linear_remove_thread(slot, (int)axis) -
                        (double)elements_per_row(&input->layout, axis_count - axis);
        if (box_extent(box, (int)axis) > 1 && excess != 0)
            return false;
        slot->constant += excess * (double)box->first[axis];
    }
    return true;
}

/* An element is written only once, so it is intact if its write is still to come in this iteration. */
static bool is_written_later(const footprint_finder *finder, const ir_op *read, size_t output,
                             const linear *slot)
{
    for (const ir_block *block = read->block; block->owner; block = block->parent) {
        for (size_t i = block->ops.count; i-- > 0 && block->ops.items[i]->id > read->id;) {
            const ir_op *op = block->ops.items[i];
            if (op->code != IR_WRITE || (size_t)op->integer != output)
                continue;
            linear gap = facts_form(finder->facts, op->args[0]);
            if (linear_add(&gap, slot, -1) && gap.count == 0 && gap.constant == 0)
                return true;
        }
    }
    return false;
}

static void check_overwritten(const footprint_finder *finder, const ir_op *read)
{
    const kernel_input *input = &finder->request->inputs[read->integer];
    const kernel_output *output = &finder->request->outputs[input->overwritten_by];
    double slot_count = (double)elements_per_row(&input->layout, (size_t)finder->request->axis_count);
    linear slot = {0};
    ir_range slots =
        find_slot(finder, read, &slot) ? facts_bound(finder->facts, &slot) : range_of_type(IR_WHOLE);
    const char *fault = NULL;

    if (output->reduce != REDUCE_NONE || !range_is_within(slots, 0, slot_count - 1))
        fault = "may read it at other cells than its own";
    else if (slots.low < finder->written_slots[input->overwritten_by] &&
             !is_written_later(finder, read, input->overwritten_by, &slot))
        fault = "may read it after it has begun to write that output";
    if (fault)
        arena_fail(finder->sweep->translation->arena, ARENA_BAD_ARGUMENT,
                   "%s is also the output '%s', but the kernel %s; give the output an array of its own",
                   describe_input(finder->sweep->translation, (size_t)read->integer), output->key, fault);
}

static void note_write(ir_op *op, void *context)
{
    footprint_finder *finder = context;

    if (op->code == IR_WRITE && finder->written_slots)
        finder->written_slots[op->integer] =
            fmax(finder->written_slots[op->integer], op->args[0]->range.high + 1);
}

static void scan_block(footprint_finder *finder, const ir_block *block)
{
    size_t mark = facts_enter(finder->facts, block);

    if (block->counter && block->loop_depth == 1)
        ir_walk(block, note_write, finder);
    for (size_t i = 0; i < block->ops.count; i++) {
        ir_op *op = block->ops.items[i];

        if (op->code == IR_READ && finder->reads)
            note_read(finder, op);
        else if (op->code == IR_READ && finder->written_slots &&
                 finder->request->inputs[op->integer].is_overwritten)
            check_overwritten(finder, op);
        note_write(op, finder);
        for (size_t side = 0; side < 2 && op->bodies[side]; side++)
            if (op->code != IR_IF || !facts_prove(finder->facts, ir_control(op), side != 0))
                scan_block(finder, op->bodies[side]);
        facts_pass(finder->facts, op);
    }
    facts_restore(finder->facts, mark);
}

void add_reads(const sweep *sweep, array_reads *reads)
{
    footprint_finder finder = {sweep, sweep->translation->request, find_ranges(sweep), reads, NULL};

    scan_block(&finder, sweep->function->body);
}

static void check_window(const translation *translation, size_t index, int axis, axis_range places)
{
    const kernel_input *input = &translation->request->inputs[index];
    const char *unit = axis == 0 ? "row" : axis == 1 ? "column" : "layer";

    if (!holds_places(input, axis, places))
        arena_fail(translation->arena, ARENA_BAD_ARGUMENT,
                   "the kernel may read %ss %" PRId64 " to %" PRId64
                   " of %s, whose window holds only %" PRId64 " %ss from %s %" PRId64,
                   unit, places.first, end_of(places) - 1, describe_input(translation, index),
                   input->window[axis].count, unit, unit, input->window[axis].first);
}

void set_footprint(translation *translation, size_t index, const array_reads *reads)
{
    const array_layout *layout = &translation->request->inputs[index].layout;

    for (int axis = 0; axis < layout->rank; axis++)
        if (reads->axes[axis].count == 0)
            return;
    for (int axis = 0; axis < window_rank(layout); axis++) {
        for (size_t i = 0; i < reads->axes[axis].count; i++)
            check_window(translation, index, axis, reads->axes[axis].items[i]);
        translation->inputs[index].read[axis] =
            least_cover(translation->arena, reads->axes[axis], layout->shape[axis]);
    }
}

void find_footprints(const sweep *sweep)
{
    translation *translation = sweep->translation;
    const translate_request *request = translation->request;

    if (box_cell_count(&sweep->box) == 0)
        return;
    footprint_finder finder = {sweep, request, find_ranges(sweep),
                               ARENA_ARRAY(translation->arena, array_reads, request->input_count), NULL};
    scan_block(&finder, sweep->function->body);
    for (size_t i = 0; i < request->input_count; i++)
        set_footprint(translation, i, &finder.reads[i]);
    finder.reads = NULL;
    finder.written_slots = ARENA_ARRAY(translation->arena, double, request->output_count);
    scan_block(&finder, sweep->function->body);
}
