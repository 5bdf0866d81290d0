/* A switch becomes a chain of branches, one for each run of clauses that fall into each other. */
#include "translate/lower/lowering.h"

enum { LONGEST_CHAIN = 32 }; /* then a new chain begins, to keep the IR shallow */

typedef struct clause_run {
    size_t first, end;
} clause_run;

static bool ends_with_jump(const syntax_node *node)
{
    if (node->kind == NODE_CASE || node->kind == NODE_BLOCK)
        return node->items.count && ends_with_jump(node->items.items[node->items.count - 1]);
    return node->kind == NODE_BREAK || node->kind == NODE_CONTINUE || node->kind == NODE_RETURN;
}

/* For each clause, whether it is the one chosen. Tests run in order, and only until one matches. */
static ir_op **choose_clause(lowering *lowering, const syntax_node *node, const value *subject)
{
    ir_builder *builder = lowering->builder;
    ir_op **chosen = ARENA_ARRAY(lowering->arena, ir_op *, node->items.count);
    ir_op *yes = lowering->booleans[true]->op, *unmatched = yes;

    for (size_t i = 0; i < node->items.count; i++) {
        const syntax_node *test = node->items.items[i]->test;
        const value *matches = NULL;
        branch branch;

        if (!test)
            continue;
        if (branch_begin(lowering, &branch, unmatched))
            matches = are_identical(lowering, subject, lower_expression(lowering, test), test);
        branch_else(lowering, &branch, matches);
        chosen[i] = branch_end(lowering, &branch, lowering->booleans[false])->op;
        unmatched = select_op(lowering, unmatched, ir_not(builder, chosen[i]), lowering->booleans[false]->op);
    }
    for (size_t i = 0; i < node->items.count; i++)
        if (!chosen[i])
            chosen[i] = unmatched;
    return chosen;
}

static ir_op *any_chosen(lowering *lowering, ir_op *earlier, ir_op *chosen)
{
    return earlier ? select_op(lowering, earlier, lowering->booleans[true]->op, chosen) : chosen;
}

static void lower_run(lowering *lowering, const syntax_node *node, ir_op *const *chosen, clause_run run)
{
    ir_op *entered = NULL;

    for (size_t i = run.first; i < run.end; i++) {
        node_list body = node->items.items[i]->items;
        branch branch;

        entered = i + 1 == run.end ? lowering->booleans[true]->op : any_chosen(lowering, entered, chosen[i]);
        if (branch_begin(lowering, &branch, entered))
            lower_statements(lowering, body.items, body.count, NULL);
        branch_else(lowering, &branch, NULL);
        branch_end(lowering, &branch, NULL);
    }
}

static void close_chain(lowering *lowering, branch *chain, size_t length)
{
    lowering->depth -= (int)length;
    while (length)
        branch_end(lowering, &chain[--length], NULL);
}

/* Returns whether a later run can still be the one chosen. */
static bool add_link(lowering *lowering, const syntax_node *node, ir_op *const *chosen, clause_run run,
                     branch *link)
{
    ir_op *entered = NULL;

    descend(lowering, node);
    for (size_t i = run.first; i < run.end; i++)
        entered = any_chosen(lowering, entered, chosen[i]);
    if (branch_begin(lowering, link, entered)) {
        lowering->survivors.count = 0;
        assume_not_jumped(lowering, lowering->jumps.count);
        lower_run(lowering, node, chosen, run);
    }
    return branch_else(lowering, link, NULL);
}

static void lower_clauses(lowering *lowering, const syntax_node *node, ir_op *const *chosen)
{
    branch *chain = ARENA_ARRAY(lowering->arena, branch, LONGEST_CHAIN + 1);
    clause_run run = {0}, default_run = {0};
    size_t length = 0;
    bool has_default = false, is_one_chain = true, is_open = true;

    while (is_open && run.end < node->items.count) {
        const syntax_node *clause = node->items.items[run.end++];

        has_default |= !clause->test;
        if (run.end < node->items.count && !ends_with_jump(clause))
            continue;
        if (length == LONGEST_CHAIN) {
            close_chain(lowering, chain, length);
            length = 0;
            is_one_chain = false;
        }
        if (has_default)
            default_run = run;
        else
            is_open = add_link(lowering, node, chosen, run, &chain[length++]);
        has_default = false;
        run.first = run.end;
    }
    if (is_open && default_run.end && is_one_chain)
        lower_run(lowering, node, chosen, default_run);
    else if (is_open && default_run.end)
        add_link(lowering, node, chosen, default_run, &chain[length++]);
    close_chain(lowering, chain, length);
}

void lower_switch(lowering *lowering, const syntax_node *node)
{
    const value *subject = lower_expression(lowering, node->test);

    scope_enter(lowering, node->scope);
    jump_open(lowering, node, NODE_BREAK, &facts_of(lowering, node)->broken);
    lower_clauses(lowering, node, choose_clause(lowering, node, subject));
    jump_close(lowering);
    scope_leave(lowering, node->scope);
}
