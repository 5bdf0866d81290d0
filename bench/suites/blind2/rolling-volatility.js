// The yearly volatility of each asset, over a moving window of daily returns.
function (returns) {
    const series = returns[this.thread.y], first = this.thread.x, n = this.constants.window;
    let sum = 0, squares = 0;
    for (let day = first; day < first + n; day++) {
        sum += series[day];
        squares += series[day] * series[day];
    }
    return Math.sqrt(252 * (squares - sum * sum / n) / (n - 1));
}
