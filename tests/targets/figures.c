/* Gives find_figures() the answers of drivers that are not here. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "cl/devices/figures.h"

enum { COMPUTE_CAPABILITY_MAJOR = 0x4000, EXACT = CL_FP_FMA | CL_FP_DENORM };

typedef struct driver {
    const char *platform, *name;
    cl_uint vendor, units, capability;
    cl_device_fp_config fp32, fp64;
    gpucl_device_kind kind;
} driver;

static const driver *asked;

static cl_int answer(cl_device_id id, cl_device_info what, size_t size, void *out, size_t *size_out)
{
    const cl_ulong numbers[][2] = {
        {CL_DEVICE_VENDOR_ID, asked->vendor},          {CL_DEVICE_MAX_COMPUTE_UNITS, asked->units},
        {COMPUTE_CAPABILITY_MAJOR, asked->capability}, {CL_DEVICE_SINGLE_FP_CONFIG, asked->fp32},
        {CL_DEVICE_DOUBLE_FP_CONFIG, asked->fp64},     {CL_DEVICE_MAX_PARAMETER_SIZE, 2048},
        {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 65536},   {CL_DEVICE_MAX_CONSTANT_ARGS, 9}};

    (void)id, (void)size_out;
    if ((what == COMPUTE_CAPABILITY_MAJOR && !asked->capability) ||
        (what == CL_DEVICE_DOUBLE_FP_CONFIG && !asked->fp64))
        return CL_INVALID_VALUE;
    memset(out, 0, size);
    if (what == CL_DEVICE_EXTENSIONS)
        (void)snprintf(out, size, "%s %s", asked->fp64 ? "cl_khr_fp64" : "",
                       asked->capability ? "cl_nv_device_attribute_query" : "");
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        if (numbers[i][0] == what && size == sizeof(cl_uint))
            *(cl_uint *)out = (cl_uint)numbers[i][1];
        else if (numbers[i][0] == what)
            *(cl_ulong *)out = numbers[i][1];
    }
    return CL_SUCCESS;
}

static device_figures figures_of(const driver *driver)
{
    gpucl_device device = {.kind = driver->kind};
    inquiry inquiry = {NULL, CL_SUCCESS};

    asked = driver;
    cl.GetDeviceInfo = answer;
    (void)snprintf(device.name, sizeof device.name, "%s", driver->name);
    (void)snprintf(device.platform, sizeof device.platform, "%s", driver->platform);
    device_figures figures = find_figures(&inquiry, &device);
    cr_assert_eq(inquiry.error, CL_SUCCESS, "%s", driver->name);
    return figures;
}

static driver gpu(const char *platform, const char *name, cl_uint vendor, cl_uint units, cl_uint capability)
{
    return (driver){platform, name, vendor, units, capability, EXACT, EXACT, GPUCL_DEVICE_GPU};
}

Test(figures, a_gpu_is_matched_to_its_family)
{
    const char *amd = "AMD Accelerated Parallel Processing", *intel = "Intel(R) OpenCL Graphics";
    const struct {
        driver driver;
        const char *target;
        int units;
    } cases[] = {{gpu("NVIDIA CUDA", "NVIDIA H100 80GB HBM3", 0x10de, 132, 9), "nvidia", 132},
                 {gpu("NVIDIA CUDA", "Tesla V100-SXM2-16GB", 0x10de, 80, 7), "nvidia", 80},
                 {gpu(amd, "gfx90a:sramecc+:xnack-", 0x1002, 110, 0), "amd-cdna", 110},
                 {gpu(amd, "gfx942:sramecc+:xnack-", 0x1002, 304, 0), "amd-cdna", 304},
                 {gpu(amd, "gfx1100", 0x1002, 48, 0), "amd-rdna", 48},
                 {gpu("rusticl", "AMD Radeon RX 6800 (radeonsi, navi21)", 0x1002, 60, 0), "amd-rdna", 60},
                 {gpu(intel, "Intel(R) Data Center GPU Max 1550", 0x8086, 512, 0), "intel-pvc", 64},
                 {gpu(intel, "Intel(R) Graphics [0x0bd5]", 0x8086, 512, 0), "intel-pvc", 64},
                 {gpu(intel, "Intel(R) Arc(TM) A770 Graphics", 0x8086, 512, 0), "intel-arc", 32},
                 {gpu(intel, "Intel(R) UHD Graphics 600", 0x8086, 12, 0), "intel-arc", 1},
                 {gpu("Apple", "Apple M1 Max", 0x1027f00, 32, 0), "apple", 32},
                 {gpu("ARM Platform", "Mali-G610 r0p0", 0xa8670000, 4, 0), "unknown-gpu", 4}};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        device_figures figures = figures_of(&cases[i].driver);

        cr_expect_str_eq(target_of_family(figures.family)->name, cases[i].target, "%s", asked->name);
        cr_expect_eq(target_unit_count(&figures), cases[i].units, "%s", asked->name);
    }
}

Test(figures, a_cpu_has_no_family_whoever_made_it)
{
    device_figures figures =
        figures_of(&(driver){"Intel(R) OpenCL", "Intel(R) Xeon(R)", 0x8086, 56, .kind = GPUCL_DEVICE_CPU});

    cr_assert_eq(figures.family, FAMILY_UNKNOWN);
    cr_assert_eq(target_unit_count(&figures), 56);
}

Test(figures, only_nvidias_own_driver_gets_ptx)
{
    driver own = gpu("NVIDIA CUDA", "NVIDIA A100-SXM4-40GB", 0x10de, 108, 8), pocl = own;

    pocl.platform = "Portable Computing Language";
    device_figures with_own = figures_of(&own), with_pocl = figures_of(&pocl);
    cr_assert(with_own.matrix_units == MATRIX_UNITS_SM80 && (with_own.quirks & QUIRK_MISFUSES_MIN_MAX));
    cr_assert((with_own.quirks & ~with_pocl.quirks) & QUIRK_TAKES_MORE_ARGUMENTS);
    cr_assert(with_pocl.family == FAMILY_NVIDIA && with_pocl.matrix_units == MATRIX_UNITS_NONE);
    cr_assert_not(target_has_warp_exchange(&with_pocl) || target_has_async_copy(&with_pocl) ||
                  target_lets_groups_wait(&with_pocl));
}

Test(figures, only_intels_own_driver_is_told_a_warps_width)
{
    driver own = gpu("Intel(R) OpenCL Graphics", "Intel(R) Data Center GPU Max 1100", 0x8086, 448, 0),
           pocl = own;

    pocl.platform = "Portable Computing Language";
    device_figures with_own = figures_of(&own), with_pocl = figures_of(&pocl);
    cr_assert(strstr(target_kernel_attribute(&with_own), "sub_group_size(16)"));
    cr_assert_str_empty(target_kernel_attribute(&with_pocl));
}

Test(figures, each_precision_has_its_own_flags)
{
    device_figures intel = figures_of(&(driver){"Intel(R) OpenCL", "Intel(R) Xeon(R)", 0x8086, 56, 0,
                                                CL_FP_DENORM, EXACT, GPUCL_DEVICE_CPU});
    device_figures apple =
        figures_of(&(driver){"Apple", "Apple M1 Max", 0x1027f00, 32, 0, CL_FP_FMA, 0, GPUCL_DEVICE_GPU});

    cr_assert(!intel.fp32.has_fma && intel.fp32.keeps_denormals && intel.fp64.has_fma);
    cr_assert(apple.fp32.has_fma && !apple.fp32.keeps_denormals && !apple.has_fp64 && !apple.fp64.has_fma);
}

Test(figures, limits_come_from_the_driver_but_for_private_memory)
{
    driver amd = gpu("AMD Accelerated Parallel Processing", "gfx90a", 0x1002, 110, 0);
    device_figures figures = figures_of(&amd);

    cr_assert(figures.parameter_bytes == 2048 && figures.constant_bytes == 65536 &&
              figures.constant_count == 9);
    cr_assert_eq(figures.private_bytes, 131056);
}
