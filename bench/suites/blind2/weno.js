// The fifth-order WENO value at the right face of each cell. The line has two ghost cells at each end.
function (u) {
    const i = this.thread.x + 2, epsilon = 1e-6;
    const a = u[i - 2], b = u[i - 1], c = u[i], d = u[i + 1], e = u[i + 2];
    const rough0 = 13 / 12 * (a - 2 * b + c) ** 2 + 0.25 * (a - 4 * b + 3 * c) ** 2;
    const rough1 = 13 / 12 * (b - 2 * c + d) ** 2 + 0.25 * (b - d) ** 2;
    const rough2 = 13 / 12 * (c - 2 * d + e) ** 2 + 0.25 * (3 * c - 4 * d + e) ** 2;
    const w0 = 0.1 / (epsilon + rough0) ** 2, w1 = 0.6 / (epsilon + rough1) ** 2, w2 = 0.3 / (epsilon + rough2) ** 2;
    return (w0 * (2 * a - 7 * b + 11 * c) + w1 * (-b + 5 * c + 2 * d) + w2 * (2 * c + 5 * d - e)) / (6 * (w0 + w1 + w2));
}
