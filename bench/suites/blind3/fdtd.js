// The magnetic half of a step of Maxwell's equations, on Yee's staggered grid in two dimensions.
function (hz, ex, ey, courant) {
    const { x, y } = this.thread;
    return hz[y][x] - courant * (ex[y][x + 1] - ex[y][x] + ey[y + 1][x] - ey[y][x]);
}
