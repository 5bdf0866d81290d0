/* How a pipeline runs a kernel. */
#ifndef GPUCL_RUNTIME_RUN_RUN_H
#define GPUCL_RUNTIME_RUN_RUN_H

#include "runtime/run/call.h"

typedef struct pipeline_step {
    uint64_t seed;
    uint32_t run;
    call_origin origin;
    history *history; /* gains all that the outputs depend on, once the run is queued */
    bool is_collective;
} pipeline_step;

/* As gpucl_kernel_find_outputs(). A step with the same request then finds its translation made. */
gpucl_status kernel_find_outputs(gpucl_kernel *kernel, const call_request *request);

/* Makes the outputs, and queues the run or holds it back. It takes the context's lock. */
gpucl_status kernel_run_step(gpucl_kernel *kernel, const call_request *request, const pipeline_step *step,
                             gpucl_array **const *places);

#endif
