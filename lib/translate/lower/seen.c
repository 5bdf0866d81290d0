/* A pipeline's kernel is a closure. Its free names get their values from the request, in frames that stand
 * for the functions around it. Those frames are outside the kernel, so it can only read them. */
#include <string.h>

#include "translate/lower/lowering.h"
#include "translate/parse/diagnostic.h"

/* The lists are by a seen value's place, but for `input_names`. */
typedef struct surroundings {
    syntax_function holder; /* has a node for each value, since a local array belongs to a node */
    syntax_node *nodes;
    frame *frame, **closures; /* by a function's first part */
    const value **values;
    const char **input_names;
} surroundings;

/* Sizes are told apart by their inputs' names, so those must differ. */
static void name_input(lowering *lowering, const seen_value *input)
{
    const char **names = lowering->surroundings->input_names, *name = input->name ? input->name : "element";

    for (size_t i = 0; i < lowering->request->input_count; i++) {
        if (names[i] && strcmp(names[i], name) == 0) {
            name = arena_format(lowering->arena, "%s#%zu", name, input->index);
            i = SIZE_MAX;
        }
    }
    names[input->index] = arena_format(lowering->arena, "%s", name);
}

void surroundings_create(lowering *lowering)
{
    arena *arena = lowering->arena;
    const translate_request *request = lowering->request;
    surroundings *made = lowering->surroundings = ARENA_NEW(arena, surroundings);

    made->holder.node_count = request->seen_count;
    made->nodes = ARENA_ARRAY(arena, syntax_node, request->seen_count);
    made->frame = frame_create(lowering, &made->holder, NULL);
    made->closures = ARENA_ARRAY(arena, frame *, request->seen_count);
    made->values = ARENA_ARRAY(arena, const value *, request->seen_count);
    made->input_names = ARENA_ARRAY(arena, const char *, request->input_count);
    for (size_t i = 0; i < request->seen_count; i++) {
        made->nodes[i] = (syntax_node){.kind = NODE_ARRAY,
                                       .token = lowering->kernel->token,
                                       .index = i,
                                       .name = request->seen[i].builtin};
        if (request->seen[i].kind == SEEN_INPUT)
            name_input(lowering, &request->seen[i]);
    }
}

static frame *frames_around(lowering *lowering, const syntax_function *function)
{
    const syntax_function *outer = function->scope->parent->function;
    return outer->scope->parent ? frame_create(lowering, outer, frames_around(lowering, outer))
                                : lowering->top_frames[0];
}

static const value *lower_function(lowering *lowering, const seen_value *seen)
{
    value *made = value_new(lowering, FORM_FUNCTION, 0);

    made->function = lowering->programs[0]->functions.items[seen->index];
    made->closure = lowering->top_frames[0];
    if (seen->part_count == 0)
        return made;
    frame **closure = &lowering->surroundings->closures[seen->first_part];
    made->closure = *closure = *closure ? *closure : frames_around(lowering, made->function);
    return made;
}

static const value *lower_seen_record(lowering *lowering, size_t index)
{
    const seen_value *seen = &lowering->request->seen[index];
    const char **names = ARENA_ARRAY(lowering->arena, const char *, seen->part_count);

    for (size_t i = 0; i < seen->part_count; i++)
        names[i] = arena_format(lowering->arena, "%s", lowering->request->seen[seen->first_part + i].name);
    return make_record(lowering, &lowering->surroundings->nodes[index], names,
                       &lowering->surroundings->values[seen->first_part], seen->part_count);
}

