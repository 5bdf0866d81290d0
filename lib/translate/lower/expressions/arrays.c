/* What can be done with any array, whether it is a view, a list or in memory. */
#include <math.h>

#include "translate/lower/lowering.h"

typedef struct array_visit {
    case_handler *handle;
    const void *context;
    const syntax_node *at;
} array_visit;

typedef struct access {
    const syntax_node *at;
    ir_op *subscript;
    const value *stored, *start, *end;
} access;

static failure_site local_site(const syntax_node *at, int64_t length)
{
    const char *name = root_name(at);
    return (failure_site){
        .kind = SITE_SUBSCRIPT, .array_name = name ? name : "a local array", .limit = length};
}

/* Reading a variable that holds no array yet fails the run, as reading an empty array does. */
static const value *visit_alternative(lowering *lowering, const value *alternative, const void *context)
{
    const array_visit *visit = context;

    if (is_array_form(alternative->form))
        return visit->handle(lowering, alternative, visit->context);
    emit_check(lowering, lowering->booleans[false]->op, whole_op(lowering, 0), local_site(visit->at, 0));
    return NULL;
}

const value *for_each_array(lowering *lowering, const value *subject, const syntax_node *at,
                            case_handler *handle, const void *context)
{
    static const char *const descriptions[] = {
        [FORM_UNDEFINED] = "undefined",    [FORM_BOOLEAN] = "a boolean",
        [FORM_NUMBER] = "a number",        [FORM_RECORD] = "a record",
        [FORM_RECORD_MEMORY] = "a record", [FORM_SCATTER] = "a scatter, which cannot be read",
        [FORM_BUILTIN] = "an object",      [FORM_NATIVE] = NULL};

    if (!find_form(subject, is_array_form))
        return refuse_later(
            lowering, lowering->node, "%s is %s, not an array, so it has no subscripts or length",
            describe(lowering, at), descriptions[subject->form] ? descriptions[subject->form] : "a function");
    const value *result =
        for_each_case(lowering, subject, visit_alternative, &(array_visit){handle, context, at});
    return result ? result : lowering->undefined;
}

int64_t known_length(const lowering *lowering, const value *array)
{
    if (array->form == FORM_VIEW)
        return lowering->request->inputs[array->index].layout.shape[array->count];
    return array->form == FORM_LIST ? (int64_t)array->count : array->site->length;
}

static const value *length_of(lowering *lowering, const value *array, const void *context)
{
    (void)context;
    return array->form == FORM_VIEW ? view_length(lowering, array)
                                    : value_constant(lowering, (double)known_length(lowering, array));
}

const value *array_length(lowering *lowering, const value *array, const syntax_node *at)
{
    return for_each_array(lowering, array, at, length_of, NULL);
}

/* Returns whether the subscript can be in range. */
static bool check_local_subscript(lowering *lowering, const value *array, const access *access)
{
    int64_t length = known_length(lowering, array);
    ir_op *fits = length ? in_range(lowering, access->subscript, whole_op(lowering, length))
                         : lowering->booleans[false]->op;

    emit_check(lowering, fits, access->subscript, local_site(access->at, length));
    return !ir_is_const(fits, 0);
}

static const value *element_of(lowering *lowering, const value *array, const void *context)
{
    const access *access = context;

    if (array->form == FORM_VIEW)
        return view_element(lowering, array, access->subscript);
    bool can_fit = check_local_subscript(lowering, array, access);
    if (!known_length(lowering, array))
        return NULL;
    ir_op *subscript = can_fit ? access->subscript : whole_op(lowering, 0);
    return (array->form == FORM_LIST ? list_element : memory_load)(lowering, array, subscript);
}

const value *array_element(lowering *lowering, const value *array, ir_op *subscript, const syntax_node *at)
{
    return for_each_array(lowering, array, at, element_of, &(access){.at = at, .subscript = subscript});
}

