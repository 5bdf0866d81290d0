/* How a run fails, and the words for it. */
#include <string.h>

#include "cluster/state.h"
#include "os/float_environment.h"
#include "pipeline/host.h"
#include "translate/parse/diagnostic.h"

enum { LONGEST_CALL_CHAIN = 4 };

static void add_call_chain(const host *host, text *out)
{
    int shown = 0;

    for (const activation *each = host->activation; each && each->call; each = each->caller) {
        const char *name = each->function->name;

        if (shown++ == LONGEST_CALL_CHAIN) {
            text_add(out, "note: the calls that lead there are left out\n");
            return;
        }
        text_add(out, "%s: note: in %s%s%s, called from here\n",
                 diagnostic_place(out->arena, each->call->token), name ? "'" : "", name ? name : "a function",
                 name ? "'" : "");
        diagnostic_add_excerpt(out, each->call->token);
    }
}

_Noreturn static void unwind(host *host, gpucl_status status, const char *message)
{
    host->status = status;
    arena_fail(host->arena, ARENA_BAD_KERNEL, "%s", message);
}

__attribute__((format(printf, 2, 0))) static const char *format_failure(host *host, const char *format,
                                                                        va_list arguments)
{
    text notes = {.arena = host->arena};

    add_call_chain(host, &notes);
    return diagnostic_format(host->arena, host->node->token, text_string(&notes), format, arguments);
}

void host_fail(host *host, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *message = format_failure(host, format, arguments);
    va_end(arguments);
    unwind(host, GPUCL_ERROR_KERNEL, message);
}

void host_fail_as(host *host, gpucl_status status, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *message = format_failure(host, format, arguments);
    va_end(arguments);
    unwind(host, status, message);
}

/* A message that has a place of its own, in a kernel, keeps it. */
void host_check(host *host, gpucl_status status)
{
    text out = {.arena = host->arena};

    if (status == GPUCL_OK)
        return;
    if (!strstr(gpucl_last_error(), ": error: "))
        host_fail_as(host, status, "%s", gpucl_last_error());
    text_add(&out, "%s\n%s: note: in this call\n", gpucl_last_error(),
             diagnostic_place(host->arena, host->node->token));
    diagnostic_add_excerpt(&out, host->node->token);
    out.bytes[out.length - 1] = '\0';
    unwind(host, status, out.bytes);
}

void host_check_callback(host *host, gpucl_status status)
{
    float_environment_reset();
    /* The other ranks' callbacks may have succeeded, so this one must not queue runs that they still hold. */
    if (host->cluster && status != GPUCL_OK)
        host->cluster->is_halted = true;
    host_check(host, status);
}

void host_check_logging(host *host, gpucl_status status)
{
    gpucl_pipeline *pipeline = host->pipeline;

    if (pipeline->waiting_lines.next != &pipeline->waiting_lines) {
        /* The callback may call gpucl, and so replace the message. */
        const char *message = status == GPUCL_OK ? NULL : arena_format(host->arena, "%s", gpucl_last_error());

        host_check_callback(host, pipeline_give_lines(pipeline));
        if (message)
            gpucl_set_last_error(status, message);
    }
    host_check(host, status);
}

void host_finish_calls(host *host)
{
    context_lock_and_flush(host->pipeline->context);
    host_check_calls(host, true);
}

static void check_all_ranks(host *host, bool waits)
{
    cluster *cluster = host->cluster;

    if (!waits && !cluster->is_halted)
        return;
    context_lock(cluster->context);
    gpucl_status status = context_leave(cluster->context, cluster_check(cluster));
    if (status != GPUCL_OK)
        unwind(host, status, gpucl_last_error());
}

void host_check_calls(host *host, bool waits)
{
    if (host->cluster) {
        check_all_ranks(host, waits);
        return;
    }
    gpucl_context *context = host->pipeline->context;
    gpucl_status status = host->is_unsettled ? context_enter(context) : GPUCL_OK;

    if (host->is_unsettled && status == GPUCL_OK) {
        if (waits && history_is_unsettled(&context->failures, &host->history))
            status = context_await(context, &host->history);
        if (status == GPUCL_OK)
            status = history_report(&context->failures, &host->history);
        host->is_unsettled = context->flush || history_is_unsettled(&context->failures, &host->history);
        status = context_leave(context, status);
    }
    if (status != GPUCL_OK)
        unwind(host, status, gpucl_last_error());
}

const char *host_kind_name(host_value value)
{
    static const char *const names[] = {
        [HOST_UNSET] = "undefined", [HOST_UNDEFINED] = "undefined", [HOST_BOOLEAN] = "a boolean",
        [HOST_NUMBER] = "a number", [HOST_STRING] = "a string",     [HOST_LIST] = "a list",
        [HOST_ARRAY] = "an array",  [HOST_PENDING] = "a number",    [HOST_KERNEL] = "a kernel",
        [HOST_PROGRAM] = NULL};

    return names[value.kind] ? names[value.kind] : host_is_function(value) ? "a function" : "an object";
}

const char *host_describe(host *host, const syntax_node *node)
{
    const syntax_node *root = node;

    while (root->kind == NODE_SUBSCRIPT)
        root = root->left;
    if (root->kind != NODE_NAME && root->kind != NODE_MEMBER)
        return "this value";
    return arena_format(host->arena, root == node ? "'%s'" : "this part of '%s'", root->name);
}
