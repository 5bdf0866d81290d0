function plain(a) {
    return a[this.thread.x][this.thread.y];
}

function flat(a) {
    return a[this.thread.x * this.output.y + this.thread.y];
}

function rotated(a) {
    return a[a.length - 1 - this.thread.x][this.thread.y];
}

function added(a, b) {
    const { x, y } = this.thread;
    return a[x][y] + b[y][x];
}

function volume(a) {
    const { x, y, z } = this.thread;
    return a[x][y][z];
}
