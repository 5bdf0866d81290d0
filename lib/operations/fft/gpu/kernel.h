/* Writes the OpenCL C of a pass. Its text has everything but the number of lines, the input's offset and the
 * direction, so a batch of another size and the inverse need no other build. */
#ifndef GPUCL_OPERATIONS_FFT_GPU_KERNEL_H
#define GPUCL_OPERATIONS_FFT_GPU_KERNEL_H

#include "operations/fft/gpu/schedule.h"
#include "operations/fft/tables.h"

/* Gives a program whose kernel is fft(input, input_offset, output, tables, line_count, is_inverse). It
 * reserves the tables that it reads, and allocates from their arena. */
const char *fft_write_kernel(const fft_pass *pass, const group_schedule *schedule, fft_tables *tables);

#endif
