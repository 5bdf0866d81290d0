/* heat.c on the ranks of a cluster. Usage: mpirun heat_mpi [FILE.png] */
#include "cluster.h"
#include "save_png.h"

enum { WIDTH = 384, HEIGHT = 256, STEPS = 500 };
static const double alpha = 0.2;

/* A standing wave keeps its shape, and each step scales it by a known factor. */
static double wave(int x, int y, int x_halves, int y_halves, int steps)
{
    double kx = M_PI * x_halves / WIDTH, ky = M_PI * y_halves / HEIGHT;
    double factor = 1 - alpha * (4 - 2 * cos(kx) - 2 * cos(ky));

    return pow(factor, steps) * cos(kx * (x + 0.5)) * cos(ky * (y + 0.5));
}

static double exact(int x, int y, int steps)
{
    return 0.5 + 0.3 * wave(x, y, 3, 2, steps) + 0.2 * wave(x, y, 10, 7, steps);
}

static void draw(gpucl_context *gpu, gpucl_value temperature, const char *path)
{
    static uint8_t pixels[HEIGHT][WIDTH][4];
    gpucl_kernel *paint;
    gpucl_array *picture;

    check(gpucl_kernel_create(gpu, GPUCL_JS(function (u) {
        const t = 3 * u[this.thread.y][this.thread.x];
        this.color(t, t - 1, t - 2);
    }), &paint));
    check(gpucl_kernel_set_graphical(paint, true));
    check(gpucl_kernel_set_output(paint, GPUCL_EXTENT(WIDTH, HEIGHT)));
    check(gpucl_kernel_run(paint, GPUCL_ARGS(temperature), GPUCL_OUTS(&picture)));
    check(gpucl_array_read(picture, pixels, sizeof pixels));
    save_png(path, pixels, WIDTH, HEIGHT);
}

int main(int argc, char **argv)
{
    static float plate[HEIGHT][WIDTH];
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            plate[y][x] = (float)exact(x, y, 0);

    gpucl_mpi_context *cluster = open_cluster();
    gpucl_context *gpu = gpucl_mpi_context_local(cluster);
    gpucl_kernel *step;
    check(gpucl_kernel_create(gpu, GPUCL_JS(function (u, alpha) {
        const { x, y } = this.thread;
        return u[y][x] + alpha * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4 * u[y][x]);
    }), &step));
    check(gpucl_kernel_set_output(step, GPUCL_EXTENT(WIDTH, HEIGHT)));
    check(gpucl_kernel_set_bounds(step, GPUCL_BOUNDS_CLAMP)); /* so no heat crosses an edge */

    gpucl_mpi_array *u[2];
    for (int i = 0; i < 2; i++)
        check(gpucl_mpi_array_create(cluster, GPUCL_FLOAT32, GPUCL_SHAPE(HEIGHT, WIDTH), &u[i]));
    check(gpucl_mpi_array_write(u[0], plate, sizeof plate));
    for (int i = 0; i < STEPS; i++)
        check(gpucl_mpi_kernel_enqueue(step, GPUCL_ARGS(GPUCL_MPI_ARRAY(u[i % 2]), gpucl_number(alpha)),
                                       GPUCL_MPI_INTO(u[1 - i % 2])));
    check(gpucl_mpi_array_read(u[STEPS % 2], plate, sizeof plate));

    if (is_first_rank())
        draw(gpu, GPUCL_F32(plate, HEIGHT, WIDTH), argc > 1 ? argv[1] : "heat.png");
    close_cluster(cluster);

    double error = 0;
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            error = worst(error, plate[y][x], exact(x, y, STEPS));
    return verdict("largest error against the exact solution", error, 1e-4);
}
