// The fastest wave in a gas, which limits the time step. Run with --reduce max.
function (density, momentumX, momentumY, energy) {
    const { x, y } = this.thread;
    const gamma = 1.4, rho = density[y][x];
    const u = momentumX[y][x] / rho, v = momentumY[y][x] / rho;
    const pressure = (gamma - 1) * (energy[y][x] - 0.5 * rho * (u * u + v * v));
    return Math.max(Math.abs(u), Math.abs(v)) + Math.sqrt(gamma * pressure / rho);
}
