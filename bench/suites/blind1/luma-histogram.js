// The histogram of the brightness of a picture of RGB bytes. The sub-kernel luma picks the bin.
function luma(r, g, b) {
    return (77 * r + 150 * g + 29 * b) >> 8;
}

function (image) {
    const pixel = image[this.thread.y][this.thread.x];
    luma(pixel[0], pixel[1], pixel[2]);
    return 1;
}
