/* One rank fails at each moment in turn: in a callback, in a cell, or for lack of memory. All must end with
 * one status and message, and the context must then give the right answer. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "ranks.h"

enum { WIDTH = 17, HEIGHT = 24, STEPS = 4, ENQUEUES = 6 };

/* ---- Faults ---- */

/* The allocation, or the callback, that takes this to 0 fails. */
static _Thread_local long allocations_left;
static int callbacks_left;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): the linker names these. */
void *__real_malloc(size_t size), *__real_calloc(size_t count, size_t size),
    *__real_realloc(void *old, size_t size);
void *__wrap_malloc(size_t size), *__wrap_calloc(size_t count, size_t size),
    *__wrap_realloc(void *old, size_t size);

static bool is_denied(void)
{
    return allocations_left > 0 && --allocations_left == 0;
}

void *__wrap_malloc(size_t size)
{
    return is_denied() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return is_denied() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size)
{
    return is_denied() ? NULL : __real_realloc(old, size);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* So that alarms are raised at once. */
double MPI_Wtime(void)
{
    return PMPI_Wtime() * 1000;
}

static gpucl_status answer_callback(void)
{
    return callbacks_left > 0 && --callbacks_left == 0
               ? gpucl_set_last_error(GPUCL_ERROR_DRIVER, "out of ink")
               : GPUCL_OK;
}

static gpucl_status log_line(const char *line, void *unused)
{
    (void)line, (void)unused;
    return answer_callback();
}

/* It fails before the collective call or after it, and ignores that call's own failure. */
static gpucl_status save_snapshot(const char *name, gpucl_mpi_array *array, void *path)
{
    (void)name;
    gpucl_status status = answer_callback();
    if (status != GPUCL_OK)
        return status;
    gpucl_mpi_array_save(array, path);
    return answer_callback();
}

/* ---- Pipelines ---- */

/* Each step has a halo, and a total that the host waits for. Row `row` fails in step `when`. */
static const char stepping[] =
    "function (u, when, row) {\n"
    "    const options = {output: [17, 24], bounds: 'wrap'};\n"
    "    const move = gpu.createKernel(function (u, bad) {\n"
    "        const {x, y} = this.thread;\n"
    "        if (y == bad && x == 3) throw new Error('bad cell');\n"
    "        return u[y - 1][x + 1] + 1;\n"
    "    }, options);\n"
    "    const add = gpu.createKernel(function (u) { return u[this.thread.y + 1][this.thread.x]; },\n"
    "                                 {output: [17, 24], bounds: 'wrap', reduce: 'sum'});\n"
    "    let sum = 0;\n"
    "    for (let i = 0; i < 4; i++) {\n"
    "        u = move(move(u, i == when ? row : -1), -1);\n"
    "        if (i != 1) sum += add(u);\n"
    "        console.log(i);\n"
    "        if (i == 2) gpu.save('u', u);\n"
    "    }\n"
    "    return sum;\n"
    "}";

typedef struct trial {
    gpucl_pipeline *pipeline;
    gpucl_kernel *kernel;
    gpucl_mpi_array *grids[2];
    char path[SCRATCH_NAME_SIZE];
} trial;

static gpucl_status run_pipeline(trial *trial, int when, int row)
{
    return gpucl_mpi_pipeline_run(
        cluster, trial->pipeline,
        GPUCL_ARGS(GPUCL_MPI_ARRAY(trial->grids[0]), gpucl_number(when), gpucl_number(row)), save_snapshot,
        trial->path);
}

static void expect_right_sum(const trial *trial)
{
    gpucl_mpi_array *output;
    double sum;

    OK(gpucl_mpi_pipeline_output(cluster, trial->pipeline, NULL, &output));
    OK(gpucl_mpi_array_read(output, &sum, sizeof sum));
    EXPECT(sum == (2 + 6 + 8) * WIDTH * HEIGHT);
    gpucl_mpi_array_release(output);
}

static void expect_pipeline_works(trial *trial)
{
    OK(run_pipeline(trial, -1, -1));
    expect_right_sum(trial);
}

static void test_cells(trial *trial)
{
    for (int when = 0; when < STEPS; when++) {
        expect_everywhere(run_pipeline(trial, when, (when * 7 + 2) % HEIGHT), GPUCL_ERROR_RUN, "bad cell");
        expect_pipeline_works(trial);
    }
}

static void test_callbacks(trial *trial)
{
    for (int nth = 1; nth <= STEPS + 2; nth++) {
        int culprit = nth % rank_count;
        char blame[32];

        snprintf(blame, sizeof blame, "on rank %d: ", culprit);
        callbacks_left = rank == culprit ? nth : 0;
        expect_everywhere(run_pipeline(trial, -1, -1), GPUCL_ERROR_DRIVER, "out of ink");
        EXPECT(strstr(gpucl_last_error(), blame));
        expect_pipeline_works(trial);
    }
}

/* ---- Memory ---- */

static void deny_memory(long nth)
{
    allocations_left = rank == nth % rank_count ? nth : 0;
}

/* Returns whether an allocation was denied. Not every one is needed, so the call may have succeeded. */
static bool end_denial(long nth, gpucl_status status)
{
    int facts[] = {rank == nth % rank_count && allocations_left == 0, status != GPUCL_OK};

    allocations_left = 0;
    MPI_Allreduce(MPI_IN_PLACE, facts, 2, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    if (facts[1])
        expect_everywhere(status, GPUCL_ERROR_MEMORY, "memory");
    return facts[0];
}

static void test_pipelines_memory(trial *trial, long stride)
{
    int failure_count = 0;

    for (long nth = 1, goes_on = true; goes_on; nth += stride) {
        deny_memory(nth);
        gpucl_status status = run_pipeline(trial, -1, -1);
        goes_on = end_denial(nth, status);
        failure_count += status != GPUCL_OK;
        if (status == GPUCL_OK)
            expect_right_sum(trial);
        else
            expect_pipeline_works(trial);
    }
    EXPECT(failure_count > 0);
}

/* 4,200 elements are enough for a sample sort and for the four-step method. */
static const char operating[] =
    "function () {\n"
    "    const ramp = gpu.cumsum(gpu.full([4200], 1, 'int8')), back = gpu.argsort(gpu.slice(ramp, 0, -1, 0, "
    "-1));\n"
    "    const kept = gpu.compress(back, gpu.sort(back));\n"
    "    return kept[4197] + kept.length + Math.round(gpu.fft(gpu.full([4200], 1))[0].re);\n"
    "}";

static void test_operations_memory(long stride)
{
    gpucl_pipeline *pipeline = make_pipeline(operating);
    int failure_count = 0;

    for (long nth = 1, goes_on = true; goes_on; nth += stride) {
        gpucl_mpi_array *output;
        double sum;

        deny_memory(nth);
        gpucl_status status = gpucl_mpi_pipeline_run(cluster, pipeline, NULL, 0, NULL, NULL);
        goes_on = end_denial(nth, status);
        failure_count += status != GPUCL_OK;
        if (status != GPUCL_OK)
            OK(gpucl_mpi_pipeline_run(cluster, pipeline, NULL, 0, NULL, NULL));
        OK(gpucl_mpi_pipeline_output(cluster, pipeline, NULL, &output));
        OK(gpucl_mpi_array_read(output, &sum, sizeof sum));
        EXPECT(sum == 4197 + 4198 + 4200);
        gpucl_mpi_array_release(output);
    }
    EXPECT(failure_count > 0);
}

/* Counts the calls that succeed. */
static gpucl_status run_steps(const trial *trial, int *count)
{
    static const float zeros[HEIGHT][WIDTH];
    float cells[HEIGHT][WIDTH];
    gpucl_status status = gpucl_mpi_array_write(trial->grids[0], zeros, sizeof zeros);

    for (*count = 0; *count < ENQUEUES && status == GPUCL_OK; ++*count)
        status =
            gpucl_mpi_kernel_enqueue(trial->kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(trial->grids[*count % 2])),
                                     GPUCL_MPI_INTO(trial->grids[1 - *count % 2]));
    if (status == GPUCL_OK)
        status = gpucl_mpi_array_read(trial->grids[0], cells, sizeof cells);
    for (int y = 0; y < HEIGHT && status == GPUCL_OK; y++)
        EXPECT(cells[y][WIDTH - 1] == ENQUEUES);
    return status;
}

/* Rows pass one way only, so the ranks ahead of the one that stops run on into later calls. */
static void test_kernels_memory(trial *trial, long stride)
{
    int failure_count = 0, count;

    trial->kernel =
        make_kernel("function (u) { return u[this.thread.y - 1][this.thread.x] + 1; }", WIDTH, HEIGHT);
    OK(gpucl_kernel_set_bounds(trial->kernel, GPUCL_BOUNDS_CLAMP));
    for (long nth = 1, goes_on = true; goes_on; nth += stride) {
        deny_memory(nth);
        gpucl_status status = run_steps(trial, &count);
        goes_on = end_denial(nth, status);
        failure_count += status != GPUCL_OK;

        int most = count;
        MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
        EXPECT(count == most);
        OK(run_steps(trial, &count));
    }
    EXPECT(failure_count > 0);
}

void test_faults(long stride)
{
    trial trial = {make_pipeline(stepping), .grids = {make_grid(WIDTH, HEIGHT), make_grid(WIDTH, HEIGHT)}};

    name_scratch_file(trial.path);
    OK(gpucl_pipeline_set_log(trial.pipeline, log_line, NULL));
    expect_pipeline_works(&trial);
    test_cells(&trial);
    test_callbacks(&trial);
    test_pipelines_memory(&trial, stride);
    test_operations_memory(stride);
    test_kernels_memory(&trial, stride);
    EXPECT(rank > 0 || unlink(trial.path) == 0);
}
