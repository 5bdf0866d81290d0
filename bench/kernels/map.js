// `add` and `divide` are sub-kernels: each fills an output of its own.
function add(p, q) { return p + q; }
function divide(p, q) { return p / q; }

function plain(a, b, c) {
    const i = this.thread.x;
    return divide(add(a[i], b[i]), c[i]);
}

function branches(a, b, c) {
    const i = this.thread.x;
    const total = add(a[i], b[i]);
    if (total < 0) return 0;
    return divide(total, c[i]);
}

function flat(a, b, c) {
    const i = this.thread.y * this.output.x + this.thread.x;
    return divide(add(a[i], b[i]), c[i]);
}
