// The velocity that all the vortices in a plane induce at each one.
function (x, y, strength, core) {
    const i = this.thread.x;
    let u = 0, v = 0;
    for (let j = 0; j < x.length; j++) {
        if (j === i) continue;
        const dx = x[i] - x[j], dy = y[i] - y[j];
        const factor = strength[j] / (2 * Math.PI * (dx * dx + dy * dy + core * core));
        u -= factor * dy;
        v += factor * dx;
    }
    return [u, v];
}
