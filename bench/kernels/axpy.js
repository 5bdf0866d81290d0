function plain(a, x, y) {
    return a * x[this.thread.x] + y[this.thread.x];
}

const at = (array) => array[this.thread.x];
const scaleAndAdd = (factor, u, v) => factor * u + v;

function helpers(a, x, y) {
    return scaleAndAdd(a, at(x), at(y));
}

function guarded(a, x, y) {
    const i = this.thread.x;
    if (i >= x.length || i >= y.length) return 0;
    return a * x[i] + y[i];
}

function reversed(a, x, y) {
    return a * x[x.length - 1 - this.thread.x] + y[this.thread.x];
}

function volume(a, u, v) {
    const { x, y, z } = this.thread;
    return a * u[z][y][x] + v[z][y][x];
}
