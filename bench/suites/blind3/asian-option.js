// The payoff of a call on the average price, along each path of given shocks. The rates are for one step.
function (shocks, spot, strike, rate, volatility) {
    const path = shocks[this.thread.x];
    let price = spot, total = 0;
    for (let t = 0; t < path.length; t++) {
        price *= Math.exp(rate - 0.5 * volatility * volatility + volatility * path[t]);
        total += price;
    }
    return Math.exp(-rate * path.length) * Math.max(total / path.length - strike, 0);
}
