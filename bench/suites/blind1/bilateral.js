// A 5 x 5 bilateral filter, which smooths a picture but keeps its edges. Run with --bounds clamp.
function (image, sigmaSpace, sigmaValue) {
    const { x, y } = this.thread;
    const centre = image[y][x];
    let sum = 0, total = 0;
    for (let dy = -2; dy <= 2; dy++) {
        for (let dx = -2; dx <= 2; dx++) {
            const value = image[y + dy][x + dx];
            const weight = Math.exp(-(dx * dx + dy * dy) / (2 * sigmaSpace * sigmaSpace)
                                    - (value - centre) ** 2 / (2 * sigmaValue * sigmaValue));
            sum += weight * value;
            total += weight;
        }
    }
    return sum / total;
}
