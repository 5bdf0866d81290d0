/* Making values, and merging them where paths meet. */
#include <math.h>
#include <string.h>

#include "translate/lower/lowering.h"

value *value_new(lowering *lowering, value_form form, size_t index)
{
    value *made = ARENA_NEW(lowering->arena, value);

    made->form = form;
    if (index)
        made->index = index;
    return made;
}

value *value_copy(lowering *lowering, const value *original)
{
    return ARENA_COPY(lowering->arena, value, original, 1);
}

value *value_of_op(lowering *lowering, ir_op *op)
{
    value *made = value_new(lowering, op->type == IR_BOOL ? FORM_BOOLEAN : FORM_NUMBER, 0);

    made->op = op;
    if (op->code == IR_CONST || op->code == IR_SIZE) {
        made->certainty = op->code == IR_CONST ? CERTAINTY_CONSTANT : CERTAINTY_PLANNED;
        made->known = op->number;
    }
    return made;
}

value *value_constant(lowering *lowering, double number)
{
    bool has_fraction = !isnan(number) && number != trunc(number),
         is_minus_zero = number == 0 && signbit(number);
    ir_type type = has_fraction || is_minus_zero ? lowering->real : IR_WHOLE;
    value *made = value_of_op(lowering, ir_const(lowering->builder, type, number));

    made->known = number;
    return made;
}

value *value_with_items(lowering *lowering, const value *model, const value **items)
{
    value *made = value_new(lowering, model->form, 0);

    made->site = model->site;
    made->keys = model->keys;
    made->count = model->count;
    made->is_pixel = model->is_pixel;
    made->has_records = model->form == FORM_RECORD;
    made->items = items;
    made->depth = 1;
    for (size_t i = 0; i < made->count; i++) {
        for (const value *item = items[i]; item; item = item->next) {
            made->weight += has_items(item) && item->weight ? item->weight : 1;
            made->has_records |= item->has_records;
            if (has_items(item) && item->depth >= made->depth)
                made->depth = item->depth + 1;
            if (made->weight > MAX_LITERAL_ELEMENTS)
                REFUSE(lowering, lowering->node, "this array is too large: the limit is %d elements",
                       MAX_LITERAL_ELEMENTS);
        }
    }
    int deepest = made->has_records ? MAX_RECORD_DEPTH : MAX_RANK;
    if (made->depth > (uint32_t)deepest)
        REFUSE(lowering, lowering->node, "%s are nested too deeply: the limit is %d levels",
               made->has_records ? "records" : "arrays", deepest);
    return made;
}

value *value_list_of(lowering *lowering, array_site *site, const value **items, size_t count)
{
    return value_with_items(lowering, &(value){.form = FORM_LIST, .count = count, .site = site}, items);
}

bool have_same_keys(const value *a, const value *b)
{
    for (size_t i = 0; i < a->count && a->count == b->count && a->keys != b->keys; i++)
        if (strcmp(a->keys[i].name, b->keys[i].name) != 0)
            return false;
    return a->count == b->count;
}

const value *find_form(const value *alternatives, bool (*is_wanted)(value_form))
{
    while (alternatives && !is_wanted(alternatives->form))
        alternatives = alternatives->next;
    return alternatives;
}

const value *value_alone(lowering *lowering, const value *alternative)
{
    if (!alternative->when)
        return alternative;
    value *copy = value_copy(lowering, alternative);
    copy->when = NULL;
    copy->next = NULL;
    return copy;
}

bool values_are_same(const value *a, const value *b)
{
    if (a == b || !a || !b)
        return a == b;
    if (!is_only(a, b->form) || b->next || a->op != b->op)
        return false;
    if (a->form == FORM_NUMBER)
        return a->was_real == b->was_real && a->dividend == b->dividend && a->divisor == b->divisor;
    return a->form == FORM_BOOLEAN || a->form == FORM_UNDEFINED;
}

bool value_holds_memory(const value *subject)
{
    for (; subject; subject = subject->next) {
        if (is_in_memory(subject))
            return true;
        for (size_t i = 0; has_items(subject) && i < subject->count; i++)
            if (value_holds_memory(subject->items[i]))
                return true;
    }
    return false;
}

/* Whether two alternatives differ in no more than their parts. */
static bool are_of_a_kind(const value *a, const value *b)
{
    if (a->form != b->form || a->is_pixel != b->is_pixel)
        return false;
    switch (a->form) {
    case FORM_BOOLEAN:
    case FORM_NUMBER: return true;
    case FORM_MEMORY:
    case FORM_RECORD_MEMORY: return a->site == b->site;
    case FORM_LIST: return a->count == b->count && typed_as(a) == typed_as(b);
    case FORM_RECORD: return have_same_keys(a, b);
    case FORM_FUNCTION: return a->function == b->function && a->closure == b->closure;
    default: return a->index == b->index && a->count == b->count;
    }
}

