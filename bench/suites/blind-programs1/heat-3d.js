// Heat in an insulated block of uneven conductivity, by the midpoint method, in double precision.
function (temperature, conductivity, dt, steps) {
    const output = [temperature[0][0].length, temperature[0].length, temperature.length];
    const heating = gpu.createKernel(function (t, k) {
        const { x, y, z } = this.thread;
        const from = (dx, dy, dz) => (k[z + dz][y + dy][x + dx] + k[z][y][x]) / 2 * (t[z + dz][y + dy][x + dx] - t[z][y][x]);
        return from(-1, 0, 0) + from(1, 0, 0) + from(0, -1, 0) + from(0, 1, 0) + from(0, 0, -1) + from(0, 0, 1);
    }, { output, bounds: "clamp" });
    const advance = gpu.createKernel(function (t, rate, dt) {
        const { x, y, z } = this.thread;
        return t[z][y][x] + dt * rate[z][y][x];
    }, { output });

    for (let s = 0; s < steps; s++) {
        const middle = advance(temperature, heating(temperature, conductivity), dt / 2);
        temperature = advance(temperature, heating(middle, conductivity), dt);
    }
    return temperature;
}
