// A 7 x 7 filter. All but `edgeTests` rely on clamped subscripts.
function plain(picture, weights) {
    const { x, y } = this.thread;
    let sum = 0;
    for (let j = -3; j <= 3; j++)
        for (let i = -3; i <= 3; i++) sum += weights[j + 3][i + 3] * picture[y + j][x + i];
    return sum;
}

function edgeTests(picture, weights) {
    let sum = 0;
    for (let j = 0; j < weights.length; j++) {
        for (let i = 0; i < weights[0].length; i++) {
            const x = this.thread.x + i - 3, y = this.thread.y + j - 3;
            if (x < 0 || y < 0 || x >= this.output.x || y >= this.output.y) continue;
            sum += weights[j][i] * picture[y][x];
        }
    }
    return sum;
}

function radius(picture, weights, r) {
    const { x, y } = this.thread;
    let sum = 0;
    for (let j = -r; j <= r; j++)
        for (let i = -r; i <= r; i++) sum += weights[j + r][i + r] * picture[y + j][x + i];
    return sum;
}

function dilate(picture) {
    const { x, y } = this.thread;
    let most = 0;
    for (let j = -3; j <= 3; j++)
        for (let i = -3; i <= 3; i++) most = Math.max(most, picture[y + j][x + i]);
    return most;
}

function rgba(image, weights) {
    const sum = [0, 0, 0, 0];
    for (let j = -3; j <= 3; j++) {
        for (let i = -3; i <= 3; i++) {
            const pixel = image[this.thread.y + j][this.thread.x + i];
            for (let c = 0; c < 4; c++) sum[c] += weights[j + 3][i + 3] * pixel[c];
        }
    }
    this.color(sum[0], sum[1], sum[2], sum[3]);
}
