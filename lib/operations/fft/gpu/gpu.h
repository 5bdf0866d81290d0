/* Runs passes on a GPU, as a launch each. */
#ifndef GPUCL_OPERATIONS_FFT_GPU_GPU_H
#define GPUCL_OPERATIONS_FFT_GPU_GPU_H

#include "operations/fft/gpu/schedule.h"
#include "operations/fft/tables.h"
#include "operations/operation.h"

typedef struct gpu_pass {
    fft_buffer from, to;
    own_kernel kernel;
    int64_t line_count, group_count;
} gpu_pass;

typedef struct gpu_passes {
    gpu_pass *items;
    size_t count;
    int largest_group;
} gpu_passes;

/* Reserves the tables that the passes need, and allocates from the tables' arena. */
gpu_passes fft_gpu_prepare(const fft_passes *passes, const device_figures *device, fft_tables *tables);

/* Only queues them. GPUCL_ERROR_INTERNAL means that the device refuses a kernel. */
gpucl_status fft_gpu_run(operation *op, const gpu_passes *passes,
                         const gpucl_array *const buffers[FFT_BUFFER_COUNT], device_memory *tables,
                         bool is_inverse);

#endif
