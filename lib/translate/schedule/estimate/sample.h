/* Follows the integers of one work-item through a scheduled function, with each loop at its middle iteration.
 */
#ifndef GPUCL_TRANSLATE_SCHEDULE_ESTIMATE_SAMPLE_H
#define GPUCL_TRANSLATE_SCHEDULE_ESTIMATE_SAMPLE_H

#include "translate/ir/evaluate.h"
#include "translate/target/target.h"

typedef enum sample_kind {
    SAMPLE_UNKNOWN,
    SAMPLE_INVENTED, /* it comes from data, so only its pattern across a warp means anything */
    SAMPLE_KNOWN
} sample_kind;

typedef struct sample {
    sample_kind kind;
    bool varies_by_item;
    ir_value value;
    const ir_op *same_as; /* for the result of a branch */
    int64_t *in_warp;     /* for each work-item of the first warp, once asked for */
} sample;

typedef struct sampler {
    arena *arena;
    sample *samples; /* by id */
    int64_t group;
    int warp_size;
} sampler;

/* Call it on each operation in order, but for constructs. */
void sample_op(sampler *sampler, const ir_op *op);
/* Takes the result of a branch to be `chosen`, which is as sure as the branch's condition is. */
void sample_choice(sampler *sampler, const ir_op *result, const ir_op *chosen, sample_kind condition);
void sample_set(sampler *sampler, const ir_op *op, int64_t value);

/* The lines of `line_bytes` that a warp touches in a load or store of global memory. */
double sample_lines(sampler *sampler, const ir_op *access, int line_bytes);
/* The rounds that it takes in local memory. */
double sample_bank_rounds(sampler *sampler, const ir_op *access, int banks);

#endif
