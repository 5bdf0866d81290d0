// Total-variation denoising, by Chambolle and Pock's accelerated primal-dual method.
function (noisy, fidelity, steps) {
    const output = [noisy[0].length, noisy.length];
    const zeros = gpu.createKernel(function () {
        return 0;
    }, { output });
    const ascendX = gpu.createKernel(function (px, u, sigma) {
        const { x, y } = this.thread;
        return px[y][x] + sigma * (u[y][x + 1] - u[y][x]);
    }, { output, bounds: "clamp" });
    const ascendY = gpu.createKernel(function (py, u, sigma) {
        const { x, y } = this.thread;
        return py[y][x] + sigma * (u[y + 1][x] - u[y][x]);
    }, { output, bounds: "clamp" });
    const magnitude = gpu.createKernel(function (px, py) {
        const { x, y } = this.thread;
        return Math.sqrt(px[y][x] ** 2 + py[y][x] ** 2);
    }, { output });
    const project = gpu.createKernel(function (p, size) {
        const { x, y } = this.thread;
        return p[y][x] / Math.max(1, size[y][x]);
    }, { output });
    const divergence = gpu.createKernel(function (px, py) {
        const { x, y } = this.thread;
        return px[y][x] - px[y][x - 1] + py[y][x] - py[y - 1][x];
    }, { output, bounds: "zero" });
    const descend = gpu.createKernel(function (u, div, tau) {
        const { x, y } = this.thread;
        return (u[y][x] + tau * (div[y][x] + fidelity * noisy[y][x])) / (1 + tau * fidelity);
    }, { output });
    const extrapolate = gpu.createKernel(function (next, u, theta) {
        const { x, y } = this.thread;
        return next[y][x] + theta * (next[y][x] - u[y][x]);
    }, { output });

    let u = noisy, ahead = noisy, px = zeros(), py = zeros(), tau = 0.25;
    for (let s = 0; s < steps; s++) {
        const sigma = 1 / (8 * tau), theta = 1 / Math.sqrt(1 + 0.7 * fidelity * tau);
        const qx = ascendX(px, ahead, sigma), qy = ascendY(py, ahead, sigma), size = magnitude(qx, qy);
        px = project(qx, size);
        py = project(qy, size);
        const next = descend(u, divergence(px, py), tau);
        ahead = extrapolate(next, u, theta);
        u = next;
        tau *= theta;
    }
    return u;
}
