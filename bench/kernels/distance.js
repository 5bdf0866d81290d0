// From every row of a to every row of b.
function plain(a, b) {
    let sum = 0;
    for (let k = 0; k < a[0].length; k++) sum += Math.abs(a[this.thread.y][k] - b[this.thread.x][k]);
    return sum;
}

function length(u, v) {
    let sum = 0;
    for (let k = 0; k < u.length; k++) sum += (u[k] - v[k]) ** 2;
    return Math.sqrt(sum);
}

function euclid(a, b) {
    return length(a[this.thread.y], b[this.thread.x]);
}

function minPlus(a, b) {
    let best = Infinity;
    for (let k = 0; k < b.length; k++) best = Math.min(best, a[this.thread.y][k] + b[k][this.thread.x]);
    return best;
}

function cosine(a, b) {
    const u = a[this.thread.y], v = b[this.thread.x];
    let uv = 0, uu = 0, vv = 0;
    for (let k = 0; k < u.length; k++) {
        uv += u[k] * v[k];
        uu += u[k] * u[k];
        vv += v[k] * v[k];
    }
    return uv / Math.sqrt(uu * vv);
}
