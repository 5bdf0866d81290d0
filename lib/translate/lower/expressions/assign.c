/* Variables, assignments and destructuring. */
#include "translate/lower/lowering.h"

/* What an assignment writes to: a variable, or else an element of `array`, or with no subscript its member.
 */
typedef struct place {
    const syntax_node *node;
    const value *array;
    ir_op *subscript;
} place;

static slot *living_slot(lowering *lowering, const syntax_node *name)
{
    slot *slot = slot_of(lowering, name->declaration);

    if (!slot->value)
        REFUSE(lowering, name, "'%s' is used before its declaration", name->name);
    return slot;
}

const value *read_variable(lowering *lowering, const syntax_node *name)
{
    slot *slot = living_slot(lowering, name);

    if (!slot->value->is_stale)
        return require_usable(lowering, slot->value, name);
    lowering->has_learnt |= !slot->is_read_stale;
    slot->is_read_stale = true;
    value *read = value_copy(lowering, slot->value);
    read->is_stale = false;
    return read;
}

static void set_variable(lowering *lowering, slot *slot, const value *source)
{
    ir_op *op = source->form == FORM_NUMBER || source->form == FORM_BOOLEAN ? source->op : NULL;

    if (op && !op->name && op->code != IR_CONST)
        op->name = slot->name;
    if ((has_items(source) || is_in_memory(source)) && !source->site->name)
        source->site->name = slot->name;
    slot_write(lowering, slot, source);
}

static void assign_variable(lowering *lowering, const syntax_node *name, const value *source)
{
    const syntax_declaration *declaration = name->declaration;

    if (!declaration)
        REFUSE(lowering, name, "'%s' is built in, and cannot be assigned to", name->name);
    slot *slot = living_slot(lowering, name);
    if (declaration->kind == DECLARED_CONST || declaration->kind == DECLARED_SELF)
        REFUSE(lowering, name, "cannot assign to '%s', which is a constant: declare it with 'let'",
               name->name);
    if (slot->is_shared && lowering->is_in_kernel)
        REFUSE(lowering, name,
               "cannot assign to '%s', which is outside the kernel: cells run at once, and share no variable",
               name->name);
    set_variable(lowering, slot, source);
}

/* In an early round of a loop, a variable may not have been given its record yet. */
static bool may_be_record(const value *subject)
{
    return find_form(subject, is_record_form) || is_only(subject, FORM_UNDEFINED);
}

static place find_place(lowering *lowering, const syntax_node *node)
{
    place place = {.node = node};

    if (node->kind == NODE_NAME)
        return place;
    place.array = lower_expression(lowering, node->left);
    if (node->kind == NODE_SUBSCRIPT) {
        place.subscript = to_subscript(lowering, lower_expression(lowering, node->right), node->right);
        return place;
    }
    if (may_be_record(place.array))
        return place;
    int channel = pixel_channel(place.array, node->name);
    if (channel < 0)
        REFUSE(lowering, node, "cannot assign to '%s': only a record's members can change", node->name);
    place.subscript = whole_op(lowering, channel);
    return place;
}

static const value *read_place(lowering *lowering, const place *place)
{
    if (!place->array)
        return lower_expression(lowering, place->node);
    const syntax_node *outer = descend(lowering, place->node);
    const value *element = place->subscript
                               ? array_element(lowering, place->array, place->subscript, place->node->left)
                               : record_member(lowering, place->array, place->node, place->node->left);
    ascend(lowering, outer);
    return element;
}

static void write_place(lowering *lowering, const place *place, const value *source)
{
    const syntax_node *outer = descend(lowering, place->node);

    if (place->subscript)
        array_store(lowering, place->array, place->subscript, source, place->node->left);
    else if (place->array)
        record_store(lowering, place->array, place->node, source);
    else
        assign_variable(lowering, place->node, source);
    ascend(lowering, outer);
}

static const value *apply_default(lowering *lowering, const syntax_node *fallback, const value *source)
{
    const value *made = NULL;
    branch branch;

    if (begin_right_operand(lowering, &branch, OP_COALESCE, source))
        made = lower_expression(lowering, fallback);
    return end_right_operand(lowering, &branch, OP_COALESCE, source, made);
}

/* Past the end, destructuring gives `undefined` where a subscript would fail. */
static const value *take_element(lowering *lowering, const value *array, const void *position)
{
    int64_t subscript = *(const int64_t *)position;

    if (subscript >= known_length(lowering, array))
        return lowering->undefined;
    return array_element(lowering, array, whole_op(lowering, subscript), lowering->node);
}

