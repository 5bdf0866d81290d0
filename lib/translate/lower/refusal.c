/* Faults: those that refuse a kernel, the limits on its size, and the places where a run can fail. */
#include <string.h>

#include "translate/lower/lowering.h"
#include "translate/parse/diagnostic.h"

enum { LONGEST_CALL_CHAIN = 8, MOST_WARNINGS = 64 };

/* What happens in library.js is blamed on the user's call. */
static const token *users_token(const token *at, const frame **frame)
{
    for (; *frame && (*frame)->call && is_in_library((*frame)->function->token); *frame = (*frame)->caller)
        at = is_in_library(at) ? (*frame)->call->token : at;
    return at;
}

static void add_call_chain(text *out, const frame *frame)
{
    for (int shown = 0; frame && frame->caller && frame->caller->caller; frame = frame->caller) {
        const char *name = frame->function->name;

        if (is_in_library(frame->function->token))
            continue;
        if (shown++ == LONGEST_CALL_CHAIN) {
            text_add(out, "note: the calls that lead there are left out\n");
            return;
        }
        const struct frame *caller = frame->caller;
        const token *call = users_token(frame->call->token, &caller);
        text_add(out, "%s: note: in %s%s%s, called from here\n", diagnostic_place(out->arena, call),
                 name ? "'" : "", name ? name : "a function", name ? "'" : "");
        diagnostic_add_excerpt(out, call);
    }
}

__attribute__((format(printf, 3, 0))) static const char *format_refusal(lowering *lowering, const token *at,
                                                                        const char *format, va_list arguments)
{
    text notes = {.arena = lowering->arena};
    const frame *frame = lowering->frame;

    at = users_token(at, &frame);
    add_call_chain(&notes, frame);
    return diagnostic_format(lowering->arena, at, text_string(&notes), format, arguments);
}

static bool is_exhausted(const lowering *lowering)
{
    return lowering->steps > MAX_INLINED_SIZE || lowering->total_steps > MAX_LOWERING_STEPS ||
           lowering->arena->total_size > MAX_LOWERING_BYTES;
}

void refuse_as(lowering *lowering, arena_failure failure, const token *at, const char *format, ...)
{
    va_list arguments;

    /* The fault may lie in a guess that this round has already disproved. */
    if (lowering->has_learnt && !is_exhausted(lowering))
        longjmp(lowering->next_round, 1);
    if (lowering->deferred_refusal && !is_exhausted(lowering))
        arena_fail(lowering->arena, ARENA_BAD_KERNEL, "%s", lowering->deferred_refusal);
    va_start(arguments, format);
    const char *message = format_refusal(lowering, at, format, arguments);
    va_end(arguments);
    arena_fail(lowering->arena, failure, "%s", message);
}

const value *refuse_later(lowering *lowering, const syntax_node *at, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    if (!lowering->deferred_refusal)
        lowering->deferred_refusal = format_refusal(lowering, at->token, format, arguments);
    va_end(arguments);
    return lowering->undefined;
}

const char *root_name(const syntax_node *node)
{
    while (node->kind == NODE_SUBSCRIPT)
        node = node->left;
    return (node->kind == NODE_NAME || node->kind == NODE_MEMBER) && !is_in_library(node->token) ? node->name
                                                                                                 : NULL;
}

const char *describe(lowering *lowering, const syntax_node *node)
{
    const char *name = root_name(node);

    if (!name)
        return "this value";
    return arena_format(lowering->arena, node->kind == NODE_SUBSCRIPT ? "this element of '%s'" : "'%s'",
                        name);
}

void charge(lowering *lowering, size_t steps)
{
    lowering->steps += steps;
    lowering->total_steps += steps;
    if (is_exhausted(lowering))
        REFUSE(lowering, lowering->node,
               "the kernel is too large once its calls are inlined: the limit is about %d operations",
               MAX_INLINED_SIZE);
}

const syntax_node *descend(lowering *lowering, const syntax_node *node)
{
    const syntax_node *outer = lowering->node;

    lowering->node = node;
    charge(lowering, 1);
    if (++lowering->depth > MAX_INLINED_NESTING)
        REFUSE(lowering, node, "this is nested too deeply once calls are inlined: the limit is %d levels",
               MAX_INLINED_NESTING);
    return outer;
}

void ascend(lowering *lowering, const syntax_node *outer)
{
    lowering->depth--;
    lowering->node = outer;
}

void emit_check_of(lowering *lowering, ir_op *holds, ir_op *const *reported, size_t count, failure_site site)
{
    ir_op *args[1 + MOST_REPORTED] = {holds};
    const frame *frame = lowering->frame;

    if (ir_is_const(holds, 1))
        return;
    args[1] = whole_op(lowering, 0);
    for (size_t i = 0; i < count; i++)
        args[1 + i] = reported[i];
    ir_add(lowering->builder,
           &(ir_op){.code = IR_CHECK,
                    .integer = (int64_t)(lowering->translation->sites.count + lowering->sites.count),
                    .arg_count = 1 + (count ? count : 1),
                    .args = args});
    const token *at = users_token(lowering->node->token, &frame);
    LIST_PUSH(lowering->arena, lowering->sites, (pending_site){site, at, frame});
}

void emit_check(lowering *lowering, ir_op *holds, ir_op *reported, failure_site site)
{
    emit_check_of(lowering, holds, &reported, 1, site);
}

void emit_failure(lowering *lowering, ir_op *holds, const char *text)
{
    message_piece piece = {PIECE_TEXT, text, 0};

    emit_check_of(lowering, holds, NULL, 0,
                  (failure_site){.kind = SITE_MESSAGE,
                                 .message = {ARENA_COPY(lowering->arena, message_piece, &piece, 1), 1}});
}

void warn(lowering *lowering, const token *at, const char *format, ...)
{
    translation *translation = lowering->translation;
    const frame *frame = lowering->frame;
    text out = {.arena = lowering->arena};
    va_list arguments;

    if (!lowering->request->keeps_log || translation->warnings.count == MOST_WARNINGS)
        return;
    text_add(&out, "%s: warning: ", diagnostic_place(lowering->arena, users_token(at, &frame)));
    for (size_t i = 0; i < translation->warnings.count; i++)
        if (strncmp(translation->warnings.items[i], out.bytes, out.length) == 0)
            return;
    va_start(arguments, format);
    text_add_list(&out, format, arguments);
    va_end(arguments);
    LIST_PUSH(lowering->arena, translation->warnings, text_string(&out));
}

void publish_sites(lowering *lowering)
{
    for (size_t i = 0; i < lowering->sites.count; i++) {
        pending_site *pending = &lowering->sites.items[i];
        text excerpt = {.arena = lowering->arena};

        diagnostic_add_excerpt(&excerpt, pending->at);
        add_call_chain(&excerpt, pending->frame);
        pending->site.place = diagnostic_place(lowering->arena, pending->at);
        pending->site.excerpt = text_string(&excerpt);
        LIST_PUSH(lowering->arena, lowering->translation->sites, pending->site);
    }
}
