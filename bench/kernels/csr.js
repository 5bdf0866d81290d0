// A sparse matrix in compressed rows, times a vector.
function plain(starts, columns, values, v) {
    const row = this.thread.x;
    let sum = 0;
    for (let k = starts[row]; k < starts[row + 1]; k++) sum += values[k] * v[columns[k]];
    return sum;
}
