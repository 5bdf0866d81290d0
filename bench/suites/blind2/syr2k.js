// A symmetric update of rank 2k, in the lower triangle of c. The upper triangle keeps its values.
function (a, b, c, alpha, beta) {
    const i = this.thread.y, j = this.thread.x;
    if (j > i) return c[i][j];
    let sum = 0;
    for (let k = 0; k < a[0].length; k++) sum += a[i][k] * b[j][k] + b[i][k] * a[j][k];
    return alpha * sum + beta * c[i][j];
}
