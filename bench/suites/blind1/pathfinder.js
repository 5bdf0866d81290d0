// One row of the cheapest path down a wall: each cell continues the best of the three above it.
function (previous, wall) {
    const i = this.thread.x;
    let best = previous[i];
    if (i > 0) best = Math.min(best, previous[i - 1]);
    if (i < this.output.x - 1) best = Math.min(best, previous[i + 1]);
    return wall[i] + best;
}
