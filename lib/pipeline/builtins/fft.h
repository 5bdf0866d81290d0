/* gpu.fft() and gpu.ifft(). */
#ifndef GPUCL_PIPELINE_BUILTINS_FFT_H
#define GPUCL_PIPELINE_BUILTINS_FFT_H

#include "pipeline/host.h"

/* The builtin's code is true for the inverse. */
host_value builtin_fft(host *host, host_call call);

#endif
