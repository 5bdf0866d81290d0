/* A summary of a cell's function for the scheduler: its memory accesses, cost and size. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_ACCESSES_H
#define GPUCL_TRANSLATE_SCHEDULE_ACCESSES_H

#include "translate/analysis/affine.h"
#include "translate/translation.h"

/* A schedule cuts the output's axes and, as a fourth dimension, the iterations of one loop. */
enum { DIMENSION_LOOP = AXIS_COUNT, DIMENSION_COUNT };

/* The loop of that fourth dimension is the one at the function's top level that holds the access. */
typedef struct memory_access {
    ir_op *op; /* a load or store, not of private memory */
    affine offset;
    ir_op *loop;
    unsigned varies;   /* a bit for each dimension */
    unsigned gathered; /* those along which it is not affine */
    int64_t stride[DIMENSION_COUNT];
    unsigned sized; /* those whose stride is no literal */
    /* The offset is from `low` to `high` for any cell of the box in any iteration, whatever guards it. */
    bool is_bounded;
    double low, high;
    bool is_simple; /* it depends on nothing but the dimensions */
    double weight;  /* how often a cell does it */
} memory_access;

typedef struct summary {
    translation *translation;
    const device_figures *device;
    const ir_function *function;
    cell_box box;
    int64_t extent[AXIS_COUNT];
    double cells;

    LIST(memory_access) accesses;
    const memory_access **access_of; /* by id */
    double cost;                     /* operations for one cell */
    bool cost_is_guess;
    size_t size;                    /* operations in the text */
    size_t float_size, short_loads; /* of those, the ones that give a float, and that load a small integer */
    ir_op *main_loop;               /* the top-level loop that takes most of the cost, or NULL */
    int64_t private_bytes, bytes_touched;
    unsigned loops_along;    /* the axes that some loop's length varies with */
    unsigned branches_along; /* the axes that some control varies with */
    bool has_checks, has_open_loops, has_natives, has_reductions, has_aliases;
} summary;

summary *summarise_cells(translation *translation, const ir_function *function, cell_box box);

/* Of two dimensions, the one along which the access moves least. */
int nearer_dimension(const memory_access *access, int a, int b);
bool access_is_in_range(const memory_access *access);
bool access_is_contiguous(const memory_access *access, int dimension);
/* A load that may be copied ahead of time for a whole tile, whether or not each cell would reach it. */
bool access_is_copyable(const memory_access *access);

/* Whether `op` is integer arithmetic that a CPU can do twice as fast in 16-bit lanes. */
bool fits_short(const ir_op *op);

/* The iterations of an IR_FOR that every cell makes in full, or -1. */
int64_t fixed_trips(const ir_op *loop);

#endif
