// Gas in a tube, in double precision: MUSCL slopes, Rusanov's flux, and a time step set by the fastest wave.
// The rows of q are density, momentum and energy.
const GAMMA = 1.4, CFL = 0.4;

function minmod(a, b) {
    return a * b <= 0 ? 0 : Math.abs(a) < Math.abs(b) ? a : b;
}

function waveSpeed(rho, u, p) {
    return Math.abs(u) + Math.sqrt(GAMMA * p / rho);
}

function (q, steps) {
    const n = q[0].length;
    const primitives = gpu.createKernel(function (q) {
        const { x, y } = this.thread;
        if (y === 0) return q[0][x];
        const u = q[1][x] / q[0][x];
        return y === 1 ? u : (GAMMA - 1) * (q[2][x] - 0.5 * q[1][x] * u);
    }, { output: [n, 3] });
    const fastest = gpu.createKernel(function (w) {
        const x = this.thread.x;
        return waveSpeed(w[0][x], w[1][x], w[2][x]);
    }, { output: [n], reduce: "max" });
    const slopes = gpu.createKernel(function (w) {
        const { x, y } = this.thread;
        return minmod(w[y][x] - w[y][x - 1], w[y][x + 1] - w[y][x]);
    }, { output: [n, 3], bounds: "clamp" });
    const fluxes = gpu.createKernel(function (w, slope) {
        const x = this.thread.x;
        const left = k => w[k][x - 1] + slope[k][x - 1] / 2, right = k => w[k][x] - slope[k][x] / 2;
        const rl = left(0), ul = left(1), pl = left(2), rr = right(0), ur = right(1), pr = right(2);
        const el = pl / (GAMMA - 1) + 0.5 * rl * ul * ul, er = pr / (GAMMA - 1) + 0.5 * rr * ur * ur;
        const a = Math.max(waveSpeed(rl, ul, pl), waveSpeed(rr, ur, pr));
        return [0.5 * (rl * ul + rr * ur - a * (rr - rl)),
                0.5 * (rl * ul * ul + pl + rr * ur * ur + pr - a * (rr * ur - rl * ul)),
                0.5 * (ul * (el + pl) + ur * (er + pr) - a * (er - el))];
    }, { output: [n + 1], bounds: "clamp" });
    const update = gpu.createKernel(function (q, flux, speed) {
        const { x, y } = this.thread;
        return q[y][x] - CFL / speed * (flux[x + 1][y] - flux[x][y]);
    }, { output: [n, 3] });

    for (let s = 0; s < steps; s++) {
        const w = primitives(q);
        q = update(q, fluxes(w, slopes(w)), fastest(w));
    }
    return q;
}
