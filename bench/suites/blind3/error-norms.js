// The error of a solution on an uneven mesh. Its square is summed, and the sub-kernel is reduced with max.
function distance(a, b) {
    return Math.abs(a - b);
}

function (computed, exact, volume) {
    const i = this.thread.x;
    const error = distance(computed[i], exact[i]);
    return volume[i] * error * error;
}
