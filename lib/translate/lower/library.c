/* Finds the functions of library.js, and does for them what the dialect cannot say. */
#include <string.h>

#include "translate/lower/lowering.h"

extern const char library_js[];

static const source_text library_source = {.name = "library.js", .text = library_js, .first_line = 1};

bool is_in_library(const token *at)
{
    return at->source == &library_source;
}

static const syntax_scope *library_scope(lowering *lowering)
{
    if (!lowering->library) {
        lowering->library_program = parse_program(lowering->arena, &library_source);
        lowering->library = frame_create(lowering, &lowering->library_program->top, NULL);
    }
    return lowering->library_program->top.scope;
}

const value *library_value(lowering *lowering, const char *prefix, const char *name)
{
    const syntax_scope *scope = library_scope(lowering);
    const syntax_declaration *found =
        scope_find(lowering->library_program, scope, arena_format(lowering->arena, "%s%s", prefix, name));

    if (!found || !found->function)
        return found ? lower_expression(lowering, found->item->declarator->right) : NULL;
    value *function = value_new(lowering, FORM_FUNCTION, 0);
    function->function = found->function;
    function->closure = lowering->library;
    return function;
}

const char *library_names(lowering *lowering, const char *prefix)
{
    const syntax_scope *scope = library_scope(lowering);
    text names = {.arena = lowering->arena};

    for (size_t i = 0; i < scope->declarations.count; i++)
        if (strncmp(scope->declarations.items[i]->name, prefix, strlen(prefix)) == 0)
            text_add(&names, "%s%s", names.length ? ", " : "",
                     scope->declarations.items[i]->name + strlen(prefix));
    return text_string(&names);
}

const syntax_node *users_node(const lowering *lowering)
{
    const syntax_node *node = lowering->node;

    for (const frame *frame = lowering->frame; frame->call && is_in_library(node->token);
         frame = frame->caller)
        node = frame->call;
    return node;
}

/* As an argument of the user's call, for a message. */
static const syntax_node *users_argument(const lowering *lowering)
{
    return argument_node(users_node(lowering), 0);
}

static bool is_number(const lowering *lowering, const value *alternative)
{
    return alternative->form == FORM_NUMBER || alternative->form == FORM_UNDEFINED ||
           is_flat_view(lowering, alternative);
}

static const value *test_number(lowering *lowering, const value *alternative, const void *context)
{
    (void)context;
    return lowering->booleans[is_number(lowering, alternative)];
}

static const value *number_or_zero(lowering *lowering, const value *alternative, const void *context)
{
    (void)context;
    return is_number(lowering, alternative) ? to_number(lowering, alternative, users_argument(lowering))
                                            : value_constant(lowering, 0);
}

static const value *test_array(lowering *lowering, const value *alternative, const void *context)
{
    (void)context;
    return lowering->booleans[is_array_form(alternative->form)];
}

static const value *complex_part(lowering *lowering, const value *alternative, const void *key)
{
    const syntax_node *at = users_argument(lowering);
    bool is_real_part = strcmp(key, "re") == 0;

    if (is_flat_view(lowering, alternative))
        return for_each_case(lowering, read_view(lowering, alternative), complex_part, key);
    if (is_record_form(alternative->form)) {
        alternative = record_member(lowering, alternative,
                                    &(syntax_node){.kind = NODE_MEMBER, .token = at->token, .name = key}, at);
    } else if (!is_real_part) {
        alternative = value_constant(lowering, 0);
    }
    return value_of_op(lowering, real_op(lowering, to_number(lowering, alternative, at)));
}

static const value *require_local(lowering *lowering, const value *alternative, const void *context)
{
    (void)context;
    if (alternative->form == FORM_VIEW)
        REFUSE(lowering, lowering->node,
               "'%s' is read-only, so it cannot be sorted or reversed: copy it first, with slice()",
               input_name(lowering, alternative->index));
    return lowering->undefined;
}

static const value *require_typed(lowering *lowering, const value *alternative, const void *context)
{
    (void)context;
    if (is_array_form(alternative->form) && !typed_as(alternative))
        REFUSE(
            lowering, lowering->node,
            "sort() needs a comparator, such as (a, b) => a - b: without one, JavaScript sorts an array that "
            "is not typed as strings");
    return lowering->undefined;
}

static const value *finish_array(lowering *lowering, const value *array, const void *context)
{
    (void)context;
    return construct_filled(lowering, lowering->node, array);
}

/* Those with a handler take one argument, and treat each of its alternatives. */
static const struct {
    const char *name;
    case_handler *handle;
    const char *context;
} intrinsics[] = {{"$isNumber", test_number, NULL},
                  {"$number", number_or_zero, NULL},
                  {"$isArray", test_array, NULL},
                  {"$re", complex_part, "re"},
                  {"$im", complex_part, "im"},
                  {"$requireLocal", require_local, NULL},
                  {"$requireTyped", require_typed, NULL},
                  {"$filled", finish_array, NULL},
                  {"$empty", NULL, NULL},       /* (model, length) */
                  {"$emptySlice", NULL, NULL}}; /* (model, length, start, end) */

const value *find_intrinsic(lowering *lowering, const char *name)
{
    for (size_t i = 0; i < sizeof intrinsics / sizeof *intrinsics; i++)
        if (strcmp(intrinsics[i].name, name) == 0)
            return value_new(lowering, FORM_BUILTIN, BUILTIN_FIRST_INTRINSIC + i);
    return NULL;
}

const value *call_intrinsic(lowering *lowering, size_t index, const syntax_node *call)
{
    value_list given = lower_items(lowering, call);

    if (intrinsics[index].handle)
        return for_each_case(lowering, given.items[0], intrinsics[index].handle, intrinsics[index].context);
    return construct_empty(lowering, call, given.items[0],
                           given.count > 2
                               ? slice_length(lowering, given.items[1], given.items[2], given.items[3])
                               : static_length(lowering, given.items[1], call));
}
