/* Who uses what. */
#ifndef GPUCL_TRANSLATE_ANALYSIS_USES_H
#define GPUCL_TRANSLATE_ANALYSIS_USES_H

#include "translate/ir/ir.h"

typedef LIST(ir_buffer *) buffer_list;

/* How many operands and yields name each value, by id. */
unsigned *count_uses(const ir_function *function);

static inline bool is_local_buffer(const ir_buffer *buffer)
{
    return buffer && (buffer->space == IR_SPACE_PRIVATE || buffer->space == IR_SPACE_TABLE);
}

/* Lists the function's private buffers and tables, and sets the `index` of each to its place in the list. */
buffer_list number_local_buffers(const ir_function *function);

/* Whether `op`, or anything inside it, has an effect. */
bool has_effect(const ir_op *op);

#endif
