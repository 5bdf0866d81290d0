/* The filters of convolutions. The host transforms them in double precision, whatever the device. */
#ifndef GPUCL_OPERATIONS_FFT_FILTER_H
#define GPUCL_OPERATIONS_FFT_FILTER_H

#include <gpucl/gpucl.h>

#include "operations/fft/tables.h"

/* Fills in the block's tables of the kind FFT_TABLE_FILTER. */
gpucl_status fft_fill_filters(const fft_tables *tables, void *block);

#endif
