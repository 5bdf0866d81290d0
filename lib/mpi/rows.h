/* Arithmetic on the rows of an array of `length` rows, whose last is followed by its first. */
#ifndef GPUCL_MPI_ROWS_H
#define GPUCL_MPI_ROWS_H

#include <stdbool.h>
#include <stdint.h>

/* `count` rows from `first` on, modulo the length. All of them start at row 0. */
typedef struct row_range {
    int64_t first, count;
} row_range;

/* Ranges that do not wrap. One range less two others never needs more. */
enum { MAX_SPANS = 6 };
typedef struct row_spans {
    int count;
    row_range spans[MAX_SPANS];
} row_spans;

/* The even share of `rank`. */
row_range rows_share(int64_t length, int rank, int rank_count);

/* How many rows on from `from` it is to `row`. */
int64_t rows_distance(int64_t from, int64_t row, int64_t length);

bool rows_contain(row_range outer, row_range inner, int64_t length);

/* The shortest range that contains both. */
row_range rows_cover(row_range a, row_range b, int64_t length);

row_spans rows_unwrapped(row_range rows, int64_t length);
row_spans rows_without(row_spans rows, row_range taken, int64_t length);
/* `span` must not wrap. */
row_spans rows_within(row_spans rows, row_range span);

#endif
