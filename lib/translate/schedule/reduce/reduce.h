/* Reduced outputs. Each group leaves a row of partial totals, and a last launch combines the rows in a fixed
 * order, so that without bins a sum is the same from run to run. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_REDUCE_REDUCE_H
#define GPUCL_TRANSLATE_SCHEDULE_REDUCE_REDUCE_H

#include "translate/schedule/fold.h"
#include "translate/schedule/widen/widen.h"

/* Cells that add nothing add to these, at the end of an own row. With only one, each would wait for the last.
 */
enum { SPARE_SLOTS = 16 };

/* Where a work-item adds its cells' values. */
typedef enum total_placement {
    TOTAL_IN_REGISTERS, /* a few slots at fixed places */
    TOTAL_IN_OWN_ROW,   /* a row of scratch memory for each work-item */
    TOTAL_IN_GROUP,     /* local memory, atomically */
    TOTAL_IN_ONE_ROW,   /* one row for the whole launch, atomically */
    TOTAL_IN_OUTPUT     /* a scatter's own array, atomically unless any one value may win */
} total_placement;

typedef struct total {
    size_t output;
    ir_code combine; /* or IR_STORE */
    int64_t slots, most_rows;
    total_placement placement;
    ir_type type;   /* of the running totals */
    bool is_paired; /* each is followed by what rounding has added to it */
    int replicas;   /* TOTAL_IN_GROUP: copies of each slot, so that fewer work-items contend */

    bool is_delayed; /* its updates wait in a queue while their memory is fetched */

    ir_buffer *running, *running_lanes;
    ir_buffer *queued_slots, *queued_terms, *queue_head;
    ir_op *row_start;
    ir_buffer *rows; /* what the last launch reads */
    int64_t row_count, row_length;
    struct total *order; /* of a search, whose keys these are */
} total;

static inline int width_of(const total *total)
{
    return 1 + total->is_paired;
}

struct reducer {
    translation *translation;
    int group_size, lanes;
    int64_t group_limit, group_count;
    bool finishes_itself; /* the last group to end combines the rows, which saves a launch */
    LIST(total) totals;
};

/* For the kernel's own stage, the last. NULL if no output is reduced. */
reducer *reducer_create(const summary *whole, const schedule *schedule, bool follows_checks);
/* For a launch whose outputs all have few slots, at fixed places. NULL if none is reduced. */
reducer *reducer_in_registers(translation *translation, plan_launch launch, int lanes);
/* The device's largest, or less if each work-item needs a row of a large scatter to itself. */
int64_t largest_group_for_totals(const summary *summary);
bool has_few_slots(const array_layout *layout);
void reducer_begin(reducer *reducer, ir_builder *builder, int64_t group_count);
void reducer_add(widener *widener, const ir_op *reduce);
/* Adds the values whose mask is true. The work-items have no lanes. */
void reducer_add_masked(const reducer *reducer, ir_builder *builder, size_t output, int64_t slot,
                        ir_op *const *values, ir_op *const *masks, int count);
/* The whole group must come here. */
void reducer_end(reducer *reducer, ir_builder *builder);

/* Combines `value` into the running total at `offset`, which no other work-item touches. */
void accumulate(ir_builder *builder, ir_code combine, bool is_paired, ir_buffer *running, ir_op *offset,
                ir_op *value);
/* The total at `offset`, less its rounding error if that is kept. */
ir_op *read_total(ir_builder *builder, bool is_paired, ir_buffer *running, ir_op *offset, int lanes);
void clear_total(ir_builder *builder, ir_code combine, bool is_paired, ir_buffer *running, ir_op *offset,
                 int lanes);

/* update.c: updates of totals in memory, a slot at a time. `mask` may be NULL, and an own row has none. */
void updates_begin(ir_builder *builder, total *total);
void update_slot(const reducer *reducer, ir_builder *builder, const total *total, ir_op *slot, ir_op *term,
                 ir_op *mask);
void updates_end(const reducer *reducer, ir_builder *builder, const total *total);

/* search.c: a search keeps a pair, a key and its order, where another total keeps one value. */
void search_add(widener *widener, const total *total, const ir_op *reduce);
/* The group's best pair for a slot that is in registers. The whole group must come here. */
void search_end(const reducer *reducer, ir_builder *builder, const total *total, int64_t slot, ir_op **pair);
/* The best key of all the rows, which `group`'s work-items share, and its order. */
ir_op *search_rows(ir_builder *builder, const total *total, ir_op *slot, ir_op *item, fold_group group,
                   ir_op **order);
/* -1 if there was none. */
ir_op *cell_of_order(ir_builder *builder, const plan_output *output, ir_op *best);
/* `values`, with `spare` for the cells that add nothing. */
wide fill_in(const widener *widener, wide values, wide spare);
wide spare_slots(const widener *widener, const total *total, ir_type type, int run);

/* finish.c: the launches before and after. */
ir_buffer *describe_total_output(const translation *translation, const total *total);
ir_op *offset_in_output(const translation *translation, ir_builder *builder, const total *total, ir_op *slot);
/* NULL if the total needs no such launch. */
ir_function *build_clearing(translation *translation, const total *total, plan_launch *launch);
void finish_in_last_group(const reducer *reducer, ir_builder *builder);
/* `reducer` may be NULL. */
void add_finishing_launches(const reducer *reducer, scheduled_program *program);

#endif
