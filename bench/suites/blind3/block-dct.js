// The cosine transform of each 8 x 8 block of a picture of bytes, as in JPEG.
function (image, basis) {
    const u = this.thread.x % 8, v = this.thread.y % 8;
    const left = this.thread.x - u, top = this.thread.y - v;
    let sum = 0;
    for (let i = 0; i < 8; i++)
        for (let j = 0; j < 8; j++) sum += basis[v][i] * basis[u][j] * (image[top + i][left + j] - 128);
    return sum;
}
