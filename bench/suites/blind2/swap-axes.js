// A volume with its first and last axes exchanged, as from C's order to Fortran's.
function (volume) {
    return volume[this.thread.x][this.thread.y][this.thread.z];
}
