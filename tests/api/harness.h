/* What the tests of the C API share. Criterion runs each test in a process of its own. */
#ifndef GPUCL_TESTS_API_HARNESS_H
#define GPUCL_TESTS_API_HARNESS_H

#include <criterion/criterion.h>
#include <gpucl/gpucl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/testing.h"

typedef enum target { ON_POCL, ON_POCL_AS_GPU, ON_C_LOOP } target;

/* The first two forbid the C loop. */
gpucl_context *open_target(target target, int flags);
void imitate_gpu(gpucl_context *context);

void run_on(target target, void (*body)(gpucl_context *));

#define TEST_ON(suite, name, suffix, target)                                                                 \
    Test(suite, name##suffix)                                                                                \
    {                                                                                                        \
        run_on(target, suite##_##name);                                                                      \
    }

/* The body that follows runs on each target, and is given the context as `gpu`. */
#define TestEach(suite, name)                                                                                \
    static void suite##_##name(gpucl_context *gpu);                                                          \
    TEST_ON(suite, name, _on_pocl, ON_POCL)                                                                  \
    TEST_ON(suite, name, _on_pocl_as_gpu, ON_POCL_AS_GPU)                                                    \
    TEST_ON(suite, name, _on_c_loop, ON_C_LOOP)                                                              \
    static void suite##_##name(gpucl_context *gpu)

void check_status(gpucl_status status, gpucl_status expected, const char *words, const char *file, int line);
void check_floats(const gpucl_array *array, const float *expected, size_t count, const char *file, int line);

#define OK(call) check_status(call, GPUCL_OK, "", __FILE__, __LINE__)
#define FAILS(call, status, words) check_status(call, status, words, __FILE__, __LINE__)
#define HOLDS(array, ...) check_floats(array, GPUCL_LIST(float, __VA_ARGS__), __FILE__, __LINE__)

/* A kernel with an output of `width` cells. */
gpucl_kernel *line_kernel(gpucl_context *context, int64_t width, const char *text, const char *name,
                          int line);

gpucl_array *float_array(gpucl_context *context, const float *elements, size_t count);
#define FLOATS(context, ...) float_array(context, GPUCL_LIST(float, __VA_ARGS__))

/* 0, 1, 2 and so on, which the caller frees. */
float *ramp(size_t count);

int64_t count_of(gpucl_kernel *kernel, gpucl_statistic statistic);

/* A new empty folder, removed when the test ends. */
const char *scratch_folder(void);

/* Limits OpenCL to the drivers in one of the folders that CMake makes. */
void use_vendors(const char *folder);

#endif
