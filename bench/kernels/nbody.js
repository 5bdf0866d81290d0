// Each body's acceleration under softened gravity.
function plain(p, mass, softening) {
    const me = this.thread.x;
    let ax = 0, ay = 0, az = 0;
    for (let k = 0; k < mass.length; k++) {
        const dx = p[k][0] - p[me][0], dy = p[k][1] - p[me][1], dz = p[k][2] - p[me][2];
        const near = 1 / Math.sqrt(dx * dx + dy * dy + dz * dz + softening);
        const weight = mass[k] * near * near * near;
        ax += weight * dx;
        ay += weight * dy;
        az += weight * dz;
    }
    return [ax, ay, az];
}

const minus = (u, v) => [u[0] - v[0], u[1] - v[1], u[2] - v[2]];
const dot = (u, v) => u[0] * v[0] + u[1] * v[1] + u[2] * v[2];

function vectors(p, mass, softening) {
    const total = [0, 0, 0];
    for (let k = 0; k < mass.length; k++) {
        const d = minus(p[k], p[this.thread.x]);
        const near = 1 / Math.sqrt(dot(d, d) + softening);
        for (let c = 0; c < 3; c++) total[c] += mass[k] * near ** 3 * d[c];
    }
    return total;
}

function skipSelf(p, mass, softening) {
    const [x, y, z] = p[this.thread.x];
    let ax = 0, ay = 0, az = 0;
    for (let k = 0; k < p.length; k++) {
        if (k === this.thread.x) continue;
        const dx = p[k][0] - x, dy = p[k][1] - y, dz = p[k][2] - z;
        const squared = dx * dx + dy * dy + dz * dz + softening;
        const weight = mass[k] / (squared * Math.sqrt(squared));
        ax += weight * dx;
        ay += weight * dy;
        az += weight * dz;
    }
    return [ax, ay, az];
}

function potential(bodies, softening) {
    const me = bodies[this.thread.x];
    let sum = 0;
    for (const [x, y, z, mass] of bodies)
        sum -= mass / Math.sqrt((x - me[0]) ** 2 + (y - me[1]) ** 2 + (z - me[2]) ** 2 + softening);
    return sum;
}
