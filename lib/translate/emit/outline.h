/* LLVM's time grows faster than a function's length. So on a CPU a long block is printed as calls of several
 * functions, its pieces. A piece takes what it uses as parameters, and gives its values through pointers. */
#ifndef GPUCL_TRANSLATE_EMIT_OUTLINE_H
#define GPUCL_TRANSLATE_EMIT_OUTLINE_H

#include "translate/emit/printer.h"

/* Sets the printer up to outline the blocks of `function` that are too long. */
void outline_prepare(printer *printer, const ir_function *function);
bool should_outline(const printer *printer, const ir_block *block);

/* Prints a block that should be outlined. Then `finish` prints whatever else uses the block's values. */
void print_outlined(printer *printer, const ir_block *block,
                    void (*finish)(struct printer *, const ir_block *));

/* These say that the statement being printed uses a value, or something else that has a name. */
void outline_use_value(printer *printer, const ir_op *value);
void outline_use(printer *printer, const char *type, const char *name);

#endif
