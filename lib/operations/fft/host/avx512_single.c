/* Tiles in single precision, for x86 processors with AVX-512. */
#include "operations/fft/host/tile.h"

#ifdef __x86_64__
#define TILE_LOOPS fft_avx512_single
#define IS_DOUBLE 0
#define VECTOR_BYTES 64
#define INSTRUCTIONS "avx512f,fma"
#include "operations/fft/host/loops.h"
#endif
