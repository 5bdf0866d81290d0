function plain(a, b) {
    let sum = 0;
    for (let k = 0; k < b.length; k++) sum += a[this.thread.y][k] * b[k][this.thread.x];
    return sum;
}

function rowByColumn(row, matrix, column) {
    let sum = 0, k = 0;
    while (k < row.length) {
        sum = sum + row[k] * matrix[k][column];
        k++;
    }
    return sum;
}

function helpers(a, b) {
    return rowByColumn(a[this.thread.y], b, this.thread.x);
}

function flat(a, b, n) {
    let sum = 0;
    for (let k = 0; k < n; k++) sum += a[this.thread.y * n + k] * b[k * n + this.thread.x];
    return sum;
}

function transposedA(a, b) {
    let sum = 0;
    for (let k = 0; k < b.length; k++) sum += a[k][this.thread.y] * b[k][this.thread.x];
    return sum;
}

function transposedB(a, b) {
    let sum = 0;
    for (let k = 0; k < a[0].length; k++) sum += a[this.thread.y][k] * b[this.thread.x][k];
    return sum;
}

function batch(a, b) {
    const { x, y, z } = this.thread;
    let sum = 0;
    for (let k = 0; k < b[z].length; k++) sum += a[z][y][k] * b[z][k][x];
    return sum;
}

function layer(a, b, bias) {
    let sum = bias[this.thread.x];
    for (let k = 0; k < b.length; k++) sum += a[this.thread.y][k] * b[k][this.thread.x];
    return Math.max(sum, 0);
}
