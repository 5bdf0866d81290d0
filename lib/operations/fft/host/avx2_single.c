/* Tiles in single precision, for x86 processors with AVX2. */
#include "operations/fft/host/tile.h"

#ifdef __x86_64__
#define TILE_LOOPS fft_avx2_single
#define IS_DOUBLE 0
#define VECTOR_BYTES 32
#define INSTRUCTIONS "avx2,fma"
#include "operations/fft/host/loops.h"
#endif
