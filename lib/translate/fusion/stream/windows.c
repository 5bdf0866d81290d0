#include "translate/fusion/stream/windows.h"

#include "translate/schedule/build.h"

typedef struct sent_value {
    ir_op *value;
    int distance; /* 0 if `mailbox` holds every work-item's */
    ir_buffer *mailbox;
    ir_op *received; /* from the work-item so far on */
} sent_value;

/* Which work-item holds what a tap wants, and in which of its registers. */
typedef struct holder {
    ir_op *value;
    int distance;
    bool needs_mail;
} holder;

static size_t window_count(const row_windows *windows)
{
    const stream *stream = &windows->layout->stream;

    return (size_t)stream->field_count * (size_t)(MOST_AGE + stream->group->repeats);
}

row_window *window_of(const row_windows *windows, int field, int repeat)
{
    const stream *stream = &windows->layout->stream;

    repeat = stream->fields[field].member == NO_MEMBER ? 0 : repeat;
    return &windows->all[(MOST_AGE + repeat) * stream->field_count + field];
}

static void create_window(row_windows *windows, int field, int repeat)
{
    const register_layout *layout = windows->layout;
    const stream *stream = &layout->stream;
    const struct field *held = &stream->fields[field];
    row_window *window = window_of(windows, field, repeat);
    bool is_array = held->member == NO_MEMBER;
    int early = is_array || repeat < 0 ? layout->prefetch : 0;
    ir_op *zero = ir_int(windows->builder, ir_register_type(held->element), 0);

    window->lag = (is_array ? load_lag(stream, held->index) : stage_lag(stream, held->stage, repeat)) - early;
    window->history = field_history(stream, field) + early;
    window->values =
        ARENA_ARRAY(windows->builder->arena, ir_op *, (size_t)((window->history + 1) * windows->copies));
    for (int64_t i = 0; i < window->history * windows->copies; i++)
        window->values[windows->copies + i] = zero;
}

row_windows create_windows(ir_builder *builder, const register_layout *layout, fixed_tap_list taps,
                           mailbox_list *mailboxes)
{
    const stream *stream = &layout->stream;
    row_windows windows = {.builder = builder,
                           .layout = layout,
                           .taps = taps,
                           .copies = layout->shape.copies[AXIS_X] * layout->shape.copies[AXIS_Y],
                           .mailboxes = mailboxes};

    windows.all = ARENA_ARRAY(builder->arena, row_window, window_count(&windows));
    for (int i = 0; i < stream->field_count; i++)
        for (int repeat = -stream->fields[i].most_age;
             repeat < (stream->fields[i].member == NO_MEMBER ? 1 : stream->group->repeats); repeat++)
            create_window(&windows, i, repeat);
    return windows;
}

size_t list_carried(const row_windows *windows, ir_op ***values)
{
    LIST(ir_op *) carried = {0};

    for (size_t i = 0; i < window_count(windows); i++)
        for (int64_t j = 0; j < windows->all[i].history * windows->copies; j++)
            LIST_PUSH(windows->builder->arena, carried, windows->all[i].values[windows->copies + j]);
    *values = carried.items;
    return carried.count;
}

void set_carried(row_windows *windows, ir_op *const *values)
{
    for (size_t i = 0; i < window_count(windows); i++)
        for (int64_t j = 0; j < windows->all[i].history * windows->copies; j++)
            windows->all[i].values[windows->copies + j] = *values++;
}

/* The barrier lets the next step use the mailboxes again. */
void advance_windows(row_windows *windows)
{
    bool has_mailed = false;

    for (size_t i = 0; i < window_count(windows); i++) {
        row_window *window = &windows->all[i];

        for (int64_t j = (window->history + 1) * windows->copies; window->values && j-- > 0;)
            window->values[j] = j < windows->copies ? NULL : window->values[j - windows->copies];
    }
    for (size_t i = 0; i < windows->sent.count; i++)
        has_mailed |= windows->sent.items[i].mailbox != NULL;
    if (has_mailed)
        build_effect(windows->builder, IR_BARRIER);
    windows->sent.count = 0;
}

