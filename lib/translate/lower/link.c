/* Picks the kernel, and binds the names in all that it can reach: across sources, through aliases, and to
 * native and built-in functions. */
#include <string.h>

#include "translate/lower/lowering.h"
#include "translate/parse/diagnostic.h"

typedef LIST(top_item *) item_list;

static syntax_declaration *find_top(const lowering *lowering, const char *name)
{
    /* A pipeline's top level has run on the host, where helpers cannot see it. */
    for (size_t i = lowering->request->seen ? 1 : 0; i < lowering->request->source_count; i++) {
        syntax_declaration *found = scope_find(lowering->programs[i], lowering->programs[i]->top.scope, name);
        if (found)
            return found;
    }
    return NULL;
}

static bool is_native(const translate_request *request, const char *name)
{
    for (size_t i = 0; i < request->native_count; i++)
        if (strcmp(request->natives[i].name, name) == 0)
            return true;
    return false;
}

static bool is_global(const char *name)
{
    for (size_t i = 0; global_name(i); i++)
        if (strcmp(global_name(i), name) == 0)
            return true;
    return false;
}

/* An alias may name another. Stops after as many steps as there are aliases, in case they form a ring. */
static const char *follow_aliases(const translate_request *request, const char *name)
{
    for (size_t step = 0; step < request->alias_count; step++) {
        size_t i = 0;

        while (i < request->alias_count && strcmp(request->aliases[i].name, name) != 0)
            i++;
        if (i == request->alias_count)
            break;
        name = request->aliases[i].function;
    }
    return name;
}

static void consider_scope(suggestion *suggestion, const syntax_scope *scope)
{
    for (size_t i = 0; i < scope->declarations.count; i++)
        suggestion_consider(suggestion, scope->declarations.items[i]->name);
}

static const char *suggest(const lowering *lowering, const char *name, const syntax_scope *scope)
{
    const translate_request *request = lowering->request;
    suggestion suggestion = {.wanted = name};

    for (size_t i = 0; scope && math_member_name(i); i++)
        if (strcmp(math_member_name(i), name) == 0)
            return arena_format(lowering->arena, "; did you mean 'Math.%s'?", name);
    for (size_t i = lowering->argument_count; scope && i < request->input_count; i++)
        if (strcmp(request->inputs[i].constant_name, name) == 0)
            return arena_format(lowering->arena, "; did you mean 'this.constants.%s'?", name);
    if (scope &&
        (strcmp(name, "thread") == 0 || strcmp(name, "output") == 0 || strcmp(name, "constants") == 0))
        return arena_format(lowering->arena, "; did you mean 'this.%s'?", name);

    for (const syntax_scope *outer = scope; outer; outer = outer->parent)
        consider_scope(&suggestion, outer);
    for (size_t i = 0; i < request->source_count; i++)
        consider_scope(&suggestion, lowering->programs[i]->top.scope);
    for (size_t i = 0; scope && i < request->alias_count; i++)
        suggestion_consider(&suggestion, request->aliases[i].name);
    for (size_t i = 0; scope && i < request->native_count; i++)
        suggestion_consider(&suggestion, request->natives[i].name);
    for (size_t i = 0; scope && global_name(i); i++)
        suggestion_consider(&suggestion, global_name(i));
    return suggestion_text(lowering->arena, &suggestion);
}

static void bind_use(lowering *lowering, syntax_node *use)
{
    const translate_request *request = lowering->request;
    const char *name = follow_aliases(request, use->name);

    /* A pipeline's own names and added functions hide the context's helpers and native functions. */
    if (use->token->source->is_pipeline && (use->declaration || find_added(request, name)))
        return;
    if (name != use->name || !use->declaration)
        use->declaration = find_top(lowering, name);
    if (is_native(request, name) && (request->device.kind != DEVICE_C_LOOP || !use->declaration)) {
        use->declaration = NULL;
        use->name = arena_format(lowering->arena, "%s", name);
    }
}

/* A module that nothing declares stands for the top level, so `module.name` becomes a use of `name`. */
static syntax_node *resolve_import(const lowering *lowering, const syntax_program *program, syntax_node *use)
{
    syntax_node *member = use->import;

    if (!member || use->token->source->is_pipeline || use->declaration || find_top(lowering, use->name) ||
        is_global(use->name))
        return use;
    member->kind = NODE_NAME;
    member->left = NULL;
    member->scope = use->scope;
    member->declaration = scope_find(program, program->top.scope, member->name);
    return member;
}

static void bind_uses(lowering *lowering, const syntax_program *program)
{
    for (size_t i = 0; i < program->items.count; i++) {
        top_item *item = program->items.items[i];

        for (size_t j = 0; j < item->uses.count; j++) {
            syntax_node *use = item->uses.items[j] = resolve_import(lowering, program, item->uses.items[j]);
            syntax_declaration *own = use->declaration;

            bind_use(lowering, use);
            if (own && own->item != item)
                own->item->is_mentioned = true;
            if (use->declaration && use->declaration->item != item)
                use->declaration->item->is_mentioned = true;
        }
    }
}

