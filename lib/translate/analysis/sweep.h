#ifndef GPUCL_TRANSLATE_ANALYSIS_SWEEP_H
#define GPUCL_TRANSLATE_ANALYSIS_SWEEP_H

#include "translate/translation.h"

/* A function, and the cells for which it has to be right. A pass that replaces the function releases its
 * arena, unless that is the translation's own. */
typedef struct sweep {
    translation *translation;
    cell_box box;
    ir_function *function;
} sweep;

typedef LIST(sweep) sweep_list;

#endif
