/* Takes local arrays out of memory. One whose offsets are all constants or choices among them, or that is
 * tiny, becomes a value for each element. One whose elements are each only ever given one constant becomes a
 * table: as an element is written before it is read, it does not matter where. */
#include "translate/analysis/uses.h"
#include "translate/optimise/rewrite.h"

enum { MOST_VALUES = 256, MOST_CHOSEN = 64, MOST_SELECTED = 8 };

typedef struct array {
    bool has_chosen_offset, has_varying_offset, has_varying_value;
    double *constants;
    bool *is_given;
    ir_buffer *table;
    bool is_promoted;
    size_t first_element;
} array;

typedef LIST(size_t) element_list;

typedef struct promotion {
    rewriter rewriter;
    array *arrays;        /* by the buffer's index */
    LIST(ir_op *) values; /* what each element of the promoted arrays holds now */
    /* The elements that the construct being scanned stores to. */
    element_list stored;
    const ir_op *searched, **last_search;
} promotion;

static array *array_of(const promotion *promotion, const ir_op *op)
{
    return op->buffer && op->buffer->space == IR_SPACE_PRIVATE ? &promotion->arrays[op->buffer->index] : NULL;
}

/* False for code that a failing check keeps from running, too. */
static bool is_element(const ir_buffer *buffer, const ir_op *offset)
{
    return offset->code == IR_CONST && offset->number >= 0 && offset->number < (double)buffer->length;
}

/* How many constants `offset` chooses among, or more than `most` if it is anything else. */
static int count_choices(const ir_op *offset, int most)
{
    if (offset->code == IR_CONST)
        return 1;
    if (most > 0 && offset->code == IR_ADD && offset->args[1]->code == IR_CONST)
        return count_choices(offset->args[0], most - 1) + 1;
    if (most <= 0 || offset->code != IR_SELECT)
        return MOST_CHOSEN + 1;
    int first = count_choices(offset->args[1], most - 1);
    return first > most ? first : first + count_choices(offset->args[2], most - first);
}

static bool is_chosen(const ir_op *offset)
{
    return count_choices(offset, MOST_CHOSEN) <= MOST_CHOSEN;
}

static void note_access(ir_op *op, void *context)
{
    promotion *promotion = context;
    array *array = array_of(promotion, op);

    if (!array)
        return;
    array->has_chosen_offset |= op->args[0]->code != IR_CONST;
    array->has_varying_offset |= !is_chosen(op->args[0]);
    if (op->code != IR_STORE || array->has_varying_value)
        return;
    if (!is_element(op->buffer, op->args[0]) || op->args[1]->code != IR_CONST) {
        array->has_varying_value = true;
        return;
    }
    if (!array->constants) {
        array->constants = ARENA_ARRAY(promotion->rewriter.arena, double, (size_t)op->buffer->length);
        array->is_given = ARENA_ARRAY(promotion->rewriter.arena, bool, (size_t)op->buffer->length);
    }
    size_t offset = (size_t)op->args[0]->number;
    double number = op->args[1]->number, *constant = &array->constants[offset];
    array->has_varying_value =
        array->is_given[offset] && (*constant != number || signbit(*constant) != signbit(number));
    array->is_given[offset] = true;
    *constant = number;
}

static bool decide(promotion *promotion, const ir_buffer *buffer, bool with_selects)
{
    arena *arena = promotion->rewriter.arena;
    array *array = &promotion->arrays[buffer->index];

    if (buffer->space != IR_SPACE_PRIVATE)
        return false;
    if (array->constants && !array->has_varying_value) {
        array->table = ARENA_COPY(arena->whole, ir_buffer, buffer, 1);
        array->table->space = IR_SPACE_TABLE;
        array->table->values = ARENA_COPY(arena->whole, double, array->constants, (size_t)buffer->length);
        return true;
    }
    int64_t longest = array->has_varying_offset ? MOST_SELECTED : MOST_CHOSEN;
    array->is_promoted = buffer->length <= (!array->has_chosen_offset ? MOST_VALUES
                                            : with_selects            ? longest
                                                                      : 0);
    array->first_element = promotion->values.count;
    for (int64_t i = 0; array->is_promoted && i < buffer->length; i++)
        LIST_PUSH(arena, promotion->values, ir_int(promotion->rewriter.builder, buffer->type, 0));
    return array->is_promoted;
}

