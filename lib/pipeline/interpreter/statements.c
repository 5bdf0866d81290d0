/* Runs statements, and the functions that are made of them. */
#include <math.h>

#include "pipeline/host.h"

/* A statement gives the `break`, `continue` or `return` that has left it, or NULL if it ran to its end. */
typedef const syntax_node *jump;

static jump execute(host *host, const syntax_node *node);

static jump execute_all(host *host, const node_list *statements)
{
    jump taken = NULL;

    for (size_t i = 0; i < statements->count && !taken; i++)
        taken = execute(host, statements->items[i]);
    return taken;
}

static void open_scope(host *host, const syntax_scope *scope)
{
    if (!scope)
        return;
    host_enter_scope(host, scope);
    host_hoist_functions(host, scope);
}

static void evaluate_and_drop(host *host, const syntax_node *node)
{
    size_t mark = host->heap.stack.count;

    host_evaluate(host, node);
    heap_truncate(&host->heap, &host->heap.stack, mark);
}

static bool is_counted_by(const host *host, const syntax_node *loop)
{
    return host->loop.node == loop && host->loop.activation == host->activation;
}

/* A loop's progress is how far the left side of its `<` or `<=` has moved towards the right. */
static void note_progress(host *host, const syntax_node *loop, double now, double limit)
{
    if (!host->loop.node)
        host->loop = (counted_loop){loop, host->activation, now, 0};
    if (is_counted_by(host, loop))
        host->loop.done = fmin(fmax((now - host->loop.first) / (limit - host->loop.first), 0), 1);
}

static bool goes_on(host *host, const syntax_node *loop)
{
    const syntax_node *test = loop->test;
    size_t mark = host->heap.stack.count;
    host_value result = host_boolean(true);

    if (test && test->kind == NODE_BINARY && (test->op == OP_LESS || test->op == OP_LESS_EQUAL)) {
        const syntax_node *outer = host_descend(host, test);
        host_value now = host_evaluate(host, test->left), limit = host_evaluate(host, test->right);

        result = host_binary(host, test->op, now, limit);
        if (test->left->kind == NODE_NAME && now.kind == HOST_NUMBER && limit.kind == HOST_NUMBER)
            note_progress(host, loop, now.number, limit.number);
        host_ascend(host, outer);
    } else if (test) {
        result = host_evaluate(host, test);
    }
    bool is_true = host_is_true(host, result);
    heap_truncate(&host->heap, &host->heap.stack, mark);
    return is_true;
}

/* Returns whether the loop goes on. If it does not, `*taken` is what leaves it. */
static bool execute_body(host *host, const syntax_node *loop, jump *taken)
{
    *taken = execute(host, loop->body);
    if (*taken && (*taken)->kind == NODE_CONTINUE && (*taken)->left == loop)
        *taken = NULL;
    return !*taken;
}

static jump execute_for(host *host, const syntax_node *loop)
{
    jump taken = NULL;

    open_scope(host, loop->scope);
    if (loop->left)
        execute(host, loop->left);
    if (loop->scope)
        host_renew_scope(host, loop->scope);
    for (bool is_first = true; (is_first && loop->kind == NODE_DO) || goes_on(host, loop); is_first = false) {
        if (!execute_body(host, loop, &taken))
            break;
        if (loop->scope)
            host_renew_scope(host, loop->scope);
        if (loop->right)
            evaluate_and_drop(host, loop->right);
    }
    return taken;
}

static jump execute_for_of(host *host, const syntax_node *loop)
{
    bool declares = loop->left->kind == NODE_DECLARATOR;
    jump taken = NULL;

    open_scope(host, loop->scope);
    host_value sequence = host_evaluate(host, loop->right);
    size_t mark = host->heap.stack.count;
    for (size_t i = 0; i < host_length(host, sequence, loop->right); i++) {
        note_progress(host, loop, (double)i, (double)host_length(host, sequence, loop->right));
        open_scope(host, loop->scope);
        host_bind(host, declares ? loop->left->left : loop->left,
                  host_hold(host, host_item(host, sequence, i)), declares);
        heap_truncate(&host->heap, &host->heap.stack, mark);
        if (!execute_body(host, loop, &taken))
            break;
    }
    return taken;
}

static jump execute_switch(host *host, const syntax_node *node)
{
    host_value subject = host_evaluate(host, node->test);
    size_t count = node->items.count, chosen = count;
    jump taken = NULL;

    open_scope(host, node->scope);
    for (size_t i = 0; i < count; i++) {
        const syntax_node *test = node->items.items[i]->test;
        bool matches =
            test && host_is_true(host, host_binary(host, OP_IDENTICAL, subject, host_evaluate(host, test)));

        if (matches || !test)
            chosen = i;
        if (matches)
            break;
    }
    for (; chosen < count && !taken; chosen++)
        taken = execute_all(host, &node->items.items[chosen]->items);
    return taken;
}

