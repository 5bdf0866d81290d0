/* The arithmetic of row ranges, against bit sets, for every range of a few short lengths. */
#include <criterion/criterion.h>

#include "mpi/rows.h"

enum { LONGEST = 7 };

static unsigned bits_of(row_range rows, int64_t length)
{
    unsigned bits = 0;

    for (int64_t i = 0; i < rows.count; i++)
        bits |= 1U << (rows.first + i) % length;
    return bits;
}

static unsigned bits_of_spans(row_spans rows, int64_t length)
{
    unsigned bits = 0;

    for (int i = 0; i < rows.count; i++) {
        unsigned span = bits_of(rows.spans[i], length);
        if (bits & span || rows.spans[i].first + rows.spans[i].count > length)
            cr_assert_fail("a span wraps, or overlaps another");
        bits |= span;
    }
    return bits;
}

static row_range range_number(int64_t number, int64_t length)
{
    int64_t count = number / length;
    return (row_range){count == length ? 0 : number % length, count};
}

static void check_pair(row_range a, row_range b, int64_t length)
{
    unsigned in_a = bits_of(a, length), in_b = bits_of(b, length);
    row_range cover = rows_cover(a, b, length);
    row_spans rest = rows_without(rows_unwrapped(a, length), b, length);

    cr_assert_eq(rows_contain(a, b, length), (in_b & ~in_a) == 0);
    cr_assert_eq(bits_of_spans(rest, length), in_a & ~in_b);
    cr_assert_eq(bits_of_spans(rows_within(rest, (row_range){1, length - 1}), length), in_a & ~in_b & ~1U);
    cr_assert(rows_contain(cover, a, length) && rows_contain(cover, b, length));
    for (int64_t first = 0; first < length && cover.count > 0; first++)
        cr_assert((in_a | in_b) & ~bits_of((row_range){first, cover.count - 1}, length),
                  "a shorter cover exists");
}

Test(rows, pairs_of_ranges)
{
    for (int64_t length = 1; length <= LONGEST; length++)
        for (int64_t a = 0; a <= length * length; a++)
            for (int64_t b = 0; b <= length * length; b++)
                check_pair(range_number(a, length), range_number(b, length), length);
}

Test(rows, shares_are_even_and_consecutive)
{
    for (int64_t length = 0; length <= 11; length++) {
        int64_t next = 0;

        for (int rank = 0; rank < 4; rank++) {
            row_range share = rows_share(length, rank, 4);
            cr_expect(share.first == next && share.count >= length / 4 && share.count <= (length + 3) / 4);
            next += share.count;
        }
        cr_expect_eq(next, length);
    }
}
