// Multigrid's full weighting, from a fine 3-D grid to one of half the resolution.
const WEIGHTS = [0.25, 0.5, 0.25];

function (fine) {
    const { x, y, z } = this.thread;
    let sum = 0;
    for (let k = 0; k < 3; k++)
        for (let j = 0; j < 3; j++)
            for (let i = 0; i < 3; i++)
                sum += WEIGHTS[k] * WEIGHTS[j] * WEIGHTS[i] * fine[2 * z + k][2 * y + j][2 * x + i];
    return sum;
}
