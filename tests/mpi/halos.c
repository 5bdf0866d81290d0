/* Halos that are large enough to travel in several chunks and pieces, from arrays of three types. */
#include <limits.h>
#include <string.h>
#include <sys/param.h>

#include "inside.h"
#include "ranks.h"
#include "runtime/context.h"
#include "runtime/testing.h"

enum { HEIGHT = 1501, WIDTH = 1403, CELLS = HEIGHT * WIDTH, RISE = 301, RUN = 287, STEPS = 3 };
enum { SMALL_CARD_BYTES = 56 << 20 };

static uint8_t bytes[CELLS];
static float floats[CELLS];
static double doubles[CELLS], wanted[2][CELLS], got[CELLS];

static int64_t place_of(int64_t y, int64_t x)
{
    return (y + HEIGHT) % HEIGHT * WIDTH + (x + WIDTH) % WIDTH;
}

static const double *solve(void)
{
    for (int64_t i = 0; i < CELLS; i++) {
        bytes[i] = (uint8_t)(i % 251);
        floats[i] = (float)(i % 65521);
        wanted[0][i] = doubles[i] = (double)i;
    }
    for (int step = 0; step < STEPS; step++) {
        const double *u = wanted[step % 2];

        for (int64_t i = 0; i < CELLS; i++) {
            int64_t y = i / WIDTH, x = i % WIDTH;

            wanted[1 - step % 2][i] = u[place_of(y + RISE, x + RUN)] + 2 * u[place_of(y - RISE, x - RUN)] +
                                      bytes[place_of(y - 1, x + RUN)] + floats[place_of(y + RISE, x - 2)];
        }
    }
    return wanted[STEPS % 2];
}

static gpucl_mpi_array *make_array(gpucl_type type, const void *elements)
{
    gpucl_mpi_array *array;

    OK(gpucl_mpi_array_create_blocks(cluster, type, GPUCL_SHAPE(HEIGHT, WIDTH), NULL, &array));
    OK(gpucl_mpi_array_write(array, elements, CELLS * gpucl_type_size(type)));
    return array;
}

/* On a CPU device, the odd ranks play cards. Rank 3's is too small to stage what it exchanges. */
static void reopen(const char *axes, const char *overlap)
{
    reopen_cluster(axes, overlap);

    gpucl_context *local = gpucl_mpi_context_local(cluster);
    if (mode == GPUCL_MODE_CPU && rank % 2) {
        EXPECT(testing_imitate(local, "nvidia"));
        testing_device_figures(local)->shares_host_memory = false;
    }
    if (rank == 3)
        local->backend->device.memory_bytes = SMALL_CARD_BYTES;
}

/* Leaves the result in `got`. The input that reaches furthest is neither the first nor the last. */
static gpucl_status run_steps(void)
{
    gpucl_kernel *kernel = make_kernel("function (b, u, f) { const {x, y} = this.thread;"
                                       "return u[y + 301][x + 287] + 2 * u[y - 301][x - 287] +"
                                       "b[y - 1][x + 287] + f[y + 301][x - 2]; }",
                                       WIDTH, HEIGHT);
    gpucl_mpi_array *u[] = {make_array(GPUCL_FLOAT64, doubles), make_array(GPUCL_FLOAT64, got)};
    gpucl_mpi_array *b = make_array(GPUCL_UINT8, bytes), *f = make_array(GPUCL_FLOAT32, floats);

    OK(gpucl_kernel_set_precision(kernel, GPUCL_PRECISION_DOUBLE));
    OK(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_WRAP));
    for (int step = 0; step < STEPS; step++)
        OK(gpucl_mpi_kernel_enqueue(
            kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(b), GPUCL_MPI_ARRAY(u[step % 2]), GPUCL_MPI_ARRAY(f)),
            GPUCL_MPI_INTO(u[1 - step % 2])));
    gpucl_status status = gpucl_mpi_array_read(u[STEPS % 2], got, sizeof got);
    gpucl_mpi_array *made[] = {u[0], u[1], b, f};
    for (size_t i = 0; i < sizeof made / sizeof *made; i++)
        gpucl_mpi_array_release(made[i]);
    return status;
}

static void expect_solution(const double *solution)
{
    OK(run_steps());
    for (int64_t i = 0; i < CELLS; i++)
        EXPECT(got[i] == solution[i]);
    memset(got, 0, sizeof got);
}

static const backend_ops *real_ops;
static int runs_since_landing, most_runs_between_landings, late_landings, calls_until_failure;
static transport real_transport;
static bool is_in_transport;

