/* Every loop, and the loop_set of them that LOOP_SET declares. Included once for each kind of processor. */
#ifndef GPUCL_FALLBACK_LOOPS_TABLE_H
#define GPUCL_FALLBACK_LOOPS_TABLE_H

#include "fallback/loops/elements.h"
#include "fallback/loops/lane_math.h"

/* Before its rewriting, glibc's powf() was wrong for some negative numbers to large powers. */
#if defined(__GLIBC__) && __GLIBC__ == 2 && __GLIBC_MINOR__ < 27
#define powf(a, b) (float)pow(a, b)
#endif

/* clang-format off */

/* `f` is the suffix of libm's names. */
#define FLOAT_LOOPS(T, f)                                                                                    \
    BINARY(add_##T, T, T, a + b)                                                                             \
    BINARY(sub_##T, T, T, a - b)                                                                             \
    BINARY(mul_##T, T, T, a * b)                                                                             \
    BINARY(div_##T, T, T, a / b)                                                                             \
    BINARY(rem_##T, T, T, remainder_f64((f64)a, (f64)b))                                                     \
    BINARY(min_##T, T, T, least_##T(a, b))                                                                   \
    BINARY(max_##T, T, T, -least_##T(-a, -b))                                                                \
    TERNARY(fma_##T, T, T, mad_##T(a, b, c))                                                                 \
    ADD_CHAIN(add_chain_##T, T)                                                                              \
    FMA_CHAIN(fma_chain_##T, T)                                                                              \
    UNARY(neg_##T, T, T, -a)                                                                                 \
    UNARY(abs_##T, T, T, fabs##f(a))                                                                         \
    UNARY(sqrt_##T, T, T, sqrt##f(a))                                                                        \
    UNARY(rsqrt_##T, T, T, 1 / sqrt##f(a))                                                                   \
    UNARY(floor_##T, T, T, floor##f(a))                                                                      \
    UNARY(ceil_##T, T, T, ceil##f(a))                                                                        \
    UNARY(trunc_##T, T, T, trunc##f(a))                                                                      \
    UNARY(round_##T, T, T, ceil##f(a) - (ceil##f(a) - (T)0.5 > a ? (T)1 : (T)0))                             \
    UNARY(sign_##T, T, T, a > 0 ? 1 : (a < 0 ? -1 : a))                                                      \
    UNARY(exp_##T, T, T, lane_exp_##T(a))                                                                    \
    UNARY(log_##T, T, T, lane_log_##T(a))                                                                    \
    GUARDED(sin_##T, T, T, fabs##f(a) <= MAX_SHORT_ANGLE, lane_sine_##T(a, 0), sin##f(a))                    \
    GUARDED(cos_##T, T, T, fabs##f(a) <= MAX_SHORT_ANGLE, lane_sine_##T(a, 1), cos##f(a))                    \
    UNARY(f16round_##T, T, T, half_to_float(half_from_double((double)a)))                                    \
    UNARY(acosh_##T, T, T, a < 1 ? (T)NAN : acosh##f(a)) /* musl's takes some negative numbers */            \
    UNARY(gamma_##T, T, T, tgamma((double)a))                                                                \
    UNARY(lgamma_##T, T, T, log_gamma((double)a))                                                            \
    UNARY(cbrt_##T, T, T, cbrtl((long double)a)) /* libm's narrower ones miss exact cubes */                 \
    BINARY(pow_##T, T, T, fabs##f(a) == 1 && !isfinite(b) ? (T)NAN : (b == 0 ? 1 : pow##f(a, b)))            \
    RANDOM(random_##T, T)                                                                                    \
    UNARY(T##_to_bool, i32, T, fabs##f(a) > 0)                                                               \
    UNARY(T##_to_i64, i64, T, wrap_to_i64((f64)a))                                                           \
    GUARDED(T##_wrap_to_i32, i32, T, fabs##f(a) < (T)0x1p31, a, wrap_to_i64((f64)a))

/* `U` is the unsigned type, in which arithmetic wraps. */
#define INTEGER_LOOPS(T, U)                                                                                  \
    BINARY(add_##T, U, U, a + b)                                                                             \
    BINARY(sub_##T, U, U, a - b)                                                                             \
    BINARY(mul_##T, U, U, a * b)                                                                             \
    BINARY(div_##T, T, T, quotient_##T(a, b))                                                                \
    BINARY(rem_##T, T, T, (U)a - (U)quotient_##T(a, b) * (U)b)                                               \
    BINARY(min_##T, T, T, a < b ? a : b)                                                                     \
    BINARY(max_##T, T, T, a > b ? a : b)                                                                     \
    BINARY(and_##T, U, U, a & b)                                                                             \
    BINARY(or_##T, U, U, a | b)                                                                              \
    BINARY(xor_##T, U, U, a ^ b)                                                                             \
    BINARY(shl_##T, U, U, a << b % (U)(8 * sizeof a))                                                        \
    BINARY(shr_##T, T, T, a >> (U)b % (U)(8 * sizeof a))                                                     \
    BINARY(shr_unsigned_##T, U, U, a >> b % (U)(8 * sizeof a))                                               \
    ADD_CHAIN(add_chain_##T, U)                                                                              \
    UNARY(neg_##T, U, U, -a)                                                                                 \
    UNARY(abs_##T, T, T, a < 0 ? -(U)a : (U)a)                                                               \
    COUNT_FROM(count_from_##T, T, U)                                                                         \
    UNARY(T##_to_bool, i32, T, a != 0)                                                                       \
    UNARY(T##_to_f32, f32, T, a)                                                                             \
    UNARY(T##_to_f64, f64, T, a)

#define COMMON_LOOPS(T)                                                                                      \
    BINARY(lt_##T, i32, T, a < b)                                                                            \
    BINARY(le_##T, i32, T, a <= b)                                                                           \
    BINARY(eq_##T, i32, T, a == b)                                                                           \
    TERNARY(select_##T, T, i32, a ? b : c)                                                                   \
    COPY(copy_##T, T)

FLOAT_LOOPS(f32, f)
FLOAT_LOOPS(f64, )
INTEGER_LOOPS(i32, u32)
INTEGER_LOOPS(i64, u64)
COMMON_LOOPS(f32)
COMMON_LOOPS(f64)
COMMON_LOOPS(i32)
COMMON_LOOPS(i64)

/* The loops of each function in IR_MATH_FUNCTIONS. Those marked OWN are in FLOAT_LOOPS. */
#define LIBM_LOOPS_1(name) UNARY(name##_f32, f32, f32, name##f(a)) UNARY(name##_f64, f64, f64, name(a))
#define LIBM_LOOPS_2(name) BINARY(name##_f32, f32, f32, name##f(a, b)) BINARY(name##_f64, f64, f64, name(a, b))
#define OWN_LOOPS_1(name)
#define OWN_LOOPS_2(name)
#define X(code, name, operand_count, cost, reference, loop) loop##_LOOPS_##operand_count(name)
IR_MATH_FUNCTIONS(X)
#undef X

UNARY(not_bool, i32, i32, a ^ 1)
BINARY(and_not_bool, i32, i32, a & ~b)
UNARY(clz_i32, i32, u32, a ? __builtin_clz(a) : 32)
UNARY(unsigned_i32, i64, u32, a)
UNARY(i32_to_i64, i64, i32, a)
UNARY(i64_to_i32, i32, i64, a)
UNARY(f32_to_f64, f64, f32, a)
UNARY(f64_to_f32, f32, f64, a)
UNARY(f32_to_i32, i32, f32, fabsf(a) < 0x1p31F ? a : -0x1p31F)
UNARY(f64_to_i32, i32, f64, truncate_to_i32(a))

#define FLOATS(name) [IR_F32] = name##_f32, [IR_F64] = name##_f64
#define INTEGERS(name) [IR_I32] = name##_i32, [IR_I64] = name##_i64
#define NUMBERS(name) FLOATS(name), INTEGERS(name)
#define ELEMENT(reader, writer) {read_##reader, gather_##reader, write_##writer, scatter_##writer}

static bool any_lane(view mask, ptrdiff_t rows, ptrdiff_t lanes)
{
    EACH_ROW {
        const i32 *flags = row_of(mask, row);
        i32 found = 0;

        for (ptrdiff_t i = 0; i < lanes; i++)
            found |= flags[i];
        if (found)
            return true;
    }
    return false;
}

LOOP_SET = {
    .op = {
        [IR_ADD] = {NUMBERS(add)},     [IR_SUB] = {NUMBERS(sub)},     [IR_MUL] = {NUMBERS(mul)},
        [IR_NEG] = {NUMBERS(neg)},     [IR_ABS] = {NUMBERS(abs)},     [IR_SELECT] = {NUMBERS(select)},
        [IR_MIN] = {NUMBERS(min)},     [IR_MAX] = {NUMBERS(max)},
        [IR_LT] = {NUMBERS(lt)},       [IR_LE] = {NUMBERS(le)},       [IR_EQ] = {NUMBERS(eq)},

        [IR_DIV] = {FLOATS(div)},      [IR_REM] = {FLOATS(rem)},      [IR_FMA] = {FLOATS(fma)},
        [IR_SQRT] = {FLOATS(sqrt)},    [IR_RSQRT] = {FLOATS(rsqrt)},  [IR_SIGN] = {FLOATS(sign)},
        [IR_FLOOR] = {FLOATS(floor)},  [IR_CEIL] = {FLOATS(ceil)},    [IR_TRUNC] = {FLOATS(trunc)},
        [IR_ROUND] = {FLOATS(round)},  [IR_RANDOM] = {FLOATS(random)},
#define X(code, name, ...) [code] = {FLOATS(name)},
        IR_MATH_FUNCTIONS(X)
#undef X

        [IR_INT_DIV] = {INTEGERS(div)},      [IR_INT_REM] = {INTEGERS(rem)},
        [IR_AND] = {INTEGERS(and)},          [IR_OR] = {INTEGERS(or)},      [IR_XOR] = {INTEGERS(xor)},
        [IR_SHL] = {INTEGERS(shl)},          [IR_SHR] = {INTEGERS(shr)},
        [IR_SHR_UNSIGNED] = {INTEGERS(shr_unsigned)},
        [IR_WRAPPING_ADD] = {INTEGERS(add)}, [IR_WRAPPING_SUB] = {INTEGERS(sub)},
        [IR_WRAPPING_MUL] = {INTEGERS(mul)},
        [IR_CLZ][IR_I32] = clz_i32,          [IR_UNSIGNED][IR_I32] = unsigned_i32,
        [IR_NOT][IR_I32] = not_bool,
    },
    .convert = {
        /*          void  bool         i32         i64         f32         f64 */
        [IR_BOOL] = {NULL, copy_i32,    copy_i32,   i32_to_i64, i32_to_f32, i32_to_f64},
        [IR_I32] =  {NULL, i32_to_bool, copy_i32,   i32_to_i64, i32_to_f32, i32_to_f64},
        [IR_I64] =  {NULL, i64_to_bool, i64_to_i32, copy_i64,   i64_to_f32, i64_to_f64},
        [IR_F32] =  {NULL, f32_to_bool, f32_to_i32, f32_to_i64, copy_f32,   f32_to_f64},
        [IR_F64] =  {NULL, f64_to_bool, f64_to_i32, f64_to_i64, f64_to_f32, copy_f64},
    },
    .to_int = {
        [IR_F32] = {[IR_I32] = f32_wrap_to_i32, [IR_I64] = f32_to_i64},
        [IR_F64] = {[IR_I32] = f64_wrap_to_i32, [IR_I64] = f64_to_i64},
    },
    .count_from = {INTEGERS(count_from)},
    .and_not = and_not_bool,
    .add_chain = {NUMBERS(add_chain)},
    .fma_chain = {FLOATS(fma_chain)},
    .any = any_lane,
    .element = {
        [ELEMENT_F32] = ELEMENT(f32, f32),  [ELEMENT_F64] = ELEMENT(f64, f64),
        [ELEMENT_BOOL] = ELEMENT(flag, u8), [ELEMENT_I64] = ELEMENT(i64, i64),
        [ELEMENT_I8] = ELEMENT(i8, u8),     [ELEMENT_U8] = ELEMENT(u8, u8),
        [ELEMENT_I16] = ELEMENT(i16, u16),  [ELEMENT_U16] = ELEMENT(u16, u16),
        [ELEMENT_I32] = ELEMENT(i32, i32),  [ELEMENT_U32] = ELEMENT(u32, u32),
        [ELEMENT_F16] = ELEMENT(f16, f16),  [ELEMENT_U64] = ELEMENT(i64, i64),
    },
};

/* clang-format on */

#endif
