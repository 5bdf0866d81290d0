// PolyBench's mvt: x1 + A y1 and, from a sub-kernel, x2 + the transpose of A times y2.
function transposed(a, x2, y2, i) {
    let sum = x2[i];
    for (let j = 0; j < y2.length; j++) sum += a[j][i] * y2[j];
    return sum;
}

function (a, x1, y1, x2, y2) {
    const i = this.thread.x;
    transposed(a, x2, y2, i);
    let sum = x1[i];
    for (let j = 0; j < y1.length; j++) sum += a[i][j] * y1[j];
    return sum;
}
