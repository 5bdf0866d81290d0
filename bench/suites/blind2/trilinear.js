// A 3-D field, interpolated at the position of each particle.
function lerp(a, b, t) {
    return a + t * (b - a);
}

function (field, position) {
    const p = position[this.thread.x];
    const i = Math.floor(p[0]), j = Math.floor(p[1]), k = Math.floor(p[2]);
    const fx = p[0] - i, fy = p[1] - j, fz = p[2] - k;
    const near = lerp(lerp(field[k][j][i], field[k][j][i + 1], fx),
                      lerp(field[k][j + 1][i], field[k][j + 1][i + 1], fx), fy);
    const far = lerp(lerp(field[k + 1][j][i], field[k + 1][j][i + 1], fx),
                     lerp(field[k + 1][j + 1][i], field[k + 1][j + 1][i + 1], fx), fy);
    return lerp(near, far, fz);
}
