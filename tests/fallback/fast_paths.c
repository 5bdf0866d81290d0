/* Each kernel runs a cell at a time, and then with every fast path, on extents that fill no tile. Its
 * inputs are small whole numbers, so that no order of a sum can change a bit of the answer. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "fallback/bytecode.h"
#include "same_bounds.h"

enum { SIDE = 331, BIN_COUNT = 7, MAX_SCRATCH = 8, OUTPUT_BYTES = 1 << 20 };

typedef struct trial {
    const char *source; /* of a, b, both SIDE by SIDE */
    element_type element;
    bounds_setting bounds;
    reduction reduce;
    bool has_bins, has_type;
    element_type type;
} trial;

static const int64_t extents[][AXIS_COUNT] = {{1, 1, 1},  {SIDE, 1, 1}, {131, 37, 1},
                                              {3, 67, 1}, {2, 3, 41},   {17, 19, 3}};

static void *filled_array(element_type element, uint32_t state)
{
    char *array = malloc((size_t)SIDE * SIDE * element_size(element));

    cr_assert_not_null(array);
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        state = state * 1664525 + 1013904223;
        int32_t value = (int32_t)(state >> 28);
        scalar held = {.i32 = value};
        if (element_is_float(element))
            held = element == ELEMENT_F32 ? (scalar){.f32 = (float)value} : (scalar){.f64 = value};
        portable_loops.element[element].write(array + i * element_size(element), &held, 1, 1);
    }
    return array;
}

static unsigned char *run(const translate_request *request, const plan *plan, bytecode_options options,
                          int thread_count, const void *const *inputs, failure_record *failure)
{
    bytecode *code = bytecode_compile_with(request, plan, options);
    thread_pool *pool = thread_pool_create(thread_count);
    void *output = calloc(OUTPUT_BYTES, 1), *scratch[MAX_SCRATCH];

    cr_assert(code && pool && output && plan->scratch_count <= MAX_SCRATCH);
    for (size_t i = 0; i < plan->scratch_count; i++)
        scratch[i] = malloc((size_t)plan->scratch_bytes[i]);
    cr_assert(
        bytecode_run(code, pool, &(bytecode_arguments){inputs, NULL, &output, scratch, .failure = failure}));
    for (size_t i = 0; i < plan->scratch_count; i++)
        free(scratch[i]);
    thread_pool_destroy(pool);
    bytecode_destroy(code);
    return output;
}

static void compare_paths(const translate_request *request, const void *const *inputs)
{
    const bytecode_options fast[] = {{&portable_loops, INT64_MAX, false}, {best_loops(), 0, false}};
    const char *source = request->sources[0].text;
    failure_record failure = {0};
    plan *plan;
    char *message;

    cr_assert_eq(translate(request, &plan, &message), ARENA_OK, "%s", message);
    unsigned char *want =
        run(request, plan, (bytecode_options){&portable_loops, INT64_MAX, true}, 1, inputs, &failure);
    for (int i = 0; i < 2; i++) {
        unsigned char *got = run(request, plan, fast[i], 1 + 2 * i, inputs, &failure);

        cr_expect_arr_eq(got, want, OUTPUT_BYTES, "differs at %d x %d x %d: %s", (int)request->extent[0],
                         (int)request->extent[1], (int)request->extent[2], source);
        free(got);
    }
    cr_expect_not(failure.claimed, "failed: %s", source);
    free(want);
    plan_destroy(plan);
}

static void check(trial trial)
{
    kernel_input input = {.kind = INPUT_ARRAY,
                          .layout = {trial.element, 2, {SIDE, SIDE}, {SIDE, 1}, 8, false}};
    void *arrays[] = {filled_array(trial.element, 1), filled_array(trial.element, 2)};
    kernel_output output = {"result", .has_type = trial.has_type, .type = trial.type, .reduce = trial.reduce};
    translate_request request = {
        .sources = &(source_text){"trial.js", trial.source, 1, false},
        .source_count = 1,
        .inputs = (kernel_input[]){input, input},
        .input_count = 2,
        .outputs = &output,
        .output_count = 1,
        .bins_function = trial.has_bins ? "bin" : NULL,
        .bin_count = trial.has_bins ? BIN_COUNT : 0,
        .axis_count = AXIS_COUNT,
        .bounds = same_bounds(trial.bounds),
        .device = {DEVICE_C_LOOP, .has_fp64 = true, .fp32 = {true, true}, .fp64 = {true, true}},
        .verify_ir = true,
    };

    for (size_t i = 0; i < sizeof extents / sizeof *extents; i++) {
        memcpy(request.extent, extents[i], sizeof request.extent);
        memcpy(request.box.end, extents[i], sizeof request.box.end);
        compare_paths(&request, (const void *[]){arrays[0], arrays[1]});
    }
    free(arrays[0]);
    free(arrays[1]);
}

#define KERNEL(...) "function (a, b) { const {x, y, z} = this.thread; " #__VA_ARGS__ " }"

/* clang-format off */

static void check_types(const char *source, bounds_setting bounds)
{
    static const element_type elements[] = {ELEMENT_F32, ELEMENT_F64, ELEMENT_U8, ELEMENT_I32};

    for (size_t i = 0; i < sizeof elements / sizeof *elements; i++)
        check((trial){source, elements[i], .bounds = bounds});
}

Test(fast_paths, dense_strided_and_gathered_loads)
{
    check_types(KERNEL(return [a[y][x] + b[x][y], a[330 - x][z] - b[z][330 - y], a[b[y][x]][x], a[y][b[x][z]]];),
                BOUNDS_ERROR);
}

