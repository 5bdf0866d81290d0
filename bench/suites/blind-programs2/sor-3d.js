// The potential of a charge density in an earthed box, by red-black successive over-relaxation.
const RED = 0, BLACK = 1;

function (charge, omega, steps) {
    const settings = { output: [charge[0][0].length, charge[0].length, charge.length], bounds: "zero" };
    const zeros = gpu.createKernel(function () {
        return 0;
    }, settings);
    const relax = gpu.createKernel(function (u, colour) {
        const { x, y, z } = this.thread;
        if ((x + y + z) % 2 !== colour) return u[z][y][x];
        const around = u[z][y][x - 1] + u[z][y][x + 1] + u[z][y - 1][x] + u[z][y + 1][x] +
                       u[z - 1][y][x] + u[z + 1][y][x];
        return (1 - omega) * u[z][y][x] + omega / 6 * (around + charge[z][y][x]);
    }, settings);

    let u = zeros();
    for (let s = 0; s < steps; s++) {
        u = relax(u, RED);
        u = relax(u, BLACK);
    }
    return u;
}
