// Logistic regression by gradient descent, with a ridge penalty. `features` has a row for each sample.
const RIDGE = 0.01;

function (features, labels, rate, steps) {
    const n = features.length, d = features[0].length;
    const zeros = gpu.createKernel(function () {
        return 0;
    }, { output: [d] });
    const score = gpu.createKernel(function (features, weights) {
        let sum = 0;
        for (let j = 0; j < d; j++) sum += features[this.thread.x][j] * weights[j];
        return sum;
    }, { output: [n] });
    const residual = gpu.createKernel(function (scores, labels) {
        const i = this.thread.x;
        return 1 / (1 + Math.exp(-scores[i])) - (labels[i] ? 1 : 0);
    }, { output: [n] });
    const gradient = gpu.createKernel(function (features, residuals) {
        let sum = 0;
        for (let i = 0; i < n; i++) sum += residuals[i] * features[i][this.thread.x];
        return sum / n;
    }, { output: [d] });
    const descend = gpu.createKernel(function (weights, slope) {
        const j = this.thread.x;
        return weights[j] - rate * (slope[j] + RIDGE * weights[j]);
    }, { output: [d] });

    let weights = zeros();
    for (let s = 0; s < steps; s++)
        weights = descend(weights, gradient(features, residual(score(features, weights), labels)));
    return weights;
}
