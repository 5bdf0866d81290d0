// The price of a European call. The sub-kernel `put` gives that of the put.
function put(price) { return price; }

// The normal distribution's upper tail at |d| (Abramowitz and Stegun, 26.2.17).
function tail(d) {
    const t = 1 / (1 + 0.2316419 * Math.abs(d));
    const inner = 1.781477937 + t * (-1.821255978 + t * 1.330274429);
    return 0.39894228 * Math.exp(-0.5 * d * d) * t * (0.31938153 + t * (-0.356563782 + t * inner));
}

function cdf(d) {
    const beyond = tail(d);
    return d > 0 ? 1 - beyond : beyond;
}

function plain(spot, strike, years, rate, sigma) {
    const i = this.thread.x;
    const width = sigma * Math.sqrt(years[i]);
    const d = (Math.log(spot[i] / strike[i]) + (rate + 0.5 * sigma * sigma) * years[i]) / width;
    const present = strike[i] * Math.exp(-rate * years[i]);
    const call = spot[i] * cdf(d) - present * cdf(d - width);
    put(call - spot[i] + present);
    return call;
}

const TERMS = [0.31938153, -0.356563782, 1.781477937, -1.821255978, 1.330274429];

function cdfByTable(d) {
    const t = 1 / (1 + 0.2316419 * Math.abs(d));
    let series = 0;
    for (let k = TERMS.length - 1; k >= 0; k--) series = (series + TERMS[k]) * t;
    const beyond = Math.exp(-(d ** 2) / 2) / Math.sqrt(2 * Math.PI) * series;
    if (d > 0) return 1 - beyond;
    return beyond;
}

function table(spot, strike, years, rate, sigma) {
    const i = this.thread.x;
    const width = sigma * Math.sqrt(years[i]);
    const d = (Math.log(spot[i] / strike[i]) + (rate + Math.pow(sigma, 2) / 2) * years[i]) / width;
    const present = strike[i] * Math.exp(-rate * years[i]);
    const call = spot[i] * cdfByTable(d) - present * cdfByTable(d - width);
    put(call - spot[i] + present);
    return call;
}

function records(options, rate, sigma) {
    const [spot, strike, years] = options[this.thread.x];
    const width = sigma * Math.sqrt(years);
    const d = (Math.log(spot / strike) + (rate + 0.5 * sigma * sigma) * years) / width;
    const present = strike * Math.exp(-rate * years);
    const call = spot * cdf(d) - present * cdf(d - width);
    put(call - spot + present);
    return call;
}

function waves(a, b, c) {
    const i = this.thread.x;
    put(Math.tanh(c[i]) * Math.cos(a[i]));
    return Math.sin(a[i]) * Math.exp(-c[i]) + Math.log(b[i]);
}
