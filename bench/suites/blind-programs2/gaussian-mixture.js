// Fits a mixture of five Gaussians to samples by expectation-maximisation, in double precision.
// The rows of `model` are the weights, the means and the variances.
const K = 5;

function (samples, model, steps) {
    const n = samples.length;
    const densities = gpu.createKernel(function (model) {
        const { x: k, y: i } = this.thread;
        const weight = model[0][k], mean = model[1][k], variance = model[2][k];
        return weight / Math.sqrt(2 * Math.PI * variance) * Math.exp(-0.5 * (samples[i] - mean) ** 2 / variance);
    }, { output: [K, n] });
    const likelihoods = gpu.createKernel(function (density) {
        let sum = 0;
        for (let k = 0; k < K; k++) sum += density[this.thread.x][k];
        return sum;
    }, { output: [n] });
    const responsibilities = gpu.createKernel(function (density, likelihood) {
        const { x: k, y: i } = this.thread;
        return density[i][k] / likelihood[i];
    }, { output: [K, n] });
    const masses = gpu.createKernel(function (share) {
        const i = this.thread.x, terms = Array(K).fill(0);
        for (let k = 0; k < K; k++) terms[k] = share[i][k];
        return terms;
    }, { output: [n], reduce: "sum" });
    const firstMoment = gpu.createKernel(function (share) {
        const i = this.thread.x, terms = Array(K).fill(0);
        for (let k = 0; k < K; k++) terms[k] = share[i][k] * samples[i];
        return terms;
    }, { output: [n], reduce: "sum" });
    const secondMoment = gpu.createKernel(function (share) {
        const i = this.thread.x, terms = Array(K).fill(0);
        for (let k = 0; k < K; k++) terms[k] = share[i][k] * samples[i] ** 2;
        return terms;
    }, { output: [n], reduce: "sum" });
    const refit = gpu.createKernel(function (mass, first, second) {
        const { x: k, y: row } = this.thread;
        const mean = first[k] / mass[k];
        return row === 0 ? mass[k] / n : row === 1 ? mean : second[k] / mass[k] - mean * mean;
    }, { output: [K, 3] });

    for (let s = 0; s < steps; s++) {
        const density = densities(model);
        const share = responsibilities(density, likelihoods(density));
        model = refit(masses(share), firstMoment(share), secondMoment(share));
    }
    return model;
}
