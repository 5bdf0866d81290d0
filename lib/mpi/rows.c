#include "rows.h"

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int64_t end_of(row_range rows)
{
    return rows.first + rows.count;
}

row_range rows_share(int64_t length, int rank, int rank_count)
{
    int64_t each = length / rank_count, spare = length % rank_count;
    return (row_range){rank * each + least(rank, spare), each + (rank < spare)};
}

int64_t rows_distance(int64_t from, int64_t row, int64_t length)
{
    return row >= from ? row - from : row - from + length;
}

bool rows_contain(row_range outer, row_range inner, int64_t length)
{
    return inner.count == 0 || outer.count == length ||
           rows_distance(outer.first, inner.first, length) + inner.count <= outer.count;
}

row_range rows_cover(row_range a, row_range b, int64_t length)
{
    if (a.count == 0 || b.count == 0)
        return a.count ? a : b;

    row_range from_a = {a.first, greatest(a.count, rows_distance(a.first, b.first, length) + b.count)};
    row_range from_b = {b.first, greatest(b.count, rows_distance(b.first, a.first, length) + a.count)};
    row_range shorter = from_a.count <= from_b.count ? from_a : from_b;
    return shorter.count < length ? shorter : (row_range){0, length};
}

static void add_span(row_spans *rows, int64_t first, int64_t end)
{
    if (first < end)
        rows->spans[rows->count++] = (row_range){first, end - first};
}

row_spans rows_unwrapped(row_range rows, int64_t length)
{
    row_spans result = {0};

    add_span(&result, rows.first, least(end_of(rows), length));
    add_span(&result, 0, end_of(rows) - length);
    return result;
}

row_spans rows_without(row_spans rows, row_range taken, int64_t length)
{
    row_spans holes = rows_unwrapped(taken, length);

    for (int i = 0; i < holes.count; i++) {
        row_spans left = {0};

        for (int j = 0; j < rows.count; j++) {
            row_range span = rows.spans[j], hole = holes.spans[i];
            add_span(&left, span.first, least(end_of(span), hole.first));
            add_span(&left, greatest(span.first, end_of(hole)), end_of(span));
        }
        rows = left;
    }
    return rows;
}

row_spans rows_within(row_spans rows, row_range span)
{
    row_spans result = {0};

    for (int i = 0; i < rows.count; i++)
        add_span(&result, greatest(rows.spans[i].first, span.first),
                 least(end_of(rows.spans[i]), end_of(span)));
    return result;
}
