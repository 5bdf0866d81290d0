// A picture filtered with a square of weights. Pixels past the edge are skipped.
function (image, weights) {
    const { x, y } = this.thread;
    const radius = (weights.length - 1) >> 1;
    let sum = 0;
    for (let i = -radius; i <= radius; i++) {
        for (let j = -radius; j <= radius; j++) {
            if (y + i >= 0 && y + i < this.output.y && x + j >= 0 && x + j < this.output.x) {
                sum += image[y + i][x + j] * weights[i + radius][j + radius];
            }
        }
    }
    return sum;
}
