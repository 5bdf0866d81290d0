/* The baseline: the least that an OpenCL program does. */
#include <unistd.h>

#include "overheads.h"

enum { MOST = 16 };

static cl_device_id find_device(const char *wanted)
{
    cl_platform_id platforms[MOST];
    cl_uint platform_count = 0;

    check_cl(clGetPlatformIDs(MOST, platforms, &platform_count));
    for (cl_uint i = 0; i < platform_count && i < MOST; i++) {
        cl_device_id devices[MOST];
        cl_uint count = 0;

        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST, devices, &count);
        for (cl_uint j = 0; j < count && j < MOST; j++) {
            char name[256] = "";

            clGetDeviceInfo(devices[j], CL_DEVICE_NAME, sizeof name, name, NULL);
            if (strcmp(name, wanted) == 0)
                return devices[j];
        }
    }
    give_up("the baseline needs an OpenCL device");
}

static cl_program program_from_source(cl_context context, cl_uint argument_count)
{
    char source[4096] = "kernel void axpy(float a, global const float *x, global float *y";

    for (cl_uint i = BARE_ARGUMENTS; i < argument_count; i++)
        snprintf(source + strlen(source), sizeof source - strlen(source), ", long unused%u", i);
    return clCreateProgramWithSource(
        context, 2, (const char *[]){source, ") { size_t i = get_global_id(0); y[i] = a * x[i] + y[i]; }"},
        NULL, NULL);
}

static cl_program program_from_binary(cl_context context, cl_device_id device, const char *binary_path)
{
    size_t size;
    char *binary = read_file(binary_path, &size);
    cl_program program = clCreateProgramWithBinary(
        context, 1, &device, &size, (const unsigned char *[]){(unsigned char *)binary}, NULL, NULL);
    free(binary);
    return program;
}

bare_program bare_open(const char *device_name, const char *binary_path, cl_uint argument_count)
{
    cl_device_id device = find_device(device_name);
    bare_program bare = {.context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL)};
    float ones[SMALL_COUNT], factor = 2;

    for (size_t i = 0; i < SMALL_COUNT; i++)
        ones[i] = 1;
    bare.queue = clCreateCommandQueue(bare.context, device, 0, NULL);
    bare.program = binary_path ? program_from_binary(bare.context, device, binary_path)
                               : program_from_source(bare.context, argument_count);
    check_cl(clBuildProgram(bare.program, 1, &device, "", NULL, NULL));
    bare.kernel = clCreateKernel(bare.program, "axpy", NULL);
    bare.x = clCreateBuffer(bare.context, CL_MEM_COPY_HOST_PTR, sizeof ones, ones, NULL);
    bare.y = clCreateBuffer(bare.context, CL_MEM_COPY_HOST_PTR, sizeof ones, ones, NULL);
    check_cl(clSetKernelArg(bare.kernel, 0, sizeof factor, &factor));
    check_cl(clSetKernelArg(bare.kernel, 1, sizeof bare.x, &bare.x));
    check_cl(clSetKernelArg(bare.kernel, 2, sizeof bare.y, &bare.y));
    for (cl_uint i = BARE_ARGUMENTS; i < argument_count; i++)
        check_cl(clSetKernelArg(bare.kernel, i, sizeof(cl_long), &(cl_long){0}));
    return bare;
}

void bare_launch(const bare_program *bare)
{
    const size_t global = SMALL_COUNT, local = 256;

    check_cl(clEnqueueNDRangeKernel(bare->queue, bare->kernel, 1, NULL, &global, &local, 0, NULL, NULL));
}

float bare_result(const bare_program *bare)
{
    float y[SMALL_COUNT];

    check_cl(clEnqueueReadBuffer(bare->queue, bare->y, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL));
    return y[SMALL_COUNT - 1];
}

void bare_close(bare_program *bare)
{
    clFinish(bare->queue);
    clReleaseMemObject(bare->x);
    clReleaseMemObject(bare->y);
    clReleaseKernel(bare->kernel);
    clReleaseProgram(bare->program);
    clReleaseCommandQueue(bare->queue);
    clReleaseContext(bare->context);
}

static char saved_path[] = "/tmp/gpucl-baseline-XXXXXX";

static void remove_saved(void)
{
    unlink(saved_path);
}

const char *bare_saved_binary(const char *device_name)
{
    static bool is_saved;
    size_t size;

    if (is_saved)
        return saved_path;

    bare_program bare = bare_open(device_name, NULL, BARE_ARGUMENTS);
    bare_launch(&bare);
    check_cl(clFinish(bare.queue));
    check_cl(clGetProgramInfo(bare.program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    check_cl(clGetProgramInfo(bare.program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    int file = mkstemp(saved_path);
    REQUIRE(file >= 0 && write(file, binary, size) == (ssize_t)size, "cannot save the baseline's binary");
    close(file);
    atexit(remove_saved);
    free(binary);
    bare_close(&bare);
    is_saved = true;
    return saved_path;
}
