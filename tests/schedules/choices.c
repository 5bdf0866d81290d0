/* Fixes what the first choice of schedule must do, for a table of kernels on two AVX2 cores and on an H100.
 * Nothing is built or run, so the arrays have full sizes and no data. */
#include <stdio.h>
#include <string.h>

#include "check/examples.h"
#include "runtime/testing.h"

typedef struct choice {
    const char *name, *source;
    example_array arguments[MAX_EXAMPLE_ARGUMENTS];
    int64_t extent[3];
    const char *on_cpu, *on_gpu; /* words of the first choice's description */
} choice;

/* clang-format off */
static const choice choices[] = {
    {"stream", KERNEL("a, b", "return 2 * a[x] + b[x];"), {F32(30000001), F32(30000001)}, {30000001},
     "non-temporal", "aligned vectors"},
    {"small stream", KERNEL("a", "return 2 * a[x];"), {F32(1000)}, {1000}, "plain", "plain"},
    {"coarse grid", KERNEL("u", "return u[y][x] + x - y;"), {F32(63, 63)}, {63, 63}, "plain", "plain"},
    {"product", PRODUCT, {F32(2048, 2048), F32(2048, 2048)}, {2048, 2048}, "packed panels", "local tiles"},
    {"product of doubles", PRODUCT, {F64(2001, 1999), F64(1999, 2003)}, {2003, 2001}, "packed panels", "matrix units"},
    {"transposed operand", KERNEL("a, b", SUM("b[0].length", "a[y][i] * b[x][i]") "return s;"),
     {F32(2001, 1999), F32(2003, 1999)}, {2003, 2001}, "packed panels", "local tiles"},
    {"product, then a lookup", KERNEL("a, b, t, k", SUM("b.length", "a[y][i] * b[i][x]") "return s + t[k[x]];"),
     {F32(2048, 2048), F32(2048, 2048), F32(100), I32(2048)}, {2048, 2048}, "packed panels", "local tiles"},
    {"triangular product", KERNEL("a, b", SUM("y + 1", "a[y][i] * b[i][x]") "return s;"),
     {F32(2001, 2001), F32(2001, 2001)}, {2001, 2001}, "ragged end; packed panels", "at once; masked only"},
    {"tall product", KERNEL("a", SUM("a.length", "a[i][y] * a[i][x]") "return s;"), {F32(1000003, 50)}, {50, 50},
     "into scratch", "into scratch"},
    {"matrix and vector", KERNEL("a, v", SUM("v.length", "a[x][i] * v[i]") "return s;"), {F32(9001, 9001), F32(9001)}, {9001},
     "split loop", "split loop"},
    {"column sums", KERNEL("a", SUM("a.length", "a[i][x]") "return s;"), {F32(1000003, 19)}, {19}, "into scratch", "into scratch"},
    {"best index", KERNEL("a", "let best = Infinity, at = 0; for (let i = 0; i < a.length; i++) if (a[i] < best) { best = a[i]; at = i; }"
                               " return at;"), {F32(16000003)}, {1}, "into scratch", "into scratch"},
    {"correlation", KERNEL("a", SUM("a.length - x", "a[i] * a[i + x]") "return s;"), {F64(300007)}, {601},
     "common iterations", "into scratch"},
    {"sparse rows", KERNEL("starts, columns, values, v", "let s = 0; for (let k = starts[x]; k < starts[x + 1]; k++)"
                                                         " s += values[k] * v[columns[k]]; return s;"),
     {I32(1000001), I32(60000000), F32(60000000), F32(1000000)}, {1000000}, "tiles", "split loop"},
    {"transpose", KERNEL("a", "return a[x][y];"), {F32(8000, 9000)}, {8000, 9000}, "y: 8 copies", "transposed tiles"},
    {"light stencil", KERNEL("u", "return u[y][x + 4] + u[y + 1][x + 3] + u[y + 1][x + 5] + u[y + 2][x + 4];"),
     {F32(14400, 16008)}, {16000, 14398}, "lanes", "y: 4 work-items"},
    {"two products in a triangle", KERNEL("a, b", "if (x > y) return 0; " SUM("a[0].length", "a[y][i] * b[x][i] + b[y][i] * a[x][i]") "return s;"),
     {F64(2503, 1901), F64(2503, 1901)}, {2503, 2503}, "packed panels", "matrix units"},
    {"wide stencil", KERNEL("u", "let s = 0; for (let j = 0; j < 7; j++) for (let i = 0; i < 7; i++) s += u[y + j][x + i]; return s;"),
     {F32(4000, 6000)}, {5994, 3994}, "lanes; y: ", "4 copies"},
    {"numbered grid", KERNEL("u", "return x % 4000 === 0 || Math.floor(x / 4000) === 0 ? 0 : u[x - 1] + u[x - 4000];"),
     {F32(12000000)}, {12000000}, "axis split", "axis split"},
    {"channels", KERNEL("p", "return p[y][x] * 2;"), {F32(5000011, 3)}, {3, 5000011}, "axes joined", "axes joined"},
};
/* clang-format on */

static const device_figures two_avx2_cores = {.kind = DEVICE_CPU,
                                              .compute_units = 2,
                                              .vector_bytes = 32,
                                              .max_group_size = 4096,
                                              .local_bytes = 512 << 10,
                                              .cache_bytes = 32 << 20,
                                              .has_fp64 = true,
                                              .parameter_bytes = 1024,
                                              .constant_bytes = 512 << 10,
                                              .constant_count = 8,
                                              .private_bytes = CPU_PRIVATE_BYTES,
                                              .fp32 = {true, true},
                                              .fp64 = {true, true},
                                              .has_int64_atomics = true};

/* The plan lives as long as the context. */
static const char *first_choice(gpucl_context *context, const choice *choice)
{
    gpucl_value arguments[MAX_EXAMPLE_ARGUMENTS];
    gpucl_kernel *kernel;
    gpucl_plan *plan;
    size_t count = 0;

    for (const example_array *array = choice->arguments; count < MAX_EXAMPLE_ARGUMENTS && array->shape[0];
         array++)
        arguments[count++] = gpucl_host_array(array->type, NULL, array->shape, rank_of(array->shape), NULL);
    bool is_planned = gpucl_kernel_create(context, choice->source, choice->name, 1, &kernel) == GPUCL_OK &&
                      gpucl_kernel_set_output(kernel, choice->extent, rank_of(choice->extent)) == GPUCL_OK &&
                      gpucl_kernel_plan(kernel, NULL, arguments, count, &plan) == GPUCL_OK;
    return is_planned ? gpucl_plan_schedule(plan) : gpucl_last_error();
}

static int count_wrong_choices(const device_figures *target)
{
    gpucl_context *context;
    int wrong = 0;

    if (gpucl_context_create_with(GPUCL_MODE_AUTO, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &context) !=
        GPUCL_OK)
        return printf("cannot go on: %s\n", gpucl_last_error());
    *testing_device_figures(context) = *target;
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        const char *wanted = target->kind == DEVICE_GPU ? choices[i].on_gpu : choices[i].on_cpu;
        const char *described = first_choice(context, &choices[i]);

        if (!strstr(described, wanted))
            wrong += printf("FAIL %s: '%s' is not in\n%s\n", choices[i].name, wanted, described) > 0;
    }
    gpucl_context_destroy(context);
    return wrong;
}

int main(void)
{
    return count_wrong_choices(&two_avx2_cores) +
               count_wrong_choices(&target_of_family(FAMILY_NVIDIA)->figures) >
           0;
}
