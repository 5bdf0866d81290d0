/* The loops again, for x86 processors with AVX2 and FMA. A second table does what target_clones would, but
 * needs no loader support and works under the sanitizers. */
#include "fallback/loops/loops.h"

#ifdef __x86_64__

#include <math.h>
#include <string.h>

#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif

#define LOOP_SET static const loop_set avx2_loops
#define HAS_FMA 1
#include "fallback/loops/table.h"

#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif

#endif

const loop_set *best_loops(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return &avx2_loops;
#endif
    return &portable_loops;
}
