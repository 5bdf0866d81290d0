// BiCGSTAB with Jacobi's preconditioner, for an unsymmetric five-point operator in double precision.
// The planes of `links` weigh the left, right, upper and lower neighbours.
function (links, diagonal, b, steps) {
    const output = [b[0].length, b.length];
    const zeros = gpu.createKernel(function () {
        return 0;
    }, { output, type: "float64" });
    const multiply = gpu.createKernel(function (a) {
        const { x, y } = this.thread;
        return diagonal[y][x] * a[y][x] - links[0][y][x] * a[y][x - 1] - links[1][y][x] * a[y][x + 1] -
               links[2][y][x] * a[y - 1][x] - links[3][y][x] * a[y + 1][x];
    }, { output, bounds: "zero" });
    const precondition = gpu.createKernel(function (a) {
        const { x, y } = this.thread;
        return a[y][x] / diagonal[y][x];
    }, { output });
    const dot = gpu.createKernel(function (a, b) {
        const { x, y } = this.thread;
        return a[y][x] * b[y][x];
    }, { output, reduce: "sum" });
    const addScaled = gpu.createKernel(function (a, scale, b) {
        const { x, y } = this.thread;
        return a[y][x] + scale * b[y][x];
    }, { output });

    let u = zeros(), r = b, p = b, rho = dot(b, r);
    for (let k = 0; k < steps; k++) {
        const pHat = precondition(p), v = multiply(pHat);
        const alpha = rho / dot(b, v);
        const s = addScaled(r, -alpha, v);
        const sHat = precondition(s), t = multiply(sHat);
        const omega = dot(t, s) / dot(t, t);
        u = addScaled(addScaled(u, alpha, pHat), omega, sHat);
        r = addScaled(s, -omega, t);
        const next = dot(b, r), beta = next / rho * alpha / omega;
        p = addScaled(r, beta, addScaled(p, -omega, v));
        rho = next;
    }
    return u;
}
