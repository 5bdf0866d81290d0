// The histogram of the distances between atoms in a periodic box, out to half its side.
function shellOf(r, box) {
    return r / (box / 2) * this.constants.bins;
}

function (position, box) {
    const i = this.thread.y, j = this.thread.x;
    if (j >= i) return 0;
    let r2 = 0;
    for (let axis = 0; axis < 3; axis++) {
        let d = position[i][axis] - position[j][axis];
        d -= box * Math.round(d / box);
        r2 += d * d;
    }
    shellOf(Math.sqrt(r2), box);
    return 1;
}
