// These make the inputs and sample the outputs where they lie.
function repeat(pattern) {
    return pattern[this.thread.x % pattern.length];
}

function gather(array, places) {
    return array[places[this.thread.x]];
}
