/* A loop that plain x86 cannot vectorise well is written INLINED, and is compiled once more in a function
 * that is WITH_AVX2. That one is called if has_avx2(). */
#ifndef GPUCL_OPERATIONS_VECTORS_H
#define GPUCL_OPERATIONS_VECTORS_H

#define INLINED static inline __attribute__((always_inline))

#ifdef __x86_64__
#define WITH_AVX2 __attribute__((target("avx2")))
#define has_avx2() __builtin_cpu_supports("avx2")
#else
#define WITH_AVX2
#define has_avx2() false
#endif

#endif
