/* Times steps of the heat equation. On one rank it uses the core alone, as a program without MPI would.
 * Usage: mpirun heat_ranks MODE SIDE STEPS [CORES]. Prints milliseconds a step, then the most bytes that a
 * rank sent in one, then the cells' sum of squares, which must not depend on the ranks. */
#include <stdio.h>
#include <stdlib.h>

#include <gpucl/mpi.h>

enum { ROUNDS = 5 };

typedef struct plate {
    gpucl_mpi_context *cluster;
    gpucl_kernel *step;
    gpucl_mpi_array *split[2];
    gpucl_array *whole[2]; /* in place of those, on one rank */
} plate;

static void check(gpucl_status status)
{
    if (status != GPUCL_OK) {
        fprintf(stderr, "%s\n", gpucl_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    }
}

static gpucl_kernel *make_kernel(const plate *plate, const char *text, const char *name, int line,
                                 int64_t side)
{
    gpucl_kernel *kernel;

    check(gpucl_kernel_create(gpucl_mpi_context_local(plate->cluster), text, name, line, &kernel));
    check(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(side, side)));
    check(gpucl_kernel_set_bounds(kernel, GPUCL_BOUNDS_CLAMP));
    return kernel;
}

static void run(const plate *plate, gpucl_kernel *kernel, int from)
{
    if (plate->whole[0])
        check(gpucl_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_ARRAY(plate->whole[from])),
                                   GPUCL_INTO(plate->whole[1 - from])));
    else
        check(gpucl_mpi_kernel_enqueue(kernel, GPUCL_ARGS(GPUCL_MPI_ARRAY(plate->split[from])),
                                       GPUCL_MPI_INTO(plate->split[1 - from])));
}

static double seconds_for(const plate *plate, int steps)
{
    double start = MPI_Wtime();

    for (int i = 0; i < steps; i++)
        run(plate, plate->step, i % 2);
    check(gpucl_mpi_context_wait(plate->cluster));
    return MPI_Wtime() - start;
}

static double sum_of_squares(const plate *plate, int64_t side)
{
    gpucl_kernel *square = make_kernel(plate, GPUCL_JS(function (u) {
        const cell = u[this.thread.y][this.thread.x];
        return cell * cell;
    }), side);
    gpucl_value cells = plate->whole[0] ? GPUCL_ARRAY(plate->whole[0]) : GPUCL_MPI_ARRAY(plate->split[0]);
    gpucl_mpi_array *total;
    double sum = 0;

    check(gpucl_kernel_set_reduction(square, NULL, GPUCL_REDUCE_SUM));
    check(gpucl_mpi_array_create(plate->cluster, GPUCL_FLOAT64, GPUCL_SCALAR, &total));
    check(gpucl_mpi_kernel_enqueue(square, GPUCL_ARGS(cells), GPUCL_MPI_INTO(total)));
    check(gpucl_mpi_array_read(total, &sum, sizeof sum));
    return sum;
}

static void fill(plate *plate, int64_t side, bool is_split)
{
    for (int i = 0; i < 2; i++)
        check(is_split ? gpucl_mpi_array_create(plate->cluster, GPUCL_FLOAT32, GPUCL_SHAPE(side, side),
                                                &plate->split[i])
                       : gpucl_array_create(gpucl_mpi_context_local(plate->cluster), GPUCL_FLOAT32,
                                            GPUCL_SHAPE(side, side), &plate->whole[i]));
    run(plate, make_kernel(plate, GPUCL_JS(function (u) { return Math.random(); }), side), 1);
    plate->step = make_kernel(plate, GPUCL_JS(function (u) {
        const { x, y } = this.thread;
        return u[y][x] + 0.2 * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4 * u[y][x]);
    }), side);
}

static int compare_seconds(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv)
{
    int thread_level, rank, rank_count;
    int64_t side = argc > 3 ? strtoll(argv[2], NULL, 10) : 0;
    int steps = argc > 3 ? (int)strtol(argv[3], NULL, 10) / 2 * 2 : 0;
    int cores = argc > 4 ? (int)strtol(argv[4], NULL, 10) : 0;
    double seconds[ROUNDS];
    plate plate = {0};
    gpucl_mode mode;

    if (side < 1 || steps < 1) {
        fputs("Usage: mpirun heat_ranks MODE SIDE STEPS [CORES]\n", stderr);
        return EXIT_FAILURE;
    }
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    check(gpucl_mode_from_name(argv[1], &mode));
    check(gpucl_mpi_context_create_with(MPI_COMM_WORLD, mode, GPUCL_ANY_DEVICE, cores, GPUCL_REQUIRE_OPENCL,
                                        &plate.cluster));
    fill(&plate, side, rank_count > 1);
    seconds_for(&plate, 4);

    int64_t sent = -gpucl_mpi_context_bytes_sent(plate.cluster);
    for (int i = 0; i < ROUNDS; i++)
        seconds[i] = seconds_for(&plate, steps);
    sent += gpucl_mpi_context_bytes_sent(plate.cluster);
    MPI_Allreduce(MPI_IN_PLACE, &sent, 1, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD);
    qsort(seconds, ROUNDS, sizeof *seconds, compare_seconds);
    double sum = sum_of_squares(&plate, side);
    if (rank == 0)
        printf("%.4f %.0f %.7g\n", 1e3 * seconds[ROUNDS / 2] / steps, (double)sent / (ROUNDS * steps), sum);

    gpucl_mpi_context_destroy(plate.cluster);
    MPI_Finalize();
    return EXIT_SUCCESS;
}
