// One explicit step of diffusion. `plain` and `volume` rely on clamped subscripts.
function plain(u, rate) {
    const { x, y } = this.thread;
    return u[y][x] + rate * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4 * u[y][x]);
}

function edgeTests(u, rate) {
    const { x, y } = this.thread;
    if (x === 0 || y === 0 || x === this.output.x - 1 || y === this.output.y - 1) return u[y][x];
    return u[y][x] + rate * (u[y - 1][x] + u[y + 1][x] + u[y][x - 1] + u[y][x + 1] - 4 * u[y][x]);
}

function nearest(u, x, y) {
    return u[Math.min(Math.max(y, 0), u.length - 1)][Math.min(Math.max(x, 0), u[0].length - 1)];
}

function helpers(u, rate) {
    const { x, y } = this.thread;
    const around = nearest(u, x, y - 1) + nearest(u, x, y + 1) + nearest(u, x - 1, y) + nearest(u, x + 1, y);
    return u[y][x] + rate * (around - 4 * u[y][x]);
}

function flat(u, rate) {
    const { x, y } = this.thread, w = this.output.x, i = y * w + x;
    const below = y > 0 ? u[i - w] : u[i], above = y < this.output.y - 1 ? u[i + w] : u[i];
    const left = x > 0 ? u[i - 1] : u[i], right = x < w - 1 ? u[i + 1] : u[i];
    return u[i] + rate * (below + above + left + right - 4 * u[i]);
}

function volume(u, rate) {
    const { x, y, z } = this.thread;
    const level = u[z][y - 1][x] + u[z][y + 1][x] + u[z][y][x - 1] + u[z][y][x + 1];
    return u[z][y][x] + rate * (level + u[z - 1][y][x] + u[z + 1][y][x] - 6 * u[z][y][x]);
}
