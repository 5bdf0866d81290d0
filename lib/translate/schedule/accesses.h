/* A summary of a cell's function for the scheduler: its memory accesses, cost and size. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_ACCESSES_H
#define GPUCL_TRANSLATE_SCHEDULE_ACCESSES_H

#include "translate/analysis/affine.h"
#include "translate/ir/combiner.h"
#include "translate/translation.h"

/* A schedule cuts the output's axes and, as a fourth dimension, the iterations of one loop. */
enum { DIMENSION_LOOP = AXIS_COUNT, DIMENSION_COUNT };

/* How often the body of an IR_SELDOM is taken to run. */
#define SELDOM_SHARE 0.001

/* Which loops of a nest are that fourth dimension. They are called the summary's subjects. */
typedef enum subjects { SUBJECTS_OUTERMOST, SUBJECTS_INNERMOST } subjects;

typedef struct subject {
    ir_op *loop;
    size_t index;
    double cost;        /* operations for one cell, in all */
    double trips;       /* likely */
    int64_t most_trips; /* for any cell, or INT64_MAX */
    bool is_fixed;      /* every cell makes `most_trips` iterations in full */
    /* Its iterations may be made for a tile of cells at once. Either it is fixed, or any of them is harmless
     * to any cell. */
    bool is_tileable;
    bool is_reached_by_all; /* as often by one cell as by another, so it may hold a barrier */
    /* A comparison of the counter with a bound, without which an iteration does nothing; or NULL. */
    const ir_op *guard;
    const combiner *combiner; /* or NULL, and then: */
    const char *why_ordered;
} subject;

typedef struct memory_access {
    ir_op *op; /* a load or store, not of private memory */
    size_t index;
    affine offset;
    ir_op *loop;       /* the subject that holds it, or NULL */
    unsigned varies;   /* a bit for each dimension */
    unsigned gathered; /* those along which it is not affine */
    int64_t stride[DIMENSION_COUNT];
    unsigned sized; /* those whose stride is no literal */
    /* The offset is from `low` to `high` for any cell of the box in any iteration, whatever guards it. */
    bool is_bounded;
    double low, high;
    bool is_simple; /* it depends on nothing but the dimensions */
    double weight;  /* how often a cell does it */
    bool is_seldom;
} memory_access;

typedef struct summary {
    translation *translation;
    const device_figures *device;
    const ir_function *function;
    const char *forms; /* how that differs from the stage's, for a person; or NULL */
    cell_box box;
    int64_t extent[AXIS_COUNT];
    double cells;

    LIST(memory_access) accesses;
    const memory_access **access_of; /* by id */
    double cost;                     /* operations for one cell */
    bool cost_is_guess;
    size_t size;                    /* operations in the text */
    size_t float_size, short_loads; /* of those, the ones that give a float, and that load a small integer */
    LIST(subject) subjects;         /* those that take a fair share of the cost */
    const subject *main;            /* the costliest, if it takes a quarter of the cost; or NULL */
    bool has_nested_loops;
    int64_t private_bytes, bytes_touched;
    unsigned loops_along;    /* the axes that some loop's length varies with */
    unsigned branches_along; /* the axes that some control varies with */
    bool may_quit;           /* a check may stop the cell */
    bool has_checks, has_open_loops, has_natives, has_reductions, has_searches, has_aliases;
} summary;

summary *summarise_cells(translation *translation, const ir_function *function, cell_box box,
                         subjects subjects);

/* NULL if the loop is not one of the summary's. */
const subject *subject_of(const summary *summary, const ir_op *loop);
/* How many iterations a cell is likely to make. */
double likely_trips(const summary *summary, const ir_op *loop);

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
