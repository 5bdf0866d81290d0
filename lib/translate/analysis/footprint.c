/* What the reads ask of the arguments: which rows, and whether an overwritten one is safe to overwrite. */
#include <inttypes.h>

#include "translate/analysis/footprint.h"
#include "translate/analysis/ranges/ranges.h"

enum { CHOICE_DEPTH = 3 };

/* Rows from `low` to `high`, modulo the array's length. */
typedef struct row_span {
    bool has_rows;
    double low, high;
} row_span;

typedef struct footprint_finder {
    const sweep *sweep;
    const translate_request *request;
    facts *facts;
    row_span *spans;       /* by input */
    double *written_slots; /* by output: how many of a cell's elements may have been written */
} footprint_finder;

int64_t elements_per_row(const array_layout *layout, size_t subscript_count)
{
    int64_t count = 1;

    for (size_t axis = subscript_count; axis < (size_t)layout->rank; axis++)
        count *= layout->shape[axis];
    return count;
}

static double modulo(double number, double period)
{
    double rest = fmod(number, period);
    return rest < 0 ? rest + period : rest;
}

bool holds_rows(const kernel_input *input, ir_range rows)
{
    double length = (double)input->layout.shape[0], held = (double)input->window_rows;

    return !input->is_window || held >= length ||
           modulo(rows.low - (double)input->window_first, length) + rows.high - rows.low < held;
}

static const char *describe_input(const footprint_finder *finder, const ir_op *read)
{
    const translation *translation = finder->sweep->translation;

    return arena_format(translation->arena, "%s '%s'",
                        finder->request->inputs[read->integer].constant_name ? "constant" : "argument",
                        translation->input_names[read->integer]);
}

/* Goes round the array whichever way makes the span shortest. */
static void add_rows(row_span *span, ir_range rows, double length)
{
    double start =
        span->has_rows ? span->low + modulo(rows.low - span->low, length) : modulo(rows.low, length);
    double end = start + rows.high - rows.low;
    row_span after = {true, span->has_rows ? span->low : start, span->has_rows ? fmax(span->high, end) : end};
    row_span before = {true, start - length, fmax(span->high, end - length)};

    *span = span->has_rows && before.high - before.low < after.high - after.low ? before : after;
}

static void note_rows(footprint_finder *finder, const ir_op *read, ir_op *subscript, int depth)
{
    const kernel_input *input = &finder->request->inputs[read->integer];
    double length = (double)input->layout.shape[0],
           per_row = (double)elements_per_row(&input->layout, read->arg_count);
    ir_range range = facts_range(finder->facts, subscript);

    if (subscript->code == IR_SELECT && depth < CHOICE_DEPTH) {
        for (size_t side = 1; side <= 2; side++) {
            size_t mark = facts_mark(finder->facts);
            facts_assume(finder->facts, subscript->args[0], side == 1);
            note_rows(finder, read, subscript->args[side], depth + 1);
            facts_restore(finder->facts, mark);
        }
        return;
    }
    range = range_of_wholes(fmax(range.low, 0), fmin(range.high, length * per_row - 1));
    if (range.low > range.high)
        return;
    if ((subscript->code == IR_WRAP || subscript->code == IR_REM) &&
        range_is_within(subscript->args[1]->range, length * per_row, length * per_row)) {
        ir_range unwrapped = facts_range(finder->facts, subscript->args[0]);
        if (range_is_whole_below(unwrapped, EXACT_F64) &&
            unwrapped.high - unwrapped.low < range.high - range.low)
            range = unwrapped;
    }
    ir_range rows = range_of_wholes(floor(range.low / per_row), floor(range.high / per_row));
    if (!holds_rows(input, rows))
        arena_fail(finder->sweep->translation->arena, ARENA_BAD_ARGUMENT,
                   "the kernel may read rows %" PRId64 " to %" PRId64
                   " of %s, whose window holds only %" PRId64 " rows from row %" PRId64,
                   (int64_t)rows.low, (int64_t)rows.high, describe_input(finder, read), input->window_rows,
                   input->window_first);
    add_rows(&finder->spans[read->integer], rows, length);
}

/* Where the read lies, counted from the first of the cell's own elements. False if that is unknown. */
static bool find_slot(const footprint_finder *finder, const ir_op *read, linear *slot)
{
    const kernel_input *input = &finder->request->inputs[read->integer];
    const cell_box *box = &finder->sweep->box;
    size_t axis_count = (size_t)finder->request->axis_count;

    if (input->is_window)
        slot->constant = -(double)(input->window_first * elements_per_row(&input->layout, 1));
    for (size_t i = 0; i < read->arg_count; i++) {
        linear subscript = facts_form(finder->facts, read->args[i]);
        if (!linear_add(slot, &subscript,
                        read->arg_count == 1 ? 1 : (double)elements_per_row(&input->layout, i + 1)))
            return false;
    }
    for (size_t axis = 0; axis < axis_count; axis++) {
        double factor = linear_remove_thread(slot, (int)axis);
        if (box_extent(box, (int)axis) > 1 &&
            factor != (double)elements_per_row(&input->layout, axis_count - axis))
            return false;
        slot->constant += factor * (double)box->first[axis];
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
                   describe_input(finder, read), output->key, fault);
}

static void note_write(ir_op *op, void *context)
{
    footprint_finder *finder = context;

    if (op->code == IR_WRITE)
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

        if (op->code == IR_READ && op->arg_count > 0)
            note_rows(finder, op, op->args[0], 0);
        if (op->code == IR_READ && finder->request->inputs[op->integer].is_overwritten)
            check_overwritten(finder, op);
        note_write(op, finder);
        for (size_t side = 0; side < 2 && op->bodies[side]; side++)
            scan_block(finder, op->bodies[side]);
        facts_pass(finder->facts, op);
    }
    facts_restore(finder->facts, mark);
}

void find_footprints(const sweep *sweep)
{
    translation *translation = sweep->translation;
    const translate_request *request = translation->request;

    if (box_cell_count(&sweep->box) == 0)
        return;
    footprint_finder finder = {sweep, request, find_ranges(sweep),
                               ARENA_ARRAY(translation->arena, row_span, request->input_count),
                               ARENA_ARRAY(translation->arena, double, request->output_count)};
    scan_block(&finder, sweep->function->body);
    for (size_t i = 0; i < request->input_count; i++) {
        const row_span *span = &finder.spans[i];
        double length = (double)request->inputs[i].layout.shape[0], count = span->high - span->low + 1;

        if (span->has_rows) {
            translation->inputs[i].first_row = count < length ? (int64_t)modulo(span->low, length) : 0;
            translation->inputs[i].row_count = (int64_t)fmin(count, length);
        }
    }
}
