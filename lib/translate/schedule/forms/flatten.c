/* If every array's rows follow each other without a gap, and the cell's place is used for nothing but to find
 * its elements, then the rows are one long row. Short rows, such as a pixel's channels, then fill whole
 * vectors. */
#include "translate/schedule/forms/forms.h"

typedef struct flattening {
    rewriter rewriter;
    const summary *summary;
    int axis;
    bool *is_place; /* by id: computed from the cell's place on x or `axis`, and from no load */
    bool is_possible;
} flattening;

static void note_use(flattening *flattening, const ir_op *value)
{
    flattening->is_possible &= !flattening->is_place[value->id];
}

static void note_op(ir_op *op, void *context)
{
    flattening *flattening = context;
    const memory_access *access = flattening->summary->access_of[op->id];
    bool is_linear =
        ir_is_integer(op->type) && (op->code == IR_ADD || op->code == IR_SUB || op->code == IR_MUL ||
                                    op->code == IR_NEG || op->code == IR_CONVERT);

    flattening->is_place[op->id] =
        op->code == IR_THREAD && (op->integer == AXIS_X || op->integer == flattening->axis);
    for (size_t i = access ? 1 : 0; i < op->arg_count; i++) {
        if (is_linear)
            flattening->is_place[op->id] |= flattening->is_place[op->args[i]->id];
        else
            note_use(flattening, op->args[i]);
    }
    for (size_t i = 0; access && i < access->offset.count; i++)
        if (access->offset.terms[i].atom && access->offset.terms[i].atom->code != IR_THREAD)
            note_use(flattening, access->offset.terms[i].atom);
    if (access)
        flattening->is_possible &=
            access->stride[flattening->axis] == access->stride[AXIS_X] * flattening->summary->extent[AXIS_X];
}

static void note_yields(ir_op *op, void *flattening)
{
    for (size_t side = 0; side < 2 && op->bodies[side]; side++)
        for (size_t i = 0; i < op->result_count; i++)
            note_use(flattening, op->bodies[side]->yields[i]);
}

static ir_op *flatten_op(rewriter *rewriter, ir_op *op)
{
    const flattening *flattening = (const struct flattening *)rewriter;

    if (op->code == IR_THREAD && op->integer == flattening->axis)
        return ir_size(rewriter->builder, op->type, "first_row",
                       flattening->summary->box.first[flattening->axis]);
    return rewrite_copy(rewriter, op);
}

static bool join_axis(translation *translation, stage *stage, int axis)
{
    summary *before = summarise_cells(translation, stage->general, stage->box, SUBJECTS_OUTERMOST);
    flattening flattening = {{.replace = flatten_op},
                             before,
                             axis,
                             ARENA_ARRAY(translation->arena, bool, stage->general->op_count),
                             true};

    if (before->has_checks || before->extent[axis] <= 1 || before->extent[AXIS_X] <= 1 ||
        before->cells > INT32_MAX / 2 || before->box.first[AXIS_X] != 0)
        return false;
    ir_walk(stage->general->body, note_op, &flattening);
    ir_walk(stage->general->body, note_yields, &flattening);
    if (!flattening.is_possible)
        return false;
    before->box.end[AXIS_X] *= before->extent[axis];
    before->box.end[axis] = before->box.first[axis] + 1;
    stage->box = stage->inner = before->box;
    stage->general = stage->interior = rewrite_form(&flattening.rewriter, before, "flattening axes");
    translation_note_rewrite(before->translation, "axes joined");
    return true;
}

void flatten_axes(translation *translation, stage *stage)
{
    if (stage->general == stage->interior && !translation->is_generic &&
        stage->box.end[AXIS_Y] - stage->box.first[AXIS_Y] > 1 && join_axis(translation, stage, AXIS_Y))
        join_axis(translation, stage, AXIS_Z);
}
