/* Outputs that any cell may update. An update is a reduction into the slot that its subscripts give. */
#include <string.h>

#include "translate/lower/lowering.h"
#include "translate/parse/diagnostic.h"

typedef struct update {
    const syntax_node *node;
    reduction kind;
    const value *number;
    bool subtracts;
} update;

static const kernel_output *output_of(const lowering *lowering, const value *part)
{
    return &lowering->request->outputs[part->index];
}

static bool is_element(const lowering *lowering, const value *part)
{
    return part->form == FORM_SCATTER && (int)part->count == output_of(lowering, part)->scatter_rank;
}

const value *scatter_member(lowering *lowering, const syntax_node *member)
{
    const translate_request *request = lowering->request;
    suggestion suggestion = {.wanted = member->name};

    for (size_t i = 0; i < request->output_count; i++) {
        if (!request->outputs[i].scatter_rank)
            continue;
        if (strcmp(request->outputs[i].key, member->name) == 0)
            return value_new(lowering, FORM_SCATTER, i);
        suggestion_consider(&suggestion, request->outputs[i].key);
    }
    REFUSE(lowering, member, "unknown scatter '%s': the kernel was not given one of that name%s",
           member->name, suggestion_text(lowering->arena, &suggestion));
}

void refuse_reading_scatter(lowering *lowering, const value *alternative, const syntax_node *at)
{
    REFUSE(lowering, at,
           "the scatter '%s' cannot be read, since cells update it in no set order: to add to it, use +=",
           output_of(lowering, alternative)->key);
}

static void require_array(lowering *lowering, const value *part)
{
    if (part->form != FORM_SCATTER)
        REFUSE(lowering, lowering->node,
               "this may be a scatter or something else: use each in a branch of its own");
    if (is_element(lowering, part))
        REFUSE(lowering, lowering->node,
               "this is one element of the scatter '%s', so it has no subscripts or length",
               output_of(lowering, part)->key);
}

static const value *part_of(lowering *lowering, const value *part, const void *subscript)
{
    require_array(lowering, part);
    value *inner = value_copy(lowering, part);
    inner->subscripts = ARENA_ARRAY(lowering->arena, ir_op *, part->count + 1);
    for (size_t i = 0; i < part->count; i++)
        inner->subscripts[i] = part->subscripts[i];
    inner->subscripts[inner->count++] = *(ir_op *const *)subscript;
    return inner;
}

const value *scatter_part(lowering *lowering, const value *subject, ir_op *subscript)
{
    return for_each_case(lowering, subject, part_of, &subscript);
}

static const value *axis_length(lowering *lowering, const value *part, size_t axis)
{
    return size_value(lowering, output_of(lowering, part)->scatter_shape[axis],
                      arena_format(lowering->arena, "scatter%zu_length%zu", part->index, axis));
}

static const value *length_of(lowering *lowering, const value *part, const void *context)
{
    (void)context;
    require_array(lowering, part);
    return axis_length(lowering, part, part->count);
}

const value *scatter_length(lowering *lowering, const value *subject)
{
    return for_each_case(lowering, subject, length_of, NULL);
}

static void settle_kind(lowering *lowering, const value *element, const update *update)
{
    const char *key = output_of(lowering, element)->key;
    reduction *settled = &lowering->updates[element->index];

    if (!lowering->is_in_kernel)
        REFUSE(lowering, update->node,
               "the scatter '%s' belongs to the cells, so it cannot be updated outside the kernel", key);
    if (*settled != REDUCE_NONE && *settled != update->kind)
        REFUSE(lowering, update->node,
               "the scatter '%s' takes one kind of update: sums, Math.min, Math.max or plain stores", key);
    if (update->kind != REDUCE_ANY && output_type(lowering, element->index) == ELEMENT_BOOL)
        REFUSE(lowering, update->node, "the scatter '%s' holds booleans, so it takes only plain stores", key);
    *settled = update->kind;
}

