/* Making local arrays: literals, Array and the typed arrays. */
#include <math.h>

#include "translate/lower/lowering.h"

typedef struct typed_array {
    const char *name;
    element_type element;
    bool clamps;
} typed_array;

static const typed_array typed_arrays[] = {
    {"Float32Array", ELEMENT_F32, false},    {"Float64Array", ELEMENT_F64, false},
    {"Int8Array", ELEMENT_I8, false},        {"Uint8Array", ELEMENT_U8, false},
    {"Int16Array", ELEMENT_I16, false},      {"Uint16Array", ELEMENT_U16, false},
    {"Int32Array", ELEMENT_I32, false},      {"Uint32Array", ELEMENT_U32, false},
    {"Uint8ClampedArray", ELEMENT_U8, true},
};

const char *typed_array_name(size_t index)
{
    return index < sizeof typed_arrays / sizeof *typed_arrays ? typed_arrays[index].name : NULL;
}

/* To the nearest of 0 to 255, with halves going to the even one. */
static const value *clamp_to_byte(lowering *lowering, const value *number)
{
    ir_builder *builder = lowering->builder;
    const value *clamped = extreme(lowering, IR_MAX, number, value_constant(lowering, 0));

    clamped = extreme(lowering, IR_MIN, clamped, value_constant(lowering, 255));
    const value *nearest = rounded(lowering, IR_ROUND, clamped);
    if (is_whole(clamped))
        return nearest;
    ir_op *excess = real_op(lowering, apply_arithmetic(lowering, OP_SUBTRACT, nearest, clamped));
    ir_op *is_half = ir_binary(builder, IR_EQ, excess, ir_const(builder, lowering->real, 0.5));
    const value *odd = apply_arithmetic(lowering, OP_REMAINDER, nearest, value_constant(lowering, 2));
    return value_select(lowering, is_half, apply_arithmetic(lowering, OP_SUBTRACT, nearest, odd), nearest);
}

const value *as_stored(lowering *lowering, const array_site *site, const value *source)
{
    const typed_array *typed = site->typed;

    if (!typed)
        return source;
    const value *number = to_number(lowering, source, lowering->node);
    if (element_is_float(typed->element))
        return typed->element == ELEMENT_F32 ? rounded_to_single(lowering, number) : number;
    if (typed->clamps)
        number = clamp_to_byte(lowering, number);
    return value_of_element(lowering, element_op(lowering, typed->element, number));
}

static array_site *site_of(lowering *lowering, const syntax_node *node)
{
    node_facts *facts = facts_of(lowering, node);

    if (!facts->site)
        facts->site = ARENA_NEW(lowering->arena, array_site);
    facts->site->is_top_level = !lowering->is_in_kernel;
    return facts->site;
}

const value *make_array(lowering *lowering, const syntax_node *node, value_list items)
{
    array_site *site = site_of(lowering, node);
    const value *pattern = NULL;

    for (size_t i = 0; i < items.count; i++)
        items.items[i] = as_stored(lowering, site, items.items[i]);
    if (!site_root(site)->needs_memory) {
        site->made_items = items.items;
        return value_list_of(lowering, site, items.items, items.count);
    }
    for (size_t i = 0; i < items.count; i++)
        pattern = value_join(lowering, pattern, items.items[i]);
    const value *array = memory_allocate(lowering, site, (int64_t)items.count, pattern);
    for (size_t i = 0; i < items.count; i++)
        memory_store(lowering, array, whole_op(lowering, (int64_t)i), items.items[i]);
    return array;
}

static const value *make_filled(lowering *lowering, const syntax_node *call, int64_t length,
                                const value *filler)
{
    if (length <= LONGEST_WRITTEN_OUT) {
        value_list items = {0};

        while ((int64_t)items.count < length)
            LIST_PUSH(lowering->arena, items, filler);
        return make_array(lowering, call, items);
    }
    const value *array = memory_allocate(lowering, site_of(lowering, call), length, filler);
    memory_fill(lowering, array, whole_op(lowering, 0), whole_op(lowering, length), filler);
    return array;
}

const value *construct_array(lowering *lowering, const syntax_node *call, value_list arguments,
                             const value *filler)
{
    if (arguments.count == 1 && !is_array_form(arguments.items[0]->form))
        return make_filled(lowering, call,
                           static_length(lowering, arguments.items[0], argument_node(call, 0)),
                           filler ? filler : value_constant(lowering, NAN));
    return filler ? make_filled(lowering, call, (int64_t)arguments.count, filler)
                  : make_array(lowering, call, arguments);
}

static const value *copy_to_typed(lowering *lowering, const syntax_node *call, const value *source)
{
    const syntax_node *at = argument_node(call, 0);
    value_list items = {0};

    if (source->form == FORM_LIST || source->next || known_length(lowering, source) <= LONGEST_WRITTEN_OUT) {
        array_spread(lowering, source, at, &items);
        return make_array(lowering, call, items);
    }
    int64_t length = static_length(lowering, array_length(lowering, source, at), at);
    const value *array = memory_allocate(lowering, site_of(lowering, call), length, NULL);
    memory_copy(lowering, array, source, at);
    return array;
}

const value *construct_empty(lowering *lowering, const syntax_node *call, const value *model, int64_t length)
{
    array_site *site = site_of(lowering, call);

    model = find_form(model, is_array_form);
    site->typed = model ? typed_as(model) : NULL;
    for (; model; model = find_form(model->next, is_array_form))
        if (typed_as(model) != site->typed)
            REFUSE(
                lowering, call,
                "this array's type depends on the cell, and so would its copy's: use Array.from() instead");
    site->is_being_filled = true;
    return memory_allocate(lowering, site, length, NULL);
}

/* A short one that nothing writes to becomes a list, so that a loop can store it anywhere. */
const value *construct_filled(lowering *lowering, const syntax_node *call, const value *array)
{
    array_site *site = site_of(lowering, call), *filled = array->site;
    value_list items = {0};

    filled->is_being_filled = false;
    if (site_root(site)->needs_memory || filled->length > LONGEST_SELECTED ||
        value_holds_memory(filled->element))
        return array;
    array_spread(lowering, array, call, &items);
    site->typed = filled->typed;
    return value_list_of(lowering, site, items.items, items.count);
}

const value *construct_typed(lowering *lowering, size_t index, const syntax_node *call, value_list arguments)
{
    if (call->kind != NODE_NEW)
        REFUSE(lowering, call, "%s needs 'new' before it", typed_arrays[index].name);
    if (arguments.count > 1)
        REFUSE(lowering, call, "%s takes one argument here: a length, or an array to copy",
               typed_arrays[index].name);
    site_of(lowering, call)->typed = &typed_arrays[index];
    if (arguments.count && is_array_form(arguments.items[0]->form))
        return copy_to_typed(lowering, call, arguments.items[0]);
    int64_t length =
        arguments.count ? static_length(lowering, arguments.items[0], argument_node(call, 0)) : 0;
    return make_filled(lowering, call, length, value_constant(lowering, 0));
}
