/* What a context keeps from one transform to the next. */
#ifndef GPUCL_OPERATIONS_FFT_CACHE_H
#define GPUCL_OPERATIONS_FFT_CACHE_H

#include "operations/fft/plan.h"

/* Finds the plan, or makes it. It lasts until the next call. */
gpucl_status fft_cached_plan(operation *op, const fft_request *request, fft_plan **out);

/* Replaces the cached `*plan`, whose kernels the device refuses, with one that has smaller groups. */
gpucl_status fft_shrink_plan(operation *op, const fft_request *request, fft_plan **plan);

/* Host memory that starts on a line of the cache, and lasts until the next call. */
gpucl_status fft_cached_workspace(operation *op, size_t size, void **out);

#endif
