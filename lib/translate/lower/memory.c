/* Local arrays that are written to. Each site has a private buffer for each part of its elements.
 *
 * A site in a loop makes a new array on every iteration. Mostly the last one is dead by then, and its memory
 * serves again. Where it is not, the buffers hold several copies and a reference has an offset. */
#include "translate/lower/lowering.h"

enum { LONGEST_SEARCHED_HOLDER = 8 }; /* finding a free copy costs the square of this */

typedef LIST(ir_op *) offset_list;

static void create_buffers(lowering *lowering, array_site *site)
{
    part_list parts = {0};
    int64_t length = site->length ? site->length * site->copies : 1;

    value_take_apart(lowering, site->element, NULL, &parts);
    charge(lowering, parts.count);
    site->buffers.count = 0;
    for (size_t i = 0; i < parts.count; i++) {
        ir_buffer *buffer = ARENA_NEW(lowering->arena, ir_buffer);
        ir_type type = parts.items[i].type;

        *buffer = (ir_buffer){.space = IR_SPACE_PRIVATE,
                              .name = site->name,
                              .type = type,
                              .element = type == IR_WHOLE ? ELEMENT_F64 : ir_storage_type(type),
                              .length = length};
        LIST_PUSH(lowering->arena, site->buffers, buffer);
    }
}

static void count_elements(lowering *lowering, const array_site *site)
{
    int64_t each = 1;

    for (const value *kind = site->element; kind; kind = kind->next)
        each += has_items(kind) ? kind->weight : 0;
    lowering->local_elements += site->length * site->copies * (each > 1 ? each - 1 : 1);
    if (lowering->local_elements > MAX_LOCAL_ELEMENTS)
        REFUSE(lowering, lowering->node,
               "the local arrays are too large: the limit is %d elements a cell, and this one makes %lld",
               MAX_LOCAL_ELEMENTS, (long long)lowering->local_elements);
}

static void find_references(lowering *lowering, const value *holder, const array_site *site,
                            offset_list *held)
{
    for (; holder; holder = holder->next) {
        if (is_in_memory(holder) && holder->site == site)
            LIST_PUSH(lowering->arena, *held, holder->op ? holder->op : whole_op(lowering, 0));
        for (size_t i = 0; has_items(holder) && i < holder->count; i++)
            find_references(lowering, holder->items[i], site, held);
    }
}

void memory_note_held(lowering *lowering, open_loop *loop)
{
    for (size_t i = 0; i < loop->facts->holders.count; i++) {
        value holder = {.form = FORM_MEMORY, .site = loop->facts->holders.items[i]};

        for (int64_t j = 0; j < holder.site->length && holder.site->epoch == lowering->epoch; j++)
            LIST_PUSH(lowering->arena, loop->held, memory_load(lowering, &holder, whole_op(lowering, j)));
    }
}

/* Only what a loop carries, or its holders contain, can refer to an array of an earlier iteration. */
static offset_list held_offsets(lowering *lowering, const open_loop *loop, const array_site *site)
{
    offset_list held = {0};

    for (; loop; loop = loop->outer) {
        charge(lowering, loop->variable_count / 8);
        for (size_t i = 0; i < loop->variable_count; i++)
            find_references(lowering, loop_carried_value(loop, i), site, &held);
        for (size_t i = 0; i < loop->held.count; i++)
            find_references(lowering, loop->held.items[i], site, &held);
    }
    return held;
}

/* There is one more copy than there are references, so one is free. */
static ir_op *free_offset(lowering *lowering, const array_site *site, offset_list held)
{
    ir_op *offset = whole_op(lowering, (int64_t)held.count * site->length);

    for (size_t copy = held.count; copy-- > 0;) {
        ir_op *candidate = whole_op(lowering, (int64_t)copy * site->length),
              *is_held = lowering->booleans[false]->op;

        charge(lowering, held.count);
        for (size_t i = 0; i < held.count; i++)
            is_held = select_op(lowering, ir_binary(lowering->builder, IR_EQ, held.items[i], candidate),
                                lowering->booleans[true]->op, is_held);
        offset = select_op(lowering, is_held, offset, candidate);
    }
    return offset;
}

_Noreturn static void refuse_keeping(lowering *lowering)
{
    REFUSE(lowering, lowering->node,
           "an array or record that is made in a loop and then changed can be stored in only one other, "
           "which the loop must not replace: change it in place, or use one flat array instead");
}

/* Rows that a loop makes for an outer array take the copies in turn: one for each of its elements. */
static ir_op *next_offset(lowering *lowering, array_site *site)
{
    const value *made = site->made.value;

    if (!made)
        refuse_keeping(lowering);
    emit_failure(lowering, in_range(lowering, made->op, whole_op(lowering, site->copies)),
                 arena_format(lowering->arena,
                              "this makes more than the %lld arrays or records that the array which stores "
                              "them can hold: change them in place instead",
                              (long long)site->copies));
    slot_write(lowering, &site->made, apply_arithmetic(lowering, OP_ADD, made, value_constant(lowering, 1)));
    return ir_binary(lowering->builder, IR_MUL, made->op, whole_op(lowering, site->length));
}

