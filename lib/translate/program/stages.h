#ifndef GPUCL_TRANSLATE_PROGRAM_STAGES_H
#define GPUCL_TRANSLATE_PROGRAM_STAGES_H

#include "translate/optimise/passes.h"

/* Finishes an optimised sweep, and a copy of it for its interior. */
stage make_stage(sweep general, kernel_buffers buffers);
/* Its two steps, for a caller that changes the boxes in between. */
sweep interior_of(const sweep *general);
ir_function *finished_function(sweep sweep, kernel_buffers buffers);

#endif
