/* Picks the function that a source is run by. */
#include "translate/parse/diagnostic.h"
#include "translate/parse/parser.h"

typedef LIST(top_item *) item_list;

/* As in `const run = gpu.createPipeline(...).setConstants(...)`. */
static bool makes_pipeline(const syntax_node *declarator)
{
    const syntax_node *call = declarator && declarator->left->kind == NODE_NAME ? declarator->right : NULL;

    for (; call && call->kind == NODE_CALL && call->left->kind == NODE_MEMBER; call = call->left->left)
        if (strcmp(call->left->name, "createPipeline") == 0 ||
            strcmp(call->left->name, "combineKernels") == 0)
            return call->token->source->is_pipeline;
    return false;
}

static bool is_callable(const top_item *item)
{
    return item->function || makes_pipeline(item->declarator);
}

static const char *name_of(const top_item *item)
{
    return item->function ? item->function->name : item->declarator->left->name;
}

static const token *start_of(const top_item *item)
{
    return item->function ? item->function->token : item->declarator->token;
}

static top_item *find_named(const syntax_program *program, const char *name)
{
    const syntax_declaration *declaration = scope_find(program, program->top.scope, name);

    if (declaration)
        return is_callable(declaration->item) ? declaration->item : NULL;
    for (size_t i = 0; i < program->items.count; i++) {
        top_item *item = program->items.items[i];
        if (item->is_anonymous && item->function->name && strcmp(item->function->name, name) == 0)
            return item;
    }
    return NULL;
}

/* The anonymous functions, or else those that nothing mentions. */
static item_list find_candidates(arena *arena, const syntax_program *program, bool anonymous)
{
    item_list candidates = {0};

    for (size_t i = 0; i < program->items.count; i++) {
        top_item *item = program->items.items[i];
        if (anonymous ? item->is_anonymous : is_callable(item) && !item->is_mentioned)
            LIST_PUSH(arena, candidates, item);
    }
    return candidates;
}

_Noreturn static void refuse_unknown(arena *arena, const syntax_program *program, const char *wanted,
                                     const char *role)
{
    const syntax_scope *top = program->top.scope;
    suggestion suggestion = {.wanted = wanted};

    for (size_t i = 0; i < top->declarations.count; i++)
        suggestion_consider(&suggestion, top->declarations.items[i]->name);
    arena_fail(arena, ARENA_BAD_ARGUMENT, "%s has no function called '%s' to be the %s%s",
               program->top.token->source->name, wanted, role, suggestion_text(arena, &suggestion));
}

top_item *choose_entry(arena *arena, const syntax_program *program, const char *wanted)
{
    const char *role = program->top.token->source->is_pipeline ? "pipeline" : "kernel";
    const parser reporter = {.arena = arena};
    top_item *named = find_named(program, wanted ? wanted : "kernel");

    if (wanted && !named)
        refuse_unknown(arena, program, wanted, role);
    item_list candidates = find_candidates(arena, program, true);
    if (named && (wanted || !candidates.count))
        return named;
    if (candidates.count > 1)
        parser_fail(&reporter, start_of(candidates.items[1]),
                    "more than one function has no name, so which is the %s? Name the others", role);
    if (!candidates.count)
        candidates = find_candidates(arena, program, false);
    if (!candidates.count)
        parser_fail(&reporter, program->top.token,
                    "there is no %s here: expected a function that nothing else calls", role);
    if (candidates.count > 1)
        parser_fail(
            &reporter, start_of(candidates.items[1]),
            "cannot tell which function is the %s, as nothing calls '%s' or '%s': choose one by name, "
            "or call it 'kernel'",
            role, name_of(candidates.items[0]), name_of(candidates.items[1]));
    return candidates.items[0];
}

const char *argument_count_fault(arena *arena, const syntax_function *entry, size_t given)
{
    size_t most = entry->parameters.count, least = most;

    if (most && entry->parameters.items[most - 1]->kind == NODE_SPREAD) {
        least--;
        most = SIZE_MAX;
    }
    while (least && entry->parameters.items[least - 1]->kind == NODE_DEFAULT)
        least--;
    if (given >= least && given <= most)
        return NULL;
    size_t wanted = given < least ? least : most;
    const char *bound = given < least ? "at least " : "at most ";
    return arena_format(arena, "takes %s%zu argument%s, but was given %zu", least == most ? "" : bound,
                        wanted, wanted == 1 ? "" : "s", given);
}
