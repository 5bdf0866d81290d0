// The autocovariance of a centred series, at each lag.
function (series) {
    const lag = this.thread.x, n = series.length;
    let sum = 0;
    for (let t = 0; t < n - lag; t++) sum += series[t] * series[t + lag];
    return sum / n;
}