static ir_op *term_of(lowering *lowering, element_type type, const update *update)
{
    ir_op *term = element_op(lowering, type, update->number);

    if (!update->subtracts)
        return term;
    return ir_is_float(term->type) ? ir_unary(lowering->builder, IR_NEG, term->type, term)
                                   : ir_binary(lowering->builder, IR_WRAPPING_SUB,
                                               ir_int(lowering->builder, term->type, 0), term);
}

static const value *update_element(lowering *lowering, const value *element, const void *context)
{
    const kernel_output *output = output_of(lowering, element);
    ir_builder *builder = lowering->builder;
    ir_op *slot = whole_op(lowering, 0), *exists = lowering->booleans[true]->op;
    branch branch;

    if (!is_element(lowering, element))
        REFUSE(lowering, lowering->node, "the scatter '%s' takes %d subscripts, but has %zu here",
               output->key, output->scatter_rank, element->count);
    settle_kind(lowering, element, context);
    for (size_t axis = 0; axis < element->count; axis++) {
        const value *length = axis_length(lowering, element, axis);
        ir_op *subscript = element->subscripts[axis];

        apply_bounds(lowering, bounds_of(lowering, output->key)->modes[element->count - 1 - axis],
                     arena_format(lowering->arena, "%s", output->key), length, &subscript, &exists);
        slot = ir_binary(builder, IR_ADD, ir_binary(builder, IR_MUL, slot, length->op), subscript);
    }
    ir_op *args[] = {slot, term_of(lowering, output_type(lowering, element->index), context)};
    if (branch_begin(lowering, &branch, exists))
        ir_add(builder,
               &(ir_op){.code = IR_REDUCE, .integer = (int64_t)element->index, .arg_count = 2, .args = args});
    branch_else(lowering, &branch, NULL);
    return branch_end(lowering, &branch, NULL);
}

/* Whether two expressions are written alike, and change no variable. */
static bool are_spelt_alike(const syntax_node *a, const syntax_node *b)
{
    for (; a && b; a = a->left, b = b->left) {
        if (a->kind != b->kind || a->op != b->op || a->items.count != b->items.count ||
            a->kind == NODE_ASSIGN || a->kind == NODE_PREFIX || a->kind == NODE_POSTFIX ||
            a->kind == NODE_FUNCTION || (a->kind == NODE_CALL && a->items.count == 0) ||
            strcmp(a->token->text, b->token->text) != 0 || a->token->number != b->token->number ||
            !are_spelt_alike(a->right, b->right) || !are_spelt_alike(a->test, b->test))
            return false;
        for (size_t i = 0; i < a->items.count; i++)
            if (!are_spelt_alike(a->items.items[i], b->items.items[i]))
                return false;
    }
    return a == b;
}

static bool is_same_element(const value *a, const value *b)
{
    return is_only(a, FORM_SCATTER) && !b->next && a->index == b->index && a->count == b->count &&
           memcmp(a->subscripts, b->subscripts, a->count * sizeof(ir_op *)) == 0;
}

static reduction extreme_named(const char *name)
{
    return strcmp(name, "min") == 0 ? REDUCE_MIN : strcmp(name, "max") == 0 ? REDUCE_MAX : REDUCE_NONE;
}

/* Fills in the update of `element = Math.min(itself, v)`, or of its kin, if that is what it is. */
static bool find_extreme(lowering *lowering, const value *element, update *update)
{
    const syntax_node *call = update->node->right, *callee = call->left;

    if (call->kind != NODE_CALL ||
        (callee->kind != NODE_NAME &&
         (callee->kind != NODE_MEMBER || callee->left->kind != NODE_NAME || callee->left->declaration)))
        return false;
    const value *function = lower_expression(lowering, callee);
    reduction kind =
        is_only(function, FORM_MATH) ? extreme_named(math_member_name(function->index)) : REDUCE_NONE;
    if (!kind)
        return false;

    value_list given = lower_items(lowering, call), others = {0};
    for (size_t i = 0; i < given.count; i++) {
        if (given.items[i]->form == FORM_SCATTER &&
            (is_same_element(given.items[i], element) ||
             are_spelt_alike(argument_node(call, i), update->node->left)))
            update->kind = kind;
        else
            LIST_PUSH(lowering->arena, others, given.items[i]);
    }
    update->number = call_math(lowering, function->index, call, others);
    return true;
}

