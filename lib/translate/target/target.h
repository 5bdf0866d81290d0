/* The device that a translation is for: what its driver reports, and what follows from that. */
#ifndef GPUCL_TRANSLATE_TARGET_TARGET_H
#define GPUCL_TRANSLATE_TARGET_TARGET_H

#include <stdbool.h>
#include <stdint.h>

typedef enum device_class { DEVICE_C_LOOP, DEVICE_CPU, DEVICE_GPU } device_class;

typedef enum matrix_units {
    MATRIX_UNITS_NONE,
    MATRIX_UNITS_SM80,    /* NVIDIA compute capability 8.x */
    MATRIX_UNITS_SM90,    /* 9.0 and later */
    MATRIX_UNITS_EMULATED /* in portable code, so that their schedule can be tested anywhere */
} matrix_units;

typedef struct device_figures {
    device_class kind;
    int compute_units;
    int vector_bytes;    /* native float vector width times 4 */
    int max_group_size;  /* work-items */
    int64_t local_bytes; /* local memory for one group */
    int64_t cache_bytes; /* the last level */
    bool has_fp64, has_fma, has_int64_atomics;
    bool rounds_divide_sqrt; /* it accepts -cl-fp32-correctly-rounded-divide-sqrt */
    matrix_units matrix_units;
} device_figures;

/* What an NVIDIA H100 reports. */
extern const device_figures target_h100;

enum { WARP_SIZE = 32, CACHE_LINE_BYTES = 64 };

/* Whether it can copy from global to local memory without going through registers. */
bool target_has_async_copy(const device_figures *device);
/* Whether the work-items of a warp can swap values without local memory. */
bool target_has_warp_exchange(const device_figures *device);
/* Whether its compiler may lose an operand's negation when it fuses two integer minima or maxima. */
bool target_misfuses_min_max(const device_figures *device);
/* A CPU's vector registers. */
int target_register_count(const device_figures *device);
/* How much of a CPU's last-level cache its cores can count on. */
int64_t target_cache_bytes(const device_figures *device);

#endif
