// A change of basis along the last axis of a 3-D array.
function (a, basis) {
    const p = this.thread.x, q = this.thread.y, r = this.thread.z;
    let sum = 0;
    for (let s = 0; s < basis.length; s++) sum += a[r][q][s] * basis[s][p];
    return sum;
}
