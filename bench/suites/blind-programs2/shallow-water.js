// Rotating shallow water on a periodic C grid: Sadourny's scheme, with leapfrog steps and Asselin's filter.
// It gives the geopotential.
const CORIOLIS = 0.05, FILTER = 0.02;

function (u, v, p, dt, steps) {
    const settings = { output: [p[0].length, p.length], bounds: "wrap" };
    const eastFlux = gpu.createKernel(function (u, p) {
        const { x, y } = this.thread;
        return (p[y][x] + p[y][x - 1]) / 2 * u[y][x];
    }, settings);
    const northFlux = gpu.createKernel(function (v, p) {
        const { x, y } = this.thread;
        return (p[y][x] + p[y - 1][x]) / 2 * v[y][x];
    }, settings);
    const potentialVorticity = gpu.createKernel(function (u, v, p) {
        const { x, y } = this.thread;
        const depth = (p[y][x] + p[y][x - 1] + p[y - 1][x] + p[y - 1][x - 1]) / 4;
        return (CORIOLIS + v[y][x] - v[y][x - 1] - u[y][x] + u[y - 1][x]) / depth;
    }, settings);
    const bernoulli = gpu.createKernel(function (u, v, p) {
        const { x, y } = this.thread;
        return p[y][x] + (u[y][x] ** 2 + u[y][x + 1] ** 2 + v[y][x] ** 2 + v[y + 1][x] ** 2) / 4;
    }, settings);
    const stepU = gpu.createKernel(function (old, q, north, head, span) {
        const { x, y } = this.thread;
        const flux = (north[y][x] + north[y][x - 1] + north[y + 1][x] + north[y + 1][x - 1]) / 4;
        return old[y][x] + span * ((q[y][x] + q[y + 1][x]) / 2 * flux - (head[y][x] - head[y][x - 1]));
    }, settings);
    const stepV = gpu.createKernel(function (old, q, east, head, span) {
        const { x, y } = this.thread;
        const flux = (east[y][x] + east[y][x + 1] + east[y - 1][x] + east[y - 1][x + 1]) / 4;
        return old[y][x] - span * ((q[y][x] + q[y][x + 1]) / 2 * flux + (head[y][x] - head[y - 1][x]));
    }, settings);
    const stepP = gpu.createKernel(function (old, east, north, span) {
        const { x, y } = this.thread;
        return old[y][x] - span * (east[y][x + 1] - east[y][x] + north[y + 1][x] - north[y][x]);
    }, settings);
    const smooth = gpu.createKernel(function (old, now, next) {
        const { x, y } = this.thread;
        return now[y][x] + FILTER * (next[y][x] - 2 * now[y][x] + old[y][x]);
    }, settings);

    let oldU = u, oldV = v, oldP = p;
    for (let s = 0; s < steps; s++) {
        const span = s === 0 ? dt : 2 * dt;
        const east = eastFlux(u, p), north = northFlux(v, p);
        const q = potentialVorticity(u, v, p), head = bernoulli(u, v, p);
        const nextU = stepU(oldU, q, north, head, span);
        const nextV = stepV(oldV, q, east, head, span);
        const nextP = stepP(oldP, east, north, span);
        oldU = smooth(oldU, u, nextU);
        oldV = smooth(oldV, v, nextV);
        oldP = smooth(oldP, p, nextP);
        u = nextU;
        v = nextV;
        p = nextP;
    }
    return p;
}
