/* How a pipeline makes a filled array. */
#ifndef GPUCL_OPERATIONS_FILL_H
#define GPUCL_OPERATIONS_FILL_H

#include "runtime/run/run.h"

/* gpucl_array_full(), as a step that may be held back. Without a step, it is just that. */
gpucl_status full_as_step(gpucl_context *context, gpucl_type type, const int64_t *shape, size_t rank,
                          gpucl_value value, const pipeline_step *step, gpucl_array **array);

/* Whether that would run a kernel. */
bool full_is_step(gpucl_context *context, gpucl_type type, const int64_t *shape, size_t rank,
                  gpucl_value value);

#endif
