/* Arrays in blocks, in kernels, pipelines and files. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ranks.h"

enum { DEPTH = 5, HEIGHT = 18, WIDTH = 19, CELLS = DEPTH * HEIGHT * WIDTH };

static float numbered[CELLS], cells[CELLS];

static float number_at(int64_t z, int64_t y, int64_t x)
{
    return numbered[(z % DEPTH * HEIGHT + y % HEIGHT) * WIDTH + x % WIDTH];
}

/* This rank's block of the numbered cells, each taken from `shift` further along every axis. */
static size_t fill_block(const gpucl_mpi_array *array, int64_t shift, float *out)
{
    int64_t first[3], count[3];
    size_t size = gpucl_mpi_array_block(array, first, count);

    for (int64_t z = first[0]; z < first[0] + count[0]; z++)
        for (int64_t y = first[1]; y < first[1] + count[1]; y++)
            for (int64_t x = first[2]; x < first[2] + count[2]; x++)
                *out++ = number_at(z + shift, y + shift, x + shift);
    return size;
}

static void expect_shifted(gpucl_mpi_array *array, int64_t shift)
{
    static float want[CELLS];
    size_t size = fill_block(array, shift, want);

    OK(gpucl_mpi_array_read_block(array, cells, size));
    EXPECT(memcmp(cells, want, size) == 0);
    OK(gpucl_mpi_array_read(array, cells, sizeof cells));
    for (int64_t i = 0; i < CELLS; i++)
        EXPECT(cells[i] == number_at(i / WIDTH / HEIGHT + shift, i / WIDTH + shift, i + shift));
}

static gpucl_mpi_array *make_blocks(const int64_t *parts)
{
    gpucl_mpi_array *array;

    OK(gpucl_mpi_array_create_blocks(cluster, GPUCL_FLOAT32, GPUCL_SHAPE(DEPTH, HEIGHT, WIDTH), parts,
                                     &array));
    return array;
}

#define SHIFT "function (u) { const {x, y, z} = this.thread; return u[z + 1][y + 1][x + 1]; }"

static gpucl_status check_snapshot(const char *name, gpucl_mpi_array *array, void *path)
{
    gpucl_mpi_array *other;

    EXPECT(strcmp(name, "once") == 0 && gpucl_mpi_array_rank(array) == 3);
    EXPECT(gpucl_mpi_array_create(cluster, GPUCL_FLOAT32, GPUCL_SCALAR, &other) == GPUCL_ERROR_ARGUMENT);
    expect_shifted(array, 1);
    return gpucl_mpi_array_save(array, path);
}

static void test_pipeline(gpucl_mpi_array *start, char *path)
{
    gpucl_pipeline *pipeline = make_pipeline(
        "function (u) { const shift = gpu.createKernel(" SHIFT ", {output: [19, 18, 5], bounds: 'wrap'});"
        "const once = shift(u); gpu.save('once', once);"
        "return {twice: shift(once), again: shift(this.constants.c), same: u, number: once[4][17][18]}; }");
    gpucl_mpi_array *output;
    double number;

    OK(gpucl_mpi_pipeline_set_constant(cluster, pipeline, "c", GPUCL_MPI_ARRAY(start)));
    OK(gpucl_mpi_pipeline_run(cluster, pipeline, GPUCL_ARGS(GPUCL_MPI_ARRAY(start)), check_snapshot, path));
    for (int shift = 0; shift < 3; shift++) {
        OK(gpucl_mpi_pipeline_output(cluster, pipeline, (const char *[]){"same", "again", "twice"}[shift],
                                     &output));
        expect_shifted(output, shift);
        gpucl_mpi_array_release(output);
    }
    OK(gpucl_mpi_pipeline_output(cluster, pipeline, "number", &output));
    OK(gpucl_mpi_array_read(output, &number, sizeof number));
    EXPECT(number == (double)numbered[0]);
    gpucl_mpi_array_release(output);
    expect_everywhere(gpucl_mpi_pipeline_output(cluster, pipeline, "none", &output), GPUCL_ERROR_ARGUMENT,
                      "none");
    gpucl_pipeline_release(pipeline);
}

static void test_parts(const int64_t *parts, const int64_t *other_parts, char *path)
{
    gpucl_kernel *kernel = make_kernel(SHIFT, WIDTH, HEIGHT);
    gpucl_mpi_array *from = make_blocks(parts), *to = make_blocks(other_parts), *loaded;
    int64_t count[3];

    gpucl_mpi_array_block(from, NULL, count);
    for (int axis = 0; axis < 3 && parts; axis++)
        EXPECT(llabs(count[axis] * parts[axis] - gpucl_mpi_array_shape(from)[axis]) < parts[axis]);
    OK(gpucl_mpi_array_write(to, numbered, sizeof numbered));
    expect_shifted(to, 0);
    OK(gpucl_mpi_array_write_block(from, cells, fill_block(from, 0, cells)));

    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(WIDTH, HEIGHT, DEPTH)));
    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP));
    OK(gpucl_mpi_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(from)), GPUCL_MPI_INTO(to)));
    expect_shifted(to, 1);

    /* It has room for a halo by now. */
    OK(gpucl_mpi_array_save(from, path));
    OK(gpucl_mpi_array_load(cluster, path, other_parts, &loaded));
    expect_shifted(loaded, 0);
    gpucl_mpi_array_release(loaded);

    test_pipeline(from, path);
    OK(gpucl_mpi_array_load(cluster, path, parts, &loaded));
    expect_shifted(loaded, 1);

    gpucl_mpi_array_release(loaded);
    gpucl_mpi_array_release(from);
    gpucl_mpi_array_release(to);
    gpucl_kernel_release(kernel);
}

