/* The built-in names, and the members of `this` and of arrays. */
#include <math.h>
#include <string.h>

#include "translate/lower/lowering.h"
#include "translate/parse/diagnostic.h"

/* The objects come first. */
static const char *const plain_globals[] = {"Math",     "Array",      "Complex",   "Number", "console",
                                            "Infinity", "NaN",        "undefined", "isNaN",  "isFinite",
                                            "Error",    "RangeError", "TypeError"};
enum {
    GLOBAL_INFINITY = BUILTIN_CONSOLE - BUILTIN_MATH + 1,
    GLOBAL_NAN,
    GLOBAL_UNDEFINED,
    GLOBAL_IS_NAN,
    GLOBAL_IS_FINITE,
    FIRST_TYPED_GLOBAL = sizeof plain_globals / sizeof *plain_globals
};

const char *global_name(size_t index)
{
    return index < FIRST_TYPED_GLOBAL ? plain_globals[index] : typed_array_name(index - FIRST_TYPED_GLOBAL);
}

bool is_error_name(const char *name)
{
    for (size_t i = GLOBAL_IS_FINITE + 1; i < FIRST_TYPED_GLOBAL; i++)
        if (strcmp(plain_globals[i], name) == 0)
            return true;
    return false;
}

const value *find_global(lowering *lowering, const syntax_node *use)
{
    const char *name = use->name;
    size_t added = use->token->source->is_pipeline ? find_added(lowering->request, name) : 0;

    if (is_in_library(use->token))
        return *name == '$' ? find_intrinsic(lowering, name) : find_builtin(lowering, use);
    if (added)
        return seen_at(lowering, added);
    for (size_t i = 0; i < lowering->request->native_count; i++)
        if (strcmp(lowering->request->natives[i].name, name) == 0)
            return value_new(lowering, FORM_NATIVE, i);
    return find_builtin(lowering, use);
}

const value *find_builtin(lowering *lowering, const syntax_node *use)
{
    const char *name = use->name;
    size_t index = 0;

    while (global_name(index) && strcmp(global_name(index), name) != 0)
        index++;
    if (!global_name(index) && strcmp(name, "gpu") == 0)
        REFUSE(lowering, use, "'%s' belongs to the pipeline, and cannot be used in a kernel", name);
    if (!global_name(index))
        refuse_unknown_name(lowering, use);
    if (is_error_name(name))
        REFUSE(lowering, use, "an error can only be thrown where it is made: throw new %s(\"text\")", name);
    if (index < GLOBAL_INFINITY)
        return value_new(lowering, FORM_BUILTIN, BUILTIN_MATH + index);
    switch (index) {
    case GLOBAL_IS_NAN:
    case GLOBAL_IS_FINITE: return library_value(lowering, "global$", name);
    case GLOBAL_INFINITY: return value_constant(lowering, INFINITY);
    case GLOBAL_NAN: return value_constant(lowering, NAN);
    case GLOBAL_UNDEFINED: return lowering->undefined;
    default: return value_new(lowering, FORM_TYPED, index - FIRST_TYPED_GLOBAL);
    }
}

/* The position of a one-letter name among `letters`, or -1. */
static int letter_position(const char *letters, const char *name)
{
    const char *found = name[1] ? NULL : strchr(letters, name[0]);
    return found ? (int)(found - letters) : -1;
}

int pixel_channel(const value *object, const char *name)
{
    for (; object; object = object->next)
        if (is_array_form(object->form) && !object->is_pixel)
            return -1;
    return letter_position("rgba", name);
}

static const value *this_member(lowering *lowering, const syntax_node *member)
{
    static const char *const names[] = {[BUILTIN_THREAD] = "thread",
                                        [BUILTIN_OUTPUT] = "output",
                                        [BUILTIN_CONSTANTS] = "constants",
                                        [BUILTIN_SCATTER] = "scatter",
                                        [BUILTIN_COLOR] = "color"};
    suggestion suggestion = {.wanted = member->name};

    for (size_t i = BUILTIN_THREAD; i <= BUILTIN_COLOR; i++)
        if (strcmp(names[i], member->name) == 0)
            return value_new(lowering, FORM_BUILTIN, i);
    for (size_t i = BUILTIN_THREAD; i <= BUILTIN_COLOR; i++)
        suggestion_consider(&suggestion, names[i]);
    REFUSE(lowering, member, "'this' has no member '%s'%s", member->name,
           suggestion.best ? suggestion_text(lowering->arena, &suggestion)
                           : ": it has thread, output, constants, scatter and color");
}

static const value *axis_member(lowering *lowering, builtin object, const syntax_node *member)
{
    int axis = letter_position("xyz", member->name);

    if (axis < 0)
        REFUSE(lowering, member, "this.%s has no member '%s': it has x, y and z",
               object == BUILTIN_THREAD ? "thread" : "output", member->name);
    if (object == BUILTIN_THREAD && !lowering->is_in_kernel)
        REFUSE(lowering, member, "this.thread belongs to a cell, so it cannot be used outside the kernel");
    return object == BUILTIN_THREAD ? thread_value(lowering, axis) : extent_value(lowering, axis);
}

