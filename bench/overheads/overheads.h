/* What gpucl costs beyond the kernels themselves, each figure beside a bare OpenCL program's. */
#ifndef GPUCL_BENCH_OVERHEADS_H
#define GPUCL_BENCH_OVERHEADS_H

#include <gpucl/opencl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MEBIBYTE 1048576.0

enum { SMALL_COUNT = 1024, BARE_ARGUMENTS = 3 };

/* These end the program on failure. */
_Noreturn void give_up(const char *why);
#define REQUIRE(holds, why) ((holds) ? (void)0 : give_up(why))
void check(gpucl_status status);
void check_cl(cl_int error);
char *read_file(const char *path, size_t *size);

double now(void);
double median(double *values, size_t count);

/* The device that GPUCL_MODE and GPUCL_DEVICE choose. */
gpucl_context *open_gpucl(void);

/* Runs this program again as `overheads child WORDS...`. */
typedef struct child_cost {
    double seconds;    /* until it says that it has its result */
    double peak_bytes; /* resident on the host, and held on a GPU */
    double said;
} child_cost;

child_cost run_child(const char *role, const char *first, const char *second);
void say_result(double number, double gpu_bytes);

/* y = 2 x + y on SMALL_COUNT floats, without gpucl. */
typedef struct bare_program {
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem x, y;
} bare_program;

/* Builds from source if `binary_path` is NULL, with unused arguments to make up `argument_count`. */
bare_program bare_open(const char *device_name, const char *binary_path, cl_uint argument_count);
void bare_launch(const bare_program *bare);
float bare_result(const bare_program *bare);
void bare_close(bare_program *bare);

/* Saves its binary in a temporary file, whose path lasts until the program ends. */
const char *bare_saved_binary(const char *device_name);

/* `device` is the name of the one that open_gpucl() opens. */
void measure_enqueue(const char *device);
void measure_startup(const char *device);
void measure_transfer(const char *device);
void measure_translation(const char *device);
void measure_memory(const char *device);

void first_result_child(void);
void workload_child(const char *name, double scale);

#endif
