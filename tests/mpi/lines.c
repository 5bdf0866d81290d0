/* Every rank hears all the cells' lines, as one process does. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ranks.h"

enum { WIDTH = 6, MOST_LINES = 1000, LONGEST_LINE = 40 };

typedef struct heard {
    size_t count;
    char lines[MOST_LINES + 1][LONGEST_LINE];
} heard;

static gpucl_status hear(const char *line, void *user_data)
{
    heard *heard = user_data;

    EXPECT(heard->count <= MOST_LINES && strlen(line) < LONGEST_LINE);
    snprintf(heard->lines[heard->count++], LONGEST_LINE, "%s", line);
    return GPUCL_OK;
}

/* The ranks take columns, so their lines interleave. */
static void run_both(const char *source, int64_t height, heard *together, heard *alone)
{
    gpucl_kernel *kernel = make_kernel(source, WIDTH, height);
    gpucl_mpi_array *grids[2];
    gpucl_array *local;

    for (int i = 0; i < 2; i++)
        OK(gpucl_mpi_array_create_blocks(cluster, GPUCL_FLOAT32, GPUCL_SHAPE(height, WIDTH),
                                         (int64_t[]){1, rank_count, 1}, &grids[i]));
    OK(gpucl_array_create(gpucl_mpi_context_local(cluster), GPUCL_FLOAT32, GPUCL_SHAPE(height, WIDTH),
                          &local));
    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP));
    together->count = alone->count = 0;

    OK(gpucl_kernel_set_log(kernel, hear, together));
    OK(gpucl_mpi_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(grids[0])), GPUCL_MPI_INTO(grids[1])));
    OK(gpucl_kernel_set_log(kernel, hear, alone));
    OK(gpucl_kernel_run(kernel, GPUCL_ARGS(GPUCL_ARRAY(local)), GPUCL_OUTS(NULL)));
    EXPECT(together->count == alone->count);

    gpucl_array_release(local);
    gpucl_mpi_array_release(grids[0]);
    gpucl_mpi_array_release(grids[1]);
    gpucl_kernel_release(kernel);
}

#define LOGGING(test)                                                                                        \
    "function (u) { const {x, y} = this.thread; if (" #test ") { console.log('b', u[y][x - 1] + y);"         \
    "console.log('a'); } return 1; }"

static void expect_same_lines(const char *source, int64_t height, size_t count)
{
    static heard together, alone;

    run_both(source, height, &together, &alone);
    EXPECT(alone.count == count);
    for (size_t i = 0; i < count; i++)
        EXPECT(strcmp(together.lines[i], alone.lines[i]) == 0);
}

/* Which lines are kept is not settled, but they are in order. */
static void expect_limit(int64_t height)
{
    static heard together, alone;
    long before = 0;

    run_both(LOGGING(x > 0), height, &together, &alone);
    EXPECT(together.count == MOST_LINES + 1);
    EXPECT(strcmp(together.lines[MOST_LINES], alone.lines[MOST_LINES]) == 0);
    for (size_t i = 0; i < MOST_LINES; i++) {
        char *rest;
        long x = strtol(together.lines[i] + strlen("[x="), &rest, 10);
        long cell = strtol(rest + strlen(" y="), NULL, 10) * WIDTH + x;

        EXPECT(x > 0 && cell >= before);
        before = cell;
    }
}

void test_lines(void)
{
    expect_same_lines(LOGGING(u[y][x] > 0), 3, 0);
    expect_same_lines(LOGGING(x == 5 && y == 1), 3, 2);
    expect_same_lines(LOGGING(x > 0), 100, MOST_LINES);
    expect_limit(101);
    expect_limit(700);
}
