// Conjugate gradients for the five-point Laplacian. Each kernel's calls of `dot` are summed on the device.
function dot(a, b) { return a * b; }
function solution(value) { return value; }
function residual(value) { return value; }

function start(b) {
    const value = b[this.thread.y][this.thread.x];
    solution(0);
    dot(residual(value), value);
    return value;
}

// Relies on subscripts out of range reading 0.
function apply(p) {
    const { x, y } = this.thread;
    const ap = 4 * p[y][x] - p[y - 1][x] - p[y + 1][x] - p[y][x - 1] - p[y][x + 1];
    dot(p[y][x], ap);
    return ap;
}

function descend(r, ap, rr, pap) {
    const { x, y } = this.thread;
    const next = r[y][x] - rr / pap * ap[y][x];
    dot(next, next);
    return next;
}

function turn(p, u, r, rr, pap, nextRr) {
    const { x, y } = this.thread;
    solution(u[y][x] + rr / pap * p[y][x]);
    return r[y][x] + nextRr / rr * p[y][x];
}
