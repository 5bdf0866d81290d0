/* A work-item's latest rows of each field, and how it gets those of its neighbours. */
#ifndef GPUCL_TRANSLATE_FUSION_STREAM_WINDOWS_H
#define GPUCL_TRANSLATE_FUSION_STREAM_WINDOWS_H

#include "translate/fusion/stream/registers.h"

/* One field of one repeat. Row 0 is the one that is made in this step; the copies of a row have x innermost.
 */
typedef struct row_window {
    ir_op **values; /* NULL if there is no such field */
    int64_t lag, history;
} row_window;

/* A stage's read, at constant offsets. */
typedef struct fixed_tap {
    int stage, field, age;
    int offset[AXIS_COUNT];
} fixed_tap;

typedef LIST(fixed_tap) fixed_tap_list;

/* Local memory that holds one value of every work-item. Both of a launch's kinds of tile use the same ones.
 */
typedef LIST(ir_buffer *) mailbox_list;

typedef struct row_windows {
    ir_builder *builder;
    const register_layout *layout;
    fixed_tap_list taps;
    int copies;
    row_window *all;
    mailbox_list *mailboxes;
    LIST(struct sent_value) sent; /* in this step */
} row_windows;

row_windows create_windows(ir_builder *builder, const register_layout *layout, fixed_tap_list taps,
                           mailbox_list *mailboxes);
/* The repeat of an array's field is 0, and that of an initial array is minus its age. */
row_window *window_of(const row_windows *windows, int field, int repeat);

/* The rows that a loop must carry, as they are; and the same from its carried values. */
size_t list_carried(const row_windows *windows, ir_op ***values);
void set_carried(row_windows *windows, ir_op *const *values);
/* Ends a step: row 0 becomes row 1. */
void advance_windows(row_windows *windows);

/* The whole group must come here. */
ir_op *read_tap(row_windows *windows, const fixed_tap *tap, int repeat, int copy);

#endif
