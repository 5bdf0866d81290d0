/* Calls. A function of the user's is inlined. */
#include <string.h>

#include "translate/lower/lowering.h"

const syntax_node *argument_node(const syntax_node *call, size_t position)
{
    return position < call->items.count ? call->items.items[position] : call;
}

/* `sum(i => sum(j => ...))` enters `sum` twice without recursing. So a function that is handed another
 * counts as recursive only once the same call comes round again. */
static void refuse_recursion(lowering *lowering, const value *callee, const syntax_node *call,
                             value_list arguments)
{
    bool takes_function = false;

    for (size_t i = 0; i < arguments.count; i++)
        takes_function |= arguments.items[i]->form == FORM_FUNCTION;
    for (const frame *active = lowering->frame; active; active = active->caller)
        if (active->function == callee->function && active->closure == callee->closure &&
            (!takes_function || active->call == call))
            REFUSE(lowering, call,
                   "%s is called from within itself: recursion is not supported, so use a loop",
                   describe(lowering, call->left));
}

static frame *callee_frame(lowering *lowering, const value *callee, const syntax_node *call)
{
    node_facts *facts = facts_of(lowering, call);

    if (!facts->callee || facts->callee->function != callee->function ||
        facts->callee->closure != callee->closure) {
        facts->callee = frame_create(lowering, callee->function, callee->closure);
        facts->callee->caller = lowering->frame;
        facts->callee->call = call;
    }
    return facts->callee;
}

static void bind_parameter(lowering *lowering, const syntax_node *parameter, value_list arguments,
                           size_t position)
{
    value_list rest = {0};

    if (parameter->kind != NODE_SPREAD) {
        bind_pattern(lowering, parameter,
                     position < arguments.count ? arguments.items[position] : lowering->undefined, true);
        return;
    }
    for (size_t i = position; i < arguments.count; i++)
        LIST_PUSH(lowering->arena, rest, arguments.items[i]);
    bind_pattern(lowering, parameter->left, make_array(lowering, parameter, rest), true);
}

static const value *run_body(lowering *lowering, frame *frame, value_list arguments)
{
    const syntax_function *function = frame->function;

    frame->first_jump = lowering->jumps.count;
    jump_open(lowering, NULL, NODE_RETURN, &frame->returned);
    for (size_t i = 0; i < function->parameters.count; i++)
        bind_parameter(lowering, function->parameters.items[i], arguments, i);
    scope_enter(lowering, function->scope);
    lower_statements(lowering, function->body.items, function->body.count, function->scope);

    const value *result = lowering->undefined;
    if (frame->result.value)
        result = value_select(lowering, frame->returned.value->op, frame->result.value, result);
    if (result->is_stale) {
        value *fresh = value_copy(lowering, result);
        fresh->is_stale = false;
        result = fresh;
    }
    slot_write(lowering, &frame->result, NULL);
    jump_close(lowering);
    return result;
}

const value *call_function(lowering *lowering, const value *callee, const syntax_node *call,
                           value_list arguments)
{
    refuse_recursion(lowering, callee, call, arguments);
    frame *frame = lowering->frame = callee_frame(lowering, callee, call);
    const value *result = run_body(lowering, frame, arguments);

    lowering->frame = frame->caller;
    if (lowering->is_in_kernel)
        record_call(lowering, callee, call, result);
    return result;
}

static const value *call_native(lowering *lowering, size_t index, const syntax_node *call,
                                value_list arguments)
{
    const native_function *native = &lowering->request->natives[index];
    ir_op **operands = ARENA_ARRAY(lowering->arena, ir_op *, arguments.count);
    bool needs_fp64 = native->result == ELEMENT_F64;

    if (lowering->request->device.kind == DEVICE_C_LOOP)
        refuse_as(lowering, ARENA_UNSUPPORTED, call->token,
                  "'%s' is a native OpenCL C function, which the C loop cannot run: "
                  "add a JavaScript helper of the same name for it to use",
                  native->name);
    if (arguments.count != native->parameter_count)
        REFUSE(lowering, call, "the native function '%s' takes %zu argument%s, but is given %zu",
               native->name, native->parameter_count, native->parameter_count == 1 ? "" : "s",
               arguments.count);
    for (size_t i = 0; i < arguments.count; i++) {
        const value *number = to_number(lowering, arguments.items[i], argument_node(call, i));

        operands[i] = element_op(lowering, native->parameters[i], number);
        needs_fp64 |= native->parameters[i] == ELEMENT_F64;
    }
    if (needs_fp64 && !lowering->request->device.has_fp64)
        refuse_as(lowering, ARENA_UNSUPPORTED, call->token,
                  "the native function '%s' needs double precision (fp64), which this device lacks",
                  native->name);
    return value_of_element(lowering,
                            ir_add(lowering->builder, &(ir_op){.code = IR_NATIVE,
                                                               .type = ir_register_type(native->result),
                                                               .integer = (int64_t)index,
                                                               .arg_count = arguments.count,
                                                               .args = operands}));
}

