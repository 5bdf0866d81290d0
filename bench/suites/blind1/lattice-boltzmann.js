// One D2Q9 lattice Boltzmann step: stream, then collide. Run with --bounds wrap.
const EX = [0, 1, 0, -1, 0, 1, -1, -1, 1];
const EY = [0, 0, 1, 0, -1, 1, 1, -1, -1];
const WEIGHT = [4 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 9, 1 / 36, 1 / 36, 1 / 36, 1 / 36];

function (grid, omega) {
    const { x, y } = this.thread;
    const f = new Array(9).fill(0);
    let rho = 0, ux = 0, uy = 0;
    for (let q = 0; q < 9; q++) {
        f[q] = grid[y - EY[q]][x - EX[q]][q];
        rho += f[q];
        ux += EX[q] * f[q];
        uy += EY[q] * f[q];
    }
    ux /= rho;
    uy /= rho;
    for (let q = 0; q < 9; q++) {
        const along = EX[q] * ux + EY[q] * uy;
        const equilibrium = WEIGHT[q] * rho * (1 + 3 * along + 4.5 * along * along - 1.5 * (ux * ux + uy * uy));
        f[q] += omega * (equilibrium - f[q]);
    }
    return f;
}
