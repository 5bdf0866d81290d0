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

/* GPUs that are built alike. docs/targets.md has their table. */
typedef enum gpu_family {
    FAMILY_UNKNOWN,
    FAMILY_NVIDIA,
    FAMILY_CDNA,
    FAMILY_RDNA,
    FAMILY_PVC,
    FAMILY_ARC,
    FAMILY_APPLE,
    FAMILY_COUNT
} gpu_family;

/* Faults of a driver that the generated code steers around. lib/cl/figures.c says which drivers have each. */
typedef enum driver_quirk {
    QUIRK_VECTORISER_CRASHES = 1 << 8, /* on some loops, whether across iterations or work-items */
    QUIRK_MISFUSES_MIN_MAX = 1 << 0    /* it may lose a negation when it fuses two integer minima or maxima */
} driver_quirk;

typedef struct precision_figures {
    bool has_fma, keeps_denormals;
} precision_figures;

typedef struct device_figures {
    device_class kind;
    gpu_family family;
    int compute_units;
    int vector_bytes;        /* native float vector width times 4 */
    int max_group_size;      /* work-items */
    int64_t local_bytes;     /* local memory for one group */
    int64_t cache_bytes;     /* the last level */
    int64_t parameter_bytes; /* all of a kernel's arguments */
    int64_t constant_bytes;  /* one buffer in constant memory */
    int constant_count;      /* such buffers in one kernel */
    int64_t private_bytes;   /* for one work-item; no driver reports it */
    bool shares_host_memory;
    bool has_fp64, has_int64_atomics;
    precision_figures fp32, fp64;
    bool rounds_divide_sqrt; /* it accepts -cl-fp32-correctly-rounded-divide-sqrt */
    matrix_units matrix_units;
    unsigned quirks; /* of driver_quirk */
} device_figures;

/* A family's name, and the figures of one of its members. */
typedef struct gpu_target {
    const char *name, *model;
    device_figures figures;
} gpu_target;

const gpu_target *target_of_family(gpu_family family);

/* A CPU's driver keeps a work-item's arrays on a thread's stack. */
enum { CPU_PRIVATE_BYTES = 1 << 20 };

enum { WARP_SIZE = 32, CACHE_LINE_BYTES = 64 };

/* Whether it can copy from global to local memory without going through registers. */
bool target_has_async_copy(const device_figures *device);
/* Whether the work-items of a warp can swap values without local memory. */
bool target_has_warp_exchange(const device_figures *device);
/* A CPU's vector registers. */
int target_register_count(const device_figures *device);
/* How much of a CPU's last-level cache its cores can count on. */
int64_t target_cache_bytes(const device_figures *device);

#endif
