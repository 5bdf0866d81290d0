/* All that is worked out once for a transform of one layout, and serves both directions. */
#ifndef GPUCL_OPERATIONS_FFT_PLAN_H
#define GPUCL_OPERATIONS_FFT_PLAN_H

#include "operations/fft/gpu/gpu.h"
#include "operations/fft/host/host.h"

typedef struct fft_request {
    const array_layout *input; /* not empty */
    const int *axes;           /* from 0 */
    size_t axis_count;
} fft_request;

typedef struct fft_plan {
    chain link;
    arena *arena;
    array_layout input;
    const int *axes;
    size_t axis_count;

    fft_passes passes;
    size_t table_bytes;
    /* Only one pair is in use. */
    host_passes host;
    void *host_tables;
    gpu_passes gpu;
    device_memory *gpu_tables;
} fft_plan;

/* On a GPU, this waits for the queue in order to upload the tables, and groups have at most `largest_group`
 * items. */
gpucl_status fft_plan_create(operation *op, const fft_request *request, int largest_group, fft_plan **out);
void fft_plan_destroy(backend *backend, fft_plan *plan);

bool fft_plan_serves(const fft_plan *plan, const fft_request *request);

#endif