/* The value is NULL if its row is still to be made. */
static holder find_holder(const row_windows *windows, const fixed_tap *tap, int repeat, int copy)
{
    const register_layout *layout = windows->layout;
    const stream *stream = &layout->stream;
    const row_window *window = window_of(windows, tap->field, repeat - tap->age);
    int64_t row = stage_lag(stream, tap->stage, repeat) - tap->offset[stream->along] - window->lag;
    int own[CROSS_AXES] = {copy % layout->shape.copies[AXIS_X], copy / layout->shape.copies[AXIS_X]};
    int items[CROSS_AXES] = {0};

    for (int axis = 0; axis < stream->along && axis < CROSS_AXES; axis++) {
        int place = own[axis] + tap->offset[axis];

        own[axis] = (int)modulo(place, layout->shape.copies[axis]);
        items[axis] = (place - own[axis]) / layout->shape.copies[axis];
    }
    return (holder){window->values[row * windows->copies +
                                   (int64_t)own[AXIS_Y] * layout->shape.copies[AXIS_X] + own[AXIS_X]],
                    items[AXIS_Y] * layout->shape.items[AXIS_X] + items[AXIS_X],
                    items[AXIS_Y] || (items[AXIS_X] && !layout->shifts_in_warp)};
}

static const sent_value *find_sent(const row_windows *windows, const ir_op *value, int distance)
{
    for (size_t i = 0; i < windows->sent.count; i++)
        if (windows->sent.items[i].value == value && windows->sent.items[i].distance == distance)
            return &windows->sent.items[i];
    return NULL;
}

static int group_size(const row_windows *windows)
{
    return windows->layout->shape.items[AXIS_X] * windows->layout->shape.items[AXIS_Y];
}

static ir_buffer *take_mailbox(row_windows *windows, ir_type type)
{
    size_t taken = 0;

    for (size_t i = 0; i < windows->sent.count; i++)
        taken += windows->sent.items[i].mailbox && windows->sent.items[i].mailbox->type == type;
    for (size_t i = 0; i < windows->mailboxes->count; i++)
        if (windows->mailboxes->items[i]->type == type && taken-- == 0)
            return windows->mailboxes->items[i];
    ir_buffer *made = build_array(windows->builder, IR_SPACE_SHARED, "mail", type, group_size(windows));
    LIST_PUSH(windows->builder->arena, *windows->mailboxes, made);
    return made;
}

/* Sends all that exists by now and that any tap will want, so that one barrier serves as many as can be. */
static void send_mail(row_windows *windows)
{
    ir_builder *builder = windows->builder;

    for (int repeat = 0; repeat < windows->layout->stream.group->repeats; repeat++) {
        for (size_t i = 0; i < windows->taps.count * (size_t)windows->copies; i++) {
            holder wanted = find_holder(windows, &windows->taps.items[i / (size_t)windows->copies], repeat,
                                        (int)(i % (size_t)windows->copies));

            if (!wanted.needs_mail || !wanted.value || find_sent(windows, wanted.value, 0))
                continue;
            ir_buffer *mailbox = take_mailbox(windows, wanted.value->type);
            ir_store(builder, mailbox, ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0), wanted.value);
            LIST_PUSH(builder->arena, windows->sent, (sent_value){wanted.value, 0, mailbox, NULL});
        }
    }
    build_effect(builder, IR_BARRIER);
}

/* A work-item at the side of the tile gets some other value, for cells whose results are not kept. */
static ir_op *receive(row_windows *windows, holder from)
{
    ir_builder *builder = windows->builder;

    if (!from.needs_mail)
        return ir_add(builder, &(ir_op){.code = IR_SHIFT,
                                        .type = from.value->type,
                                        .integer = from.distance,
                                        .arg_count = 1,
                                        .args = &from.value});
    if (!find_sent(windows, from.value, 0))
        send_mail(windows);
    ir_op *item = build_with(builder, IR_ADD, ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0), from.distance);
    return ir_load(builder, find_sent(windows, from.value, 0)->mailbox,
                   build_with(builder, IR_AND, item, group_size(windows) - 1));
}

ir_op *read_tap(row_windows *windows, const fixed_tap *tap, int repeat, int copy)
{
    holder from = find_holder(windows, tap, repeat, copy);

    if (from.distance == 0 || from.value->code == IR_CONST)
        return from.value;
    const sent_value *known = find_sent(windows, from.value, from.distance);
    if (known)
        return known->received;
    ir_op *received = receive(windows, from);
    LIST_PUSH(windows->builder->arena, windows->sent,
              (sent_value){from.value, from.distance, NULL, received});
    return received;
}