_Noreturn static void throw(host * host, host_value thrown)
{
    host_value message = thrown.kind == HOST_RECORD ? record_get(thrown.object, "message") : thrown;
    host_fail_as(host, GPUCL_ERROR_RUN, "%s",
                 host_text(host_to_string(host, message.kind == HOST_UNSET ? thrown : message)));
}

/* A `var` with no value keeps the one that it has. */
void host_declare(host *host, const syntax_node *declarator)
{
    size_t mark = host->heap.stack.count;

    if (declarator->right || declarator->left->declaration->kind == DECLARED_LET)
        host_bind(host, declarator->left,
                  declarator->right ? host_evaluate(host, declarator->right) : host_undefined(), true);
    heap_truncate(&host->heap, &host->heap.stack, mark);
}

/* A function's result has the place after its variables. */
static size_t result_place(const activation *running)
{
    return running->base + running->function->declaration_count;
}

static jump execute_any(host *host, const syntax_node *node)
{
    const syntax_node *chosen;

    switch (node->kind) {
    case NODE_EXPRESSION: host_evaluate(host, node->left); return NULL;
    case NODE_DECLARATION:
        for (size_t i = 0; i < node->items.count; i++)
            host_declare(host, node->items.items[i]);
        return NULL;
    case NODE_BLOCK: open_scope(host, node->scope); return execute_all(host, &node->items);
    case NODE_IF:
        chosen = host_is_true(host, host_evaluate(host, node->test)) ? node->left : node->right;
        return chosen ? execute(host, chosen) : NULL;
    case NODE_FOR:
    case NODE_DO: return execute_for(host, node);
    case NODE_FOR_OF: return execute_for_of(host, node);
    case NODE_SWITCH: return execute_switch(host, node);
    case NODE_LABELLED: return execute(host, node->body);
    case NODE_THROW: throw(host, host_evaluate(host, node->left));
    case NODE_RETURN:
        if (node->left) {
            host_value result = host_evaluate(host, node->left);
            heap_replace(&host->heap, &host->heap.stack, result_place(host->activation), result);
        }
        return node;
    case NODE_BREAK:
    case NODE_CONTINUE: return node;
    default: return NULL;
    }
}

static jump execute(host *host, const syntax_node *node)
{
    size_t mark = host->heap.stack.count;
    const syntax_node *outer = host_descend(host, node);
    jump taken = execute_any(host, node);

    if (node->scope)
        host_leave_scope(host, node->scope);
    if (is_counted_by(host, node))
        host->loop.node = NULL;
    heap_truncate(&host->heap, &host->heap.stack, mark);
    host_ascend(host, outer);
    return taken && taken->kind == NODE_BREAK && taken->left == node ? NULL : taken;
}

void host_activate(host *host, activation *started)
{
    started->base = host->heap.stack.count;
    started->caller = host->activation;
    for (size_t i = 0; i <= started->function->declaration_count; i++)
        host_hold(host, host_undefined());
    host->activation = started;
    host_enter_scope(host, started->function->scope);
}

static void bind_parameter(host *host, const syntax_node *parameter, host_call call, size_t index)
{
    if (parameter->kind != NODE_SPREAD) {
        host_bind(host, parameter, host_argument(host, call, index), true);
        return;
    }
    host_object *rest = host_create(host, HOST_LIST, 0);
    for (size_t i = index; i < call.count; i++)
        list_append(host, rest, host_argument(host, call, i));
    host_bind(host, parameter->left, host_value_of(rest), true);
}

host_value host_call_closure(host *host, host_object *closure, host_call call)
{
    const syntax_function *function = closure->function;
    activation running = {function, closure, .call = host->node->kind == NODE_CALL ? host->node : NULL};

    if (++host->call_depth > MAX_CALL_DEPTH)
        host_fail(host, "the calls are nested too deeply: the limit is %d. Does a recursion never end?",
                  MAX_CALL_DEPTH);
    host_activate(host, &running);
    for (size_t i = 0; i < function->parameters.count; i++)
        bind_parameter(host, function->parameters.items[i], call, i);

    /* The parameters now hold the arguments, and an array dies when its parameter is given another. */
    heap_truncate(&host->heap, &host->heap.stack, result_place(&running) + 1);
    for (size_t i = 0; i < call.count; i++)
        heap_replace(&host->heap, &host->heap.stack, call.first + i, host_undefined());
    host_hoist_functions(host, function->scope);
    execute_all(host, &function->body);
    host->activation = running.caller;
    host->call_depth--;
    return host_settle(host, running.base, host->heap.stack.items[result_place(&running)]);
}