static gpucl_status watch_exchange(transport *self, const parcel *sends, size_t send_count,
                                   const parcel *receives, size_t receive_count, parcel_hooks *hooks)
{
    is_in_transport = true;
    gpucl_status status = real_transport.exchange(self, sends, send_count, receives, receive_count, hooks);
    is_in_transport = false;
    return status;
}

/* An exchange starts with a fence. Runs before its first landing do not count. */
static gpucl_status forget_runs(backend *backend, fence *out)
{
    runs_since_landing = INT_MIN;
    return real_ops->place_fence(backend, out);
}

static gpucl_status count_run(backend *backend, executable *executable, const run_arguments *arguments)
{
    runs_since_landing++;
    return real_ops->run(backend, executable, arguments);
}

static gpucl_status note_landing(backend *backend, fence done)
{
    most_runs_between_landings = MAX(most_runs_between_landings, runs_since_landing);
    runs_since_landing = 0;
    late_landings += !is_in_transport;
    return real_ops->queue_behind(backend, done);
}

/* On two by two ranks, the edges at the sides need only the first of three parcels. */
static void test_early_edges(const double *solution)
{
    reopen("2", "1");

    backend *backend = gpucl_mpi_context_local(cluster)->backend;
    transport *transport = transport_of(cluster);
    backend_ops counting = *(real_ops = backend->ops);
    counting.place_fence = forget_runs;
    counting.run = count_run;
    counting.queue_behind = note_landing;
    backend->ops = &counting;
    real_transport = *transport;
    transport->exchange = watch_exchange;
    expect_solution(solution);
    transport->exchange = real_transport.exchange;
    backend->ops = real_ops;
    EXPECT(rank != 1 || most_runs_between_landings == 2);
    EXPECT(rank != 1 || late_landings >= STEPS);
}

static gpucl_status fail_a_copy(backend *backend, const side_copy *copy, fence *done)
{
    return calls_until_failure-- == 0 ? FAIL(GPUCL_ERROR_DRIVER, "the copy is refused")
                                      : real_ops->copy_aside(backend, copy, done);
}

static gpucl_status fail_a_landing(backend *backend, fence done)
{
    return calls_until_failure-- == 0 ? FAIL(GPUCL_ERROR_DRIVER, "the copy is refused")
                                      : real_ops->queue_behind(backend, done);
}

/* The second of rank 1's three landings fails, while edges are waiting. */
static void test_failing_landing(const double *solution)
{
    reopen("2", "1");

    backend *backend = gpucl_mpi_context_local(cluster)->backend;
    backend_ops failing = *(real_ops = backend->ops);

    failing.queue_behind = fail_a_landing;
    backend->ops = rank == 1 ? &failing : real_ops;
    calls_until_failure = 1;
    expect_everywhere(run_steps(), GPUCL_ERROR_DRIVER, "the copy is refused");
    backend->ops = real_ops;
    expect_solution(solution);
}

/* Each of rank 1's downloads, uploads and landings fails in turn, until a transpose needs fewer. */
static void test_failing_copies(void)
{
    backend *backend = gpucl_mpi_context_local(cluster)->backend;
    backend_ops failing = *backend->ops;
    gpucl_mpi_array *array = make_array(GPUCL_FLOAT64, doubles), *turned;
    gpucl_status status;
    int turn = 0;

    real_ops = backend->ops;
    failing.copy_aside = fail_a_copy;
    failing.queue_behind = fail_a_landing;
    backend->ops = rank == 1 ? &failing : real_ops;
    for (;; turn++) {
        calls_until_failure = turn;
        if ((status = gpucl_mpi_array_transpose(array, NULL, 0, &turned)) == GPUCL_OK)
            break;
        expect_everywhere(status, GPUCL_ERROR_DRIVER, "the copy is refused");
    }
    backend->ops = real_ops;
    EXPECT(turn >= 4);
    OK(gpucl_mpi_array_read(turned, got, sizeof got));
    for (int64_t i = 0; i < CELLS; i++)
        EXPECT(got[i] == doubles[place_of(i % HEIGHT, i / HEIGHT)]);
}

void test_large_halos(void)
{
    const double *solution = solve();

    test_early_edges(solution);
    test_failing_landing(solution);
    for (int i = 1; i < 4; i++) {
        reopen(i / 2 ? "1" : "2", i % 2 ? "0" : "1");
        expect_solution(solution);
    }
    test_failing_copies();
}
