#include "cl/devices/figures.h"

#include <string.h>

#include "cl/devices/devices.h"
#include "os/hardware.h"

enum { MAX_EXTENSIONS_SIZE = 16384, NVIDIA_COMPUTE_CAPABILITY_MAJOR = 0x4000 };
enum { ANY_VENDOR = 0, VENDOR_AMD = 0x1002, VENDOR_INTEL = 0x8086, VENDOR_NVIDIA = 0x10de };

/* The first row that fits gives a GPU's family. A vendor's last row is its family with fewest registers. */
static const struct {
    int vendor;
    const char *in_name;
    gpu_family family;
} family_signs[] = {{VENDOR_NVIDIA, "", FAMILY_NVIDIA},
                    {VENDOR_AMD, "gfx9", FAMILY_CDNA},
                    {VENDOR_AMD, "Instinct", FAMILY_CDNA},
                    {VENDOR_AMD, "", FAMILY_RDNA},
                    {VENDOR_INTEL, "Data Center GPU Max", FAMILY_PVC},
                    {VENDOR_INTEL, "[0x0bd", FAMILY_PVC}, /* a driver older than the card gives its number */
                    {VENDOR_INTEL, "", FAMILY_ARC},
                    {ANY_VENDOR, "Apple ", FAMILY_APPLE}};

static gpu_family find_family(inquiry *inquiry, const char *name)
{
    int vendor = ask_uint(inquiry, CL_DEVICE_VENDOR_ID);

    for (size_t i = 0; i < sizeof family_signs / sizeof *family_signs; i++)
        if ((family_signs[i].vendor == vendor || family_signs[i].vendor == ANY_VENDOR) &&
            strstr(name, family_signs[i].in_name))
            return family_signs[i].family;
    return FAMILY_UNKNOWN;
}

static int largest_group(inquiry *inquiry)
{
    size_t whole = ask_size(inquiry, CL_DEVICE_MAX_WORK_GROUP_SIZE), along[8] = {0};

    ask(inquiry, CL_DEVICE_MAX_WORK_ITEM_SIZES, along, sizeof along);
    return (int)(along[0] < whole ? along[0] : whole);
}

static bool is_nvidias(const gpucl_device *device)
{
    return strcmp(device->platform, "NVIDIA CUDA") == 0;
}

/* POCL drives NVIDIA's GPUs too, and answers the same question, but its compiler does not take their PTX. */
static matrix_units find_matrix_units(inquiry *inquiry, const gpucl_device *device)
{
    int major = is_nvidias(device) ? ask_uint(inquiry, NVIDIA_COMPUTE_CAPABILITY_MAJOR) : 0;

    return major >= 9 ? MATRIX_UNITS_SM90 : major == 8 ? MATRIX_UNITS_SM80 : MATRIX_UNITS_NONE;
}

static precision_figures precision_of(cl_device_fp_config flags)
{
    return (precision_figures){.has_fma = flags & CL_FP_FMA, .keeps_denormals = flags & CL_FP_DENORM};
}

static void find_arithmetic(inquiry *inquiry, device_figures *figures)
{
    char extensions[MAX_EXTENSIONS_SIZE] = "";
    cl_device_fp_config single = ask_ulong(inquiry, CL_DEVICE_SINGLE_FP_CONFIG);

    ask(inquiry, CL_DEVICE_EXTENSIONS, extensions, sizeof extensions - 1);
    figures->has_fp64 = strstr(extensions, "cl_khr_fp64");
    figures->has_int64_atomics = strstr(extensions, "cl_khr_int64_base_atomics");
    figures->rounds_divide_sqrt = single & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    figures->fp32 = precision_of(single);
    if (figures->has_fp64)
        figures->fp64 = precision_of(ask_ulong(inquiry, CL_DEVICE_DOUBLE_FP_CONFIG));
}

static void find_memories(inquiry *inquiry, device_figures *figures)
{
    figures->local_bytes = (int64_t)ask_ulong(inquiry, CL_DEVICE_LOCAL_MEM_SIZE);
    figures->cache_bytes = (int64_t)ask_ulong(inquiry, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    /* Some CPU drivers report a nearer level. */
    if (figures->kind == DEVICE_CPU && figures->cache_bytes < host_cache_bytes())
        figures->cache_bytes = host_cache_bytes();
    figures->shares_host_memory = ask_uint(inquiry, CL_DEVICE_HOST_UNIFIED_MEMORY);
    figures->parameter_bytes = (int64_t)ask_size(inquiry, CL_DEVICE_MAX_PARAMETER_SIZE);
    figures->constant_bytes = (int64_t)ask_ulong(inquiry, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    figures->constant_count = ask_uint(inquiry, CL_DEVICE_MAX_CONSTANT_ARGS);
    figures->private_bytes = figures->kind == DEVICE_CPU
                                 ? CPU_PRIVATE_BYTES
                                 : target_of_family(figures->family)->figures.private_bytes;
}

/* Mesa's llvmpipe is a CPU that acts a GPU. It silently ends a work-item's loops after 65,535 iterations in
 * all, which a CPU's schedules soon reach. */
static device_class class_of(const gpucl_device *device)
{
    return device->kind == GPUCL_DEVICE_CPU && !strstr(device->name, "llvmpipe") ? DEVICE_CPU : DEVICE_GPU;
}

static unsigned find_quirks(const device_figures *figures, const gpucl_device *device)
{
    bool is_intels = strstr(device->platform, "Intel");
    bool is_pocls_cpu = is_pocl(device) && device->kind == GPUCL_DEVICE_CPU;

    return (figures->matrix_units != MATRIX_UNITS_NONE ? QUIRK_MISFUSES_MIN_MAX : 0) |
           (is_pocls_cpu || is_nvidias(device) ? QUIRK_TAKES_MORE_ARGUMENTS : 0) |
           (is_intels && figures->family == FAMILY_PVC ? QUIRK_SPILLS_IN_WIDE_WARPS : 0) |
           (is_intels && figures->kind == DEVICE_CPU ? QUIRK_VECTORISER_CRASHES : 0);
}

device_figures find_figures(inquiry *inquiry, const gpucl_device *device)
{
    device_figures figures = {.kind = class_of(device)};

    if (figures.kind == DEVICE_GPU)
        figures.family = find_family(inquiry, device->name);
    figures.compute_units = ask_uint(inquiry, CL_DEVICE_MAX_COMPUTE_UNITS);
    figures.vector_bytes = ask_uint(inquiry, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT) * (int)sizeof(float);
    figures.max_group_size = largest_group(inquiry);
    find_memories(inquiry, &figures);
    find_arithmetic(inquiry, &figures);
    figures.matrix_units = find_matrix_units(inquiry, device);
    figures.quirks = find_quirks(&figures, device);
    return figures;
}
