/* The loops' own functions, in each build of them that this processor can run. */
#include <criterion/criterion.h>
#include <float.h>

#include "fallback/loops/lane.h"
#include "fallback/loops/loops.h"

enum { SAMPLE_COUNT = 200003 };

static const double edges[] = {0,       -0.0,         1,        -1,       INFINITY, -INFINITY, NAN,
                               DBL_MIN, DBL_TRUE_MIN, 0x1p-126, 0x1p-149, 88.7,     88.8,      -103.9,
                               -104.1,  709.78,       709.79,   -745.1,   -745.2,   1e6,       1e7,
                               1e22,    FLT_MAX,      DBL_MAX};

static double sample(size_t i)
{
    u64 bits = philox_pair(1, i, 0, 0, false);
    double fraction = fraction_f64(bits), multiple = floor(fraction * 600000);

    if (i < sizeof edges / sizeof *edges)
        return edges[i];
    switch (i % 7) {
    case 0: return f64_of_bits(bits);
    case 1: return (double)f32_of_bits((u32)bits);
    case 2: return 1500 * fraction - 750;
    case 3: return 2 * fraction;
    case 4: return 2e6 * fraction - 1e6;
    case 5: return multiple * M_PI_2;
    default: return 200 * fraction - 105;
    }
}

static void apply(lane_loop *loop, void *to, void *from, ptrdiff_t count)
{
    view views[] = {{to, 0}, {from, 0}};
    loop(views, &(operands){0, {1}, 0}, 1, count);
}

static double ulps_apart(double got, long double want, ir_type type)
{
    double rounded = type == IR_F32 ? (double)(float)want : (double)want;

    if (isnan(rounded) || isnan(got))
        return isnan(rounded) && isnan(got) ? 0 : HUGE_VAL;
    if (isinf(rounded) || want == 0)
        return bits_of_f64(got) == bits_of_f64(rounded) ? 0 : HUGE_VAL;
    int exponent = ilogbl(want) - (type == IR_F32 ? 23 : 52), least = type == IR_F32 ? -149 : -1074;
    return (double)ldexpl(fabsl((long double)got - want), exponent < least ? -least : -exponent);
}

static void check_function(const loop_set *loops, ir_code code, long double (*exact)(long double),
                           double bound)
{
    static double doubles[SAMPLE_COUNT], double_results[SAMPLE_COUNT];
    static float floats[SAMPLE_COUNT], float_results[SAMPLE_COUNT];

    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        doubles[i] = sample(i);
        floats[i] = (float)doubles[i];
    }
    apply(loops->op[code][IR_F64], double_results, doubles, SAMPLE_COUNT);
    apply(loops->op[code][IR_F32], float_results, floats, SAMPLE_COUNT);

    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        double wide, wide_error = ulps_apart(double_results[i], exact((long double)doubles[i]), IR_F64);
        double narrow_error = ulps_apart((double)float_results[i], exact((long double)floats[i]), IR_F32);
        float narrow;

        apply(loops->op[code][IR_F64], &wide, &doubles[i], 1);
        apply(loops->op[code][IR_F32], &narrow, &floats[i], 1);
        bool stands_alone =
            (isnan(wide) || wide == double_results[i]) && (isnan(narrow) || narrow == float_results[i]);
        if (wide_error > bound || narrow_error > bound || !stands_alone)
            cr_assert_fail("%s(%a): %g ulp in double, %g in single; the same alone: %d", ir_codes[code].name,
                           doubles[i], wide_error, narrow_error, stands_alone);
    }
}

static void check_both_builds(ir_code code, long double (*exact)(long double), double bound)
{
    check_function(&portable_loops, code, exact, bound);
    check_function(best_loops(), code, exact, bound);
}

Test(lane_math, exp)
{
    check_both_builds(IR_EXP, expl, 1.5);
}

Test(lane_math, log)
{
    check_both_builds(IR_LOG, logl, 1.5);
}

Test(lane_math, sin)
{
    check_both_builds(IR_SIN, sinl, 2.5);
}

Test(lane_math, cos)
{
    check_both_builds(IR_COS, cosl, 2.5);
}

Test(lane_math, remainder)
{
    size_t edge_count = sizeof edges / sizeof *edges;

    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        bool is_edge = i < edge_count * edge_count;
        double b = is_edge ? edges[i / edge_count] : sample(i + 1 + i % 5),
               a = is_edge ? edges[i % edge_count] : sample(i);
        /* Next to a multiple, the quotient rounds up to a whole number. */
        if (!is_edge && i % 3 == 0)
            a = nextafter(b * (double)i, 0);
        double got, want = fmod(a, b);
        view views[] = {{(char *)&got, 0}, {(char *)&a, 0}, {(char *)&b, 0}};

        best_loops()->op[IR_REM][IR_F64](views, &(operands){0, {1, 2}, 0}, 1, 1);
        if (isnan(want) ? !isnan(got) : bits_of_f64(got) != bits_of_f64(want))
            cr_assert_fail("%a %% %a gave %a, not %a", a, b, got, want);
    }
}

/* The known answers that Random123 publishes for philox4x32_10. */
Test(lane_math, philox)
{
    static const struct {
        u32 counter[4], key[2], words[4];
    } known[] = {
        {{0, 0, 0, 0}, {0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {{~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
         {0xa4093822, 0x299f31d0},
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
    };

    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        const u32 *counter = known[i].counter;
        u64 seed = (u64)known[i].key[1] << 32 | known[i].key[0], cell = (u64)counter[1] << 32 | counter[0];

        for (size_t half = 0; half < 2; half++) {
            u64 pair = philox_pair(seed, cell, counter[2], counter[3], half);
            u64 a = known[i].words[2 * half], b = known[i].words[2 * half + 1];

            cr_expect_eq(pair, a << 32 | b);
            cr_expect_eq(fraction_f32(pair), (f32)(a >> 8) * 0x1p-24F);
            cr_expect_eq(fraction_f64(pair), (f64)(a << 21 | b >> 11) * 0x1p-53);
        }
    }
}
