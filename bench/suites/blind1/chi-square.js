// The chi-square of a parabola against measurements with error bars. Run with --reduce sum.
function (t, measured, sigma, a, b, c) {
    const i = this.thread.x;
    const model = a + b * t[i] + c * t[i] * t[i];
    const residual = (measured[i] - model) / sigma[i];
    return residual * residual;
}
