// The normalised cross-correlation of a picture with a square patch, whose mean is 0 and whose norm is 1.
function (image, patch) {
    const { x, y } = this.thread, side = patch.length;
    let sum = 0, squares = 0, cross = 0;
    for (let i = 0; i < side; i++)
        for (let j = 0; j < side; j++) {
            const value = image[y + i][x + j];
            sum += value;
            squares += value * value;
            cross += value * patch[i][j];
        }
    return cross / Math.sqrt(squares - sum * sum / (side * side));
}
