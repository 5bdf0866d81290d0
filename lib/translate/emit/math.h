/* The OpenCL C functions behind the operations that OpenCL lacks, or has wrong or slow. */
#ifndef GPUCL_EMIT_MATH_H
#define GPUCL_EMIT_MATH_H

#include "translate/ir/ir.h"

typedef struct math_library math_library;

/* Definitions are added to `prelude` as they are first needed. */
math_library *math_library_create(text *prelude, const device_figures *device, math_setting math);

/* The name of a function that computes `op` from its operands, all of op->lanes lanes: a built-in, or one
 * whose name starts with `gpucl_`. It serves IR_MATH operations, and on floats IR_MIN, IR_MAX, IR_REM,
 * IR_RSQRT and IR_TO_INT. For IR_RANDOM, two scalars follow the operands: `long seed, int run`. */
const char *math_library_function(math_library *library, const ir_op *op);

#endif
