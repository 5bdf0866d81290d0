/* Fourier transforms of arrays, as NumPy's fftn() and ifftn() give them. <gpucl/gpucl.h> includes this. */
#ifndef GPUCL_FFT_H
#define GPUCL_FFT_H

#include <gpucl/gpucl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Transforms `array` along each of `axes`, which count from the outermost, or from the innermost if negative.
 * An axis that is listed twice is transformed twice; with none, the elements are only converted. The lengths
 * may be any but 0, and the array may be a view of any type.
 *
 * `*result` is a new row-major array of the same shape, which the caller releases. It is complex128 if
 * `array` is float64 or complex128, and otherwise complex64. A failed run that spoils `array` spoils it too.
 *
 * On a GPU the work is only queued; the first call for a shape also makes its tables and kernels, and may
 * wait for the work so far. A CPU does the work before the call returns. */
GPUCL_API gpucl_status gpucl_array_fft(const gpucl_array *array, const int *axes, size_t axis_count,
                                       gpucl_array **result);

/* The inverse, which divides by the length of each of `axes`. */
GPUCL_API gpucl_status gpucl_array_ifft(const gpucl_array *array, const int *axes, size_t axis_count,
                                        gpucl_array **result);

#ifdef __cplusplus
}
#endif

#endif
