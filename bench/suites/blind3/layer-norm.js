// Layer normalisation of each token's features. The input is [sequence][token][feature].
function (input, gain, bias) {
    const { x, y, z } = this.thread;
    const token = input[z][y], d = token.length;
    let mean = 0;
    for (let i = 0; i < d; i++) mean += token[i];
    mean /= d;
    let variance = 0;
    for (let i = 0; i < d; i++) variance += (token[i] - mean) ** 2;
    variance /= d;
    return (token[x] - mean) / Math.sqrt(variance + 1e-5) * gain[x] + bias[x];
}