static const value *constant_member(lowering *lowering, const syntax_node *member)
{
    const translate_request *request = lowering->request;
    suggestion suggestion = {.wanted = member->name};

    if (request->seen)
        return seen_constant(lowering, member);
    for (size_t i = lowering->argument_count; i < request->input_count; i++)
        if (strcmp(request->inputs[i].constant_name, member->name) == 0)
            return input_value(lowering, i);
    for (size_t i = lowering->argument_count; i < request->input_count; i++)
        suggestion_consider(&suggestion, request->inputs[i].constant_name);
    REFUSE(lowering, member, "unknown constant '%s': the kernel was not given one of that name%s",
           member->name, suggestion_text(lowering->arena, &suggestion));
}

static const value *library_member(lowering *lowering, builtin object, const syntax_node *member)
{
    const char *owner = plain_globals[object - BUILTIN_MATH],
               *prefix = arena_format(lowering->arena, "%s$", owner);
    const value *found = library_value(lowering, prefix, member->name);

    if (!found)
        REFUSE(lowering, member, "%s has no member '%s' that a kernel can use: it has %s", owner,
               member->name, library_names(lowering, prefix));
    return found;
}

static const value *console_member(lowering *lowering, const syntax_node *member)
{
    bool is_log = strcmp(member->name, "log") == 0;

    if (!is_log && strcmp(member->name, "assert") != 0)
        REFUSE(lowering, member, "console has no member '%s' that a kernel can use: it has log and assert",
               member->name);
    return value_new(lowering, FORM_BUILTIN, is_log ? BUILTIN_LOG : BUILTIN_ASSERT);
}

static const value *builtin_member(lowering *lowering, const value *object, const void *context)
{
    const syntax_node *member = context;

    switch (object->index) {
    case BUILTIN_ARRAY:
    case BUILTIN_COMPLEX:
    case BUILTIN_NUMBER: return library_member(lowering, (builtin)object->index, member);
    case BUILTIN_CONSOLE: return console_member(lowering, member);
    case BUILTIN_SCATTER: return scatter_member(lowering, member);
    case BUILTIN_THIS: return this_member(lowering, member);
    case BUILTIN_THREAD:
    case BUILTIN_OUTPUT: return axis_member(lowering, (builtin)object->index, member);
    case BUILTIN_CONSTANTS: return constant_member(lowering, member);
    case BUILTIN_MATH: return math_member(lowering, member);
    default: REFUSE(lowering, member, "the member '%s' is not supported", member->name);
    }
}

const value *find_global_member(lowering *lowering, const syntax_node *full_name)
{
    const char *dot = strchr(full_name->name, '.');
    syntax_node owner = *full_name, member = *full_name;

    owner.name =
        dot ? arena_format(lowering->arena, "%.*s", (int)(dot - full_name->name), full_name->name) : "Math";
    member.name = dot ? dot + 1 : full_name->name;
    return builtin_member(lowering, find_builtin(lowering, &owner), &member);
}

static const value *member_if_defined(lowering *lowering, const value *object, const void *member)
{
    return object->form == FORM_BUILTIN ? builtin_member(lowering, object, member) : lowering->undefined;
}

static bool is_builtin_form(value_form form)
{
    return form == FORM_BUILTIN;
}

const value *read_member(lowering *lowering, const value *object, const syntax_node *member)
{
    const syntax_node *at = member->kind == NODE_MEMBER ? member->left : member;
    bool has_array = find_form(object, is_array_form) != NULL;

    if (find_form(object, is_builtin_form))
        return for_each_case(lowering, object, member_if_defined, member);
    bool is_length = strcmp(member->name, "length") == 0;
    if (!is_length && !object->next && is_flat_view(lowering, object) &&
        lowering->request->inputs[object->index].layout.is_complex)
        return read_member(lowering, read_view(lowering, object), member);
    if (find_form(object, is_record_form) && has_array)
        REFUSE(lowering, member, "%s may be a record or an array: use each in a branch of its own",
               describe(lowering, at));
    if (find_form(object, is_record_form) || (is_only(object, FORM_UNDEFINED) && !is_length))
        return record_member(lowering, object, member, at);
    if (is_length)
        return find_form(object, is_scatter_form) ? scatter_length(lowering, object)
                                                  : array_length(lowering, object, at);
    int channel = pixel_channel(object, member->name);
    if (channel >= 0)
        return array_element(lowering, object, whole_op(lowering, channel), at);

    suggestion suggestion = {.wanted = member->name};
    suggestion_consider(&suggestion, "length");
    if (has_array && letter_position("rgba", member->name) >= 0)
        REFUSE(lowering, member, "only a pixel of an image has the member '%s'", member->name);
    if (has_array)
        REFUSE(lowering, member,
               "the member '%s' is not supported: an array has length, and methods to call: fill, %s%s",
               member->name, library_names(lowering, "array$"),
               suggestion_text(lowering->arena, &suggestion));
    return refuse_later(lowering, member, "%s has no member '%s' that a kernel can use",
                        describe(lowering, at), member->name);
}