bool prepare_write(lowering *lowering, const value *target, const syntax_node *at)
{
    if (target->form == FORM_VIEW)
        REFUSE(lowering, lowering->node,
               "cannot write to '%s': arguments and constants are read-only, and a cell returns its value",
               input_name(lowering, target->index));
    if (has_items(target))
        require_memory(lowering, target->site);
    else if (target->site->is_top_level && lowering->is_in_kernel)
        REFUSE(lowering, lowering->node,
               "cannot write to %s: %s from outside the kernel is read-only, as all cells share it",
               describe(lowering, at), target->form == FORM_MEMORY ? "an array" : "a record");
    return is_in_memory(target);
}

static const value *store_in(lowering *lowering, const value *array, const void *context)
{
    const access *access = context;

    if (prepare_write(lowering, array, access->at) && check_local_subscript(lowering, array, access))
        memory_store(lowering, array, access->subscript, as_stored(lowering, array->site, access->stored));
    return NULL;
}

void array_store(lowering *lowering, const value *array, ir_op *subscript, const value *stored,
                 const syntax_node *at)
{
    for_each_array(lowering, array, at, store_in,
                   &(access){.at = at, .subscript = subscript, .stored = stored});
}

/* An argument of fill() as a subscript: negative ones count from the end, and NaN is 0. */
static ir_op *fill_limit(lowering *lowering, const value *limit, int64_t length, int64_t otherwise)
{
    ir_builder *builder = lowering->builder;
    ir_op *zero = whole_op(lowering, 0), *end = whole_op(lowering, length);

    if (is_only(limit, FORM_UNDEFINED))
        return whole_op(lowering, otherwise);
    ir_op *given = rounded(lowering, IR_TRUNC, to_number(lowering, limit, lowering->node))->op;
    ir_op *from_end = ir_binary(builder, IR_MAX, ir_binary(builder, IR_ADD, given, end), zero);
    ir_op *is_positive = ir_binary(builder, IR_LT, zero, given);
    ir_op *from_start = select_op(lowering, is_positive, ir_binary(builder, IR_MIN, given, end), zero);
    return select_op(lowering, ir_binary(builder, IR_LT, given, zero), from_end, from_start);
}

static const value *fill_in(lowering *lowering, const value *array, const void *context)
{
    const access *access = context;

    if (!prepare_write(lowering, array, access->at))
        return NULL;
    int64_t length = array->site->length;
    ir_op *first = fill_limit(lowering, access->start, length, 0);
    ir_op *end = fill_limit(lowering, access->end, length, length);
    memory_fill(lowering, array, first, ir_binary(lowering->builder, IR_SUB, end, first),
                as_stored(lowering, array->site, access->stored));
    return NULL;
}

void array_fill(lowering *lowering, const value *array, const syntax_node *call, value_list arguments)
{
    while (arguments.count < 3)
        LIST_PUSH(lowering->arena, arguments, lowering->undefined);
    access access = {call->left->left, NULL, arguments.items[0], arguments.items[1], arguments.items[2]};
    for_each_array(lowering, array, access.at, fill_in, &access);
}

void array_spread(lowering *lowering, const value *array, const syntax_node *at, value_list *items)
{
    int64_t length = is_array_form(array->form) ? known_length(lowering, array) : -1;

    for (const value *each = array->next; each; each = each->next) {
        if (!is_array_form(each->form))
            continue;
        if (length >= 0 && length != known_length(lowering, each))
            REFUSE(lowering, at, "the length of %s must be the same for every cell", describe(lowering, at));
        length = known_length(lowering, each);
    }
    if (length < 0)
        array_length(lowering, array, at);
    for (int64_t i = 0; i < length; i++) {
        charge(lowering, 2);
        ir_op *subscript = whole_op(lowering, i);
        LIST_PUSH(lowering->arena, *items,
                  is_only(array, FORM_VIEW) ? view_part(lowering, array, subscript)
                                            : array_element(lowering, array, subscript, at));
    }
}
