/* Chooses the OpenCL C function behind each operation that OpenCL lacks, or has wrong or slow, and whether a
 * kernel inlines it. */
#ifndef GPUCL_TRANSLATE_EMIT_MATH_H
#define GPUCL_TRANSLATE_EMIT_MATH_H

#include "translate/emit/printer.h"

/* Sets printer->is_out_of_line for the calls in `function`, before any of them is printed. */
void choose_out_of_line(printer *printer, const ir_function *function);

/* The name of a function that computes `op` from its operands, all of op->lanes lanes: a built-in, or a
 * template. It serves IR_MATH operations, and on floats IR_MIN, IR_MAX, IR_REM, IR_RSQRT and IR_TO_INT. For
 * IR_RANDOM, two scalars follow the operands: `long seed, int run`. */
const char *math_function_name(printer *printer, const ir_op *op);

#endif