/* Whether `given` holds and a chosen offset is `element`, from the conditions that choose it. */
static ir_op *is_choice(ir_builder *builder, ir_op *given, ir_op *offset, double element)
{
    if (offset->code == IR_CONST)
        return offset->number == element ? given : ir_bool(builder, false);
    if (offset->code == IR_ADD)
        return is_choice(builder, given, offset->args[0], element - offset->args[1]->number);
    ir_op *condition = offset->args[0];
    ir_op *first = is_choice(builder, ir_binary(builder, IR_AND, given, condition), offset->args[1], element);
    ir_op *otherwise = ir_binary(builder, IR_AND, given, ir_not(builder, condition));
    return ir_binary(builder, IR_OR, first, is_choice(builder, otherwise, offset->args[2], element));
}

static ir_op *is_offset(ir_builder *builder, ir_op *offset, int64_t element)
{
    if (is_chosen(offset))
        return is_choice(builder, ir_bool(builder, true), offset, (double)element);
    return ir_binary(builder, IR_EQ, offset, ir_int(builder, offset->type, element));
}

static ir_op *promote_access(promotion *promotion, const ir_op *op, const array *array)
{
    ir_builder *builder = promotion->rewriter.builder;
    ir_op *offset = copy_of(&promotion->rewriter, op->args[0]),
          *loaded = ir_int(builder, op->buffer->type, 0);
    bool is_known = is_element(op->buffer, offset);
    int64_t first = is_known ? (int64_t)offset->number : 0;
    int64_t end = is_known ? first + 1 : offset->code == IR_CONST ? 0 : op->buffer->length;

    for (int64_t i = first; i < end; i++) {
        ir_op **value = &promotion->values.items[array->first_element + (size_t)i];
        if (op->code == IR_STORE)
            *value = ir_select(builder, is_offset(builder, offset, i),
                               copy_of(&promotion->rewriter, op->args[1]), *value);
        else
            loaded = i == first ? *value : ir_select(builder, is_offset(builder, offset, i), *value, loaded);
    }
    return op->code == IR_STORE ? NULL : loaded;
}

static void note_stored(ir_op *op, void *context)
{
    promotion *promotion = context;
    const array *array = array_of(promotion, op);

    if (op->code != IR_STORE || !array || !array->is_promoted)
        return;
    bool is_known = is_element(op->buffer, op->args[0]);
    size_t first = array->first_element + (is_known ? (size_t)op->args[0]->number : 0);
    for (size_t i = first; i < first + (is_known ? 1 : (size_t)op->buffer->length); i++) {
        if (promotion->last_search[i] != promotion->searched)
            LIST_PUSH(promotion->rewriter.arena, promotion->stored, i);
        promotion->last_search[i] = promotion->searched;
    }
}

static element_list stored_in(promotion *promotion, const ir_op *construct)
{
    promotion->stored = (element_list){0};
    promotion->searched = construct;
    for (size_t side = 0; side < 2 && construct->bodies[side]; side++)
        ir_walk(construct->bodies[side], note_stored, promotion);
    return promotion->stored;
}

/* A construct's new slots: its old ones, then one for each element that it stores to. */
static ir_op **gather(promotion *promotion, ir_op *const *olds, size_t old_count, element_list stored)
{
    ir_op **slots = ARENA_ARRAY(promotion->rewriter.arena, ir_op *, old_count + stored.count);

    for (size_t i = 0; i < old_count; i++)
        slots[i] = copy_of(&promotion->rewriter, olds[i]);
    for (size_t i = 0; i < stored.count; i++)
        slots[old_count + i] = promotion->values.items[stored.items[i]];
    return slots;
}

