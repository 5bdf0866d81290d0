// One step of Gaussian elimination, which clears the column below pivot k.
function (a, k) {
    const i = this.thread.y, j = this.thread.x;
    if (i <= k || j < k) return a[i][j];
    return a[i][j] - a[i][k] / a[k][k] * a[k][j];
}
