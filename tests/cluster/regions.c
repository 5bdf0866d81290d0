/* The arithmetic of regions and splits, against bit sets, for every range of a few short lengths. */
#include <criterion/criterion.h>

#include "cluster/array/split.h"

enum { LONGEST = 6 };

/* A region of a square, whose ranges have numbers. */
static region region_number(int64_t number, int64_t length)
{
    region box = {.axes[2] = {0, 1}};

    for (int axis = 0; axis < 2; axis++, number /= length * length + 1) {
        int64_t own = number % (length * length + 1), count = own / length;

        box.axes[axis] = (axis_range){count == length ? 0 : own % length, count};
    }
    return box;
}

static uint64_t bits_of(const region *box, int64_t length)
{
    uint64_t bits = 0;

    for (int64_t y = 0; y < box->axes[0].count; y++)
        for (int64_t x = 0; x < box->axes[1].count; x++)
            bits |= UINT64_C(1) << ((box->axes[0].first + y) % length * length +
                                    (box->axes[1].first + x) % length);
    return bits;
}

static bool pair_is_right(const region *a, const region *b, int64_t length)
{
    const region whole = {{{0, length}, {0, length}, {0, 1}}};
    region cover = region_cover(a, b, &whole), pieces[MOST_UNWRAPPED], others[MOST_UNWRAPPED];
    uint64_t in_a = bits_of(a, length), in_b = bits_of(b, length), shared = 0;
    int64_t cells = 0;

    for (int i = region_unwrap(a, &whole, pieces); i-- > 0;) {
        cells += region_cells(&pieces[i]);
        for (int j = region_unwrap(b, &whole, others); j-- > 0;) {
            region overlap = region_overlap(&pieces[i], &others[j]);

            shared |= bits_of(&overlap, length);
        }
    }
    return cells == region_cells(a) && shared == (in_a & in_b) &&
           regions_meet(a, b, &whole) == ((in_a & in_b) != 0) &&
           region_contains(a, b, &whole) == ((in_b & ~in_a) == 0) &&
           ((in_a | in_b) & ~bits_of(&cover, length)) == 0;
}

Test(regions, pairs)
{
    for (int64_t length = 1; length <= LONGEST - 1; length++) {
        int64_t count = (length * length + 1) * (length * length + 1);

        for (int64_t i = 0; i < count * count; i++) {
            region a = region_number(i / count, length), b = region_number(i % count, length);

            if (!pair_is_right(&a, &b, length))
                cr_assert_fail("pair %d of length %d", (int)i, (int)length);
        }
    }
}

Test(regions, a_cover_goes_the_shorter_way_round)
{
    const region whole = {{{0, 10}, {0, 1}, {0, 1}}};
    region cover =
        region_cover(&(region){{{0, 2}, {0, 1}, {0, 1}}}, &(region){{{8, 1}, {0, 1}, {0, 1}}}, &whole);

    cr_assert(cover.axes[0].first == 8 && cover.axes[0].count == 4);
}

Test(regions, a_range_is_rounded_out_to_whole_vectors)
{
    static const struct {
        axis_range range, rounded;
    } cases[] = {{{5, 6}, {4, 8}},    {{8, 8}, {8, 8}},   {{17, 4}, {16, 6}}, {{17, 5}, {16, 6}},
                 {{19, 4}, {16, 10}}, {{1, 20}, {0, 22}}, {{10, 20}, {0, 22}}};

    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        axis_range got = range_round_out(cases[i].range, 22);

        cr_expect(got.first == cases[i].rounded.first && got.count == cases[i].rounded.count, "case %zu", i);
    }
}

Test(splits, long_rows_are_cut_between_vectors)
{
    splitter splitter = {.rank_count = 9, .dimension_count = 2, .dimensions = {3, 3}};
    const region whole = {{{0, 1001}, {0, 1001}, {0, 1}}};
    array_split split = split_choose(&splitter, (int64_t[]){1001, 1001}, 2);
    array_split asked = split_evenly((int64_t[]){1001, 1001}, 2, (int64_t[]){3, 3, 1});
    region last = split_block(&split, &whole, 8);

    cr_expect(splits_equal(&split, &asked));
    cr_expect(last.axes[0].first == 668 && last.axes[1].first == 672 && range_end(last.axes[1]) == 1001);
}

Test(splits, gpus_get_cubes)
{
    splitter splitter = {.rank_count = 1024, .has_gpus = true};
    array_split split = split_choose(&splitter, (int64_t[]){8192, 4096, 4096}, 3);

    cr_expect(split.parts[0] == 16 && split.parts[1] == 8 && split.parts[2] == 8);
}

Test(splits, blocks_tile_any_grid_with_the_same_cuts)
{
    const array_split split = {{4, 3, 1}, {5, 4, 0}};

    for (int64_t length = 1; length <= LONGEST + 1; length++) {
        const region whole = {{{0, length}, {0, length}, {0, 1}}};
        uint64_t bits = 0;
        int64_t cells = 0;

        for (int rank = 0; rank < 12; rank++) {
            region block = split_block(&split, &whole, rank);

            bits |= bits_of(&block, length);
            cells += region_cells(&block);
        }
        cr_assert(bits == bits_of(&whole, length) && cells == length * length);
    }
}

static bool has_parts(int rank_count, const int64_t *shape, size_t rank, int64_t outer, int64_t middle,
                      int64_t inner)
{
    splitter splitter = {.rank_count = rank_count};
    array_split split = split_choose(&splitter, shape, (int)rank);

    return split.parts[0] == outer && split.parts[1] == middle && split.parts[2] == inner;
}

Test(splits, few_ranks_get_slabs_and_many_get_blocks)
{
    cr_expect(has_parts(4, (int64_t[]){3000, 3200}, 2, 4, 1, 1));

    splitter splitter = {.rank_count = 1024};
    array_split plate = split_choose(&splitter, (int64_t[]){131072, 131072}, 2);
    array_split cube = split_choose(&splitter, (int64_t[]){1024, 1024, 1024}, 3);
    cr_expect(plate.parts[0] >= 16 && plate.parts[1] >= 16 && plate.parts[0] * plate.parts[1] == 1024);
    cr_expect(cube.parts[0] >= 4 && cube.parts[1] >= 4 && cube.parts[2] >= 4);
}

Test(splits, components_stay_together)
{
    cr_expect(has_parts(3, (int64_t[]){9, 1200, 1360}, 3, 1, 3, 1));
    cr_expect(has_parts(6, (int64_t[]){100000, 3}, 2, 6, 1, 1));
    cr_expect(has_parts(6, (int64_t[]){1, 1}, 2, 1, 1, 1));
}

Test(splits, a_grid_and_its_faces_have_the_same_cuts)
{
    splitter splitter = {.rank_count = 7};
    array_split cells = split_choose(&splitter, (int64_t[]){500, 400}, 2);
    array_split faces = split_choose(&splitter, (int64_t[]){501, 400}, 2);
    array_split coarse = split_choose(&splitter, (int64_t[]){250, 200}, 2);

    cr_expect(splits_equal(&cells, &faces) && !splits_equal(&cells, &coarse));
}