static const value *take_rest(lowering *lowering, const syntax_node *rest, const value *source, size_t first)
{
    value_list items = {0};

    array_spread(lowering, source, rest, &items);
    if (first > items.count)
        first = items.count;
    return make_array(
        lowering, rest,
        (value_list){.items = items.count ? items.items + first : NULL, .count = items.count - first});
}

static void bind_part(lowering *lowering, const syntax_node *pattern, size_t position, const value *source,
                      bool declares)
{
    const syntax_node *item = pattern->items.items[position], *target = item;
    int64_t subscript = (int64_t)position;

    if (!item)
        return;
    if (item->kind == NODE_SPREAD || item->kind == NODE_PROPERTY)
        target = item->left;

    /* JavaScript finds the place before it takes the value. */
    bool is_element = target->kind == NODE_SUBSCRIPT || target->kind == NODE_MEMBER;
    place place = is_element ? find_place(lowering, target) : (struct place){0};
    const syntax_node *outer = descend(lowering, item);
    const value *taken = item->kind == NODE_PROPERTY            ? read_member(lowering, source, item)
                         : pattern->kind == NODE_OBJECT_PATTERN ? record_rest(lowering, pattern, item, source)
                         : item->kind == NODE_SPREAD
                             ? take_rest(lowering, item, source, position)
                             : for_each_array(lowering, source, pattern, take_element, &subscript);
    if (is_element)
        write_place(lowering, &place, taken);
    else
        bind_pattern(lowering, target, taken, declares);
    ascend(lowering, outer);
}

void bind_pattern(lowering *lowering, const syntax_node *target, const value *source, bool declares)
{
    if (target->kind == NODE_DEFAULT) {
        bind_pattern(lowering, target->left, apply_default(lowering, target->right, source), declares);
    } else if (target->kind == NODE_ARRAY_PATTERN || target->kind == NODE_OBJECT_PATTERN) {
        for (size_t i = 0; i < target->items.count; i++)
            bind_part(lowering, target, i, source, declares);
    } else if (declares) {
        set_variable(lowering, slot_of(lowering, target->declaration), source);
    } else {
        place place = find_place(lowering, target);
        write_place(lowering, &place, source);
    }
}

static const value *lower_logical_assignment(lowering *lowering, const syntax_node *node, const place *place)
{
    const value *old = read_place(lowering, place), *assigned = NULL;
    branch branch;

    if (begin_right_operand(lowering, &branch, node->op, old)) {
        assigned = lower_expression(lowering, node->right);
        write_place(lowering, place, assigned);
    }
    return end_right_operand(lowering, &branch, node->op, old, assigned);
}

/* Gives the element, which nothing may read; or NULL if the place is in no scatter. */
static const value *update_scatter(lowering *lowering, const syntax_node *node, const place *place)
{
    if (!place->subscript || !find_form(place->array, is_scatter_form))
        return NULL;
    const value *element = scatter_part(lowering, place->array, place->subscript);
    scatter_update(lowering, node, element);
    return element;
}

const value *lower_assignment(lowering *lowering, const syntax_node *node)
{
    if (node->left->kind == NODE_ARRAY_PATTERN || node->left->kind == NODE_OBJECT_PATTERN) {
        const value *source = lower_expression(lowering, node->right);
        bind_pattern(lowering, node->left, source, false);
        return source;
    }

    place place = find_place(lowering, node->left);
    const value *scattered = update_scatter(lowering, node, &place);
    if (scattered)
        return scattered;
    if (node->op == OP_AND || node->op == OP_OR || node->op == OP_COALESCE)
        return lower_logical_assignment(lowering, node, &place);
    const value *old = node->op == OP_NONE ? NULL : read_place(lowering, &place);
    const value *result = lower_expression(lowering, node->right);
    if (old)
        result = apply_binary(lowering, node, old, result);
    write_place(lowering, &place, result);
    return result;
}

const value *lower_step(lowering *lowering, const syntax_node *node)
{
    place place = find_place(lowering, node->left);
    const value *scattered = update_scatter(lowering, node, &place);

    if (scattered)
        return scattered;
    const value *old = to_number(lowering, read_place(lowering, &place), node->left);
    const value *stepped = apply_arithmetic(lowering, node->op, old, value_constant(lowering, 1));

    write_place(lowering, &place, stepped);
    return node->kind == NODE_PREFIX ? stepped : old;
}
