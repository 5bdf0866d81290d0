// The box around many spheres. The result is reduced with min, and the sub-kernel upperCorner with max.
function upperCorner(centre, r) {
    return [centre[0] + r, centre[1] + r, centre[2] + r];
}

function (centres, radii) {
    const centre = centres[this.thread.x], r = radii[this.thread.x];
    upperCorner(centre, r);
    return [centre[0] - r, centre[1] - r, centre[2] - r];
}
