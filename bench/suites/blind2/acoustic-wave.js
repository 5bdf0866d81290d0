// One step of the 3-D wave equation, of eighth order in space. A border of four cells is 0.
const C = [-205 / 72, 8 / 5, -1 / 5, 8 / 315, -1 / 560];

function (now, before, courant2) {
    const { x, y, z } = this.thread;
    if (x < 4 || y < 4 || z < 4 || x >= this.output.x - 4 || y >= this.output.y - 4 || z >= this.output.z - 4) return 0;
    let laplacian = 3 * C[0] * now[z][y][x];
    for (let r = 1; r <= 4; r++) {
        laplacian += C[r] * (now[z][y][x - r] + now[z][y][x + r] + now[z][y - r][x] + now[z][y + r][x]
                             + now[z - r][y][x] + now[z + r][y][x]);
    }
    return 2 * now[z][y][x] - before[z][y][x] + courant2[z][y][x] * laplacian;
}
