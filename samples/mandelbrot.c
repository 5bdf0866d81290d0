/* Draws the Mandelbrot set, and measures its area in the same pass. Usage: mandelbrot [FILE.png] */
#include "save_png.h"

enum { WIDTH = 480, HEIGHT = 320, LIMIT = 2000 };
static const double pixel_size = 3.6 / WIDTH;
static const double known_area = 1.5066;

int main(int argc, char **argv)
{
    static uint8_t pixels[HEIGHT][WIDTH][4];
    gpucl_context *gpu = open_device();
    gpucl_kernel *draw;
    gpucl_array *picture, *inside;

    check(gpucl_kernel_create(gpu, GPUCL_JS(
        function isInside(steps) { return steps === this.constants.limit; }
        function (pixelSize) {
            const cr = (this.thread.x + 0.5 - 0.68 * this.output.x) * pixelSize;
            const ci = (this.thread.y + 0.5 - 0.5 * this.output.y) * pixelSize;
            let zr = 0, zi = 0, steps = 0;
            for (; steps < this.constants.limit && zr * zr + zi * zi < 4; steps++)
                [zr, zi] = [zr * zr - zi * zi + cr, 2 * zr * zi + ci];

            const glow = Math.sqrt(steps / 60);
            if (isInside(steps)) this.color(0, 0, 0);
            else this.color(glow ** 3, glow ** 1.5, 0.2 + glow - glow ** 2);
        }
    ), &draw));
    check(gpucl_kernel_set_output(draw, GPUCL_EXTENT(WIDTH, HEIGHT)));
    check(gpucl_kernel_set_graphical(draw, true));
    check(gpucl_kernel_set_constant(draw, "limit", gpucl_whole(LIMIT)));
    check(gpucl_kernel_add_map(draw, "inside", "isInside"));
    check(gpucl_kernel_set_type(draw, "inside", GPUCL_INT32));
    check(gpucl_kernel_set_reduction(draw, "inside", GPUCL_REDUCE_SUM));
    check(gpucl_kernel_run(draw, GPUCL_ARGS(gpucl_number(pixel_size)), GPUCL_OUTS(&picture, &inside)));

    int32_t counted, black = 0;
    check(gpucl_array_read(picture, pixels, sizeof pixels));
    check(gpucl_array_read(inside, &counted, sizeof counted));
    gpucl_context_destroy(gpu);
    save_png(argc > 1 ? argv[1] : "mandelbrot.png", pixels, WIDTH, HEIGHT);

    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            black += pixels[y][x][0] + pixels[y][x][1] + pixels[y][x][2] == 0;
    printf("%d pixels are inside the set, and %d are black\n", counted, black);
    double error = worst(fabs(counted * pixel_size * pixel_size - known_area),
                         black * pixel_size * pixel_size, known_area);
    return verdict("error in the area", error, 0.01);
}
