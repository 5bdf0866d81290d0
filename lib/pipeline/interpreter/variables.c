/* Scopes, closures, assignments and destructuring. A variable that a closure captures lives in a box, and a
 * closure holds only the boxes that it uses, so it keeps no other array alive. */
#include <string.h>

#include "pipeline/host.h"

/* Where a variable's value is kept. */
typedef struct variable {
    host_object *holder;
    size_t index;
} variable;

static size_t stack_place(const host *host, const syntax_declaration *declaration)
{
    return host->activation->base + declaration->index;
}

static host_value box_of(const host *host, const syntax_declaration *declaration)
{
    const activation *running = host->activation;
    size_t at = 0;

    if (declaration->scope->function == running->function)
        return host->heap.stack.items[stack_place(host, declaration)];
    while (running->function->free_names.items[at]->declaration != declaration)
        at++;
    return running->closure->items[at];
}

static variable variable_of(host *host, const syntax_declaration *declaration)
{
    return declaration->is_captured ? (variable){box_of(host, declaration).object, 0}
                                    : (variable){&host->heap.stack, stack_place(host, declaration)};
}

static void set_variable(host *host, const syntax_declaration *declaration, host_value value)
{
    variable place = variable_of(host, declaration);
    heap_replace(&host->heap, place.holder, place.index, value);
}

static void begin_variable(host *host, const syntax_declaration *declaration, host_value value)
{
    size_t mark = host->heap.stack.count;

    if (declaration->is_captured) {
        host_object *box = host_create(host, HOST_BOX, 0);
        host_append(host, box, value);
        value = host_value_of(box);
    }
    heap_replace(&host->heap, &host->heap.stack, stack_place(host, declaration), value);
    heap_truncate(&host->heap, &host->heap.stack, mark);
}

host_value host_make_closure(host *host, const syntax_function *function)
{
    host_object *closure = host_create(host, HOST_CLOSURE, 0);

    closure->function = function;
    for (size_t i = 0; i < function->free_names.count; i++) {
        const syntax_declaration *declaration = function->free_names.items[i]->declaration;
        host_append(host, closure, declaration ? box_of(host, declaration) : host_undefined());
    }
    return host_value_of(closure);
}

void host_enter_scope(host *host, const syntax_scope *scope)
{
    for (size_t i = 0; i < scope->declarations.count; i++) {
        const syntax_declaration *declaration = scope->declarations.items[i];
        begin_variable(host, declaration,
                       (host_value){.kind = declaration->kind == DECLARED_VAR ? HOST_UNDEFINED : HOST_UNSET});
    }
}

void host_hoist_functions(host *host, const syntax_scope *scope)
{
    size_t mark = host->heap.stack.count;

    for (size_t i = 0; i < scope->declarations.count; i++) {
        const syntax_declaration *declaration = scope->declarations.items[i];

        if (declaration->function)
            set_variable(host, declaration,
                         declaration->kind == DECLARED_SELF ? host_value_of(host->activation->closure)
                                                            : host_make_closure(host, declaration->function));
    }
    heap_truncate(&host->heap, &host->heap.stack, mark);
}

void host_leave_scope(host *host, const syntax_scope *scope)
{
    for (size_t i = 0; i < scope->declarations.count; i++)
        heap_replace(&host->heap, &host->heap.stack, stack_place(host, scope->declarations.items[i]),
                     host_undefined());
}

void host_renew_scope(host *host, const syntax_scope *scope)
{
    for (size_t i = 0; i < scope->declarations.count; i++) {
        const syntax_declaration *declaration = scope->declarations.items[i];
        if (declaration->is_captured)
            begin_variable(host, declaration, box_of(host, declaration).object->items[0]);
    }
}

/* A sub-kernel's name passes the check of the source, but only kernels have it. */
static host_value read_global(host *host, const char *name)
{
    host_value found = strcmp(name, "undefined") == 0 ? host_undefined() : builtin_find(host_globals, name);

    if (found.kind == HOST_UNSET)
        host_fail(host,
                  "the pipeline has no name '%s': only kernels have helpers, added functions and sub-kernels",
                  name);
    return found;
}

host_value host_read_variable(host *host, const syntax_node *name)
{
    if (!name->declaration)
        return read_global(host, name->name);
    variable place = variable_of(host, name->declaration);
    host_value value = place.holder->items[place.index];

    if (value.kind == HOST_UNSET)
        host_fail(host, "'%s' is used before its declaration", name->name);
    return value;
}

/* What an assignment writes to: a variable, or the member `key` of `object`. */
typedef struct place {
    const syntax_node *node;
    host_value object, key;
} place;

