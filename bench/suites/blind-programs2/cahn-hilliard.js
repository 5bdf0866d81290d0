// An alloy that separates into two phases in a periodic box, by explicit steps in double precision.
const KAPPA = 0.5;

function (c, dt, steps) {
    const settings = { output: [c[0].length, c.length], bounds: "wrap" };
    const laplacian = gpu.createKernel(function (a) {
        const { x, y } = this.thread;
        return a[y][x - 1] + a[y][x + 1] + a[y - 1][x] + a[y + 1][x] - 4 * a[y][x];
    }, settings);
    const chemicalPotential = gpu.createKernel(function (c, curvature) {
        const { x, y } = this.thread;
        return c[y][x] ** 3 - c[y][x] - KAPPA * curvature[y][x];
    }, settings);
    const advance = gpu.createKernel(function (c, rate) {
        const { x, y } = this.thread;
        return c[y][x] + dt * rate[y][x];
    }, settings);

    for (let s = 0; s < steps; s++) {
        const mu = chemicalPotential(c, laplacian(c));
        c = advance(c, laplacian(mu));
    }
    return c;
}