static void scatter(promotion *promotion, ir_op *const *olds, size_t old_count, element_list stored,
                    ir_op *const *slots)
{
    set_copies(&promotion->rewriter, olds, slots, old_count);
    for (size_t i = 0; i < stored.count; i++)
        promotion->values.items[stored.items[i]] = slots[old_count + i];
}

static ir_op **promote_body(promotion *promotion, const ir_block *body, element_list stored)
{
    rewriter *rewriter = &promotion->rewriter;
    size_t count = body->owner->result_count;

    for (size_t i = 0; i < body->ops.count; i++) {
        ir_op *op = body->ops.items[i];
        if (op->code == IR_BREAK)
            ir_break(rewriter->builder, copy_of(rewriter, ir_control(op)),
                     gather(promotion, op->args, count, stored));
        else
            rewrite_op(rewriter, op);
    }
    return gather(promotion, body->yields, count, stored);
}

static void promote_if(promotion *promotion, const ir_op *op)
{
    ir_builder *builder = promotion->rewriter.builder;
    element_list stored = stored_in(promotion, op);
    ir_op **before = gather(promotion, NULL, 0, stored);
    ir_op *copy = ir_begin_if(builder, copy_of(&promotion->rewriter, ir_control(op)));

    ir_begin_else(builder, copy, promote_body(promotion, op->bodies[0], stored),
                  op->result_count + stored.count);
    scatter(promotion, NULL, 0, stored, before);
    ir_end_if(builder, copy, promote_body(promotion, op->bodies[1], stored));
    scatter(promotion, op->results, op->result_count, stored, copy->results);
}

static void promote_loop(promotion *promotion, const ir_op *loop)
{
    rewriter *rewriter = &promotion->rewriter;
    const ir_block *body = loop->bodies[0];
    element_list stored = stored_in(promotion, loop);
    size_t count = loop->result_count;
    ir_op **initial = gather(promotion, loop->args, count, stored);
    ir_op *copy = loop->code == IR_FOR
                      ? ir_begin_for(rewriter->builder, copy_of(rewriter, ir_control(loop)), initial,
                                     count + stored.count)
                      : ir_begin_loop(rewriter->builder, body->counter->type, initial, count + stored.count);

    set_copies(rewriter, &body->counter, &copy->bodies[0]->counter, 1);
    scatter(promotion, body->carried, count, stored, copy->bodies[0]->carried);
    ir_end_loop(rewriter->builder, copy, promote_body(promotion, body, stored));
    scatter(promotion, loop->results, count, stored, copy->results);
}

static ir_op *promote_op(rewriter *rewriter, ir_op *op)
{
    promotion *promotion = (struct promotion *)rewriter;
    const array *array = array_of(promotion, op);

    if (array && array->is_promoted)
        return promote_access(promotion, op, array);
    if (array && array->table)
        return op->code == IR_STORE
                   ? NULL
                   : ir_load(rewriter->builder, array->table, copy_of(rewriter, op->args[0]));
    if (!op->bodies[0])
        return rewrite_copy(rewriter, op);
    (op->code == IR_IF ? promote_if : promote_loop)(promotion, op);
    return NULL;
}

bool promote_arrays(sweep *sweep, bool with_selects)
{
    buffer_list buffers = number_local_buffers(sweep->function);
    promotion promotion = {.rewriter = {.replace = promote_op}};
    bool has_work = false;

    if (buffers.count == 0)
        return false;
    rewrite_begin(&promotion.rewriter, sweep);
    promotion.arrays = ARENA_ARRAY(promotion.rewriter.arena, array, buffers.count);
    ir_walk(sweep->function->body, note_access, &promotion);
    for (size_t i = 0; i < buffers.count; i++)
        has_work |= decide(&promotion, buffers.items[i], with_selects);
    if (!has_work)
        return false;

    promotion.last_search = ARENA_ARRAY(promotion.rewriter.arena, const ir_op *, promotion.values.count);
    rewrite_rest(&promotion.rewriter, "promoting arrays");
    return true;
}
