/* Evaluates expressions. Each leaves its value on the stack, and nothing else, so an array that was only an
 * argument is released as soon as its call ends. */
#include "pipeline/kernels/kernels.h"

const syntax_node *host_descend(host *host, const syntax_node *node)
{
    const syntax_node *outer = host->node;

    host->node = node;
    if (++host->nesting > MAX_HOST_NESTING)
        host_fail(host,
                  "this is nested too deeply, through its calls: the limit is %d levels. Does a recursion "
                  "never end?",
                  MAX_HOST_NESTING);
    return outer;
}

void host_ascend(host *host, const syntax_node *outer)
{
    host->nesting--;
    host->node = outer;
}

/* Leaves the items side by side on the stack. */
static host_call evaluate_items(host *host, const syntax_node *node)
{
    host_object *stack = &host->heap.stack;
    host_call items = {.receiver = host_undefined(), .first = stack->count};

    for (size_t i = 0; i < node->items.count; i++) {
        const syntax_node *item = node->items.items[i];

        if (!item) {
            host_hold(host, host_undefined());
        } else if (item->kind != NODE_SPREAD) {
            host_evaluate(host, item);
        } else {
            size_t mark = stack->count;
            host_value source = host_evaluate(host, item->left);
            size_t length = host_length(host, source, item->left);

            /* Each element goes one place up, while the source stays alive under them. */
            for (size_t j = 0; j < length; j++)
                host_settle(host, mark + 1 + j, host_item(host, source, j));
            for (size_t j = 0; j < length; j++)
                heap_replace(&host->heap, stack, mark + j, stack->items[mark + 1 + j]);
            heap_truncate(&host->heap, stack, mark + length);
        }
    }
    items.count = stack->count - items.first;
    return items;
}

static host_value evaluate_list(host *host, const syntax_node *node)
{
    host_call items = evaluate_items(host, node);
    host_object *list = host_create(host, HOST_LIST, 0);

    for (size_t i = 0; i < items.count; i++)
        list_append(host, list, host_argument(host, items, i));
    return host_value_of(list);
}

static host_value evaluate_template(host *host, const syntax_node *node)
{
    size_t first = host->heap.stack.count;

    /* A later placeholder may change a list that an earlier one shows. */
    for (size_t i = 0; i < node->items.count; i++)
        host_settle(host, first + i, host_to_string(host, host_evaluate(host, node->items.items[i])));
    text out = host_begin_text(host);
    for (size_t i = 0; i < node->items.count; i++)
        host_add_text(host, &out, host->heap.stack.items[first + i], false);
    return host_end_text(host, &out);
}

static host_value evaluate_object(host *host, const syntax_node *node)
{
    host_object *record = host_create(host, HOST_RECORD, 0);

    for (size_t i = 0; i < node->items.count; i++) {
        const syntax_node *item = node->items.items[i];

        if (item->kind == NODE_PROPERTY) {
            host_value key = item->right ? host_to_string(host, host_evaluate(host, item->right))
                                         : host_string(host, item->name);
            record_set(host, record, key, host_evaluate(host, item->left));
            continue;
        }
        host_value other = host_evaluate(host, item->left);
        if (other.kind == HOST_RECORD)
            record_set_all(host, record, other.object);
        else if (is_object(other))
            host_fail(host, "only an object can be spread into an object, and this is %s",
                      host_kind_name(other));
    }
    return host_value_of(record);
}

host_value host_apply(host *host, host_value callee, host_call call)
{
    if (!host_is_function(callee))
        host_fail(host, "%s is called, where a function is needed", host_kind_name(callee));
    switch (callee.kind) {
    case HOST_CLOSURE: return host_call_closure(host, callee.object, call);
    case HOST_KERNEL: return kernel_call(host, callee.object, call);
    case HOST_PROGRAM: return program_call(host, callee.object, call);
    default: call.builtin = callee.builtin; return callee.builtin->call(host, call);
    }
}

host_value host_call_with(host *host, host_value callee, const host_value *arguments, size_t count)
{
    host_call call = {.receiver = host_undefined(), .first = host->heap.stack.count, .count = count};

    for (size_t i = 0; i < count; i++)
        host_hold(host, arguments[i]);
    return host_settle(host, call.first, host_apply(host, callee, call));
}

static host_value evaluate_call(host *host, const syntax_node *node)
{
    host_value receiver = host_undefined(), callee;

    if (node->left->kind == NODE_MEMBER) {
        receiver = host_evaluate(host, node->left->left);
        callee = host_hold(host, host_member(host, receiver, node->left->name, node->left->left));
    } else if (node->left->kind == NODE_SUBSCRIPT) {
        receiver = host_evaluate(host, node->left->left);
        callee = host_hold(
            host, host_element(host, receiver, host_evaluate(host, node->left->right), node->left->left));
    } else {
        callee = host_evaluate(host, node->left);
    }
    if (!host_is_function(callee))
        host_fail(host, "%s is %s, not a function", host_describe(host, node->left), host_kind_name(callee));
    if (node->kind == NODE_NEW && callee.kind != HOST_BUILTIN)
        host_fail(host, "'new' makes only GPU, Error, Array and typed arrays");
    host_call call = evaluate_items(host, node);
    call.receiver = receiver;
    return host_apply(host, callee, call);
}

static host_value evaluate_any(host *host, const syntax_node *node)
{
    host_value first;

    switch (node->kind) {
    case NODE_NUMBER: return host_number(node->token->number);
    case NODE_BOOLEAN: return host_boolean(*node->token->text == 't');
    case NODE_STRING: return host_string(host, node->name);
    case NODE_TEMPLATE: return evaluate_template(host, node);
    case NODE_NAME: return host_read_variable(host, node);
    case NODE_THIS: return host_value_of(host->self);
    case NODE_ARRAY: return evaluate_list(host, node);
    case NODE_OBJECT: return evaluate_object(host, node);
    case NODE_FUNCTION: return host_make_closure(host, node->function);
    case NODE_MEMBER: return host_member(host, host_evaluate(host, node->left), node->name, node->left);
    case NODE_SUBSCRIPT:
        first = host_evaluate(host, node->left);
        return host_element(host, first, host_evaluate(host, node->right), node->left);
    case NODE_CALL:
    case NODE_NEW: return evaluate_call(host, node);
    case NODE_UNARY: return host_unary(host, node->op, host_evaluate(host, node->left));
    case NODE_PREFIX:
    case NODE_POSTFIX: return host_step(host, node);
    case NODE_BINARY:
        first = host_evaluate(host, node->left);
        return host_binary(host, node->op, first, host_evaluate(host, node->right));
    case NODE_LOGICAL:
        first = host_evaluate(host, node->left);
        return host_needs_right(host, node->op, first) ? host_evaluate(host, node->right) : first;
    case NODE_CONDITIONAL:
        return host_evaluate(host,
                             host_is_true(host, host_evaluate(host, node->test)) ? node->left : node->right);
    case NODE_ASSIGN: return host_assign(host, node);
    case NODE_SEQUENCE:
        for (size_t i = 0; i + 1 < node->items.count; i++)
            host_evaluate(host, node->items.items[i]);
        return host_evaluate(host, node->items.items[node->items.count - 1]);
    default: host_fail(host, "expected an expression");
    }
}

host_value host_evaluate(host *host, const syntax_node *node)
{
    size_t mark = host->heap.stack.count;
    const syntax_node *outer = host_descend(host, node);
    host_value value = host_settle(host, mark, evaluate_any(host, node));

    host_ascend(host, outer);
    return value;
}
