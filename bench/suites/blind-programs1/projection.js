// Incompressible flow in a periodic box, by Chorin's projection. It gives the vorticity.
const VISCOSITY = 0.5, SWEEPS = 10;

function (u, v, dt, steps) {
    const settings = { output: [u[0].length, u.length], bounds: "wrap" };
    const zeros = gpu.createKernel(function () {
        return 0;
    }, settings);
    const transport = gpu.createKernel(function (a, u, v) {
        const { x, y } = this.thread;
        const diffusion = a[y][x - 1] + a[y][x + 1] + a[y - 1][x] + a[y + 1][x] - 4 * a[y][x];
        const advection = u[y][x] * (a[y][x + 1] - a[y][x - 1]) / 2 + v[y][x] * (a[y + 1][x] - a[y - 1][x]) / 2;
        return a[y][x] + dt * (VISCOSITY * diffusion - advection);
    }, settings);
    const divergence = gpu.createKernel(function (u, v) {
        const { x, y } = this.thread;
        return u[y][x + 1] - u[y][x] + v[y + 1][x] - v[y][x];
    }, settings);
    const relax = gpu.createKernel(function (p, source) {
        const { x, y } = this.thread;
        return (p[y][x - 1] + p[y][x + 1] + p[y - 1][x] + p[y + 1][x] - source[y][x]) / 4;
    }, settings);
    const projectU = gpu.createKernel(function (u, p) {
        const { x, y } = this.thread;
        return u[y][x] - (p[y][x] - p[y][x - 1]);
    }, settings);
    const projectV = gpu.createKernel(function (v, p) {
        const { x, y } = this.thread;
        return v[y][x] - (p[y][x] - p[y - 1][x]);
    }, settings);
    const curl = gpu.createKernel(function (u, v) {
        const { x, y } = this.thread;
        return v[y][x] - v[y][x - 1] - (u[y][x] - u[y - 1][x]);
    }, settings);

    let p = zeros();
    for (let s = 0; s < steps; s++) {
        const uStar = transport(u, u, v), vStar = transport(v, u, v);
        const source = divergence(uStar, vStar);
        for (let k = 0; k < SWEEPS; k++) p = relax(p, source);
        u = projectU(uStar, p);
        v = projectV(vStar, p);
    }
    return curl(u, v);
}
