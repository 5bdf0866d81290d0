#include "translate/lower/lowering.h"

typedef LIST(const syntax_node *) operator_chain;

/* The operators down the left side of a tree, outermost first. A long sum is as deep as it is long, so
 * these are walked in a loop. */
static operator_chain left_side(lowering *lowering, const syntax_node *top)
{
    operator_chain chain = {0};

    for (const syntax_node *node = top;
         node->kind == top->kind && (node->op == OP_COALESCE) == (top->op == OP_COALESCE); node = node->left)
        LIST_PUSH(lowering->arena, chain, node);
    charge(lowering, chain.count - 1);
    return chain;
}

static const value *lower_binary(lowering *lowering, const syntax_node *top)
{
    operator_chain chain = left_side(lowering, top);
    const value *result = lower_expression(lowering, chain.items[chain.count - 1]->left);

    while (chain.count) {
        const syntax_node *node = lowering->node = chain.items[--chain.count];
        result = apply_binary(lowering, node, result, lower_expression(lowering, node->right));
    }
    return result;
}

bool begin_right_operand(lowering *lowering, branch *branch, operator_kind op, const value *left)
{
    ir_op *condition = op == OP_COALESCE ? is_undefined(lowering, left) : to_boolean(lowering, left)->op;
    return branch_begin(lowering, branch, op == OP_OR ? ir_not(lowering->builder, condition) : condition);
}

const value *end_right_operand(lowering *lowering, branch *branch, operator_kind op, const value *left,
                               const value *right)
{
    branch_else(lowering, branch, right);
    bool is_decided = op != OP_COALESCE && is_only(left, FORM_BOOLEAN);
    return branch_end(lowering, branch, is_decided ? lowering->booleans[op == OP_OR] : left);
}

static const value *lower_operand(lowering *lowering, const syntax_node *node, bool is_test);

/* As a test, only the operands' truth is wanted, and so they need not be merged. */
static const value *lower_logical(lowering *lowering, const syntax_node *top, bool is_test)
{
    operator_chain chain = left_side(lowering, top);
    const value *result = lower_operand(lowering, chain.items[chain.count - 1]->left, is_test);

    while (chain.count) {
        const syntax_node *node = chain.items[--chain.count];
        const value *right = NULL;
        branch branch;

        if (begin_right_operand(lowering, &branch, node->op, result))
            right = lower_operand(lowering, node->right, is_test);
        result = end_right_operand(lowering, &branch, node->op, result, right);
    }
    return result;
}

static const value *lower_operand(lowering *lowering, const syntax_node *node, bool is_test)
{
    if (!is_test)
        return lower_expression(lowering, node);
    if (node->kind != NODE_LOGICAL || node->op == OP_COALESCE)
        return to_boolean(lowering, lower_expression(lowering, node));

    const syntax_node *outer = descend(lowering, node);
    const value *result = lower_logical(lowering, node, true);
    ascend(lowering, outer);
    return result;
}

ir_op *lower_test(lowering *lowering, const syntax_node *node)
{
    return lower_operand(lowering, node, true)->op;
}

static const value *lower_conditional(lowering *lowering, const syntax_node *node)
{
    const value *first = NULL, *second = NULL;
    branch branch;

    if (branch_begin(lowering, &branch, lower_test(lowering, node->test)))
        first = lower_expression(lowering, node->left);
    if (branch_else(lowering, &branch, first))
        second = lower_expression(lowering, node->right);
    return branch_end(lowering, &branch, second);
}

value_list lower_items(lowering *lowering, const syntax_node *node)
{
    value_list items = {0};

    for (size_t i = 0; i < node->items.count; i++) {
        const syntax_node *item = node->items.items[i];

        if (item && item->kind == NODE_SPREAD)
            array_spread(lowering, lower_expression(lowering, item->left), item->left, &items);
        else
            LIST_PUSH(lowering->arena, items, item ? lower_expression(lowering, item) : lowering->undefined);
    }
    return items;
}

static const value *lower_subscript(lowering *lowering, const syntax_node *node)
{
    const value *array = lower_expression(lowering, node->left);
    ir_op *subscript = to_subscript(lowering, lower_expression(lowering, node->right), node->right);

    return find_form(array, is_scatter_form) ? scatter_part(lowering, array, subscript)
                                             : array_element(lowering, array, subscript, node->left);
}

static const value *lower_closure(lowering *lowering, const syntax_node *node)
{
    value *closure = value_new(lowering, FORM_FUNCTION, 0);

    closure->function = node->function;
    closure->closure = lowering->frame;
    return closure;
}

static const value *lower_name(lowering *lowering, const syntax_node *node)
{
    if (!node->declaration)
        return find_global(lowering, node);
    return node->declaration->item && is_in_library(node->token) ? library_value(lowering, "", node->name)
                                                                 : read_variable(lowering, node);
}

static const value *lower_any_expression(lowering *lowering, const syntax_node *node)
{
    switch (node->kind) {
    case NODE_NUMBER: return value_constant(lowering, node->token->number);
    case NODE_BOOLEAN: return lowering->booleans[*node->token->text == 't'];
    case NODE_NAME: return lower_name(lowering, node);
    case NODE_THIS: return value_new(lowering, FORM_BUILTIN, BUILTIN_THIS);
    case NODE_ARRAY: return make_array(lowering, node, lower_items(lowering, node));
    case NODE_FUNCTION: return lower_closure(lowering, node);
    case NODE_MEMBER: return read_member(lowering, lower_expression(lowering, node->left), node);
    case NODE_SUBSCRIPT: return lower_subscript(lowering, node);
    case NODE_CALL:
    case NODE_NEW: return lower_call(lowering, node);
    case NODE_UNARY:
        return apply_unary(lowering, node, lower_operand(lowering, node->left, node->op == OP_NOT));
    case NODE_PREFIX:
    case NODE_POSTFIX: return lower_step(lowering, node);
    case NODE_BINARY: return lower_binary(lowering, node);
    case NODE_LOGICAL: return lower_logical(lowering, node, false);
    case NODE_CONDITIONAL: return lower_conditional(lowering, node);
    case NODE_ASSIGN: return lower_assignment(lowering, node);
    case NODE_SEQUENCE:
        for (size_t i = 0; i + 1 < node->items.count; i++)
            lower_expression(lowering, node->items.items[i]);
        return lower_expression(lowering, node->items.items[node->items.count - 1]);
    case NODE_STRING:
    case NODE_TEMPLATE:
        REFUSE(lowering, node,
               "strings are not supported, except in console.log(), console.assert() and new Error()");
    case NODE_OBJECT: return lower_record(lowering, node);
    default: REFUSE(lowering, node, "expected an expression");
    }
}

const value *lower_expression(lowering *lowering, const syntax_node *node)
{
    const syntax_node *outer = descend(lowering, node);
    const value *result = lower_any_expression(lowering, node);

    ascend(lowering, outer);
    return result;
}
