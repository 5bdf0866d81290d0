// The price of each American put, on a binomial tree.
function (spot, strike, years, volatility, rate) {
    const i = this.thread.x, steps = this.constants.steps;
    const dt = years[i] / steps;
    const up = Math.exp(volatility[i] * Math.sqrt(dt)), down = 1 / up;
    const growth = Math.exp(rate * dt), p = (growth - down) / (up - down);
    const weightUp = p / growth, weightDown = (1 - p) / growth;
    const value = new Float32Array(steps + 1);
    let lowest = spot[i] * Math.pow(down, steps), price = lowest;
    for (let j = 0; j <= steps; j++) {
        value[j] = Math.max(strike[i] - price, 0);
        price *= up * up;
    }
    for (let level = steps - 1; level >= 0; level--) {
        lowest *= up;
        price = lowest;
        for (let j = 0; j <= level; j++) {
            value[j] = Math.max(weightUp * value[j + 1] + weightDown * value[j], strike[i] - price);
            price *= up * up;
        }
    }
    return value[0];
}
