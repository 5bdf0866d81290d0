#include "translate/lower/lowering.h"

enum { DEEPEST_GUARDS = 12 }; /* a longer run of early exits starts again from the top, behind one flag */

static void lower_statement(lowering *lowering, const syntax_node *node);

static void lower_body(lowering *lowering, syntax_node *body)
{
    if (body)
        lower_statements(lowering, &body, 1, NULL);
}

void lower_declarator(lowering *lowering, const syntax_node *node)
{
    if (node->right)
        bind_pattern(lowering, node->left, lower_expression(lowering, node->right), true);
    else if (node->left->kind != NODE_NAME || node->left->declaration->kind == DECLARED_LET)
        bind_pattern(lowering, node->left, lowering->undefined, true);
}

static void lower_if(lowering *lowering, const syntax_node *node)
{
    branch branch;

    if (branch_begin(lowering, &branch, lower_test(lowering, node->test)))
        lower_body(lowering, node->left);
    if (branch_else(lowering, &branch, NULL))
        lower_body(lowering, node->right);
    branch_end(lowering, &branch, NULL);
}

static void check_passes(lowering *lowering, const syntax_node *node)
{
    const translate_request *request = lowering->request;
    int64_t limit = request->has_max_iterations ? request->max_iterations
                    : node->kind == NODE_FOR_OF ? 0
                                                : DEFAULT_MAX_ITERATIONS;
    ir_op *counter = lowering->loop->op->bodies[0]->counter;

    if (limit > 0 && !is_in_library(node->token))
        emit_check(lowering, ir_binary(lowering->builder, IR_LT, counter, whole_op(lowering, limit)), counter,
                   (failure_site){.kind = SITE_LOOP, .limit = limit});
}

/* Returns whether the end of the body can be reached. */
static bool lower_pass(lowering *lowering, const syntax_node *node)
{
    jump_open(lowering, node, NODE_CONTINUE, &lowering->loop->facts->continued);
    lower_body(lowering, node->body);
    jump_close(lowering);
    loop_exit_if_jumped(lowering);
    return !lowering->loop->is_left;
}

static void exit_unless(lowering *lowering, const syntax_node *test)
{
    bool is_endless = test && ((test->kind == NODE_BOOLEAN && *test->token->text == 't') ||
                               (test->kind == NODE_NUMBER && test->token->number != 0));

    if (test && !is_endless)
        loop_exit_if(lowering, ir_not(lowering->builder, lower_test(lowering, test)));
}

static void lower_for(lowering *lowering, const syntax_node *node)
{
    lower_body(lowering, node->left);
    loop_begin(lowering, node, NULL);
    exit_unless(lowering, node->test);
    check_passes(lowering, node);
    if (lower_pass(lowering, node) && node->right)
        lower_expression(lowering, node->right);
    loop_end(lowering);
}

static void lower_do(lowering *lowering, const syntax_node *node)
{
    loop_begin(lowering, node, NULL);
    check_passes(lowering, node);
    if (lower_pass(lowering, node))
        exit_unless(lowering, node->test);
    loop_end(lowering);
}

static void lower_for_of(lowering *lowering, const syntax_node *node)
{
    const value *array = lower_expression(lowering, node->right);
    const value *length = to_number(lowering, array_length(lowering, array, node->right), node->right);
    ir_op *counter = loop_begin(lowering, node, length->op)->op->bodies[0]->counter;
    bool declares = node->left->kind == NODE_DECLARATOR;

    check_passes(lowering, node);
    bind_pattern(lowering, declares ? node->left->left : node->left,
                 array_element(lowering, array, counter, node->right), declares);
    lower_pass(lowering, node);
    loop_end(lowering);
}

static void lower_loop(lowering *lowering, const syntax_node *node)
{
    if (node->scope)
        scope_enter(lowering, node->scope);
    (node->kind == NODE_FOR ? lower_for : node->kind == NODE_DO ? lower_do : lower_for_of)(lowering, node);
    if (node->scope)
        scope_leave(lowering, node->scope);
}

static void lower_return(lowering *lowering, const syntax_node *node)
{
    const value *result = node->left ? lower_expression(lowering, node->left) : lowering->undefined;

    slot_write(lowering, &lowering->frame->result, result);
    LIST_PUSH(lowering->arena, lowering->returns,
              (return_site){lowering->frame->function, node->token, result});
    jump_take(lowering, NULL, NODE_RETURN);
}

static void lower_statement(lowering *lowering, const syntax_node *node)
{
    const syntax_node *outer = descend(lowering, node);

    switch (node->kind) {
    case NODE_EXPRESSION: lower_expression(lowering, node->left); break;
    case NODE_DECLARATION:
        for (size_t i = 0; i < node->items.count; i++)
            lower_declarator(lowering, node->items.items[i]);
        break;
    case NODE_BLOCK:
        scope_enter(lowering, node->scope);
        lower_statements(lowering, node->items.items, node->items.count, node->scope);
        break;
    case NODE_IF: lower_if(lowering, node); break;
    case NODE_FOR:
    case NODE_FOR_OF:
    case NODE_DO: lower_loop(lowering, node); break;
    case NODE_SWITCH: lower_switch(lowering, node); break;
    case NODE_LABELLED:
        jump_open(lowering, node, NODE_BREAK, &facts_of(lowering, node)->broken);
        lower_body(lowering, node->body);
        jump_close(lowering);
        break;
    case NODE_BREAK:
    case NODE_CONTINUE: jump_take(lowering, node->left, node->kind); break;
    case NODE_THROW:
        lower_throw(lowering, node);
        jump_take(lowering, NULL, NODE_RETURN);
        break;
    case NODE_RETURN: lower_return(lowering, node); break;
    default: break;
    }
    ascend(lowering, outer);
}

/* The branches within which the rest of a list of statements runs. */
typedef LIST(branch) guard_list;

static void close_guards(lowering *lowering, guard_list *guards)
{
    while (guards->count) {
        branch *guard = &guards->items[--guards->count];

        branch_else(lowering, guard, NULL);
        assume_jumped(lowering, lowering->jumps.count);
        branch_end(lowering, guard, NULL);
        lowering->depth--;
    }
}

/* Returns whether the next statement can be reached. */
static bool guard_the_rest(lowering *lowering, guard_list *guards)
{
    if (guards->count == DEEPEST_GUARDS && !ir_is_const(jumps_pending(lowering, lowering->jumps.count), 0))
        close_guards(lowering, guards);
    loop_exit_if_jumped(lowering);

    ir_op *pending = jumps_pending(lowering, lowering->jumps.count);
    ir_op *goes_on = ir_not(lowering->builder, pending);
    if (goes_on->code == IR_CONST)
        return goes_on->integer;
    descend(lowering, lowering->node);
    LIST_PUSH(lowering->arena, *guards, (branch){0});
    branch_begin(lowering, &guards->items[guards->count - 1], goes_on);
    assume_not_jumped(lowering, lowering->jumps.count);
    return true;
}

void lower_statements(lowering *lowering, syntax_node *const *statements, size_t count,
                      const syntax_scope *ending)
{
    guard_list guards = {0};

    for (size_t i = 0; i < count && guard_the_rest(lowering, &guards); i++)
        lower_statement(lowering, statements[i]);
    loop_exit_if_jumped(lowering);
    if (ending)
        scope_leave(lowering, ending);
    close_guards(lowering, &guards);
}
