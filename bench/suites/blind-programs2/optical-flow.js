// Horn and Schunck's optical flow between two frames of bytes. It gives the speed at each pixel.
const BINOMIAL = [0.25, 0.5, 0.25];

function (first, second, smoothness, steps) {
    const settings = { output: [first[0].length, first.length], bounds: "clamp" };
    const zeros = gpu.createKernel(function () {
        return 0;
    }, settings);
    const blur = gpu.createKernel(function (frame) {
        const { x, y } = this.thread;
        let sum = 0;
        for (let j = -1; j <= 1; j++)
            for (let i = -1; i <= 1; i++) sum += BINOMIAL[j + 1] * BINOMIAL[i + 1] * frame[y + j][x + i];
        return sum;
    }, settings);
    const slopeX = gpu.createKernel(function (a, b) {
        const { x, y } = this.thread;
        return (a[y][x + 1] - a[y][x - 1] + b[y][x + 1] - b[y][x - 1]) / 4;
    }, settings);
    const slopeY = gpu.createKernel(function (a, b) {
        const { x, y } = this.thread;
        return (a[y + 1][x] - a[y - 1][x] + b[y + 1][x] - b[y - 1][x]) / 4;
    }, settings);
    const change = gpu.createKernel(function (a, b) {
        const { x, y } = this.thread;
        return b[y][x] - a[y][x];
    }, settings);
    const average = gpu.createKernel(function (u) {
        const { x, y } = this.thread;
        const sides = u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x];
        const corners = u[y - 1][x - 1] + u[y - 1][x + 1] + u[y + 1][x - 1] + u[y + 1][x + 1];
        return (2 * sides + corners) / 12;
    }, settings);
    const mismatch = gpu.createKernel(function (u, v, ix, iy, it) {
        const { x, y } = this.thread;
        return (ix[y][x] * u[y][x] + iy[y][x] * v[y][x] + it[y][x]) /
               (smoothness + ix[y][x] ** 2 + iy[y][x] ** 2);
    }, settings);
    const correct = gpu.createKernel(function (mean, slope, error) {
        const { x, y } = this.thread;
        return mean[y][x] - slope[y][x] * error[y][x];
    }, settings);
    const speed = gpu.createKernel(function (u, v) {
        const { x, y } = this.thread;
        return Math.sqrt(u[y][x] ** 2 + v[y][x] ** 2);
    }, settings);

    const a = blur(first), b = blur(second);
    const ix = slopeX(a, b), iy = slopeY(a, b), it = change(a, b);
    let u = zeros(), v = zeros();
    for (let s = 0; s < steps; s++) {
        const meanU = average(u), meanV = average(v), error = mismatch(meanU, meanV, ix, iy, it);
        u = correct(meanU, ix, error);
        v = correct(meanV, iy, error);
    }
    return speed(u, v);
}
