// The sub-kernel `bin` picks the row that the cell's 1 is added to.
function bin(value) { return value; }

function plain(values) {
    bin(values[this.thread.x]);
    return 1;
}
