#include "operations/fft/gpu/gpu.h"

#include "operations/fft/gpu/kernel.h"

gpu_passes fft_gpu_prepare(const fft_passes *passes, const device_figures *device, fft_tables *tables)
{
    gpu_passes prepared = {ARENA_ARRAY(tables->arena, gpu_pass, passes->list.count), passes->list.count, 0};

    for (size_t i = 0; i < prepared.count; i++) {
        const fft_pass *pass = &passes->list.items[i];
        group_schedule schedule = fft_schedule_group(pass, device, passes->is_double);
        own_kernel kernel = {fft_write_kernel(pass, &schedule, tables), "-w", "fft",
                             schedule.lines * schedule.items};
        int64_t lines = fft_line_count(pass);

        prepared.items[i] = (gpu_pass){pass->from, pass->to, kernel, lines, divide_up(lines, schedule.lines)};
        if (kernel.group_size > prepared.largest_group)
            prepared.largest_group = kernel.group_size;
    }
    return prepared;
}

gpucl_status fft_gpu_run(operation *op, const gpu_passes *passes,
                         const gpucl_array *const buffers[FFT_BUFFER_COUNT], device_memory *tables,
                         bool is_inverse)
{
    gpucl_status status = GPUCL_OK;
    int32_t direction = is_inverse;

    for (size_t i = 0; status == GPUCL_OK && i < passes->count; i++) {
        const gpu_pass *pass = &passes->items[i];

        status = OPERATION_LAUNCH(op, pass->kernel, pass->group_count, buffer_of(buffers[pass->from]),
                                  long_of(buffers[pass->from]->offset), buffer_of(buffers[pass->to]),
                                  {ARGUMENT_MEMORY, .memory = tables}, long_of(pass->line_count),
                                  bytes_of(&direction, sizeof direction));
    }
    return status;
}
