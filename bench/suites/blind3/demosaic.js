// RGB from a camera's Bayer mosaic of bytes, by bilinear interpolation. The mosaic has a margin of one pixel.
function (raw) {
    const x = this.thread.x + 1, y = this.thread.y + 1;
    const here = raw[y][x];
    const across = (raw[y][x - 1] + raw[y][x + 1]) / 2, along = (raw[y - 1][x] + raw[y + 1][x]) / 2;
    const corners = (raw[y - 1][x - 1] + raw[y - 1][x + 1] + raw[y + 1][x - 1] + raw[y + 1][x + 1]) / 4;
    if (y % 2 === 0) {
        if (x % 2 === 0) return [here, (across + along) / 2, corners];
        return [across, here, along];
    }
    if (x % 2 === 0) return [along, here, across];
    return [corners, (across + along) / 2, here];
}