static void check_aliases(lowering *lowering)
{
    for (size_t i = 0; i < lowering->request->alias_count; i++) {
        const function_alias *alias = &lowering->request->aliases[i];
        const char *name = follow_aliases(lowering->request, alias->name);

        if (!find_top(lowering, name) && !is_native(lowering->request, name))
            arena_fail(lowering->arena, ARENA_BAD_ARGUMENT,
                       "the alias '%s' is for an unknown function, '%s'%s", alias->name, name,
                       suggest(lowering, name, NULL));
    }
}

static const syntax_declaration *find_sub_kernel(lowering *lowering, const char *given)
{
    const char *name = follow_aliases(lowering->request, given);
    syntax_declaration *found = find_top(lowering, name);

    if (is_native(lowering->request, name))
        arena_fail(lowering->arena, ARENA_BAD_ARGUMENT,
                   "the native function '%s' cannot be a sub-kernel: call it from a JavaScript one", name);
    if (!found)
        arena_fail(lowering->arena, ARENA_BAD_ARGUMENT,
                   "unknown sub-kernel: no top-level function is called '%s'%s", name,
                   suggest(lowering, name, NULL));
    found->item->is_mentioned = true;
    return found;
}

static void reach(lowering *lowering, item_list *reached, top_item *item)
{
    if (!item->is_reached)
        LIST_PUSH(lowering->arena, *reached, item);
    item->is_reached = true;
}

/* A top-level declarator may fill another's table, so a source that is used at all runs them all. */
static void reach_declarators(lowering *lowering, item_list *reached, const top_item *used)
{
    const token *at = used->function ? used->function->token : used->declarator->token;
    syntax_program *program = lowering->programs[at->source - lowering->request->sources];

    for (size_t i = 0; !program->is_reached && i < program->items.count; i++)
        if (!program->items.items[i]->function)
            reach(lowering, reached, program->items.items[i]);
    program->is_reached = true;
}

static void reach_all(lowering *lowering, item_list reached)
{
    for (size_t i = 0; i < reached.count; i++) {
        const top_item *item = reached.items[i];

        reach_declarators(lowering, &reached, item);

        for (size_t j = 0; j < item->uses.count; j++) {
            const syntax_node *use = item->uses.items[j];

            if (use->declaration)
                reach(lowering, &reached, use->declaration->item);
            else if (!is_global(use->name) && !is_native(lowering->request, use->name))
                refuse_unknown_name(lowering, use);
        }
    }
}

/* The pipeline has run its own top level, and checked its own names. Only helpers remain to be reached. */
static void link_seen(lowering *lowering)
{
    const translate_request *request = lowering->request;
    const syntax_program *program = lowering->programs[0];
    item_list reached = {0};

    lowering->kernel = program->functions.items[request->seen[SEEN_KERNEL].index];
    for (size_t i = 0; i < request->seen_count; i++) {
        if (request->seen[i].kind != SEEN_FUNCTION)
            continue;
        const node_list *names = &program->functions.items[request->seen[i].index]->free_names;
        for (size_t j = 0; j < names->count; j++)
            if (names->items[j]->declaration && !is_seen_declaration(lowering, names->items[j]->declaration))
                reach(lowering, &reached, names->items[j]->declaration->item);
    }
    reach_all(lowering, reached);
}

void refuse_unknown_name(lowering *lowering, const syntax_node *use)
{
    REFUSE(lowering, use, "unknown name '%s'%s", use->name, suggest(lowering, use->name, use->scope));
}

const char *sub_kernel_name(const translate_request *request, size_t index)
{
    return index < request->output_count ? request->outputs[index].function : request->bins_function;
}

void link_program(lowering *lowering)
{
    const translate_request *request = lowering->request;
    item_list reached = {0};

    lowering->programs = ARENA_ARRAY(lowering->arena, syntax_program *, request->source_count);
    for (size_t i = 0; i < request->source_count; i++)
        lowering->programs[i] = parse_program(lowering->arena, &request->sources[i]);
    check_aliases(lowering);
    for (size_t i = 0; i < request->source_count; i++)
        bind_uses(lowering, lowering->programs[i]);
    if (request->seen) {
        link_seen(lowering);
        return;
    }
    for (size_t i = 0; i < lowering->recorded_count; i++)
        if (sub_kernel_name(request, i))
            lowering->sub_kernel_names[i] = find_sub_kernel(lowering, sub_kernel_name(request, i));
    top_item *kernel = choose_entry(lowering->arena, lowering->programs[0], request->kernel_name);
    lowering->kernel = kernel->function;
    reach(lowering, &reached, kernel);
    for (size_t i = 0; i < lowering->recorded_count; i++)
        if (lowering->sub_kernel_names[i])
            reach(lowering, &reached, lowering->sub_kernel_names[i]->item);
    reach_all(lowering, reached);
}
