// Each cell needs totals of its whole row. `plain` needs none, and shows what the memory allows.
function plain(a) {
    return 2 * a[this.thread.y][this.thread.x];
}

function softmax(a) {
    const row = a[this.thread.y];
    let top = -Infinity, sum = 0;
    for (let k = 0; k < row.length; k++) top = Math.max(top, row[k]);
    for (let k = 0; k < row.length; k++) sum += Math.exp(row[k] - top);
    return Math.exp(row[this.thread.x] - top) / sum;
}

function layerNorm(a) {
    const row = a[this.thread.y];
    let mean = 0, variance = 0;
    for (const value of row) mean += value;
    mean /= row.length;
    for (const value of row) variance += (value - mean) ** 2;
    return (row[this.thread.x] - mean) / Math.sqrt(variance / row.length + 1e-5);
}
