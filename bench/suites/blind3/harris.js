// Harris's corner response, over a 3 x 3 window of gradients. The picture has a margin of two pixels.
function (image) {
    let xx = 0, xy = 0, yy = 0;
    for (let i = 1; i <= 3; i++)
        for (let j = 1; j <= 3; j++) {
            const y = this.thread.y + i, x = this.thread.x + j;
            const gx = (image[y][x + 1] - image[y][x - 1]) / 2, gy = (image[y + 1][x] - image[y - 1][x]) / 2;
            xx += gx * gx;
            xy += gx * gy;
            yy += gy * gy;
        }
    return xx * yy - xy * xy - 0.04 * (xx + yy) ** 2;
}
