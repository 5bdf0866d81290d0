// The largest value in each 3 x 3 window, at a stride of 2. The input is [channel][y][x].
function (input) {
    const { x, y, z } = this.thread;
    let best = -Infinity;
    for (let i = 0; i < 3; i++) {
        for (let j = 0; j < 3; j++) best = Math.max(best, input[z][2 * y + i][2 * x + j]);
    }
    return best;
}
