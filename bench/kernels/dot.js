// The result of `plain` is reduced with a sum.
function plain(a, b) {
    return a[this.thread.x] * b[this.thread.x];
}

function oneCell(a, b) {
    let sum = 0;
    for (let k = 0; k < a.length; k++) sum += a[k] * b[k];
    return sum;
}
