#include "api/harness.h"

#include <ftw.h>

void imitate_gpu(gpucl_context *context)
{
    device_figures *figures = testing_device_figures(context);

    figures->kind = DEVICE_GPU;
    figures->family = FAMILY_NVIDIA;
    figures->shares_host_memory = false;
    figures->vector_bytes = 4;
    figures->max_group_size = 256;
    figures->local_bytes = 32768;
}

gpucl_context *open_target(target target, int flags)
{
    gpucl_context *context;

    OK(gpucl_context_create_with(target == ON_C_LOOP ? GPUCL_MODE_FALLBACK : GPUCL_MODE_CPU, GPUCL_ANY_DEVICE,
                                 0, flags | GPUCL_REQUIRE_OPENCL, &context));
    if (target == ON_POCL_AS_GPU)
        imitate_gpu(context);
    return context;
}

void run_on(target target, void (*body)(gpucl_context *))
{
    gpucl_context *context = open_target(target, 0);

    body(context);
    cr_assert_eq(gpucl_context_statistic(context, GPUCL_BUILD_FAILURES), 0);
    gpucl_context_destroy(context);
}

void check_status(gpucl_status status, gpucl_status expected, const char *words, const char *file, int line)
{
    if (status != expected)
        cr_assert_fail("%s:%d: status %d, not %d: %s", file, line, status, expected, gpucl_last_error());
    if (!strstr(gpucl_last_error(), words))
        cr_assert_fail("%s:%d: no '%s' in: %s", file, line, words, gpucl_last_error());
}

void check_floats(const gpucl_array *array, const float *expected, size_t count, const char *file, int line)
{
    float *found = calloc(count + 1, sizeof *found);

    check_status(gpucl_array_read(array, found, count * sizeof *found), GPUCL_OK, "", file, line);
    for (size_t i = 0; i < count; i++)
        if (found[i] != expected[i])
            cr_assert_fail("%s:%d: element %zu is %g, not %g", file, line, i, found[i], expected[i]);
    free(found);
}

gpucl_kernel *line_kernel(gpucl_context *context, int64_t width, const char *text, const char *name, int line)
{
    gpucl_kernel *kernel;

    OK(gpucl_kernel_create(context, text, name, line, &kernel));
    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(width)));
    return kernel;
}

gpucl_array *float_array(gpucl_context *context, const float *elements, size_t count)
{
    gpucl_array *array;

    OK(gpucl_array_upload(context, GPUCL_F32(elements, (int64_t)count), &array));
    return array;
}

float *ramp(size_t count)
{
    float *elements = malloc(count * sizeof *elements);

    for (size_t i = 0; i < count; i++)
        elements[i] = (float)i;
    return elements;
}

int64_t count_of(gpucl_kernel *kernel, gpucl_statistic statistic)
{
    return (int64_t)gpucl_kernel_statistic(kernel, statistic);
}

static char scratch[] = GPUCL_BUILD_DIR "/tests/scratch-XXXXXX";

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder(void)
{
    cr_assert(mkdtemp(scratch));
    atexit(remove_scratch);
    return scratch;
}

void use_vendors(const char *folder)
{
    char path[4096];

    snprintf(path, sizeof path, "%s/%s", VENDORS, folder);
    setenv("OCL_ICD_VENDORS", path, 1);
    setenv("OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable", 1);
    unsetenv("GPUCL_MODE");
    unsetenv("GPUCL_DEVICE");
}