static bool is_builtin(const value *callee, builtin which)
{
    return is_only(callee, FORM_BUILTIN) && callee->index == which;
}

static const value *call_value(lowering *lowering, const value *callee, const syntax_node *call,
                               value_list arguments)
{
    if (callee->next)
        REFUSE(lowering, call,
               "a function cannot be chosen at run time: call each one in a branch of its own");
    if (is_builtin(callee, BUILTIN_ARRAY))
        return construct_array(lowering, call, arguments, NULL);
    if (callee->form == FORM_TYPED)
        return construct_typed(lowering, callee->index, call, arguments);
    if (call->kind == NODE_NEW)
        REFUSE(lowering, call, "classes are not supported: 'new' makes only Array and typed arrays");
    if (is_builtin(callee, BUILTIN_COLOR))
        return call_color(lowering, call, arguments);
    switch (callee->form) {
    case FORM_FUNCTION: return call_function(lowering, callee, call, arguments);
    case FORM_MATH: return call_math(lowering, callee->index, call, arguments);
    case FORM_NATIVE: return call_native(lowering, callee->index, call, arguments);
    default:
        REFUSE(lowering, call, "%s is not a function%s", describe(lowering, call->left),
               is_array_form(callee->form) ? ": an array's subscript goes in square brackets" : "");
    }
}

/* Array(n).fill(v) is one step, so that the array never holds the NaN of `undefined`. */
static bool is_filled_as_made(const syntax_node *call)
{
    const syntax_node *receiver = call->left->left;

    return strcmp(call->left->name, "fill") == 0 &&
           (receiver->kind == NODE_CALL || receiver->kind == NODE_NEW) && receiver->left->kind == NODE_NAME &&
           !receiver->left->declaration && strcmp(receiver->left->name, "Array") == 0 &&
           call->items.count == 1 && call->items.items[0]->kind != NODE_SPREAD;
}

/* NULL if arrays have no such method. */
static const value *call_method(lowering *lowering, const value *array, const syntax_node *call)
{
    if (strcmp(call->left->name, "fill") == 0) {
        array_fill(lowering, array, call, lower_items(lowering, call));
        return array;
    }
    const value *method = library_value(lowering, "array$", call->left->name);
    if (!method)
        return NULL;
    value_list given = lower_items(lowering, call), arguments = {0};
    LIST_PUSH(lowering->arena, arguments, array);
    for (size_t i = 0; i < given.count; i++)
        LIST_PUSH(lowering->arena, arguments, given.items[i]);
    return call_function(lowering, method, call, arguments);
}

/* Those that take strings, or that are no user's, lower their own arguments. */
static const value *call_lowered(lowering *lowering, const value *callee, const syntax_node *call)
{
    if (is_builtin(callee, BUILTIN_LOG) || is_builtin(callee, BUILTIN_ASSERT)) {
        call_console(lowering, (builtin)callee->index, call);
        return lowering->undefined;
    }
    if (is_only(callee, FORM_BUILTIN) && callee->index >= BUILTIN_FIRST_INTRINSIC)
        return call_intrinsic(lowering, callee->index - BUILTIN_FIRST_INTRINSIC, call);
    return call_value(lowering, callee, call, lower_items(lowering, call));
}

const value *lower_call(lowering *lowering, const syntax_node *node)
{
    const syntax_node *receiver = node->left->left;

    if (node->left->kind != NODE_MEMBER)
        return call_lowered(lowering, lower_expression(lowering, node->left), node);
    if (is_filled_as_made(node)) {
        value_list arguments = lower_items(lowering, receiver);
        return construct_array(lowering, receiver, arguments,
                               lower_expression(lowering, node->items.items[0]));
    }
    const value *object = lower_expression(lowering, receiver);
    bool has_members = object->form == FORM_BUILTIN || find_form(object, is_record_form);
    const value *result = has_members ? NULL : call_method(lowering, object, node);
    return result ? result : call_lowered(lowering, read_member(lowering, object, node->left), node);
}
