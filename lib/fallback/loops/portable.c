/* The loops, for any processor that the compiler's flags allow. */
#include <math.h>

#define LOOP_SET const loop_set portable_loops
#ifdef FP_FAST_FMA
#define HAS_FMA 1
#else
#define HAS_FMA 0
#endif
#include "fallback/loops/table.h"