void scatter_update(lowering *lowering, const syntax_node *node, const value *element)
{
    update update = {node, node->op == OP_NONE ? REDUCE_ANY : REDUCE_SUM, NULL, node->op == OP_SUBTRACT};

    if (node->op != OP_NONE && node->op != OP_ADD && node->op != OP_SUBTRACT)
        REFUSE(lowering, node, "a scatter cannot be read, so it takes only =, +=, -=, ++ and --");
    if (node->kind != NODE_ASSIGN)
        update.number = value_constant(lowering, 1);
    else if (node->op != OP_NONE || !find_extreme(lowering, element, &update))
        update.number = to_number(lowering, lower_expression(lowering, node->right), node->right);
    const syntax_node *outer = descend(lowering, node->left);
    for_each_case(lowering, element, update_element, &update);
    ascend(lowering, outer);
}

/* The kind of update that `node` spells, if its target is `key`. With no key, only a minimum or maximum. */
static reduction spelt_update(const syntax_node *node, const char *key)
{
    bool is_update = node->kind == NODE_ASSIGN || node->kind == NODE_PREFIX || node->kind == NODE_POSTFIX;
    const char *target = is_update && node->left->kind != NODE_NAME ? root_name(node->left) : NULL;
    const syntax_node *call = node->right;

    if (!target || (key && strcmp(target, key) != 0))
        return REDUCE_NONE;
    const char *callee = node->kind == NODE_ASSIGN && call->kind == NODE_CALL ? root_name(call->left) : NULL;
    for (size_t i = 0; callee && i < call->items.count; i++)
        if (are_spelt_alike(call->items.items[i], node->left) && extreme_named(callee))
            return extreme_named(callee);
    return key ? REDUCE_ANY : REDUCE_NONE;
}

/* The first within `node`, but not in its functions. */
static reduction find_spelt_update(const syntax_node *node, const char *key)
{
    reduction found = REDUCE_NONE;

    for (; node && !found && node->kind != NODE_BREAK && node->kind != NODE_CONTINUE; node = node->left) {
        const syntax_node *parts[] = {node->test, node->right, node->body};

        found = spelt_update(node, key);
        for (size_t i = 0; i < sizeof parts / sizeof *parts && !found; i++)
            found = find_spelt_update(parts[i], key);
        for (size_t i = 0; i < node->items.count && !found; i++)
            found = find_spelt_update(node->items.items[i], key);
    }
    return found;
}

/* A pipeline's other functions may be other kernels. */
static bool may_be_called(const lowering *lowering, const syntax_function *function)
{
    const syntax_scope *scope = function->scope;

    while (scope && scope->function != lowering->kernel)
        scope = scope->parent;
    return scope || !lowering->surroundings;
}

static reduction search_sources(const lowering *lowering, const char *key)
{
    reduction kind = REDUCE_NONE;

    for (size_t source = 0; source < lowering->request->source_count; source++) {
        const syntax_program *program = lowering->programs[source];

        for (size_t i = 0; i < program->functions.count && !kind; i++) {
            const syntax_function *function = program->functions.items[i];

            for (size_t j = 0; j < function->body.count && !kind && may_be_called(lowering, function); j++)
                kind = find_spelt_update(function->body.items[j], key);
        }
    }
    return kind;
}

/* A branch that the arguments rule out is not lowered, but its update still decides where the scatter starts.
 */
reduction scatter_kind(lowering *lowering, size_t index)
{
    const char *key = lowering->request->outputs[index].key;
    reduction kind = lowering->updates[index] ? lowering->updates[index] : search_sources(lowering, key);

    if (!kind && search_sources(lowering, NULL))
        refuse_as(lowering, ARENA_BAD_KERNEL, lowering->kernel->token,
                  "these arguments rule out every update of the scatter '%s', so it is not clear whether it "
                  "starts as a minimum or maximum does: update it by its own name",
                  key);
    return kind ? kind : REDUCE_ANY;
}
