// The log density of each point under a mixture of axis-aligned Gaussians. The weights include their norms.
function (points, means, deviations, weights) {
    const point = points[this.thread.x];
    let density = 0;
    for (let k = 0; k < weights.length; k++) {
        let distance = 0;
        for (let j = 0; j < point.length; j++) distance += ((point[j] - means[k][j]) / deviations[k][j]) ** 2;
        density += weights[k] * Math.exp(-0.5 * distance);
    }
    return Math.log(density);
}
