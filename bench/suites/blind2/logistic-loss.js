// The negative log-likelihood of a logistic regression. Run with --reduce sum.
function (features, labels, weights) {
    const i = this.thread.x;
    let score = 0;
    for (let j = 0; j < weights.length; j++) score += features[i][j] * weights[j];
    const p = 1 / (1 + Math.exp(-score));
    return labels[i] === 1 ? -Math.log(p) : -Math.log(1 - p);
}
