/* The passes between lowering and the schedules; optimise.c has their order. Each takes a function with no
 * dead value and gives one, which is the same function if there was nothing to do. */
#ifndef GPUCL_TRANSLATE_OPTIMISE_PASSES_H
#define GPUCL_TRANSLATE_OPTIMISE_PASSES_H

#include "translate/analysis/footprint.h"
#include "translate/analysis/ranges/ranges.h"
#include "translate/ir/builder.h"

/* Sets `safe` on reads, loads and divisions, and leaves unconditional ranges. Returns whether a safe one
 * could now leave its loop. */
bool mark_safe(const sweep *sweep);

/* Those that return a bool say whether they changed anything. */
void simplify(sweep *sweep);
bool speculate(sweep *sweep);
bool count_loops(sweep *sweep);
void write_out_counts(sweep *sweep);
void guard_wide_loops(sweep *sweep);
bool check_before_loops(sweep *sweep);
bool peel_common_trips(sweep *sweep);
bool unroll_loops(sweep *sweep, bool generously);
bool promote_arrays(sweep *sweep, bool with_selects);

/* The sweep's box, less the cells that need their edge tests, as far as those are a thin border of `whole`.
 */
cell_box find_inner_box(const sweep *sweep, cell_box whole);

void guard_low_bits(sweep *sweep);
void narrow_types(sweep *sweep);

/* The buffers of the inputs and outputs, which all of a translation's functions share. */
typedef struct kernel_buffers {
    ir_buffer *inputs, *outputs;
} kernel_buffers;

kernel_buffers describe_buffers(translation *translation);
void address_arrays(sweep *sweep, kernel_buffers buffers);

/* An IR_THREAD value, counted from the box's first cell. */
ir_op *position_in_box(ir_builder *builder, ir_op *position, const cell_box *box);

static inline ir_type position_type(const translate_request *request, int axis)
{
    return request->extent[axis] <= INT32_MAX ? IR_I32 : IR_I64;
}

void multiply_by_reciprocals(sweep *sweep);
void contract_arithmetic(sweep *sweep);

#endif
