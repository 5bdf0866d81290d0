/* Rebuilds a function of one cell for all the cells of a lattice.
 *
 * Control that differs between those cells becomes a mask, `live`. Code runs only while some cell is live,
 * so a uniform value is always one that a real cell computed; the other cells may hold anything, and must
 * neither fail, trap nor touch memory with it. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_WIDEN_WIDEN_H
#define GPUCL_TRANSLATE_SCHEDULE_WIDEN_WIDEN_H

#include "translate/schedule/schedule.h"
#include "translate/schedule/widen/wide.h"

typedef struct widener widener;
typedef struct reducer reducer;

typedef struct private_copy {
    const ir_buffer *original;
    ir_buffer *widened;
} private_copy;

/* An offset in elements: `base`, a multiple of `alignment`, plus `literal`. */
typedef struct address {
    ir_op *base;
    int64_t literal;
    int alignment;
} address;

typedef struct pending_store {
    const memory_access *access;
    position at;
    address place;
    ir_op *value; /* NULL once stored */
} pending_store;

struct widener {
    lattice lattice;
    ir_builder *builder;
    const summary *summary;
    const schedule *schedule;
    reducer *reducer;

    wide *values; /* by id */
    wide live;
    wide keep;                  /* the cells that no other work-item has too; the rest must not be reduced */
    ir_op *is_moved;            /* if there is a `keep`: whether it leaves any cell out */
    dimension tile[AXIS_COUNT]; /* where the group's tile starts */
    ir_op *loop_item;           /* which of those that share a split loop this work-item is */
    LIST(private_copy) privates;
    LIST(pending_store) stores;

    /* A schedule's own way with a top-level loop or a load. They return false to decline. */
    bool (*take_loop)(widener *widener, ir_op *loop);
    bool (*take_load)(widener *widener, const memory_access *access, wide *out);
    void *reuse; /* their state: panels or local tiles */
};

widener *widener_create(ir_builder *builder, const summary *summary, const schedule *schedule,
                        reducer *reducer);
void widen_function(widener *widener);
void widen_block(widener *widener, const ir_block *block);
void widen_op(widener *widener, ir_op *op);

/* The live cells that this work-item alone must store or reduce. */
wide own_cells(const widener *widener);

static inline wide widened(const widener *widener, const ir_op *op)
{
    return widener->values[op->id];
}

/* control.c */
void widen_if(widener *widener, const ir_op *op);
void widen_loop(widener *widener, ir_op *loop);
void widen_check(widener *widener, const ir_op *check);

/* Wide values laid end to end, as a construct carries or yields them. */
typedef LIST(ir_op *) op_list;
op_list flatten_values(const widener *widener, const wide *values, size_t count);
/* Wide values shaped like `models`, from a construct's carried values or results. */
wide *gather_values(const widener *widener, const wide *models, size_t count, ir_op **flat);

/* loops.c: the pieces from which schedules build an IR_FOR that has no break. */
typedef struct wide_loop {
    ir_op *counter;
    wide *carried;
    size_t count;
} wide_loop;

/* `unroll` is how many iterations the driver should write out, or 0 to let it choose. The end gives the
 * results.
 */
wide_loop begin_wide_loop(const widener *widener, ir_op *trips, const wide *initial, size_t count,
                          int unroll);
wide *end_wide_loop(const widener *widener, wide_loop loop, const wide *next);
wide *loop_initial_values(const widener *widener, const ir_op *loop);
/* One iteration over the lattice's DIMENSION_LOOP. Takes the carried values and gives the next. */
wide *widen_iteration(widener *widener, const ir_op *loop, const wide *carried);
/* Iterations first, first + step, and so on to the loop's end, one at a time. */
wide *widen_remaining_iterations(widener *widener, const ir_op *loop, const wide *carried, ir_op *first,
                                 int step);
void set_loop_results(widener *widener, const ir_op *loop, const wide *results);
bool take_unrolled_loop(widener *widener, ir_op *loop);

/* address.c */
address address_at(const widener *widener, const memory_access *access, position at);
ir_op *address_offset(const widener *widener, address place, int64_t further);

/* load.c, store.c and private.c */
wide widen_load(widener *widener, const memory_access *access);
void widen_store(widener *widener, const memory_access *access);
void flush_stores(widener *widener);
void widen_private_access(widener *widener, const ir_op *op);
/* Stores lanes, or one value, where `mask` (or NULL for all) allows. */
void store_scattered(ir_builder *builder, ir_buffer *buffer, ir_op *offsets, ir_op *values, ir_op *mask);

#endif
