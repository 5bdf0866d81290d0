// One step of many neurons, each [voltage, m, h, n]. The gates relax exponentially, after Rush and Larsen.
function relax(gate, alpha, beta, dt) {
    const steady = alpha / (alpha + beta);
    return steady + (gate - steady) * Math.exp(-dt * (alpha + beta));
}

function (state, stimulus, dt) {
    const [v, m, h, n] = state[this.thread.x];
    const current = 120 * m ** 3 * h * (v - 50) + 36 * n ** 4 * (v + 77) + 0.3 * (v + 54.4);
    return [
        v + dt * (stimulus[this.thread.x] - current),
        relax(m, 0.1 * (v + 40) / (1 - Math.exp(-(v + 40) / 10)), 4 * Math.exp(-(v + 65) / 18), dt),
        relax(h, 0.07 * Math.exp(-(v + 65) / 20), 1 / (1 + Math.exp(-(v + 35) / 10)), dt),
        relax(n, 0.01 * (v + 55) / (1 - Math.exp(-(v + 55) / 10)), 0.125 * Math.exp(-(v + 65) / 80), dt),
    ];
}
