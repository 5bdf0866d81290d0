/* A digest is a kernel as fusion takes it: a function of a cell of its grid, which writes every component
 * of that cell at its top level, and a summary of what it reads and costs. */
#ifndef GPUCL_TRANSLATE_FUSION_DIGEST_H
#define GPUCL_TRANSLATE_FUSION_DIGEST_H

#include "translate/fusion/reach.h"
#include "translate/translation.h"

typedef struct digest_input {
    kernel_input described;
    const char *name;
    gridding axes;
    bool is_used;
    bool is_read_flat;     /* by one subscript that counts through all its elements */
    bool is_read_in_place; /* only at the reader's own cell */
    bool is_read_in_a_loop;
    double places, written_places;   /* cells of it that a cell reads, and how many of those the text has */
    LIST(reach) reaches;             /* each once */
    offsets all_reaches[AXIS_COUNT]; /* the least that holds them, and the cell itself */
    grid block_read;                 /* the extents of what one rank reads of it */
} digest_input;

typedef struct digest_output {
    const char *key;
    array_layout layout;
    reduction reduce;
    const plan_output *planned;
    int components;        /* 0 if it is reduced */
    int first_component;   /* among those of all the outputs; the digest's terms follow the last */
    bool has_uneven_terms; /* cells differ in whether, or where, they add to it */
} digest_output;

/* A value that every cell adds to one slot of a reduced output. */
typedef struct digest_term {
    int output;
    int64_t slot;
} digest_term;

struct digest {
    const char *obstacle; /* why it can be in no group; or NULL, and then the rest is set */
    const ir_function *function;
    const reach **reach_of; /* by the id of a read */
    grid grid;
    grid_split split;
    digest_input *inputs;
    size_t input_count;
    digest_output *outputs;
    size_t output_count;
    int component_count;
    LIST(digest_term) terms; /* in the function's order */

    math_setting math;
    ir_type real;
    bool has_max_iterations, has_bins, is_generic, verifies_ir;
    const failure_site *sites;
    size_t site_count;

    bool can_fail, draws, reduces;
    bool has_loops, has_long_loops; /* a long one's length may depend on the data */
    double operations;              /* for a cell away from the edges, in single precision's worth */
    double size, text_operations;   /* of the function, with and without its subscripts and edge tests */
    double edge_share;              /* of the cells, which read past an edge */
    int64_t private_bytes;
};

static inline bool is_term(const ir_op *reduce)
{
    return !reduce->block->owner && reduce->args[0]->code == IR_CONST;
}

/* Takes the lowered kernel. */
const digest *digest_kernel(translation *translation, ir_function *kernel);

#endif