static place find_place(host *host, const syntax_node *node)
{
    place found = {.node = node};

    if (node->kind == NODE_NAME)
        return found;
    found.object = host_evaluate(host, node->left);
    found.key = node->kind == NODE_MEMBER ? host_string(host, node->name) : host_evaluate(host, node->right);
    return found;
}

static host_value read_place(host *host, const place *place)
{
    const syntax_node *outer = host_descend(host, place->node);
    host_value value = place->node->kind == NODE_NAME
                           ? host_read_variable(host, place->node)
                           : host_element(host, place->object, place->key, place->node->left);

    host_ascend(host, outer);
    return host_hold(host, value);
}

static void assign_variable(host *host, const syntax_node *name, host_value value)
{
    const syntax_declaration *declaration = name->declaration;

    host_read_variable(host, name);
    if (!declaration)
        host_fail(host, "'%s' is built in, and cannot be assigned to", name->name);
    if (declaration->kind == DECLARED_CONST || declaration->kind == DECLARED_SELF)
        host_fail(host, "cannot assign to '%s', which is a constant: declare it with 'let'", name->name);
    set_variable(host, declaration, value);
}

static void write_place(host *host, const place *place, host_value value)
{
    const syntax_node *outer = host_descend(host, place->node);

    if (place->node->kind == NODE_NAME)
        assign_variable(host, place->node, value);
    else
        host_store(host, place->object, place->key, value, place->node->left);
    host_ascend(host, outer);
}

/* Past the end, destructuring gives `undefined` where a subscript would fail. */
static host_value take_part(host *host, const syntax_node *pattern, size_t position, host_value source)
{
    const syntax_node *item = pattern->items.items[position];

    if (item->kind == NODE_PROPERTY)
        return host_member(host, source, item->name, pattern);
    size_t length = host_length(host, source, pattern);
    if (item->kind != NODE_SPREAD)
        return position < length ? host_item(host, source, position) : host_undefined();
    host_object *rest = host_create(host, HOST_LIST, 0);
    for (size_t i = position; i < length; i++)
        list_append(host, rest, host_item(host, source, i));
    return host_value_of(rest);
}

static void bind_part(host *host, const syntax_node *pattern, size_t position, host_value source,
                      bool declares)
{
    const syntax_node *item = pattern->items.items[position];
    const syntax_node *target = item->kind == NODE_SPREAD || item->kind == NODE_PROPERTY ? item->left : item;
    const syntax_node *outer = host_descend(host, item);

    /* JavaScript finds the place before it takes the value. */
    bool is_member = target->kind == NODE_SUBSCRIPT || target->kind == NODE_MEMBER;
    place place = is_member ? find_place(host, target) : (struct place){0};
    host_value taken = host_hold(host, take_part(host, pattern, position, source));
    if (is_member)
        write_place(host, &place, taken);
    else
        host_bind(host, target, taken, declares);
    host_ascend(host, outer);
}

void host_bind(host *host, const syntax_node *target, host_value value, bool declares)
{
    if (target->kind == NODE_DEFAULT) {
        host_bind(host, target->left,
                  value.kind == HOST_UNDEFINED ? host_evaluate(host, target->right) : value, declares);
    } else if (target->kind == NODE_ARRAY_PATTERN || target->kind == NODE_OBJECT_PATTERN) {
        for (size_t i = 0; i < target->items.count; i++)
            if (target->items.items[i])
                bind_part(host, target, i, value, declares);
    } else if (declares) {
        set_variable(host, target->declaration, value);
    } else {
        place place = find_place(host, target);
        write_place(host, &place, value);
    }
}

host_value host_assign(host *host, const syntax_node *node)
{
    if (node->left->kind == NODE_ARRAY_PATTERN || node->left->kind == NODE_OBJECT_PATTERN) {
        host_value source = host_evaluate(host, node->right);
        host_bind(host, node->left, source, false);
        return source;
    }
    place place = find_place(host, node->left);
    bool is_logical = node->op == OP_AND || node->op == OP_OR || node->op == OP_COALESCE;
    host_value old = node->op == OP_NONE ? host_undefined() : read_place(host, &place);

    if (is_logical && !host_needs_right(host, node->op, old))
        return old;
    host_value result = host_evaluate(host, node->right);
    if (node->op != OP_NONE && !is_logical)
        result = host_binary(host, node->op, old, result);
    write_place(host, &place, result);
    return result;
}

host_value host_step(host *host, const syntax_node *node)
{
    place place = find_place(host, node->left);
    double old = host_to_number(host, read_place(host, &place)),
           stepped = node->op == OP_ADD ? old + 1 : old - 1;

    write_place(host, &place, host_number(stepped));
    return host_number(node->kind == NODE_PREFIX ? stepped : old);
}
