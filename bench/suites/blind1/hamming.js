// The Hamming distance between every pair of binary descriptors from two sets.
function countBits(v) {
    v = v - ((v >>> 1) & 0x55555555);
    v = (v & 0x33333333) + ((v >>> 2) & 0x33333333);
    return Math.imul((v + (v >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function (a, b) {
    let distance = 0;
    for (let k = 0; k < a[0].length; k++) distance += countBits(a[this.thread.y][k] ^ b[this.thread.x][k]);
    return distance;
}
