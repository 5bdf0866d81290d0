/* Heat spreads over an insulated plate. Every step stays on the device, and a sum reports on the way. */
#include <cmath>
#include <cstdio>

#include <gpucl/gpucl.hpp>

constexpr int width = 96, height = 64, steps = 300;
constexpr double alpha = 0.2;

/* A standing wave keeps its shape, and each step scales it by a known factor. */
static std::vector<double> exact(int time)
{
    const double kx = 3 * M_PI / width, ky = M_PI / height;
    const double scale = std::pow(1 - alpha * (4 - 2 * std::cos(kx) - 2 * std::cos(ky)), time);
    std::vector<double> field;

    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            field.push_back(0.5 + 0.5 * scale * std::cos(kx * (x + 0.5)) * std::cos(ky * (y + 0.5)));
    return field;
}

static std::vector<double> simulate(const std::vector<double> &plate)
{
    gpucl::context gpu(GPUCL_MODE_AUTO, GPUCL_FUSE);
    gpucl::kernel step(gpu, R"(function (u, alpha) {
        const { x, y } = this.thread;
        return u[y][x] + alpha * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4 * u[y][x]);
    })");
    step.set_output({width, height});
    step.set_bounds(GPUCL_BOUNDS_CLAMP); /* so no heat crosses an edge */

    gpucl::kernel spread(gpu, "function (u) { return (u[this.thread.y][this.thread.x] - 0.5) ** 2; }");
    spread.set_output({width, height});
    spread.set_reduction(GPUCL_REDUCE_SUM);

    gpucl::array u(gpu, gpucl::host(plate, {height, width})), next(gpu, u.type(), u.shape());
    for (int n = 1; n <= steps; n++) {
        step.enqueue({next}, u, alpha);
        std::swap(u, next);
        if (n % 100 == 0)
            std::printf("step %d: deviation %f\n", n, std::sqrt(spread(u).item<double>() / (width * height)));
    }
    return u.read<double>();
}

int main()
{
    try {
        const std::vector<double> plate = simulate(exact(0)), expected = exact(steps);
        int wrong = 0;

        for (size_t i = 0; i < expected.size(); i++)
            wrong += !(std::abs(plate[i] - expected[i]) < 1e-12);
        std::printf("%d cells differ from the exact solution\n", wrong);
        return wrong != 0;
    } catch (const std::exception &failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return 1;
    }
}
