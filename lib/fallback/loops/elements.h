/* The members of element_loops. */
#ifndef GPUCL_FALLBACK_LOOPS_ELEMENTS_H
#define GPUCL_FALLBACK_LOOPS_ELEMENTS_H

#include "fallback/loops/forms.h"

LANE_FUNCTION u64 lane_offset(lane_offsets at, ptrdiff_t lane)
{
    i64 index = 0;

    if (at.index32)
        index = at.index32[lane];
    else if (at.index64)
        index = at.index64[lane];
    return at.start + (u64)lane * at.step + at.scale * (u64)index;
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): some arguments are types. */

/* A compiler makes vectors of the fields of short records, if it knows their length. */
#define READ_EVERY(step, widen) EACH_LANE to[i] = widen(from[i * (step)]);

/* `widen` is put before an element to make it a register's value. */
#define READERS(name, element, type, widen)                                                                  \
    static void read_##name(void *target, const void *source, ptrdiff_t step, ptrdiff_t lanes)               \
    {                                                                                                        \
        type *to = target;                                                                                   \
        const element *from = source;                                                                        \
        switch (step) {                                                                                      \
        case 1: READ_EVERY(1, widen) break;                                                                  \
        case 2: READ_EVERY(2, widen) break;                                                                  \
        case 3: READ_EVERY(3, widen) break;                                                                  \
        case 4: READ_EVERY(4, widen) break;                                                                  \
        default: READ_EVERY(step, widen) break;                                                              \
        }                                                                                                    \
    }                                                                                                        \
    static void gather_##name(void *target, const void *array, u64 length, lane_offsets at, ptrdiff_t lanes) \
    {                                                                                                        \
        type *to = target;                                                                                   \
        const element *from = array;                                                                         \
        if (length > 0 && at.index32 && at.step == 0 && at.scale == 1) {                                     \
            for (ptrdiff_t i = 0; i < lanes; i++) {                                                          \
                u64 offset = at.start + (u64)(i64)at.index32[i];                                             \
                to[i] = widen(from[offset < length ? offset : 0]);                                           \
            }                                                                                                \
            return;                                                                                          \
        }                                                                                                    \
        for (ptrdiff_t i = 0; i < lanes; i++) {                                                              \
            u64 offset = lane_offset(at, i);                                                                 \
            to[i] = offset < length ? widen(from[offset]) : 0;                                               \
        }                                                                                                    \
    }

#define WRITERS(name, element, type, narrow)                                                                 \
    static void write_##name(void *target, const void *source, ptrdiff_t step, ptrdiff_t lanes)              \
    {                                                                                                        \
        element *to = target;                                                                                \
        const type *from = source;                                                                           \
        if (step == 1) {                                                                                     \
            EACH_LANE                                                                                        \
                to[i] = narrow(from[i]);                                                                     \
        } else {                                                                                             \
            for (ptrdiff_t i = 0; i < lanes; i++)                                                            \
                to[i * step] = narrow(from[i]);                                                              \
        }                                                                                                    \
    }                                                                                                        \
    static void scatter_##name(void *array, const void *source, const i32 *live, lane_offsets at,            \
                               ptrdiff_t lanes)                                                              \
    {                                                                                                        \
        element *to = array;                                                                                 \
        const type *from = source;                                                                           \
        for (ptrdiff_t i = 0; i < lanes; i++)                                                                \
            if (!live || live[i])                                                                            \
                to[lane_offset(at, i)] = narrow(from[i]);                                                    \
    }

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

READERS(f32, f32, f32, +)
READERS(f64, f64, f64, +)
READERS(flag, uint8_t, i32, !!)
READERS(i8, int8_t, i32, +)
READERS(u8, uint8_t, i32, +)
READERS(i16, int16_t, i32, +)
READERS(u16, uint16_t, i32, +)
READERS(i32, i32, i32, +)
READERS(u32, u32, i64, +)
READERS(i64, i64, i64, +)
READERS(f16, uint16_t, f32, half_to_float)

WRITERS(f32, f32, f32, (f32))
WRITERS(f64, f64, f64, (f64))
WRITERS(u8, uint8_t, i32, (uint8_t))
WRITERS(u16, uint16_t, i32, (uint16_t))
WRITERS(i32, i32, i32, (i32))
WRITERS(u32, u32, i64, (u32))
WRITERS(i64, i64, i64, (i64))
WRITERS(f16, uint16_t, f32, half_from_double)

#endif
