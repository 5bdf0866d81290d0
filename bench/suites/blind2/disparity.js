// The shift at which each 5 x 5 window of one stereo picture best matches the other.
function (left, right) {
    const { x, y } = this.thread;
    let best = 0, lowest = Infinity;
    for (let shift = 0; shift < this.constants.shifts; shift++) {
        let cost = 0;
        for (let i = 0; i < 5; i++) {
            for (let j = 0; j < 5; j++) cost += Math.abs(left[y + i][x + j] - right[y + i][x + j + shift]);
        }
        if (cost < lowest) {
            lowest = cost;
            best = shift;
        }
    }
    return best;
}
