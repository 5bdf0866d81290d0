// The weighted sum of two matrices, each times the same vector.
function (a, b, v, alpha, beta) {
    const i = this.thread.x;
    let first = 0, second = 0;
    for (let j = 0; j < v.length; j++) {
        first += a[i][j] * v[j];
        second += b[i][j] * v[j];
    }
    return alpha * first + beta * second;
}
