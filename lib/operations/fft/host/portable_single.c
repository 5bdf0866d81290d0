/* Tiles in single precision, for any processor. */
#define TILE_LOOPS fft_portable_single
#define IS_DOUBLE 0
#define VECTOR_BYTES 16
#include "operations/fft/host/loops.h"
