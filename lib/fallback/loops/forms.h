/* The forms of lane_loop. Each macro defines one from an expression in a, b and c. */
#ifndef GPUCL_FALLBACK_LOOPS_FORMS_H
#define GPUCL_FALLBACK_LOOPS_FORMS_H

#include "fallback/loops/lane.h"
#include "fallback/loops/loops.h"

/* clang-format off */

/* Lanes are independent even when the result is written over an operand, which `restrict` would forbid. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 4")
#endif

#define EACH_LANE INDEPENDENT for (ptrdiff_t i = 0; i < lanes; i++)
#define EACH_ROW for (ptrdiff_t row = 0; row < rows; row++)
#define LOOP_PARAMETERS const view *views, const operands *op, ptrdiff_t rows, ptrdiff_t lanes

LANE_FUNCTION void *row_of(view rows, ptrdiff_t row)
{
    return rows.data + row * rows.pitch;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types. */

#define UNARY(name, result_type, type, expression)                                                           \
    static void name(LOOP_PARAMETERS)                                                                        \
    {                                                                                                        \
        view result = views[op->result], first = views[op->args[0]];                                         \
        EACH_ROW {                                                                                           \
            result_type *to = row_of(result, row);                                                           \
            const type *as = row_of(first, row);                                                             \
            EACH_LANE {                                                                                      \
                type a = as[i];                                                                              \
                to[i] = (result_type)(expression);                                                           \
            }                                                                                                \
        }                                                                                                    \
    }

/* For an expression that vectorises but holds only for usual operands. Which of the two a lane gets depends
 * on that lane alone. */