value *memory_allocate(lowering *lowering, array_site *site, int64_t length, const value *pattern)
{
    offset_list held = held_offsets(lowering, lowering->loop, site);
    value *array = value_new(lowering, FORM_MEMORY, 0);

    const value *element =
        value_join(lowering, site->epoch == lowering->epoch ? site->element : NULL, pattern);
    int64_t copies = site->keeper && site->keeper->length ? site->keeper->length : (int64_t)held.count + 1;
    bool is_changed = element != site->element || length != site->length || copies != site->copies;

    site->element = element;
    site->epoch = lowering->epoch;
    site->length = length;
    site->copies = copies;
    site->loop = lowering->loop;
    count_elements(lowering, site);
    /* An iteration may have used the last one's array already, in buffers that are now replaced. */
    lowering->has_learnt |= is_changed && site->used_in == lowering->round;
    if (is_changed)
        create_buffers(lowering, site);
    for (size_t i = 0; i < site->kept.count; i++) {
        if (site->copies > 1 || held_offsets(lowering, lowering->loop, site->kept.items[i]).count)
            refuse_keeping(lowering);
        slot_write(lowering, &site->kept.items[i]->made, value_constant(lowering, 0));
    }
    array->site = site;
    array->op = site->keeper ? next_offset(lowering, site)
                : held.count ? free_offset(lowering, site, held)
                             : NULL;
    return array;
}

static bool is_made_within(const array_site *site, const open_loop *loop)
{
    const open_loop *own = site->loop;

    while (own && own->facts != loop->facts)
        own = own->outer;
    return own != NULL;
}

/* Whether a free copy of `row` is found by looking at what `holder` contains, so that its elements may be
 * replaced without end. Rows that fill a matrix are cheaper to take in turn. */
static bool is_searched(const array_site *holder, const value *row)
{
    bool fills_matrix =
        row->form == FORM_MEMORY && !row->site->keeper && !(holder->element && holder->element->has_records);

    return holder->copies == 1 && holder->length <= LONGEST_SEARCHED_HOLDER && !holder->is_being_filled &&
           !fills_matrix;
}

static void add_holder(lowering *lowering, const open_loop *loop, array_site *holder)
{
    for (; loop && !is_made_within(holder, loop); loop = loop->outer) {
        size_t place = 0;

        while (place < loop->facts->holders.count && loop->facts->holders.items[place] != holder)
            place++;
        if (place < loop->facts->holders.count)
            continue;
        LIST_PUSH(lowering->arena, loop->facts->holders, holder);
        lowering->has_learnt = true;
    }
}

/* Notes the arrays in `stored` that `keeper` will hold on to while their sites make more. */
static void keep_rows(lowering *lowering, array_site *keeper, const value *stored)
{
    for (; stored; stored = stored->next) {
        for (size_t i = 0; has_items(stored) && i < stored->count; i++)
            keep_rows(lowering, keeper, stored->items[i]);
        array_site *row = is_in_memory(stored) ? stored->site : NULL;
        const open_loop *loop = row ? lowering->loop : NULL;
        while (loop && !is_made_within(row, loop))
            loop = loop->outer;
        if (!loop || row->keeper == keeper || (keeper->copies == 1 && is_made_within(keeper, loop)))
            continue;
        if (is_searched(keeper, stored)) {
            add_holder(lowering, loop, keeper);
            continue;
        }
        if (row->keeper || keeper->copies > 1)
            refuse_keeping(lowering);
        row->keeper = keeper;
        LIST_PUSH(lowering->arena, keeper->kept, row);
        lowering->has_learnt = true;
    }
}

static ir_op *offset_of(lowering *lowering, const value *array, ir_op *subscript)
{
    array->site->used_in = lowering->round;
    return array->op ? ir_binary(lowering->builder, IR_ADD, array->op, subscript) : subscript;
}

const value *memory_load(lowering *lowering, const value *array, ir_op *subscript)
{
    const array_site *site = array->site;
    ir_op *offset = offset_of(lowering, array, subscript);
    ir_op **ops = ARENA_ARRAY(lowering->arena, ir_op *, site->buffers.count);
    ir_op *const *cursor = ops;

    if (!site->element)
        return lowering->undefined;
    charge(lowering, site->buffers.count);
    for (size_t i = 0; i < site->buffers.count; i++)
        ops[i] = ir_load(lowering->builder, site->buffers.items[i], offset);
    return value_assemble(lowering, site->element, &cursor);
}

void memory_store(lowering *lowering, const value *array, ir_op *subscript, const value *stored)
{
    array_site *site = array->site;
    const value *element = value_join(lowering, site->element, stored);
    part_list parts = {0};

    keep_rows(lowering, site, stored);
    if (element != site->element) {
        site->element = element;
        lowering->has_learnt = true;
        create_buffers(lowering, site);
    }
    value_take_apart(lowering, element, stored, &parts);
    charge(lowering, parts.count);
    ir_op *offset = offset_of(lowering, array, subscript);
    for (size_t i = 0; i < parts.count; i++)
        ir_store(lowering->builder, site->buffers.items[i], offset, part_op(lowering, parts.items[i]));
}

void memory_fill(lowering *lowering, const value *array, ir_op *first, ir_op *count, const value *stored)
{
    ir_builder *builder = lowering->builder;
    ir_op *loop = ir_begin_for(builder, count, NULL, 0);

    memory_store(lowering, array, ir_binary(builder, IR_ADD, first, loop->bodies[0]->counter), stored);
    ir_end_loop(builder, loop, NULL);
}

void memory_copy(lowering *lowering, const value *array, const value *source, const syntax_node *at)
{
    ir_op *loop = ir_begin_for(lowering->builder, whole_op(lowering, array->site->length), NULL, 0);
    ir_op *counter = loop->bodies[0]->counter;

    memory_store(lowering, array, counter,
                 as_stored(lowering, array->site, array_element(lowering, source, counter, at)));
    ir_end_loop(lowering->builder, loop, NULL);
}