static const value *find_kind(const value *alternatives, const value *kind)
{
    while (alternatives && !are_of_a_kind(alternatives, kind))
        alternatives = alternatives->next;
    return alternatives;
}

/* The kinds of number, from narrowest to widest: whole, a quotient of two wholes, any real. */
static int generality(const value *number)
{
    return is_whole(number) ? number->was_real : number->dividend ? 2 : 3;
}

static void share_fate(lowering *lowering, array_site *a, array_site *b)
{
    if (!a || !b || (a = site_root(a)) == (b = site_root(b)))
        return;
    if (a->needs_memory || b->needs_memory) {
        require_memory(lowering, a);
        require_memory(lowering, b);
    }
    b->merged = a;
}

static const value *join_items(lowering *lowering, const value *a, const value *b)
{
    const value **items = a->items;

    share_fate(lowering, a->site, b->site);
    charge(lowering, a->count / 4);
    for (size_t i = 0; i < a->count; i++) {
        const value *item = value_join(lowering, a->items[i], b->items[i]);

        if (item == items[i])
            continue;
        if (items == a->items)
            items = ARENA_COPY(lowering->arena, const value *, a->items, a->count);
        items[i] = item;
    }
    return items == a->items ? a : value_with_items(lowering, a, items);
}

static const value *join_kind(lowering *lowering, const value *a, const value *b)
{
    switch (a->form) {
    case FORM_NUMBER: return generality(b) > generality(a) ? b : a;
    case FORM_RECORD:
    case FORM_LIST: return join_items(lowering, a, b);
    case FORM_RECORD_MEMORY:
    case FORM_MEMORY: return b->op && !a->op ? b : a;
    default: return a;
    }
}

const value *value_join(lowering *lowering, const value *a, const value *b)
{
    if (!a || !b || a == b)
        return a ? a : b;

    value_list kinds = {0};
    bool has_grown = false;
    if (!a->next && !b->next && are_of_a_kind(a, b))
        return join_kind(lowering, a, b);
    for (const value *kind = a; kind; kind = kind->next) {
        const value *match = find_kind(b, kind), *joined = match ? join_kind(lowering, kind, match) : kind;

        has_grown |= joined != kind;
        LIST_PUSH(lowering->arena, kinds, joined);
    }
    for (const value *kind = b; kind; kind = kind->next) {
        if (!find_kind(a, kind)) {
            has_grown = true;
            LIST_PUSH(lowering->arena, kinds, kind);
        }
    }
    if (!has_grown)
        return a;
    if (kinds.count > MAX_ALTERNATIVES)
        REFUSE(lowering, lowering->node, "this chooses among too many arrays: the limit is %d",
               MAX_ALTERNATIVES);

    const value *pattern = NULL;
    while (kinds.count) {
        value *kind = value_copy(lowering, kinds.items[--kinds.count]);
        kind->next = pattern;
        pattern = kind;
    }
    return pattern;
}

static void add_part(lowering *lowering, part_list *parts, ir_type type, ir_op *op)
{
    LIST_PUSH(lowering->arena, *parts, (part){type, op});
}

static void take_number_apart(lowering *lowering, const value *pattern, const value *source, part_list *parts)
{
    ir_op *op = !source ? NULL : is_whole(pattern) ? source->op : real_op(lowering, source);

    add_part(lowering, parts, pattern->op->type, op);
    if (!pattern->dividend)
        return;
    bool is_quotient = source && source->dividend;
    add_part(lowering, parts, IR_WHOLE, is_quotient ? source->dividend : source ? source->op : NULL);
    add_part(lowering, parts, IR_WHOLE,
             is_quotient ? source->divisor
             : source    ? whole_op(lowering, 1)
                         : NULL);
}

static void take_kind_apart(lowering *lowering, const value *kind, const value *source, part_list *parts)
{
    switch (kind->form) {
    case FORM_BOOLEAN: add_part(lowering, parts, IR_BOOL, source ? source->op : NULL); break;
    case FORM_NUMBER: take_number_apart(lowering, kind, source, parts); break;
    case FORM_SCATTER:
    case FORM_VIEW:
        for (size_t i = 0; i < kind->count; i++)
            add_part(lowering, parts, IR_WHOLE, source ? source->subscripts[i] : NULL);
        break;
    case FORM_RECORD:
    case FORM_LIST:
        charge(lowering, kind->count / 4);
        for (size_t i = 0; i < kind->count; i++)
            value_take_apart(lowering, kind->items[i], source ? source->items[i] : NULL, parts);
        break;
    case FORM_RECORD_MEMORY:
    case FORM_MEMORY:
        if (kind->op)
            add_part(lowering, parts, IR_WHOLE,
                     !source      ? NULL
                     : source->op ? source->op
                                  : whole_op(lowering, 0));
        break;
    default: break;
    }
}

