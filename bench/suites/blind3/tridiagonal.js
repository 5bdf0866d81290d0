// Thomas's algorithm for many small tridiagonal systems, such as the columns of an ocean model.
function (lower, diagonal, upper, right) {
    const s = this.thread.x, m = diagonal[s].length;
    const c = Array(m).fill(0), u = Array(m).fill(0);
    c[0] = upper[s][0] / diagonal[s][0];
    u[0] = right[s][0] / diagonal[s][0];
    for (let i = 1; i < m; i++) {
        const pivot = diagonal[s][i] - lower[s][i] * c[i - 1];
        c[i] = upper[s][i] / pivot;
        u[i] = (right[s][i] - lower[s][i] * u[i - 1]) / pivot;
    }
    for (let i = m - 2; i >= 0; i--) u[i] -= c[i] * u[i + 1];
    return u;
}
