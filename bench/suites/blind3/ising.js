// The energy of a torus of spins, and from a sub-kernel its magnetisation. Both are summed.
function spinAt(spins, y, x) {
    return spins[y][x];
}

function (spins) {
    const { x, y } = this.thread;
    return -spinAt(spins, y, x) * (spins[y][x + 1] + spins[y + 1][x]);
}
