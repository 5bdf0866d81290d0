/* What each value varies along: the output's axes, and the loops around it. */
#ifndef GPUCL_TRANSLATE_ANALYSIS_AXES_H
#define GPUCL_TRANSLATE_ANALYSIS_AXES_H

#include "translate/ir/ir.h"

/* Bit AXIS_X, AXIS_Y or AXIS_Z of ir_op.varies, and above them one bit for each depth of loop. */
enum { VARIES_CELL = (1 << AXIS_COUNT) - 1 };

uint64_t varies_with_loop(const ir_op *loop);

/* Sets `varies` on every value. Two cells that differ only on other axes, and that both reach the value in
 * the same iterations of its loops, see it equal. So a carried value may be uniform in a loop that cells
 * leave at different times, while that loop's results vary. A construct's own `varies` is that of its
 * control: the condition, or the trip count and every break. What is loaded from private memory varies with
 * all. */
void find_variance(ir_function *function);

#endif
