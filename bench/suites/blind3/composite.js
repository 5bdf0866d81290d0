// One picture of RGBA bytes laid over another. The result is RGBA in 0..1.
function (front, back) {
    const { x, y } = this.thread;
    const f = front[y][x], b = back[y][x];
    const cover = f[3] / 255, rest = b[3] / 255 * (1 - cover), alpha = cover + rest;
    if (alpha === 0) return [0, 0, 0, 0];
    const blend = c => (f[c] * cover + b[c] * rest) / (255 * alpha);
    return [blend(0), blend(1), blend(2), alpha];
}
