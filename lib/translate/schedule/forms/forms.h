/* Other spellings of a stage's function that let a schedule do more. They come after narrowing and
 * addressing. Each gives a finished function with the same results, or NULL if it has nothing to change. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_FORMS_FORMS_H
#define GPUCL_TRANSLATE_SCHEDULE_FORMS_FORMS_H

#include "translate/optimise/rewrite.h"
#include "translate/schedule/accesses.h"

/* Brings loops that stand under an `if` to the top level. */
ir_function *unnest_loops(const summary *summary);
/* Makes loops that start at a different place in each cell count from a common one. */
ir_function *rebase_loops(const summary *summary);
/* Lets a cell go on, harmlessly, after a check has failed, so that it misses no barrier. */
ir_function *outlive_failures(const summary *summary);

/* Joins the axes along which every array runs on without a gap. */
void flatten_axes(translation *translation, stage *stage);

/* Rewrites the summary's function, which stays as it is. */
ir_function *rewrite_form(rewriter *rewriter, const summary *summary, const char *pass);

#endif
