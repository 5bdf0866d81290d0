/* The sub-kernels' values and the colour, which are slots while the cell runs. */
#include "translate/lower/lowering.h"

void recording_begin(lowering *lowering)
{
    const value *absent = value_new(lowering, FORM_ABSENT, 0);

    slot_write(lowering, &lowering->colour, absent);
    for (size_t i = 0; i < lowering->recorded_count; i++)
        slot_write(lowering, &lowering->recorded[i], absent);
}

static const value *copy_parts(lowering *lowering, const value *source, const void *copies_views);

static const value *copy_alternative(lowering *lowering, const value *source, const void *copies_views)
{
    return copy_parts(lowering, is_flat_view(lowering, source) ? read_view(lowering, source) : source,
                      copies_views);
}

/* The copy has no site, as the kernel never sees it. A view's planes are not read as flat data. */
static const value *copy_parts(lowering *lowering, const value *source, const void *copies_views)
{
    if (!has_items(source) && !is_in_memory(source) &&
        (source->form != FORM_VIEW || !*(const bool *)copies_views))
        return source;

    const syntax_node *outer = descend(lowering, lowering->node);
    value_list items = {0};
    value model = {.form = FORM_LIST};
    if (is_record_form(source->form)) {
        source = record_contents(lowering, source);
        model = (value){.form = FORM_RECORD, .keys = source->keys};
        items =
            (value_list){.items = ARENA_COPY(lowering->arena, const value *, source->items, source->count),
                         .count = source->count};
    } else {
        array_spread(lowering, source, lowering->node, &items);
    }
    for (size_t i = 0; i < items.count; i++)
        items.items[i] =
            for_each_case(lowering, items.items[i], source->form == FORM_VIEW ? copy_parts : copy_alternative,
                          copies_views);
    ascend(lowering, outer);
    model.count = items.count;
    return value_with_items(lowering, &model, items.items);
}

const value *snapshot(lowering *lowering, const value *source, bool copies_views)
{
    return for_each_case(lowering, source, copy_alternative, &copies_views);
}

void record_call(lowering *lowering, const value *callee, const syntax_node *call, const value *result)
{
    for (size_t i = 0; i < lowering->recorded_count; i++) {
        const value *sub_kernel = lowering->sub_kernels[i];

        if (!sub_kernel || sub_kernel->function != callee->function || sub_kernel->closure != callee->closure)
            continue;
        if (i == lowering->request->output_count && !is_only(lowering->recorded[i].value, FORM_ABSENT))
            warn(lowering, call->token,
                 "this sub-kernel names the bins and may be called twice, but a cell adds only to the bin of "
                 "its last call: use a scatter for more");
        slot_write(lowering, &lowering->recorded[i], snapshot(lowering, result, false));
    }
}

const value *call_color(lowering *lowering, const syntax_node *call, value_list arguments)
{
    if (!lowering->request->graphical || !lowering->is_in_kernel)
        REFUSE(lowering, call,
               "this.color() can be called only in a graphical kernel: set the kernel to be one");
    if (arguments.count < 3 || arguments.count > 4)
        REFUSE(lowering, call,
               "this.color() takes red, green, blue and optionally alpha, but is given %zu argument%s",
               arguments.count, arguments.count == 1 ? "" : "s");
    LIST_PUSH(lowering->arena, arguments, lowering->undefined);
    arguments.items[3] = value_select(lowering, is_undefined(lowering, arguments.items[3]),
                                      value_constant(lowering, 1), arguments.items[3]);
    for (size_t i = 0; i < 4; i++)
        arguments.items[i] =
            to_channel(lowering, to_number(lowering, arguments.items[i], argument_node(call, i)));
    slot_write(lowering, &lowering->colour, value_list_of(lowering, NULL, arguments.items, 4));
    return lowering->undefined;
}
