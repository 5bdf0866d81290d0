/* Splits an axis whose position is divided by a divisor of its extent: i becomes high * divisor + low. */
#include "translate/optimise/arithmetic.h"
#include "translate/program/axes.h"

typedef struct splitting {
    rewriter rewriter;
    int axis;
    int64_t divisor;
    const ir_op *spelling; /* of the divisor, so that terms with it cancel; or NULL */
    ir_op **high;          /* by old id, for a value that is high * divisor + low */
} splitting;

bool has_spare_axis(const sweep *sweep)
{
    const translation *translation = sweep->translation;
    const int64_t *extent = translation->request->extent;

    for (int axis = 0; axis < translation->request->axis_count; axis++)
        if (translation->cells.factor[axis][AXIS_Z])
            return false;
    return !translation->is_generic && box_cell_count(&sweep->box) > 0 &&
           extent[AXIS_X] * extent[AXIS_Y] <= INT32_MAX;
}

void insert_axis(sweep *sweep, int axis, int64_t extent)
{
    cell_map *map = &sweep->translation->cells;

    for (int moved = AXIS_Z; moved >= axis; moved--) {
        sweep->box.first[moved] = moved > axis ? sweep->box.first[moved - 1] : 0;
        sweep->box.end[moved] = moved > axis ? sweep->box.end[moved - 1] : extent;
        for (int i = 0; i < AXIS_COUNT; i++)
            map->factor[i][moved] = moved > axis ? map->factor[i][moved - 1] : 0;
    }
}

/* A quotient or remainder by a fixed number, in any spelling. */
typedef struct division {
    ir_op *dividend;
    int64_t divisor;
    bool is_remainder;
} division;

static bool is_division(const ir_op *op, division *out)
{
    double period;
    bool has_divisor = op->arg_count == 2 && range_is_point(op->args[1]->range) &&
                       range_is_within(op->args[1]->range, 1, INT32_MAX);

    if (is_low_mask(op, &out->dividend, &period)) {
        *out = (division){out->dividend, (int64_t)period, true};
    } else if (has_divisor && op->type == IR_I32 && (op->code == IR_SHR || op->code == IR_SHR_UNSIGNED)) {
        *out = (division){op->args[0], INT64_C(1) << ((int64_t)op->args[1]->range.low & 31), false};
    } else if (has_divisor && op->type == IR_WHOLE &&
               (op->code == IR_REM || op->code == IR_FLOOR_DIV || op->code == IR_TRUNC_DIV)) {
        *out = (division){op->args[0], (int64_t)op->args[1]->range.low, op->code == IR_REM};
    } else {
        return false;
    }
    if (out->dividend->code == IR_TO_INT && out->dividend->args[0]->code == IR_THREAD)
        out->dividend = out->dividend->args[0];
    return true;
}

static void note_divisor(ir_op *op, void *context)
{
    splitting *splitting = context;
    const cell_box *box = &splitting->rewriter.sweep->box;
    division found;

    if (!is_division(op, &found) || found.dividend->code != IR_THREAD ||
        found.dividend->integer != splitting->axis || found.divisor < 2 ||
        box->first[splitting->axis] % found.divisor || box->end[splitting->axis] % found.divisor ||
        found.divisor == box_extent(box, splitting->axis) ||
        (splitting->divisor && splitting->divisor <= found.divisor))
        return;
    splitting->divisor = found.divisor;
    splitting->spelling = op->type == IR_WHOLE && op->args[1]->code == IR_SIZE ? op->args[1] : NULL;
}

static ir_op *joined(const splitting *splitting, ir_op *high)
{
    ir_builder *builder = splitting->rewriter.builder;
    ir_op *divisor = splitting->spelling ? ir_add(builder, splitting->spelling)
                                         : ir_int(builder, IR_WHOLE, splitting->divisor);

    return ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, high, divisor),
                     ir_leaf(builder, IR_THREAD, IR_WHOLE, splitting->axis));
}

static ir_op *divide(splitting *splitting, const ir_op *op, division found)
{
    ir_builder *builder = splitting->rewriter.builder;
    ir_op *high = splitting->high[found.dividend->id];
    int64_t ratio = found.divisor / splitting->divisor;
    ir_op *rest = splitting->spelling ? ir_size(builder, IR_WHOLE, "rows_in_plane", ratio)
                                      : ir_int(builder, IR_WHOLE, ratio);

    if (!found.is_remainder)
        return ratio == 1 ? high : ir_binary(builder, IR_FLOOR_DIV, high, rest);
    splitting->high[op->id] =
        ratio == 1 ? ir_int(builder, IR_WHOLE, 0) : ir_binary(builder, IR_REM, high, rest);
    return ratio == 1 ? ir_leaf(builder, IR_THREAD, IR_WHOLE, splitting->axis)
                      : joined(splitting, splitting->high[op->id]);
}

static ir_op *split_op(rewriter *rewriter, ir_op *op)
{
    splitting *splitting = (struct splitting *)rewriter;
    division found;

    if (op->code == IR_THREAD && op->integer >= splitting->axis) {
        ir_op *moved = ir_leaf(rewriter->builder, IR_THREAD, IR_WHOLE, op->integer + 1);
        return op->integer > splitting->axis ? moved : joined(splitting, splitting->high[op->id] = moved);
    }
    if (!is_division(op, &found) || !splitting->high[found.dividend->id] ||
        found.divisor % splitting->divisor)
        return rewrite_copy(rewriter, op);
    ir_op *result = divide(splitting, op, found);
    return op->type == IR_WHOLE ? result : ir_unary(rewriter->builder, IR_TO_INT, op->type, result);
}

static bool split_axis(sweep *sweep, int axis)
{
    splitting splitting = {.rewriter = {.replace = split_op, .sweep = sweep}, .axis = axis};

    if (!has_spare_axis(sweep))
        return false;
    find_ranges(sweep);
    ir_walk(sweep->function->body, note_divisor, &splitting);
    if (!splitting.divisor)
        return false;
    splitting.high = ARENA_ARRAY(sweep->function->arena, ir_op *, sweep->function->op_count);
    rewrite_sweep(&splitting.rewriter, sweep, "splitting an axis");
    translation_note_rewrite(sweep->translation, "axis split into rows");

    insert_axis(sweep, axis, splitting.divisor);
    sweep->box.first[axis + 1] /= splitting.divisor;
    sweep->box.end[axis + 1] /= splitting.divisor;
    for (int i = 0; i < AXIS_COUNT; i++) {
        int64_t *factor = sweep->translation->cells.factor[i];
        factor[axis] = factor[axis + 1];
        factor[axis + 1] *= splitting.divisor;
    }
    simplify(sweep);
    return true;
}

bool unflatten_cells(sweep *sweep)
{
    const ir_block *body = sweep->function->body;

    if (!ir_contains(body, IR_REM) && !ir_contains(body, IR_FLOOR_DIV) && !ir_contains(body, IR_TRUNC_DIV) &&
        !ir_contains(body, IR_TO_INT))
        return false;
    if (!split_axis(sweep, AXIS_X))
        return false;
    split_axis(sweep, AXIS_Y);
    return true;
}
