// A sparse matrix in ELLPACK form times a vector. Its arrays are [slot][row].
function (columns, values, v) {
    const row = this.thread.x;
    let sum = 0;
    for (let slot = 0; slot < columns.length; slot++) sum += values[slot][row] * v[columns[slot][row]];
    return sum;
}
