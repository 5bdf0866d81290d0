/* Merges the partial results that copies, lanes and work-items hold. A tuple is `combiner->count` values. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_FOLD_H
#define GPUCL_TRANSLATE_SCHEDULE_FOLD_H

#include "translate/ir/combiner.h"

/* Work-items that fold together: each run of `items` neighbours, a power of two. */
typedef struct fold_group {
    const device_figures *device;
    int items, group_size;
} fold_group;

/* Merges `count` tuples, laid end to end, pairwise into the first. */
void fold_tuples(ir_builder *builder, const combiner *combiner, ir_op **tuples, size_t count);
/* Leaves scalars in `tuple`. */
void fold_tuple_lanes(ir_builder *builder, const combiner *combiner, ir_op **tuple);
/* Gives each work-item the total of its run. The whole group must come here. */
void fold_tuple_items(ir_builder *builder, const combiner *combiner, ir_op **tuple, fold_group group);

/* The same for a tuple of one value, which `code` combines. */
ir_op *build_fold(ir_builder *builder, ir_code code, ir_op **values, size_t count);
ir_op *build_fold_lanes(ir_builder *builder, ir_code code, ir_op *vector);
ir_op *build_group_fold(ir_builder *builder, ir_op *value, ir_code code, fold_group group);
ir_op *build_identity(ir_builder *builder, ir_code code, ir_type type);

#endif