Test(fast_paths, stencils_and_their_frames)
{
    for (bounds_setting bounds = BOUNDS_ZERO; bounds <= BOUNDS_MIRROR; bounds++)
        check_types(KERNEL(let s = 0, t = 0;
                           for (let j = -2; j <= 2; j++)
                               for (let i = -1; i <= 1; i++) {
                                   s += b[j + 2][i + 1] * a[y + j][x + i];
                                   t += a[y - j][x + 2 * i];
                               }
                           return [s, t];), bounds);
}

Test(fast_paths, loops_whose_rows_share_loads)
{
    check_types(KERNEL(let s = z; for (let i = 0; i < 43; i++) s += a[y][i] * b[i][x]; return s;), BOUNDS_ERROR);
    check_types(KERNEL(let s = 0; for (let i = 0; i < 102; i++) s += Math.abs(a[y][i] - b[x][i]); return s;),
                BOUNDS_ERROR);
}

Test(fast_paths, loops_spread_over_the_lanes)
{
    check_types(KERNEL(let s = x, low = 9, high = -1;
                       for (let i = 0; i < 331; i++) {
                           s -= a[x][i] * b[y][i] + i;
                           low = Math.min(low, a[x][i] + i);
                           high = Math.max(high, b[y][i] - z);
                       }
                       return [s, low, high];), BOUNDS_ERROR);
    check_types(KERNEL(let s = 0;
                       if (a[x][y] > 3)
                           for (let i = 0; i < 299; i++) {
                               let steps = 0;
                               for (let n = a[x + y][i]; n > 1; n >>= 1) steps++;
                               s += steps;
                           }
                       return s;), BOUNDS_ERROR);
}

Test(fast_paths, cells_that_leave_loops_at_different_times)
{
    check_types(KERNEL(let s = 0, p = 1, q = y;
                       outer: for (let i = 0; i < x % 11; i++) {
                           for (let j = 0; j < y % 5; j++) {
                               if (a[i][j + x % 3] == 7) continue outer;
                               if (b[y][x] == j + i) break outer;
                               if (a[z][j] > 13) return -s;
                               s += b[i][j];
                           }
                           [p, q] = [q, p + 1];
                       }
                       while (p < 40) p += a[y][p] + 1;
                       return s + 100 * p + q;), BOUNDS_ERROR);
}

Test(fast_paths, dead_lanes_stay_inside_arrays)
{
    check_types(KERNEL(let v = 0;
                       const far = a[y][x] > 8 ? 1e9 * (x + 1) : x;
                       if (far < 331) v = b[y][far] + Math.floor(100 / (x + 1)) % (y + 1);
                       if (a[x][y] > 14 || x * y > 200) v += x >= 5 ? b[y][x - 5] : a[z][y];
                       return v;), BOUNDS_ERROR);
}

Test(fast_paths, private_arrays)
{
    check_types(KERNEL(const counts = Array(70).fill(z), bytes = new Uint8Array(40);
                       for (let i = 0; i < 9; i++)
                           if (b[y][i] != x % 16) { counts[(a[x][i] | 0) + i] += i; bytes[i + y % 9] -= x; }
                       return [counts[y % 25] + counts[7], counts[x % 25], bytes[x % 20]];), BOUNDS_ERROR);
}

Test(fast_paths, random_draws)
{
    check((trial){.source = KERNEL(let r = Math.random(); while (r < 0.6) r = Math.random(); return r;)});
}

Test(fast_paths, reductions)
{
    static const element_type types[] = {ELEMENT_F32, ELEMENT_F64, ELEMENT_I8, ELEMENT_U32, ELEMENT_BOOL};
    static const char *const sources[] = {
        KERNEL(return [a[y][x] * 20 - b[x][z], 1, y];),
        KERNEL(bin(a[y][x] - 2); return b[y][x] - 3;) "function bin(v) { return v; }",
        KERNEL(if (x % 3) bin(y % 5); return a[y][x] + 1;) "function bin(v) { return v; }",
    };

    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        for (size_t j = 0; j < sizeof types / sizeof *types; j++)
            for (reduction reduce = REDUCE_SUM; reduce <= REDUCE_MAX; reduce++)
                check((trial){sources[i], .reduce = reduce, .has_bins = i > 0, true, types[j]});
}

/* clang-format on */

/* Fractions make every order of a sum round differently. The series telescopes, so its total is known. */
Test(sums, are_accurate_and_the_same_on_any_number_of_threads)
{
    enum { CELLS = 3000017 };
    kernel_output output = {"result", .has_type = true, .type = ELEMENT_F64, .reduce = REDUCE_SUM};
    translate_request request = {
        .sources =
            &(source_text){"trial.js",
                           "function () { return 1 / (this.thread.x + 1) / (this.thread.x + 2); }", 1, false},
        .source_count = 1,
        .outputs = &output,
        .output_count = 1,
        .axis_count = 1,
        .extent = {CELLS, 1, 1},
        .box.end = {CELLS, 1, 1},
        .device = {DEVICE_C_LOOP, .has_fp64 = true},
    };
    double totals[4];

    for (int i = 0; i < 4; i++) {
        failure_record failure = {0};
        plan *plan;
        char *message;

        request.device.compute_units = 1 + 2 * i;
        cr_assert_eq(translate(&request, &plan, &message), ARENA_OK, "%s", message);
        unsigned char *bytes =
            run(&request, plan, (bytecode_options){best_loops(), 0, false}, 1 + 2 * i, NULL, &failure);
        memcpy(&totals[i], bytes, sizeof *totals);
        cr_expect_eq(totals[i], totals[0]);
        cr_expect_float_eq(totals[i], CELLS / (CELLS + 1.0), 5e-16);
        free(bytes);
        plan_destroy(plan);
    }
}
