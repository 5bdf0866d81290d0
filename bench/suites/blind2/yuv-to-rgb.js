// A video frame with its colour at half the resolution, turned into RGB in 0..1.
function unit(value) {
    return Math.min(Math.max(value / 255, 0), 1);
}

function (luma, blue, red) {
    const { x, y } = this.thread;
    const l = 1.164 * (luma[y][x] - 16);
    const u = blue[y >> 1][x >> 1] - 128, v = red[y >> 1][x >> 1] - 128;
    return [unit(l + 1.596 * v), unit(l - 0.392 * u - 0.813 * v), unit(l + 2.017 * u)];
}
