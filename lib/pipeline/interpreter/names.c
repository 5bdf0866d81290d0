/* Finds a misspelt name before the run, and not hours into it. */
#include <string.h>

#include "pipeline/host.h"
#include "translate/parse/diagnostic.h"

/* Any function of the source may be added to a kernel, which then calls it by its name. */
static bool is_known(const syntax_program *program, const char *name)
{
    if (builtin_find(host_globals, name).kind != HOST_UNSET || strcmp(name, "undefined") == 0 ||
        strcmp(name, "Uint8ClampedArray") == 0)
        return true;
    for (size_t i = 0; i < program->functions.count; i++)
        if (program->functions.items[i]->name && strcmp(program->functions.items[i]->name, name) == 0)
            return true;
    return false;
}

_Noreturn static void refuse_name(host *host, const syntax_node *use)
{
    suggestion suggestion = {.wanted = use->name};

    host->node = use;
    if (builtin_find(math_members, use->name).kind != HOST_UNSET)
        host_fail(host, "unknown name '%s'; did you mean 'Math.%s'?", use->name, use->name);
    for (const syntax_scope *scope = use->scope; scope; scope = scope->parent)
        for (size_t i = 0; i < scope->declarations.count; i++)
            suggestion_consider(&suggestion, scope->declarations.items[i]->name);
    for (const host_builtin *global = host_globals; global->name; global++)
        suggestion_consider(&suggestion, global->name);
    host_fail(host, "unknown name '%s'%s", use->name, suggestion_text(host->arena, &suggestion));
}

/* The context's helpers may define any name, so with those a name is checked only when it is reached. */
void host_check_names(host *host)
{
    gpucl_context *context = host->pipeline->context;
    const syntax_program *program = host->pipeline->program;

    context_lock(context);
    bool has_library = context->library.source_count || context->library.native_count;
    context_unlock(context);
    for (size_t i = 0; i < program->items.count && !has_library; i++) {
        const node_list *uses = &program->items.items[i]->uses;

        for (size_t j = 0; j < uses->count; j++)
            if (!uses->items[j]->declaration && !is_known(program, uses->items[j]->name))
                refuse_name(host, uses->items[j]);
    }
}