#define GUARDED(name, result_type, type, is_usual, expression, otherwise)                                    \
    UNARY(name##_usual, result_type, type, expression)                                                       \
    UNARY(name##_any, result_type, type, (is_usual) ? (result_type)(expression) : (result_type)(otherwise))  \
    static void name(LOOP_PARAMETERS)                                                                        \
    {                                                                                                        \
        i32 odd = 0;                                                                                         \
        EACH_ROW {                                                                                           \
            const type *as = row_of(views[op->args[0]], row);                                                \
            for (ptrdiff_t i = 0; i < lanes; i++) {                                                          \
                type a = as[i];                                                                              \
                odd |= !(is_usual);                                                                          \
            }                                                                                                \
        }                                                                                                    \
        (odd ? name##_any : name##_usual)(views, op, rows, lanes);                                           \
    }

/* `scalars` is a constant in each inlined copy, so each copy is a plain vector loop. */
#define SPECIALISED(name, result_type, first_type, type, operand_count, expression)                          \
    LANE_FUNCTION void name##_with(LOOP_PARAMETERS, unsigned scalars)                                        \
    {                                                                                                        \
        view result = views[op->result], first = views[op->args[0]], second = views[op->args[1]];            \
        view third = views[op->args[(operand_count)-1]];                                                     \
        EACH_ROW {                                                                                           \
            result_type *to = row_of(result, row);                                                           \
            const first_type *as = row_of(first, row), a0 = *as;                                             \
            const type *bs = row_of(second, row), *cs = row_of(third, row), b0 = *bs, c0 = *cs;              \
            EACH_LANE {                                                                                      \
                first_type a = scalars & 1 ? a0 : as[i];                                                     \
                type b = scalars & 2 ? b0 : bs[i];                                                           \
                type c = scalars & 4 || (operand_count) < 3 ? c0 : cs[i];                                    \
                to[i] = ((void)c, (result_type)(expression));                                                \
            }                                                                                                \
        }                                                                                                    \
    }

#define BINARY(name, result_type, type, expression)                                                          \
    SPECIALISED(name, result_type, type, type, 2, expression)                                                \
    static void name(LOOP_PARAMETERS)                                                                        \
    {                                                                                                        \
        switch (op->scalars) {                                                                               \
        case 0: name##_with(views, op, rows, lanes, 0); break;                                               \
        case 1: name##_with(views, op, rows, lanes, 1); break;                                               \
        default: name##_with(views, op, rows, lanes, 2); break;                                              \
        }                                                                                                    \
    }

#define TERNARY(name, type, first_type, expression)                                                          \
    SPECIALISED(name, type, first_type, type, 3, expression)                                                 \
    static void name(LOOP_PARAMETERS)                                                                        \
    {                                                                                                        \
        switch (op->scalars) {                                                                               \
        case 0: name##_with(views, op, rows, lanes, 0); break;                                               \
        case 1: name##_with(views, op, rows, lanes, 1); break;                                               \
        case 2: name##_with(views, op, rows, lanes, 2); break;                                               \
        case 3: name##_with(views, op, rows, lanes, 3); break;                                               \
        case 4: name##_with(views, op, rows, lanes, 4); break;                                               \
        case 5: name##_with(views, op, rows, lanes, 5); break;                                               \
        default: name##_with(views, op, rows, lanes, 6); break;                                              \
        }                                                                                                    \
    }

#define COPY(name, type)                                                                                     \
    UNARY(name##_rows, type, type, a)                                                                        \
    static void name(LOOP_PARAMETERS)                                                                        \
    {                                                                                                        \
        if (!op->scalars) {                                                                                  \
            name##_rows(views, op, rows, lanes);                                                             \
            return;                                                                                          \
        }                                                                                                    \
        EACH_ROW {                                                                                           \
            type *to = row_of(views[op->result], row), a = *(type *)row_of(views[op->args[0]], row);         \
            EACH_LANE                                                                                        \
                to[i] = a;                                                                                   \
        }                                                                                                    \
    }

#define COUNT_FROM(name, type, unsigned_type)                                                                \
    static void name(LOOP_PARAMETERS)                                                                        \
    {                                                                                                        \
        const unsigned_type first = (unsigned_type)(*(i64 *)row_of(views[op->args[0]], 0));                  \
        EACH_ROW {                                                                                           \
            type *to = row_of(views[op->result], row);                                                       \
            unsigned_type next = first;                                                                      \
            EACH_LANE                                                                                        \
                to[i] = (type)next++;                                                                        \
        }                                                                                                    \
    }

#define RANDOM(name, type)                                                                                   \
    static void name(LOOP_PARAMETERS)                                                                        \
    {                                                                                                        \
        const u64 *seed = row_of(views[op->args[2]], 0), key = *seed;                                        \
        const u32 run = (u32)(*(u64 *)row_of(views[op->args[3]], 0));                                        \
        EACH_ROW {                                                                                           \
            type *to = row_of(views[op->result], row);                                                       \
            const u64 *cells = row_of(views[op->args[0]], row);                                              \
            const u32 *draws = row_of(views[op->args[1]], row);                                              \
            EACH_LANE                                                                                        \
                to[i] = fraction_##type(philox_pair(key, cells[i], draws[i] >> 1, run, draws[i] & 1));       \
        }                                                                                                    \
    }

#define ADD_CHAIN(name, type)                                                                                \
    static void name(LOOP_PARAMETERS)                                                                        \
    {                                                                                                        \
        EACH_ROW {                                                                                           \
            type *to = row_of(views[op->result], row);                                                       \
            const type *terms[CHAIN_LENGTH + 1];                                                             \
            for (int k = 0; k <= CHAIN_LENGTH; k++)                                                          \
                terms[k] = row_of(views[op->args[k]], row);                                                  \
            EACH_LANE                                                                                        \
                to[i] = terms[0][i] + terms[1][i] + terms[2][i] + terms[3][i] + terms[4][i];                 \
        }                                                                                                    \
    }

#define FMA_CHAIN(name, type)                                                                                \
    static void name(LOOP_PARAMETERS)                                                                        \
    {                                                                                                        \
        EACH_ROW {                                                                                           \
            type *to = row_of(views[op->result], row), factors[CHAIN_LENGTH];                                \
            const type *first = row_of(views[op->args[0]], row), *terms[CHAIN_LENGTH];                       \
            for (int k = 0; k < CHAIN_LENGTH; k++) {                                                         \
                factors[k] = *(type *)row_of(views[op->args[2 * k + 1]], row);                               \
                terms[k] = row_of(views[op->args[2 * k + 2]], row);                                          \
            }                                                                                                \
            EACH_LANE {                                                                                      \
                type sum = first[i];                                                                         \
                for (int k = 0; k < CHAIN_LENGTH; k++)                                                       \
                    sum = mad_##type(factors[k], terms[k][i], sum);                                          \
                to[i] = sum;                                                                                 \
            }                                                                                                \
        }                                                                                                    \
    }

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif
