// The leading eigenvector of a sparse matrix, in double precision. `values` and `columns` are ELLPACK: [slot][row].
function (values, columns, v, steps) {
    const output = [v.length];
    const multiply = gpu.createKernel(function (v) {
        const row = this.thread.x;
        let sum = 0;
        for (let k = 0; k < values.length; k++) sum += values[k][row] * v[columns[k][row]];
        return sum;
    }, { output });
    const squaredNorm = gpu.createKernel(function (v) {
        return v[this.thread.x] ** 2;
    }, { output, reduce: "sum" });
    const normalise = gpu.createKernel(function (v, squares) {
        return v[this.thread.x] / Math.sqrt(squares);
    }, { output });

    for (let s = 0; s < steps; s++) {
        const product = multiply(v);
        v = normalise(product, squaredNorm(product));
    }
    return v;
}