void value_take_apart(lowering *lowering, const value *pattern, const value *source, part_list *parts)
{
    for (const value *kind = pattern; kind; kind = kind->next) {
        const value *match = find_kind(source, kind);

        if (pattern->next) {
            ir_op *when = match && match->when ? match->when : lowering->booleans[match != NULL]->op;
            add_part(lowering, parts, IR_BOOL, source ? when : NULL);
        }
        take_kind_apart(lowering, kind, match, parts);
    }
}

static value *assemble_kind(lowering *lowering, const value *kind, ir_op *const **ops)
{
    value *made;

    if (kind->form == FORM_BOOLEAN || kind->form == FORM_NUMBER) {
        made = value_of_op(lowering, *(*ops)++);
        made->was_real = kind->was_real;
        if (kind->dividend) {
            made->dividend = *(*ops)++;
            made->divisor = *(*ops)++;
        }
        return made;
    }
    made = value_copy(lowering, kind);
    made->when = NULL;
    made->next = NULL;
    made->is_stale = false;
    if (kind->form == FORM_VIEW || kind->form == FORM_SCATTER) {
        made->subscripts = ARENA_COPY(lowering->arena, ir_op *, *ops, kind->count);
        *ops += kind->count;
    } else if (is_in_memory(kind) && kind->op) {
        made->op = *(*ops)++;
    } else if (has_items(kind)) {
        made->table = NULL;
        made->items = ARENA_ARRAY(lowering->arena, const value *, kind->count);
        for (size_t i = 0; i < kind->count; i++)
            made->items[i] = value_assemble(lowering, kind->items[i], ops);
    }
    return made;
}

value *value_assemble(lowering *lowering, const value *pattern, ir_op *const **ops)
{
    value *first = NULL, *last = NULL;

    for (const value *kind = pattern; kind; kind = kind->next) {
        ir_op *when = pattern->next ? *(*ops)++ : NULL;
        value *made = assemble_kind(lowering, kind, ops);

        if (when && ir_is_const(when, 0) && (first || kind->next))
            continue;
        made->when = when;
        if (last)
            last->next = made;
        else
            first = made;
        last = made;
    }
    if (first && first == last)
        first->when = NULL;
    return first;
}

ir_op *part_op(lowering *lowering, part part)
{
    return part.op ? part.op : ir_const(lowering->builder, part.type, 0);
}

ir_op *select_op(lowering *lowering, ir_op *condition, ir_op *if_true, ir_op *if_false)
{
    ir_builder *builder = lowering->builder;

    if (if_true == if_false || condition->code == IR_CONST)
        return ir_is_const(condition, 0) ? if_false : if_true;
    if (if_true->type != IR_BOOL || (if_true->code != IR_CONST && if_false->code != IR_CONST))
        return ir_select(builder, condition, if_true, if_false);
    if (if_true->code == IR_CONST && if_false->code == IR_CONST)
        return if_true->integer ? condition : ir_not(builder, condition);
    if (if_true->code == IR_CONST)
        return if_true->integer ? ir_binary(builder, IR_OR, condition, if_false)
                                : ir_binary(builder, IR_AND, ir_not(builder, condition), if_false);
    return if_false->integer ? ir_binary(builder, IR_OR, ir_not(builder, condition), if_true)
                             : ir_binary(builder, IR_AND, condition, if_true);
}

const value *value_select(lowering *lowering, ir_op *condition, const value *if_true, const value *if_false)
{
    if (condition->code == IR_CONST)
        return condition->integer ? if_true : if_false;

    const value *pattern = value_join(lowering, if_true, if_false);
    part_list first = {0}, second = {0};
    value_take_apart(lowering, pattern, if_true, &first);
    value_take_apart(lowering, pattern, if_false, &second);

    ir_op **ops = ARENA_ARRAY(lowering->arena, ir_op *, first.count);
    for (size_t i = 0; i < first.count; i++) {
        ir_op *a = first.items[i].op, *b = second.items[i].op;
        ops[i] =
            a && b ? select_op(lowering, condition, a, b) : part_op(lowering, (a ? first : second).items[i]);
    }
    ir_op *const *cursor = ops;
    return value_assemble(lowering, pattern, &cursor);
}
