/* console.log(), console.assert() and `throw`. Their text stays on the host, and a cell gives the numbers. */
#include <string.h>

#include "translate/lower/lowering.h"

typedef struct message_writer {
    lowering *lowering;
    LIST(message_piece) pieces;
    LIST(ir_op *) numbers;
} message_writer;

static void add_text(message_writer *writer, const char *text)
{
    LIST_PUSH(writer->lowering->arena, writer->pieces, (message_piece){PIECE_TEXT, text, 0});
}

static void add_number(message_writer *writer, piece_kind kind, ir_op *op)
{
    lowering *lowering = writer->lowering;

    if (writer->numbers.count == MAX_LOGGED_NUMBERS)
        REFUSE(lowering, lowering->node, "this shows too many numbers: the limit is %d", MAX_LOGGED_NUMBERS);
    LIST_PUSH(lowering->arena, writer->pieces, (message_piece){kind, NULL, 0});
    LIST_PUSH(lowering->arena, writer->numbers,
              op->type == IR_BOOL ? ir_convert(lowering->builder, IR_WHOLE, op) : op);
}

static void add_value(message_writer *writer, const value *shown, bool is_joined);

static void add_items(message_writer *writer, const value *shown, bool is_joined)
{
    bool is_record = shown->form == FORM_RECORD;

    is_joined &= !is_record;
    add_text(writer, is_joined ? "" : is_record ? "{" : "[");
    for (size_t i = 0; i < shown->count; i++) {
        size_t place = is_record ? written_key(shown, i) : i;

        add_text(writer, i == 0 ? "" : is_joined ? "," : ", ");
        if (is_record)
            add_text(writer, arena_format(writer->lowering->arena, "%s: ", shown->keys[place].name));
        add_value(writer, shown->items[place], is_joined);
    }
    add_text(writer, is_joined ? "" : is_record ? "}" : "]");
}

static void add_alternative(message_writer *writer, const value *shown, bool is_joined)
{
    lowering *lowering = writer->lowering;
    text constant = {.arena = lowering->arena};

    charge(lowering, 1);
    if (has_items(shown)) {
        add_items(writer, shown, is_joined);
    } else if (shown->form == FORM_BOOLEAN) {
        add_number(writer, PIECE_BOOLEAN, shown->op);
    } else if (shown->form != FORM_NUMBER || shown->op->code == IR_CONST) {
        shown = to_number(lowering, value_alone(lowering, shown), lowering->node);
        text_add_number(&constant, shown->op->number, shown->op->type == IR_F32);
        add_text(writer, text_string(&constant));
    } else {
        add_number(writer, is_whole(shown) ? PIECE_WHOLE : PIECE_REAL, shown->op);
    }
}

/* A template joins an array's elements with commas. */
static void add_value(message_writer *writer, const value *shown, bool is_joined)
{
    for (const value *each = shown; each; each = each->next) {
        size_t condition = writer->pieces.count;

        if (shown->next)
            add_number(writer, PIECE_CONDITION, each->when);
        add_alternative(writer, each, is_joined);
        if (shown->next)
            writer->pieces.items[condition].hides = writer->pieces.count - condition - 1;
    }
}

static bool is_text(const syntax_node *node)
{
    for (; node->kind == NODE_BINARY && node->op == OP_ADD; node = node->left)
        if (is_text(node->right))
            return true;
    return node->kind == NODE_STRING || node->kind == NODE_TEMPLATE;
}

static void add_expression(message_writer *writer, const syntax_node *node, bool is_joined)
{
    lowering *lowering = writer->lowering;
    const syntax_node *outer = descend(lowering, node);
    value_list spread = {0};

    if (node->kind == NODE_STRING) {
        add_text(writer, node->name);
    } else if (node->kind == NODE_TEMPLATE) {
        for (size_t i = 0; i < node->items.count; i++)
            add_expression(writer, node->items.items[i], true);
    } else if (is_text(node)) {
        add_expression(writer, node->left, true);
        add_expression(writer, node->right, true);
    } else if (node->kind == NODE_SPREAD) {
        array_spread(lowering, lower_expression(lowering, node->left), node->left, &spread);
        for (size_t i = 0; i < spread.count; i++) {
            add_text(writer, i ? " " : "");
            add_value(writer, snapshot(lowering, spread.items[i], true), false);
        }
    } else {
        add_value(writer, snapshot(lowering, lower_expression(lowering, node), true), is_joined);
    }
    ascend(lowering, outer);
}

static void add_arguments(message_writer *writer, const syntax_node *call, size_t first)
{
    for (size_t i = first; i < call->items.count; i++) {
        add_text(writer, i > first ? " " : "");
        add_expression(writer, call->items.items[i], false);
    }
}

