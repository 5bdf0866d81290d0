/* Solves Poisson's equation on the unit square by conjugate gradients, in double precision. The dot products
 * are fused into the passes that make their operands, and stay on the device. Usage: cg [SIZE] */
#include "sample.h"

enum { STEPS_PER_TEST = 10, MOST_INPUTS = 6 };

typedef gpucl_array field;
static gpucl_context *gpu;

#define FIELDS(...) GPUCL_LIST(field *, __VA_ARGS__)

static gpucl_kernel *make_kernel(const char *text, const char *name, int line, int64_t n)
{
    gpucl_kernel *kernel;

    check(gpucl_kernel_create(gpu, text, name, line, &kernel));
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

/* A field of zeros, or else of `values`. */
static field *make_field(const int64_t *shape, size_t rank, const double *values, size_t size)
{
    field *made;

    check(gpucl_array_create(gpu, GPUCL_FLOAT64, shape, rank, &made));
    if (values)
        check(gpucl_array_write(made, values, size));
    return made;
}

static void run(gpucl_kernel *kernel, field **inputs, size_t input_count, field **outputs,
                size_t output_count)
{
    gpucl_value arguments[MOST_INPUTS];

    for (size_t i = 0; i < input_count; i++)
        arguments[i] = GPUCL_ARRAY(inputs[i]);
    check(gpucl_kernel_enqueue(kernel, arguments, input_count, outputs, output_count));
}

/* Solves A u = b on an n x n grid, where A is the five-point Laplacian. `grid` holds b, and then u. */
static int solve(double *grid, int64_t n)
{
    gpucl_kernel *apply = make_kernel(GPUCL_JS(function (p) {
        const { x, y } = this.thread;
        const ap = 4 * p[y][x] - p[y - 1][x] - p[y + 1][x] - p[y][x - 1] - p[y][x + 1];
        dot(p[y][x], ap);
        return ap;
    }), n);
    check(gpucl_kernel_set_bounds(apply, GPUCL_BOUNDS_ZERO)); /* the boundary condition */
    add_dot_product(apply);

    gpucl_kernel *descend = make_kernel(GPUCL_JS(function (r, ap, rr, pap) {
        const { x, y } = this.thread;
        const next = r[y][x] - (pap > 0 ? rr / pap : 0) * ap[y][x];
        dot(next, next);
        return next;
    }), n);
    add_dot_product(descend);

    gpucl_kernel *turn = make_kernel(GPUCL_JS(function (p, u, r, rr, pap, next_rr) {
        const { x, y } = this.thread;
        keep(u[y][x] + (pap > 0 ? rr / pap : 0) * p[y][x]);
        return r[y][x] + (rr > 0 ? next_rr / rr : 0) * p[y][x];
    }), n);
    check(gpucl_kernel_add_map(turn, "u", "keep"));

    size_t size = (size_t)(n * n) * sizeof *grid;
    double first = 0;
    for (int64_t i = 0; i < n * n; i++)
        first += grid[i] * grid[i];

    field *u = make_field(GPUCL_SHAPE(n, n), NULL, 0), *r = make_field(GPUCL_SHAPE(n, n), grid, size);
    field *p = make_field(GPUCL_SHAPE(n, n), grid, size), *ap = make_field(GPUCL_SHAPE(n, n), NULL, 0);
    field *pap = make_field(GPUCL_SCALAR, NULL, 0);
    field *rr[2] = {make_field(GPUCL_SCALAR, &first, sizeof first), make_field(GPUCL_SCALAR, NULL, 0)};

    int steps = 0;
    for (double latest = first; latest > 1e-22 * first && steps < 10 * n;) {
        field *old = rr[steps % 2], *next = rr[1 - steps % 2];
        run(apply, FIELDS(p), FIELDS(ap, pap));
        run(descend, FIELDS(r, ap, old, pap), FIELDS(r, next));
        run(turn, FIELDS(p, u, r, old, pap, next), FIELDS(p, u));
        if (++steps % STEPS_PER_TEST == 0) /* the only wait */
            check(gpucl_array_read(next, &latest, sizeof latest));
    }
    check(gpucl_array_read(u, grid, size));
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

    gpu = open_device();
    printf("stopped after %d steps\n", solve(grid, n));
    gpucl_context_destroy(gpu);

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