static const value *lower_seen(lowering *lowering, size_t index)
{
    const seen_value *seen = &lowering->request->seen[index];
    value_list items = {0};

    switch (seen->kind) {
    case SEEN_NUMBER: return value_constant(lowering, seen->number);
    case SEEN_BOOLEAN: return lowering->booleans[seen->number != 0];
    case SEEN_INPUT: return input_value(lowering, seen->index);
    case SEEN_LIST:
        for (size_t i = 0; i < seen->part_count; i++)
            LIST_PUSH(lowering->arena, items, seen_at(lowering, seen->first_part + i));
        return make_array(lowering, &lowering->surroundings->nodes[index], items);
    case SEEN_RECORD:
        return index < SEEN_ROOT_COUNT ? lowering->undefined : lower_seen_record(lowering, index);
    case SEEN_FUNCTION: return lower_function(lowering, seen);
    case SEEN_GLOBAL: return find_builtin(lowering, &lowering->surroundings->nodes[index]);
    case SEEN_MATH: return find_global_member(lowering, &lowering->surroundings->nodes[index]);
    case SEEN_HOST_ONLY: return value_new(lowering, FORM_BUILTIN, BUILTIN_HOST_ONLY);
    default: return lowering->undefined;
    }
}

bool is_seen_declaration(const lowering *lowering, const syntax_declaration *declaration)
{
    return declaration->scope->function->token->source == lowering->request->sources;
}

static void bind_free_names(lowering *lowering, size_t index)
{
    const value *function = seen_at(lowering, index);
    const node_list *names = &function->function->free_names;

    lowering->frame = function->closure;
    for (size_t i = 0; i < names->count; i++) {
        const syntax_declaration *declaration = names->items[i]->declaration;
        const value *seen = seen_at(lowering, lowering->request->seen[index].first_part + i);

        if (!declaration || !is_seen_declaration(lowering, declaration))
            continue;
        if ((seen->form == FORM_LIST || seen->form == FORM_MEMORY) && !seen->site->name)
            seen->site->name = declaration->name;
        slot_write(lowering, slot_of(lowering, declaration), seen);
    }
}

void lower_surroundings(lowering *lowering)
{
    const translate_request *request = lowering->request;

    lowering->frame = lowering->surroundings->frame;
    for (size_t i = request->seen_count; i-- > 0;)
        lowering->surroundings->values[i] = lower_seen(lowering, i);
    for (size_t i = 0; i < request->seen_count; i++)
        if (request->seen[i].kind == SEEN_FUNCTION)
            bind_free_names(lowering, i);
    lowering->frame = lowering->top_frames[0];
}

const value *seen_at(const lowering *lowering, size_t index)
{
    return lowering->surroundings->values[index];
}

const char *seen_input_name(const lowering *lowering, size_t input)
{
    return lowering->surroundings->input_names[input];
}

size_t find_seen_member(const translate_request *request, size_t record, const char *key)
{
    const seen_value *seen = &request->seen[record];

    for (size_t i = seen->first_part; i < seen->first_part + seen->part_count; i++)
        if (request->seen[i].name && strcmp(request->seen[i].name, key) == 0)
            return i;
    return 0;
}

size_t find_added(const translate_request *request, const char *name)
{
    return request->seen ? find_seen_member(request, SEEN_ADDED, name) : 0;
}

const value *seen_constant(lowering *lowering, const syntax_node *member)
{
    const seen_value *seen = lowering->request->seen;
    size_t found = find_seen_member(lowering->request, SEEN_CONSTANTS, member->name);
    suggestion suggestion = {.wanted = member->name};

    if (found)
        return require_usable(lowering, seen_at(lowering, found), member);
    for (size_t i = 0; i < seen[SEEN_CONSTANTS].part_count; i++)
        suggestion_consider(&suggestion, seen[seen[SEEN_CONSTANTS].first_part + i].name);
    REFUSE(lowering, member, "unknown constant '%s': the kernel was not given one of that name%s",
           member->name, suggestion_text(lowering->arena, &suggestion));
}

const value *require_usable(lowering *lowering, const value *found, const syntax_node *at)
{
    if (found->form == FORM_BUILTIN && found->index == BUILTIN_HOST_ONLY)
        REFUSE(lowering, at,
               "a kernel cannot use '%s': kernels, strings and `gpu` belong to the pipeline, as does a "
               "variable that has no value yet",
               at->name);
    return found;
}
