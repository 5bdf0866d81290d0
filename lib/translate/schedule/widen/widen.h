/* Rebuilds a function of one cell for all the cells of a lattice.
 *
 * Control that differs between those cells becomes a mask, `live`. Code runs only while some cell is live,
 * so a uniform value is always one that a real cell computed; the other cells may hold anything, and must
 * neither fail, trap nor touch memory with it. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_WIDEN_WIDEN_H
#define GPUCL_TRANSLATE_SCHEDULE_WIDEN_WIDEN_H

#include "translate/schedule/fold.h"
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

    const ir_op *assumed; /* a loop's guard, while it is known to hold for the whole lattice */
    bool *is_given;       /* by id, or NULL: values that a sliding window has set already */

    struct panel_set *panels;
    struct local_tiles *local_tiles;
    struct halo_tiles *halo_tiles;
    struct window *window;
};

widener *widener_create(ir_builder *builder, const schedule *schedule, reducer *reducer);
void widen_function(widener *widener);
void widen_block(widener *widener, const ir_block *block);
void widen_op(widener *widener, ir_op *op);

/* The work-items of the whole group, to fold a value over. */
fold_group whole_group(const widener *widener);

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

/* `unroll` is how many iterations the driver should write out, or 0 to let it choose. `likely` is for the
 * estimate, in case it cannot work the trips out. The end gives the results. */
wide_loop begin_wide_loop(const widener *widener, ir_op *trips, double likely, const wide *initial,
                          size_t count, int unroll);
wide *end_wide_loop(const widener *widener, wide_loop loop, const wide *next);
wide *loop_initial_values(const widener *widener, const ir_op *loop);
/* One iteration over the lattice's DIMENSION_LOOP. Takes the carried values and gives the next. */
wide *widen_iteration(widener *widener, const ir_op *loop, const wide *carried);
void set_loop_results(widener *widener, const ir_op *loop, const wide *results);

/* tiled_loop.c: a tileable loop, in steps of several iterations. */
typedef struct loop_steps {
    const subject *subject;
    int length;           /* iterations in a step */
    bool is_group_wide;   /* all the group's work-items make the same steps */
    ir_op *first, *count; /* of the steps that every cell makes in full; set for `run` */
    /* Makes those steps. Takes the carried values and gives the next. */
    wide *(*run)(widener *widener, const struct loop_steps *steps, wide *carried);
} loop_steps;

/* The iterations before and after those steps are made one at a time, from global memory and under masks. */
void widen_in_steps(widener *widener, loop_steps steps);
void widen_unrolled_loop(widener *widener, const subject *subject);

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
