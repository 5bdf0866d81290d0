function plain(a, v) {
    let sum = 0;
    for (let k = 0; k < v.length; k++) sum += a[this.thread.x][k] * v[k];
    return sum;
}

function flat(a, v) {
    let sum = 0, at = this.thread.x * v.length;
    for (let k = 0; k < v.length; k++) sum += a[at++] * v[k];
    return sum;
}

function forOf(a) {
    let sum = 0;
    for (const value of a[this.thread.x]) sum += value * value;
    return Math.sqrt(sum);
}

function largest(a) {
    const row = a[this.thread.x];
    let best = -Infinity;
    for (let k = 0; k < row.length; k++) if (row[k] > best) best = row[k];
    return best;
}

function transposed(a, v) {
    let sum = 0;
    for (let k = 0; k < v.length; k++) sum += a[k][this.thread.x] * v[k];
    return sum;
}

function columnSums(a) {
    let sum = 0;
    for (const row of a) sum += row[this.thread.x];
    return sum;
}
