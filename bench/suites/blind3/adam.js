// One step of the Adam optimiser. Two sub-kernels give the new moments.
function firstMoment(m, g) {
    return 0.9 * m + 0.1 * g;
}

function secondMoment(v, g) {
    return 0.999 * v + 0.001 * g * g;
}

function (weights, gradient, m, v, rate, step) {
    const i = this.thread.x;
    const mean = firstMoment(m[i], gradient[i]) / (1 - Math.pow(0.9, step));
    const square = secondMoment(v[i], gradient[i]) / (1 - Math.pow(0.999, step));
    return weights[i] - rate * mean / (Math.sqrt(square) + 1e-8);
}
