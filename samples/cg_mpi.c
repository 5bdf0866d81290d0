/* cg.c on the ranks of a cluster. Usage: mpirun cg_mpi [SIZE] */
#include "cluster.h"

enum { STEPS_PER_TEST = 10 };

static gpucl_kernel *make_kernel(gpucl_mpi_context *gpu, const char *text, const char *name, int line,
                                 int64_t n)
{
    gpucl_kernel *kernel;

    check(gpucl_kernel_create(gpucl_mpi_context_local(gpu), text, name, line, &kernel));
    check(gpucl_kernel_add_helpers(
        kernel, GPUCL_JS(
        function dot(a, b) { return a * b; }
        function keep(value) { return value; }
    )));
    check(gpucl_kernel_set_output(kernel, GPUCL_EXTENT(n, n)));
    return kernel;
}

/* Gives a kernel one more output: the sum of its calls of dot(). */
static void add_dot_product(gpucl_kernel *kernel)
{
    check(gpucl_kernel_add_map(kernel, "dot", "dot"));
    check(gpucl_kernel_set_reduction(kernel, "dot", GPUCL_REDUCE_SUM));
}

static gpucl_mpi_array *make_array(gpucl_mpi_context *gpu, const int64_t *shape, size_t rank)
{
    gpucl_mpi_array *array;

    check(gpucl_mpi_array_create(gpu, GPUCL_FLOAT64, shape, rank, &array));
    return array;
}

/* Solves A u = b on an n x n grid, where A is the five-point Laplacian. `grid` holds b, and then u. */
static int solve(gpucl_mpi_context *gpu, double *grid, int64_t n)
{
    gpucl_kernel *apply = make_kernel(gpu, GPUCL_JS(function (p) {
        const { x, y } = this.thread;
        const ap = 4 * p[y][x] - p[y - 1][x] - p[y + 1][x] - p[y][x - 1] - p[y][x + 1];
        dot(p[y][x], ap);
        return ap;
    }), n);
    check(gpucl_kernel_set_bounds(apply, GPUCL_BOUNDS_ZERO)); /* the boundary condition */
    add_dot_product(apply);

    gpucl_kernel *descend = make_kernel(gpu, GPUCL_JS(function (r, ap, rr, pap) {
        const { x, y } = this.thread;
        const next = r[y][x] - (pap > 0 ? rr / pap : 0) * ap[y][x];
        dot(next, next);
        return next;
    }), n);
    add_dot_product(descend);

    gpucl_kernel *turn = make_kernel(gpu, GPUCL_JS(function (p, u, r, rr, pap, next_rr) {
        const { x, y } = this.thread;
        keep(u[y][x] + (pap > 0 ? rr / pap : 0) * p[y][x]);
        return r[y][x] + (rr > 0 ? next_rr / rr : 0) * p[y][x];
    }), n);
    check(gpucl_kernel_add_map(turn, "u", "keep"));

    gpucl_mpi_array *u = make_array(gpu, GPUCL_SHAPE(n, n)), *r = make_array(gpu, GPUCL_SHAPE(n, n));
    gpucl_mpi_array *p = make_array(gpu, GPUCL_SHAPE(n, n)), *ap = make_array(gpu, GPUCL_SHAPE(n, n));
    gpucl_mpi_array *pap = make_array(gpu, GPUCL_SCALAR);
    gpucl_mpi_array *rr[2] = {make_array(gpu, GPUCL_SCALAR), make_array(gpu, GPUCL_SCALAR)};

    size_t size = (size_t)(n * n) * sizeof *grid;
    double first = 0;
    for (int64_t i = 0; i < n * n; i++)
        first += grid[i] * grid[i];
    check(gpucl_mpi_array_write(r, grid, size));
    check(gpucl_mpi_array_write(p, grid, size));
    check(gpucl_mpi_array_write(rr[0], &first, sizeof first));

    int steps = 0;
    for (double latest = first; latest > 1e-22 * first && steps < 10 * n;) {
        gpucl_mpi_array *old = rr[steps % 2], *next = rr[1 - steps % 2];
        check(gpucl_mpi_kernel_enqueue(apply, GPUCL_ARGS(GPUCL_MPI_ARRAY(p)), GPUCL_MPI_INTO(ap, pap)));
        check(gpucl_mpi_kernel_enqueue(
            descend,
            GPUCL_ARGS(GPUCL_MPI_ARRAY(r), GPUCL_MPI_ARRAY(ap), GPUCL_MPI_ARRAY(old), GPUCL_MPI_ARRAY(pap)),
            GPUCL_MPI_INTO(r, next)));
        check(gpucl_mpi_kernel_enqueue(turn,
                                       GPUCL_ARGS(GPUCL_MPI_ARRAY(p), GPUCL_MPI_ARRAY(u), GPUCL_MPI_ARRAY(r),
                                                  GPUCL_MPI_ARRAY(old), GPUCL_MPI_ARRAY(pap),
                                                  GPUCL_MPI_ARRAY(next)),
                                       GPUCL_MPI_INTO(p, u)));
        if (++steps % STEPS_PER_TEST == 0) /* the only wait */
            check(gpucl_mpi_array_read(next, &latest, sizeof latest));
    }
    check(gpucl_mpi_array_read(u, grid, size));
    return steps;
}

int main(int argc, char **argv)
{
    int64_t n = count_argument(argc, argv, 200);
    double *grid = allocate((size_t)n, (size_t)n * sizeof *grid), h = 1 / (double)(n + 1);

    /* The solution is (x - x^3)(y - y^2), for which the five-point formula is exact. */
    for (int64_t row = 0; row < n; row++) {
        for (int64_t column = 0; column < n; column++) {
            double x = h * (double)(column + 1), y = h * (double)(row + 1);
            grid[row * n + column] = h * h * (6 * x * (y - y * y) + 2 * (x - x * x * x));
        }
    }

    gpucl_mpi_context *gpu = open_cluster();
    printf("stopped after %d steps\n", solve(gpu, grid, n));
    close_cluster(gpu);

    double error = 0;
    for (int64_t row = 0; row < n; row++) {
        for (int64_t column = 0; column < n; column++) {
            double x = h * (double)(column + 1), y = h * (double)(row + 1);
            error = worst(error, grid[row * n + column], (x - x * x * x) * (y - y * y));
        }
    }
    free(grid);
    return verdict("largest error against the exact solution", error, 1e-9);
}
