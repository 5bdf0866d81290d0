// The standard deviation of each column of a tall table.
function (table) {
    const column = this.thread.x, n = table.length;
    let mean = 0;
    for (let i = 0; i < n; i++) mean += table[i][column];
    mean /= n;
    let squares = 0;
    for (let i = 0; i < n; i++) squares += (table[i][column] - mean) ** 2;
    return Math.sqrt(squares / (n - 1));
}
