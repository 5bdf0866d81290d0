/* A random program of enqueued runs: some steps, a loop of steps, and some more. Its seed decides it all. */
#ifndef GPUCL_TESTS_FUSION_PROGRAM_H
#define GPUCL_TESTS_FUSION_PROGRAM_H

#include <gpucl/gpucl.h>

#include "base/text.h"
#include "base/type.h"
#include "translate/fusion.h"

enum { MOST_ARRAYS = 40, MOST_STEPS = 16, MOST_INPUTS = 3, COMPONENTS = 3, NO_ARRAY = -1 };

/* How an array's shape follows from the program's grid. */
typedef enum array_kind {
    KIND_CELLS,
    KIND_PLANES,  /* components outermost */
    KIND_RECORDS, /* components innermost */
    KIND_ROWS,    /* one value for each row */
    KIND_FACES,   /* one cell longer along x, and two shorter along the outermost axis */
    KIND_COARSE,  /* half as long on each axis */
    KIND_TOTAL
} array_kind;

typedef enum array_memory {
    MEMORY_OWN,
    MEMORY_PADDED,   /* a view with room after each row */
    MEMORY_REVERSED, /* a view whose outermost axis runs backwards */
    MEMORY_SHIFTED   /* one element on from the array before it, which is padded */
} array_memory;

typedef struct random_array {
    array_kind kind;
    gpucl_type type;
    array_memory memory;
    int successor;   /* the array whose contents take its name at the end of each pass of the loop */
    bool is_kept;    /* until the end, when it is read; else it is discarded or released */
    bool is_carried; /* a pass of the loop reads it before writing it */
} random_array;

/* Its kernel takes the inputs, a real number and the count of passes so far. */
typedef struct random_step {
    const char *source;
    gpucl_bounds bounds, outer_bounds, first_bounds; /* along x, along the other axes, and of input 0 */
    gpucl_reduction reduction;                       /* or the kind of a scatter's updates */
    int inputs[MOST_INPUTS], input_count;
    int output, mapped_output;
    bool number_changes, scatters, returns_record;
} random_step;

typedef struct program {
    arena *arena;
    uint64_t dice;
    int rank;
    int64_t extent[3];
    random_array arrays[MOST_ARRAYS];
    int array_count;
    random_step steps[MOST_STEPS];
    int step_count, loop_first, loop_end, passes;
    int read_after, read_array; /* a read after so many runs */
    bool discards_in_loop;
    bool is_tame; /* it keeps to what tiles can do */
    bool may_fail;
} program;

/* From 0 to below `count`. */
static inline int roll(program *program, int count)
{
    program->dice = program->dice * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (int)((program->dice >> 33) % (uint64_t)count);
}

static inline bool one_in(program *program, int count)
{
    return roll(program, count) == 0;
}

/* generate.c */
program generate_program(arena *arena, uint64_t seed);
int64_t kind_extent(const program *program, array_kind kind, int axis);
size_t array_shape(const program *program, array_kind kind, int64_t *shape);
size_t kind_extents(const program *program, array_kind kind, int64_t extent[3]);
const char *describe_program(const program *program);

/* kernels.c: the step's arrays and bounds are set. */
const char *write_kernel(program *program, const random_step *step);

/* roles.c: `cpu` and `gpu` give an OpenCL device the figures of a small one of that kind. */
void take_role(gpucl_context *context, const char *role, uint64_t seed);

/* pipeline.c: the same program as a pipeline of no arguments, which returns the arrays that are kept. */
const char *write_pipeline(const program *program);

/* perform.c: gives all that the program can see of its runs, a line for each read or failure. */
const char *perform(const program *program, gpucl_context *context);
/* A NaN may have any bits. */
void clear_nans(element_type type, char *bytes, size_t size);

typedef struct parts_tally {
    int parts[FUSION_FORM_COUNT], differences;
} parts_tally;

/* parts.c: until it is called with NULL, each plan's first launch is repeated in parts. */
void check_parts_of(program *program, parts_tally *counts);

#endif
