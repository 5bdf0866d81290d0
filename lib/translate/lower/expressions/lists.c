/* Local arrays that nothing writes to. No one can tell such an array from a copy, so it is just its items,
 * which keep their own types. Where it is read at a run-time subscript, a constant one becomes a table. */
#include "translate/lower/lowering.h"

enum { LARGEST_SELECTED_CONSTANT = 4 };

array_site *site_root(array_site *site)
{
    array_site *root = site;

    while (root->merged)
        root = root->merged;
    while (site != root) {
        array_site *next = site->merged;
        site->merged = root;
        site = next;
    }
    return root;
}

void require_memory(lowering *lowering, array_site *site)
{
    site = site_root(site);
    if (!site->needs_memory)
        site->needs_memory = lowering->has_learnt = lowering->must_forget = true;
}

static bool is_constant(const value *item)
{
    if (!is_only(item, FORM_LIST))
        return is_only(item, FORM_NUMBER) && item->certainty == CERTAINTY_CONSTANT;
    for (size_t i = 0; i < item->count; i++)
        if (!is_constant(item->items[i]))
            return false;
    return item->count > 0;
}

static const value *item_pattern(lowering *lowering, const value *list)
{
    const value *pattern = NULL;

    for (size_t i = 0; i < list->count; i++)
        pattern = value_join(lowering, pattern, list->items[i]);
    return pattern;
}

static bool is_rectangular(lowering *lowering, const value *item)
{
    return !item->next && (item->form != FORM_LIST || is_rectangular(lowering, item_pattern(lowering, item)));
}

static void fill_table(lowering *lowering, ir_buffer *table, double *values, const value *item)
{
    for (size_t i = 0; item->form == FORM_LIST && i < item->count; i++)
        fill_table(lowering, table, values, item->items[i]);
    if (item->form != FORM_NUMBER)
        return;
    values[table->length++] = item->op->number;
    if (!is_whole(item))
        table->type = lowering->real;
}

/* NULL if the list is not constant, with rows of equal length. */
static ir_buffer *table_of(lowering *lowering, const value *list)
{
    array_site *site = list->site;

    if (site->tabled_items == list->items)
        return site->table;
    site->tabled_items = list->items;
    site->table = NULL;
    charge(lowering, list->weight / 4);
    if (list->weight <= LARGEST_SELECTED_CONSTANT || !is_constant(list) || !is_rectangular(lowering, list))
        return NULL;

    double *values = ARENA_ARRAY(lowering->arena, double, list->weight);
    ir_buffer *table = site->table = ARENA_NEW(lowering->arena, ir_buffer);
    *table = (ir_buffer){.space = IR_SPACE_TABLE, .name = site->name, .type = IR_WHOLE, .values = values};
    fill_table(lowering, table, values, list);
    for (int64_t i = 0; table->type == IR_F32 && i < table->length; i++)
        values[i] = (float)values[i];
    table->element = table->type == IR_F32 ? ELEMENT_F32 : ELEMENT_F64;
    return table;
}

/* The item at `offset` in a table, which is shaped like `model`. */
static const value *table_item(lowering *lowering, ir_buffer *table, ir_op *offset, const value *model)
{
    charge(lowering, 1);
    if (model->form != FORM_LIST)
        return value_of_op(lowering, ir_load(lowering->builder, table, offset));

    value *row = value_copy(lowering, model);
    row->table = table;
    row->op = offset;
    row->items = ARENA_ARRAY(lowering->arena, const value *, row->count);
    for (size_t i = 0; i < row->count; i++) {
        ir_op *step = whole_op(lowering, (int64_t)(i * (row->weight / row->count)));
        row->items[i] =
            table_item(lowering, table, ir_binary(lowering->builder, IR_ADD, offset, step), model->items[i]);
    }
    return row;
}

const value *list_element(lowering *lowering, const value *list, ir_op *subscript)
{
    ir_builder *builder = lowering->builder;

    if (subscript->code == IR_CONST)
        return list->items[(size_t)subscript->number];
    ir_buffer *table = list->table ? list->table : table_of(lowering, list);
    if (table) {
        ir_op *offset =
            ir_binary(builder, IR_MUL, subscript, whole_op(lowering, (int64_t)(list->weight / list->count)));
        return table_item(lowering, table,
                          list->table ? ir_binary(builder, IR_ADD, list->op, offset) : offset,
                          list->items[0]);
    }

    if (list->count > LONGEST_SELECTED && list->items == list->site->made_items && list->depth == 1 &&
        !value_holds_memory(list))
        require_memory(lowering, list->site);
    const value *chosen = list->items[list->count - 1];
    for (size_t i = list->count - 1; i-- > 0;) {
        ir_op *is_this_one = ir_binary(builder, IR_EQ, subscript, whole_op(lowering, (int64_t)i));

        charge(lowering, 1);
        chosen = value_select(lowering, is_this_one, list->items[i], chosen);
    }
    return chosen;
}
