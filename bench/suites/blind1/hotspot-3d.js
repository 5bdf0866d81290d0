// One step of the temperature in a stack of chips. Run with --bounds clamp.
function (t, power, gain, ambient) {
    const { x, y, z } = this.thread;
    const cx = 0.11, cy = 0.09, cz = 0.04;
    const centre = 1 - 2 * cx - 2 * cy - 3 * cz;
    return centre * t[z][y][x]
        + cx * (t[z][y][x - 1] + t[z][y][x + 1])
        + cy * (t[z][y - 1][x] + t[z][y + 1][x])
        + cz * (t[z - 1][y][x] + t[z + 1][y][x])
        + gain * power[z][y][x] + cz * ambient;
}
