#include <inttypes.h>
#include <math.h>

#include "translate/ir/ir.h"

static const char *const type_names[] = {
    [IR_VOID] = "void", [IR_BOOL] = "bool", [IR_I32] = "i32",    [IR_I64] = "i64",
    [IR_F32] = "f32",   [IR_F64] = "f64",   [IR_WHOLE] = "whole"};

static void print_use(text *out, const ir_op *op)
{
    if (op->code == IR_CONST)
        text_add_number(out, op->number, op->type == IR_F32);
    else
        text_add(out, "%%%s%s%" PRIu32, op->name ? op->name : "", op->name ? "." : "", op->id);
}

static void print_definition(text *out, const ir_op *op)
{
    print_use(out, op);
    text_add(out, ":%s", type_names[op->type]);
    if (op->lanes > 1)
        text_add(out, "x%d", op->lanes);
    if (op->type != IR_BOOL && (isfinite(op->range.low) || isfinite(op->range.high))) {
        text_add(out, "[");
        text_add_number(out, op->range.low, false);
        text_add(out, "..");
        text_add_number(out, op->range.high, false);
        text_add(out, "%s]", op->range.may_be_nan ? " NaN" : "");
    }
}

static void print_list(text *out, ir_op *const *values, size_t count, void (*print)(text *, const ir_op *))
{
    for (size_t i = 0; i < count; i++) {
        text_add(out, "%s", i ? ", " : "");
        print(out, values[i]);
    }
}

static void print_block(text *out, const ir_block *block, int indent);

static void print_op(text *out, const ir_op *op, int indent)
{
    text_add(out, "%*s", indent, "");
    if (op->type != IR_VOID)
        print_definition(out, op);
    print_list(out, op->results, op->result_count, print_definition);
    text_add(out, "%s%s", op->type != IR_VOID || op->result_count ? " = " : "", ir_codes[op->code].name);
    if (op->integer)
        text_add(out, "#%" PRId64, op->integer);
    text_add(out, "%s%s ", op->safe ? ".safe" : "", op->exact ? ".exact" : "");
    if (op->buffer)
        text_add(out, "@%s ", op->buffer->name ? op->buffer->name : "");
    print_list(out, op->args, op->arg_count, print_use);

    for (size_t j = 0; j < 2 && op->bodies[j]; j++) {
        text_add(out, "%s {", j ? " else" : "");
        print_block(out, op->bodies[j], indent + 2);
        text_add(out, "%*s}", indent, "");
    }
    text_add(out, "\n");
}

static void print_block(text *out, const ir_block *block, int indent)
{
    size_t yield_count = block->owner ? block->owner->result_count : 0;

    if (block->counter) {
        text_add(out, " ");
        print_definition(out, block->counter);
        text_add(out, "; ");
        print_list(out, block->carried, yield_count, print_definition);
    }
    text_add(out, "\n");
    for (size_t i = 0; i < block->ops.count; i++)
        if (block->ops.items[i]->code != IR_CONST)
            print_op(out, block->ops.items[i], indent);
    if (yield_count) {
        text_add(out, "%*syield ", indent, "");
        print_list(out, block->yields, yield_count, print_use);
        text_add(out, "\n");
    }
}

void ir_print(text *out, const ir_function *function)
{
    print_block(out, function->body, 0);
}
