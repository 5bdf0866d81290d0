/* Tiles in double precision, for any processor. */
#define TILE_LOOPS fft_portable_double
#define IS_DOUBLE 1
#define VECTOR_BYTES 16
#include "operations/fft/host/loops.h"