static void fail_unless(const message_writer *writer, ir_op *holds)
{
    lowering *lowering = writer->lowering;

    if (writer->numbers.count > MOST_REPORTED)
        REFUSE(lowering, lowering->node,
               "a failure shows at most %d numbers: give the others to console.log()", MOST_REPORTED);
    emit_check_of(
        lowering, holds, writer->numbers.items, writer->numbers.count,
        (failure_site){.kind = SITE_MESSAGE, .message = {writer->pieces.items, writer->pieces.count}});
}

static ir_op *take_turn(lowering *lowering, int64_t counter)
{
    ir_op *offset = ir_int(lowering->builder, IR_I32, counter);

    return ir_add(lowering->builder, &(ir_op){.code = IR_TAKE_TURN,
                                              .type = IR_I32,
                                              .buffer = lowering->log_counts,
                                              .arg_count = 1,
                                              .args = &offset});
}

static void store_number(lowering *lowering, ir_op *turn, size_t position, ir_op *number)
{
    ir_builder *builder = lowering->builder;
    ir_op *offset = ir_binary(builder, IR_ADD, turn, whole_op(lowering, (int64_t)position * MOST_LOG_LINES));

    ir_store(builder, lowering->log_wholes, offset, ir_unary(builder, IR_TO_INT, IR_I64, number));
    ir_store(builder, lowering->log_reals, offset, ir_convert(builder, lowering->real, number));
}

static void write_line(const message_writer *writer)
{
    lowering *lowering = writer->lowering;
    ir_builder *builder = lowering->builder;
    translation *translation = lowering->translation;

    if (!lowering->log_counts) {
        int64_t length = (int64_t)(LOG_FIRST_NUMBER + MAX_LOGGED_NUMBERS) * MOST_LOG_LINES;

        lowering->log_counts = translation_add_scratch(translation, "turns", IR_I32, LOG_COUNTER_COUNT);
        lowering->log_wholes = translation_add_scratch(translation, "logged_wholes", IR_I64, length);
        lowering->log_reals = translation_add_scratch(translation, "logged_reals", lowering->real, length);
    }
    ir_op *cell = cell_number(lowering)->op, *turn = ir_convert(builder, IR_WHOLE, take_turn(lowering, 0));
    ir_op *construct = ir_begin_if(builder, in_range(lowering, turn, whole_op(lowering, MOST_LOG_LINES)));

    store_number(lowering, turn, LOG_MESSAGE, whole_op(lowering, (int64_t)lowering->logged.count));
    store_number(lowering, turn, LOG_CELL, cell);
    for (size_t i = 0; i < writer->numbers.count; i++)
        store_number(lowering, turn, LOG_FIRST_NUMBER + i, writer->numbers.items[i]);
    ir_begin_else(builder, construct, NULL, 0);
    ir_op *carry = ir_begin_if(builder, ir_binary(builder, IR_EQ, turn, whole_op(lowering, -1)));
    take_turn(lowering, 1);
    ir_begin_else(builder, carry, NULL, 0);
    ir_end_if(builder, carry, NULL);
    ir_end_if(builder, construct, NULL);

    LIST_PUSH(lowering->arena, lowering->logged, (message){writer->pieces.items, writer->pieces.count});
    if (lowering->most_logged < writer->numbers.count)
        lowering->most_logged = writer->numbers.count;
}

void call_console(lowering *lowering, builtin which, const syntax_node *call)
{
    message_writer writer = {.lowering = lowering};

    if (which == BUILTIN_LOG) {
        add_arguments(&writer, call, 0);
        if (lowering->request->keeps_log)
            write_line(&writer);
        return;
    }
    if (call->items.count == 0)
        REFUSE(lowering, call, "console.assert() takes a test, and then what to say if that is false");
    ir_op *holds = lower_test(lowering, call->items.items[0]);
    add_text(&writer, call->items.count > 1 ? "assertion failed: " : "assertion failed");
    add_arguments(&writer, call, 1);
    fail_unless(&writer, holds);
}

void lower_throw(lowering *lowering, const syntax_node *node)
{
    const syntax_node *thrown = node->left;
    message_writer writer = {.lowering = lowering};

    if ((thrown->kind == NODE_NEW || thrown->kind == NODE_CALL) && thrown->left->kind == NODE_NAME &&
        !thrown->left->declaration && is_error_name(thrown->left->name))
        thrown = thrown->items.count ? thrown->items.items[0] : NULL;
    if (thrown)
        add_expression(&writer, thrown, true);
    else
        add_text(&writer, "an error was thrown");
    fail_unless(&writer, lowering->booleans[false]->op);
}

void publish_log(lowering *lowering)
{
    if (!lowering->log_counts)
        return;
    lowering->log_wholes->length = lowering->log_reals->length =
        (int64_t)(LOG_FIRST_NUMBER + lowering->most_logged) * MOST_LOG_LINES;
    lowering->translation->log =
        (plan_log){lowering->logged.count ? lowering->logged.items : NULL, lowering->log_counts->index,
                   lowering->log_wholes->index, lowering->log_reals->index};
}
