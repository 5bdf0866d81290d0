/* What a box reads, windows, and arguments that are overwritten. */
#include <criterion/criterion.h>
#include <string.h>

#include "example.h"
#include "same_bounds.h"

#define KERNEL(value) "function (a) { const x = this.thread.x, y = this.thread.y; return " value "; }"

static example *over_rows(const char *source, bounds_setting bounds, int64_t first, int64_t end)
{
    example *made = example_create(source, "float32[100,50]", "50,100");

    made->request.bounds = same_bounds(bounds);
    made->request.box.first[AXIS_Y] = first;
    made->request.box.end[AXIS_Y] = end;
    return made;
}

Test(rows, are_the_halo_and_no_more)
{
    static const struct {
        const char *source;
        bounds_setting bounds;
        int64_t first, end, first_row, row_count;
    } cases[] = {
        {KERNEL("a[y - 1][x] + a[y + 2][x]"), BOUNDS_ERROR, 40, 60, 39, 23},
        {KERNEL("a[y - 1][x] + a[y + 2][x]"), BOUNDS_CLAMP, 0, 20, 0, 22},
        {KERNEL("a[y - 1][x] + a[y + 2][x]"), BOUNDS_ZERO, 80, 100, 79, 21},
        {KERNEL("a[y - 1][x] + a[y + 2][x]"), BOUNDS_WRAP, 0, 20, 99, 23},
        {KERNEL("a[y - 1][x] + a[y + 2][x]"), BOUNDS_WRAP, 80, 100, 79, 23},
        {KERNEL("a[y - 1][x] + a[y + 2][x]"), BOUNDS_WRAP, 0, 100, 0, 100},
        {KERNEL("a[(y + 99) % 100][x] + a[y][x]"), BOUNDS_ERROR, 0, 20, 99, 21},
        {KERNEL("a[y === 0 ? 99 : y - 1][x] + a[y][x]"), BOUNDS_ERROR, 0, 20, 99, 21},
        {KERNEL("a[Math.floor(a[y][x])][x]"), BOUNDS_ERROR, 40, 60, 0, 100},
        {KERNEL("a.length"), BOUNDS_ERROR, 40, 60, 0, 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        example *made = over_rows(cases[i].source, cases[i].bounds, cases[i].first, cases[i].end);

        cr_assert_eq(example_translate(made), ARENA_OK, "%s", made->message);
        const plan_input *input = &made->plan->inputs[0];
        cr_expect(input->read[0].first == cases[i].first_row && input->read[0].count == cases[i].row_count,
                  "case %zu reads %d rows from %d", i, (int)input->read[0].count, (int)input->read[0].first);
        example_destroy(made);
    }
}

Test(footprints, have_three_axes_and_serve_every_value_of_a_number)
{
    example *made =
        example_create("function (a, k) { const { x, y, z } = this.thread; return a[z + k][y + 1][x - 1]; }",
                       "float32[30,40,50] 1", "50,40,30");
    const axis_range expected[WINDOW_AXES] = {{8, 15}, {36, 5}, {49, 7}};

    made->request.bounds = same_bounds(BOUNDS_WRAP);
    made->request.box = (cell_box){{0, 35, 10}, {7, 40, 20}};
    made->inputs[1].use = SCALAR_BETWEEN;
    made->inputs[1].low = -2;
    made->inputs[1].high = 3;
    cr_assert_eq(example_translate(made), ARENA_OK, "%s", made->message);
    cr_expect_arr_eq(made->plan->inputs[0].read, expected, sizeof expected);
    cr_expect(made->plan->inputs[1].low == -2 && made->plan->inputs[1].high == 3);
    example_destroy(made);
}

Test(rows, a_window_must_hold_them)
{
    for (int64_t rows = 21; rows <= 22; rows++) {
        example *made = over_rows(KERNEL("a[y - 1][x] + a[y + 1][x]"), BOUNDS_WRAP, 0, 20);

        made->inputs[0].is_window = true;
        made->inputs[0].window[0] = (axis_range){99, rows};
        made->inputs[0].window[1] = (axis_range){0, 50};
        cr_expect_eq(example_translate(made), rows == 22 ? ARENA_OK : ARENA_BAD_ARGUMENT);
        example_destroy(made);
    }
}

Test(overwriting, is_allowed_only_at_the_cell_itself)
{
    static const struct {
        const char *source, *argument;
        bool is_allowed;
    } cases[] = {
        {KERNEL("a[y][x] * 2"), "float32[100,50]", true},
        {KERNEL("a[y][x + 1]"), "float32[100,50]", false},
        {KERNEL("a[0][x]"), "float32[100,50]", false},
        {KERNEL("[a[y][x][1], a[y][x][0]]"), "float32[100,50,2]", true},
        {KERNEL("a[y][x]"), "float32[100,50,3]", true},
        {KERNEL("a[y][x]"), "float32[100,50,300]", true},
        {KERNEL("a[y][49 - x]"), "float32[100,50,3]", false},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        example *made = example_create(cases[i].source, cases[i].argument, "50,100");

        made->request.bounds = same_bounds(BOUNDS_CLAMP);
        made->inputs[0].is_overwritten = true;
        cr_expect_eq(example_translate(made), cases[i].is_allowed ? ARENA_OK : ARENA_BAD_ARGUMENT, "case %zu",
                     i);
        cr_expect(cases[i].is_allowed || (made->message && strstr(made->message, "'a'")), "case %zu", i);
        example_destroy(made);
    }
}
