// The eccentric anomaly of each orbit, by Newton's method on Kepler's equation.
function (meanAnomaly, eccentricity) {
    const m = meanAnomaly[this.thread.x], e = eccentricity[this.thread.x];
    let anomaly = m + e * Math.sin(m);
    for (let pass = 0; pass < 30; pass++) {
        const step = (anomaly - e * Math.sin(anomaly) - m) / (1 - e * Math.cos(anomaly));
        anomaly -= step;
        if (Math.abs(step) < 1e-10) break;
    }
    return anomaly;
}
