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

/* Faults of a driver that the generated code steers around. lib/cl/devices/figures.c says which drivers have
 * each. */
typedef enum driver_quirk {
    QUIRK_MISFUSES_MIN_MAX = 1 << 0, /* it may lose a negation when it fuses two integer minima or maxima */
    QUIRK_SPILLS_IN_WIDE_WARPS = 1 << 1, /* unless told a width, it takes 32, which halves the registers */
    QUIRK_VECTORISER_CRASHES = 1 << 2,   /* on some loops, whether across iterations or work-items */
    QUIRK_TAKES_MORE_ARGUMENTS = 1 << 3  /* than it reports; or else it refuses them cleanly itself */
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

/* The part of a GPU that runs whole groups. A warp is what OpenCL calls a subgroup. */
typedef struct gpu_unit {
    int reported_units; /* that the driver counts for each */
    int warp_size, schedulers;
    int most_warps, most_groups;
    int registers, item_registers; /* of 4 bytes: in all, and the most for one work-item */
    int local_bytes, banks;
    int request_bytes; /* of the first cache, that a warp's access takes at once */
    /* The registers that its compiler takes for each of NVIDIA's: in general, and in a fused tile. */
    double register_scale, tile_register_scale;
} gpu_unit;

/* A family, with the figures that one of its members reports. */
typedef struct gpu_target {
    const char *name, *model;
    gpu_unit unit;
    device_figures figures;
} gpu_target;

const gpu_target *target_of_family(gpu_family family);
/* NULL if there is none. */
const gpu_target *target_named(const char *name);

/* A CPU's driver keeps a work-item's arrays on a thread's stack. */
enum { CPU_PRIVATE_BYTES = 1 << 20 };

enum { LARGEST_WARP = 64, MOST_BANKS = 32, BANK_BYTES = 4, CACHE_LINE_BYTES = 64 };

const gpu_unit *target_unit(const device_figures *device);
/* A CPU's cores, or a GPU's units. */
int target_unit_count(const device_figures *device);
/* Work-items that tend to run in step. Only target_has_warp_exchange() promises that they do. */
int target_warp_size(const device_figures *device);
/* The registers that a GPU's work-item may have in a group of this size. */
double target_registers_allowed(const device_figures *device, double group_size);
/* How many such groups a unit holds at once. It is not rounded. */
double target_groups_held(const device_figures *device, double group_size, double registers,
                          double local_bytes);

/* Whether it can copy from global to local memory without going through registers. */
bool target_has_async_copy(const device_figures *device);
/* Whether the work-items of a warp can swap values without local memory. */
bool target_has_warp_exchange(const device_figures *device);
/* Whether a group that has started keeps running, whatever the others do. */
bool target_lets_groups_wait(const device_figures *device);
/* What goes after a kernel's other attributes: nothing, or one that starts with a space. */
const char *target_kernel_attribute(const device_figures *device);
/* A CPU's vector registers. */
int target_register_count(const device_figures *device);
/* How many bytes of arrays a work-item may have. */
int64_t target_private_room(const device_figures *device);
/* How much of a CPU's last-level cache its cores can count on. */
int64_t target_cache_bytes(const device_figures *device);

#endif