/* The longest axis lies within a cell, so the split must follow the cells and not the array. */
static void test_made_outputs(void)
{
    gpucl_kernel *kernel = make_kernel("function () { const {x, y} = this.thread;"
                                       "return {row: new Array(40).fill(x + 3 * y), sum: x + 3 * y}; }",
                                       3, 2);
    gpucl_mpi_array *outputs[2];
    float rows[6][40], sum;

    OK(gpucl_kernel_set_reduction(kernel, "sum", GPUCL_REDUCE_SUM));
    expect_everywhere(gpucl_mpi_kernel_create_outputs(cluster, kernel, NULL, 0, outputs, 1),
                      GPUCL_ERROR_ARGUMENT, "has 2 outputs");
    OK(gpucl_mpi_kernel_create_outputs(cluster, kernel, NULL, 0, outputs, 2));
    OK(gpucl_mpi_kernel_enqueue(kernel, NULL, 0, outputs, 2));
    OK(gpucl_mpi_array_read(outputs[0], rows, sizeof rows));
    OK(gpucl_mpi_array_read(outputs[1], &sum, sizeof sum));
    EXPECT(rows[1][0] == 1 && rows[5][39] == 5 && sum == 15);
}

static void test_refusals(const char *path)
{
    gpucl_mpi_array *array = make_blocks(NULL), *none;

    expect_everywhere(gpucl_mpi_array_load(cluster, path, (int64_t[]){rank_count, 2, 1}, &none),
                      GPUCL_ERROR_ARGUMENT, "do not give a block to each");
    expect_everywhere(gpucl_mpi_array_load(cluster, path, (int64_t[]){-rank_count, -1, 1}, &none),
                      GPUCL_ERROR_ARGUMENT, "do not give a block to each");
    expect_everywhere(gpucl_mpi_array_load(cluster, path, (int64_t[]){1, INT64_MAX, 0}, &none),
                      GPUCL_ERROR_ARGUMENT, "do not give a block to each");
    expect_everywhere(
        gpucl_mpi_array_create_blocks(cluster, GPUCL_INT8, GPUCL_SHAPE(9), (int64_t[]){1, 2, 1}, &none),
        GPUCL_ERROR_ARGUMENT, "no axis 1");
    expect_everywhere(gpucl_mpi_array_load(cluster, "absent.npy", NULL, &none), GPUCL_ERROR_ARGUMENT,
                      "cannot open absent.npy");
    EXPECT(!none);
    expect_everywhere(gpucl_mpi_array_save(array, "absent/a.npy"), GPUCL_ERROR_ARGUMENT, "absent/a.npy");
    expect_everywhere(gpucl_mpi_array_save(array, "a.png"), GPUCL_ERROR_ARGUMENT, "only .npy");
    expect_everywhere(gpucl_mpi_array_write_block(array, cells, 1), GPUCL_ERROR_ARGUMENT, "the block has");
    gpucl_mpi_array_release(array);
}

/* A row and a column of cells are split alike, but read different elements. */
static void test_row_then_column(void)
{
    gpucl_kernel *kernel =
        make_kernel("function (u) { return u[this.thread.x + 2 * this.thread.y + 1]; }", 1, 1);
    gpucl_mpi_array *from, *row, *column;

    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP));
    OK(gpucl_mpi_array_create(cluster, GPUCL_FLOAT32, GPUCL_SHAPE(WIDTH), &from));
    OK(gpucl_mpi_array_create(cluster, GPUCL_FLOAT32, GPUCL_SHAPE(WIDTH), &row));
    column = make_grid(1, WIDTH);
    OK(gpucl_mpi_array_write(from, numbered, WIDTH * sizeof(float)));
    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(WIDTH)));
    OK(gpucl_mpi_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(from)), GPUCL_MPI_INTO(row)));
    OK(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(1, WIDTH)));
    OK(gpucl_mpi_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(from)), GPUCL_MPI_INTO(column)));
    OK(gpucl_mpi_array_read(column, cells, WIDTH * sizeof(float)));
    for (int i = 0; i < WIDTH; i++)
        EXPECT(cells[i] == numbered[(2 * i + 1) % WIDTH]);
    gpucl_mpi_array_release(from);
    gpucl_mpi_array_release(row);
    gpucl_mpi_array_release(column);
    gpucl_kernel_release(kernel);
}

void test_blocks(bool is_brief)
{
    int64_t most = rank_count, half = rank_count % 2 ? 1 : 2;
    const int64_t *parts[] = {(int64_t[]){1, half, most / half}, NULL, (int64_t[]){most, 1, 1},
                              (int64_t[]){most / half, half, 1}, (int64_t[]){1, most, 1}};
    size_t count = is_brief ? 1 : sizeof parts / sizeof *parts;
    char path[SCRATCH_NAME_SIZE];

    name_scratch_file(path);
    for (int i = 0; i < CELLS; i++)
        numbered[i] = (float)(i + 1);
    for (size_t i = 0; i < count; i++) {
        test_parts(parts[i], parts[i], path);
        if (!is_brief)
            test_parts(parts[i], parts[(i + 1) % count], path);
    }
    test_made_outputs();
    test_row_then_column();
    test_refusals(path);
    EXPECT(rank > 0 || unlink(path) == 0);
}
