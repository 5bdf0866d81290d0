/* Reduces each column, x, over the rows, y, through a tree. A cell of the first sweep combines a block of the
 * kernel's values, and a cell of each later one a block of the totals before it. Short blocks keep a sum
 * about as accurate as pairwise summation, and the order is fixed. */
#include "translate/ir/combiner.h"
#include "translate/optimise/rewrite.h"
#include "translate/program/axes.h"

enum { BLOCK = 16, MOST_SCRATCH_ELEMENTS = 1 << 20 };

typedef struct level {
    rewriter rewriter;
    const sweep *kernel;
    const ir_op *reduce;
    reduction kind;
    ir_buffer *source; /* the totals of the level before, or NULL for the kernel's values */
    ir_op *row;
} level;

static void find_reduce(ir_op *op, void *context)
{
    if (op->code == IR_REDUCE)
        ((level *)context)->reduce = op;
}

static ir_op *rewrite_for_row(rewriter *rewriter, ir_op *op)
{
    const level *level = (const struct level *)rewriter;

    if (op->code == IR_THREAD && op->integer == AXIS_Y)
        return level->row;
    return op == level->reduce ? NULL : rewrite_copy(rewriter, op);
}

static ir_op *offset_of(const level *level, ir_op *row)
{
    ir_builder *builder = level->rewriter.builder;
    ir_op *columns = ir_size(builder, IR_WHOLE, "columns", level->kernel->box.end[AXIS_X]);

    return ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, row, columns),
                     ir_leaf(builder, IR_THREAD, IR_WHOLE, AXIS_X));
}

static ir_op *term_at(level *level, ir_op *row)
{
    ir_builder *builder = level->rewriter.builder;

    if (level->source)
        return ir_load(builder, level->source, offset_of(level, row));
    level->row = ir_binary(builder, IR_ADD, row,
                           ir_size(builder, IR_WHOLE, "first_row", level->kernel->box.first[AXIS_Y]));
    rewrite_body(&level->rewriter, level->kernel->function->body);
    return copy_of(&level->rewriter, level->reduce->args[1]);
}

/* The total of `span` rows from `first`, as far as there are any: a nest of loops of at most BLOCK trips. */
static ir_op *total_of(level *level, ir_op *first, int64_t span, int64_t rows)
{
    ir_builder *builder = level->rewriter.builder;

    if (span == 1)
        return term_at(level, first);
    int64_t step = span / BLOCK;
    ir_op *left = ir_binary(builder, IR_SUB, ir_size(builder, IR_WHOLE, "rows", rows), first);
    ir_op *steps = ir_binary(builder, IR_FLOOR_DIV,
                             ir_binary(builder, IR_ADD, left, ir_int(builder, IR_WHOLE, step - 1)),
                             ir_int(builder, IR_WHOLE, step));
    ir_op *total = ir_const(builder, level->reduce->args[1]->type, reduction_identity(level->kind));
    ir_op *loop =
        ir_begin_for(builder, ir_binary(builder, IR_MIN, steps, ir_int(builder, IR_WHOLE, BLOCK)), &total, 1);
    ir_op *skipped = ir_binary(builder, IR_MUL, loop->bodies[0]->counter, ir_int(builder, IR_WHOLE, step));

    total = ir_binary(builder, reduction_code(level->kind), loop->bodies[0]->carried[0],
                      total_of(level, ir_binary(builder, IR_ADD, first, skipped), step, rows));
    ir_end_loop(builder, loop, &total);
    return loop->results[0];
}

/* Builds the next level, and leaves in `*rows` how many totals it has for each column. */
static sweep build_level(level *level, int64_t *rows)
{
    sweep made = *level->kernel;
    int64_t columns = made.box.end[AXIS_X], span = BLOCK;

    while (*rows > span && *rows / span * columns > MOST_SCRATCH_ELEMENTS)
        span *= BLOCK;
    rewrite_begin(&level->rewriter, &made);
    ir_builder *builder = level->rewriter.builder;
    ir_op *block = ir_leaf(builder, IR_THREAD, IR_WHOLE, AXIS_Y);
    ir_op *total =
        total_of(level, ir_binary(builder, IR_MUL, block, ir_int(builder, IR_WHOLE, span)), span, *rows);

    *rows = (*rows + span - 1) / span;
    if (*rows > 1) {
        level->source = translation_add_scratch(made.translation, "totals", total->type, *rows * columns);
        ir_store(builder, level->source, offset_of(level, block), total);
    } else {
        ir_op *operands[] = {ir_leaf(builder, IR_THREAD, IR_WHOLE, AXIS_X), total};
        ir_add(
            builder,
            &(ir_op){.code = IR_WRITE, .integer = level->reduce->integer, .arg_count = 2, .args = operands});
    }
    made.box.first[AXIS_Y] = 0;
    made.box.end[AXIS_Y] = *rows;
    made.function = rewrite_end(&level->rewriter, "reducing columns");
    return made;
}

sweep_list reduce_columns(sweep *sweep)
{
    translation *translation = sweep->translation;
    level level = {.rewriter = {.replace = rewrite_for_row}, .kernel = sweep};
    sweep_list levels = {0};

    ir_walk(sweep->function->body, find_reduce, &level);
    /* A failure must name its cell, which a level no longer knows. */
    if (!level.reduce || !ir_is_float(level.reduce->args[1]->type) || box_extent(&sweep->box, AXIS_Z) > 1 ||
        sweep->box.first[AXIS_Z] > 0 || ir_contains(sweep->function->body, IR_CHECK) ||
        !translation->request->device.has_fp64 || request_has_bins(translation->request) ||
        is_search(translation->outputs[level.reduce->integer].reduce))
        return levels;
    plan_output *output = &translation->outputs[level.reduce->integer];
    level.kind = output->reduce;
    output->reduce = REDUCE_NONE;

    int64_t rows = box_extent(&sweep->box, AXIS_Y);
    do {
        struct sweep next = build_level(&level, &rows);
        LIST_PUSH(translation->arena, levels, next);
    } while (rows > 1);
    *sweep = levels.items[--levels.count];
    return levels;
}
