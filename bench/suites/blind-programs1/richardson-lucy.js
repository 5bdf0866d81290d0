// Richardson-Lucy deconvolution, for a blur that is separable and symmetric, with darkness past the edges.
function (observed, taps, steps) {
    const output = [observed[0].length, observed.length], radius = (taps.length - 1) / 2;
    const blurRows = gpu.createKernel(function (a) {
        let sum = 0;
        for (let k = 0; k < taps.length; k++) sum += taps[k] * a[this.thread.y][this.thread.x + k - radius];
        return sum;
    }, { output, bounds: "zero" });
    const blurColumns = gpu.createKernel(function (a) {
        let sum = 0;
        for (let k = 0; k < taps.length; k++) sum += taps[k] * a[this.thread.y + k - radius][this.thread.x];
        return sum;
    }, { output, bounds: "zero" });
    const divide = gpu.createKernel(function (a, b) {
        const { x, y } = this.thread;
        return a[y][x] / b[y][x];
    }, { output });
    const multiply = gpu.createKernel(function (a, b) {
        const { x, y } = this.thread;
        return a[y][x] * b[y][x];
    }, { output });
    const blur = a => blurColumns(blurRows(a));

    let estimate = observed;
    for (let s = 0; s < steps; s++) estimate = multiply(estimate, blur(divide(observed, blur(estimate))));
    return estimate;
}
