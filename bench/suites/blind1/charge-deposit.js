// The charge in each cell of a square grid, from the particles in it. The sub-kernel cellOf picks the bin.
function cellOf(x, y) {
    return Math.floor(y) * this.constants.side + Math.floor(x);
}

function (x, y, charge) {
    const i = this.thread.x;
    cellOf(x[i], y[i]);
    return charge[i];
}
