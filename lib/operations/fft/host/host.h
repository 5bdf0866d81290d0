/* Runs passes on the host's threads, for the C loop and for OpenCL CPU devices. */
#ifndef GPUCL_OPERATIONS_FFT_HOST_HOST_H
#define GPUCL_OPERATIONS_FFT_HOST_HOST_H

#include "operations/fft/host/tile.h"
#include "operations/operation.h"

typedef struct host_passes {
    const tile_loops *loops;
    host_pass *items;
    size_t count;
    size_t workspace_size; /* for each worker */
} host_passes;

typedef struct host_memory {
    void *buffers[FFT_BUFFER_COUNT];
    const void *tables;
    void *workspace; /* it starts on a line of the cache */
} host_memory;

/* The widest that this processor has, up to `most_vector_bytes`. */
const tile_loops *fft_tile_loops(bool is_double, int most_vector_bytes);

fft_limits fft_host_limits(const tile_loops *loops);

/* Reserves the tables that the passes need, and allocates from the tables' arena. */
host_passes fft_host_prepare(const fft_passes *passes, const tile_loops *loops, fft_tables *tables);

/* With no operation, this thread does it all. */
void fft_host_run(operation *op, const host_passes *passes, const host_memory *memory, bool is_inverse);

#endif
