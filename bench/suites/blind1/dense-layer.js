// A fully connected layer: the inputs times the transposed weights, plus a bias.
function (inputs, weights, bias) {
    const sample = this.thread.y, unit = this.thread.x;
    let sum = bias[unit];
    for (let k = 0; k < inputs[0].length; k++) sum += inputs[sample][k] * weights[unit][k];
    return sum;
}
