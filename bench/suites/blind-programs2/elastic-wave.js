// Seismic waves in uneven rock: velocities and stresses on a staggered grid, to fourth order in space.
// An explosion is at the centre, and a sponge lines the edges. It gives the vertical velocity.
const NEAR = 9 / 8, FAR = -1 / 24, SPONGE = 20;

// The derivatives half a cell before [y][x].
function dx(a, y, x) {
    return NEAR * (a[y][x] - a[y][x - 1]) + FAR * (a[y][x + 1] - a[y][x - 2]);
}

function dy(a, y, x) {
    return NEAR * (a[y][x] - a[y - 1][x]) + FAR * (a[y + 1][x] - a[y - 2][x]);
}

function (vx, vy, buoyancy, lambda, mu, wavelet, dt) {
    const h = vx.length, w = vx[0].length, sourceX = Math.floor(w / 2), sourceY = Math.floor(h / 2);
    const settings = { output: [w, h], bounds: "zero" };
    const taper = n => gpu.createKernel(function () {
        const depth = Math.max(0, SPONGE - Math.min(this.thread.x, n - 1 - this.thread.x));
        return Math.exp(-((0.015 * depth) ** 2));
    }, { output: [n] })();
    const dampX = taper(w), dampY = taper(h);

    const zeros = gpu.createKernel(function () {
        return 0;
    }, settings);
    const stepVx = gpu.createKernel(function (vx, sxx, sxy) {
        const { x, y } = this.thread;
        return dampX[x] * dampY[y] * (vx[y][x] + dt * buoyancy[y][x] * (dx(sxx, y, x + 1) + dy(sxy, y, x)));
    }, settings);
    const stepVy = gpu.createKernel(function (vy, syy, sxy) {
        const { x, y } = this.thread;
        return dampX[x] * dampY[y] * (vy[y][x] + dt * buoyancy[y][x] * (dx(sxy, y, x) + dy(syy, y + 1, x)));
    }, settings);
    const stretchX = gpu.createKernel(function (vx) {
        return dx(vx, this.thread.y, this.thread.x);
    }, settings);
    const stretchY = gpu.createKernel(function (vy) {
        return dy(vy, this.thread.y, this.thread.x);
    }, settings);
    const stepNormal = gpu.createKernel(function (stress, along, across, t) {
        const { x, y } = this.thread;
        const rate = lambda[y][x] * (along[y][x] + across[y][x]) + 2 * mu[y][x] * along[y][x];
        const source = x === sourceX && y === sourceY ? wavelet[t] : 0;
        return dampX[x] * dampY[y] * (stress[y][x] + dt * (rate + source));
    }, settings);
    const stepShear = gpu.createKernel(function (sxy, vx, vy) {
        const { x, y } = this.thread;
        return dampX[x] * dampY[y] * (sxy[y][x] + dt * mu[y][x] * (dy(vx, y + 1, x) + dx(vy, y, x + 1)));
    }, settings);

    let sxx = zeros(), syy = zeros(), sxy = zeros();
    for (let t = 0; t < wavelet.length; t++) {
        vx = stepVx(vx, sxx, sxy);
        vy = stepVy(vy, syy, sxy);
        const exx = stretchX(vx), eyy = stretchY(vy);
        sxx = stepNormal(sxx, exx, eyy, t);
        syy = stepNormal(syy, eyy, exx, t);
        sxy = stepShear(sxy, vx, vy);
    }
    return vy;
}
