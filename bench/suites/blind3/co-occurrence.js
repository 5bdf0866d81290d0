// Haralick's histogram of the pairs of gray levels side by side, in 32 levels. The sub-kernel picks the bin.
function pairOf(left, right) {
    return Math.floor(left / 8) * 32 + Math.floor(right / 8);
}

function (image) {
    const { x, y } = this.thread;
    pairOf(image[y][x], image[y][x + 1]);
    return 1;
}
