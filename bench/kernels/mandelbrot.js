// The number of steps before each point escapes.
function plain(x0, y0, side) {
    const a = x0 + side * this.thread.x / this.output.x, b = y0 + side * this.thread.y / this.output.y;
    let re = 0, im = 0, count = 0;
    while (count < this.constants.limit && re * re + im * im <= 4) {
        const squared = re * re - im * im;
        im = 2 * re * im + b;
        re = squared + a;
        count++;
    }
    return count;
}

function earlyReturn(x0, y0, side, limit) {
    const a = x0 + side * this.thread.x / this.output.x, b = y0 + side * this.thread.y / this.output.y;
    let re = 0, im = 0;
    for (let count = 0; count < limit; count++) {
        if (re * re + im * im > 4) return count;
        [re, im] = [re * re - im * im + a, 2 * re * im + b];
    }
    return limit;
}

const step = (z, c) => [z[0] * z[0] - z[1] * z[1] + c[0], 2 * z[0] * z[1] + c[1]];

function vectors(x0, y0, side) {
    const c = [x0 + side * this.thread.x / this.output.x, y0 + side * this.thread.y / this.output.y];
    let z = [0, 0], count = 0;
    do {
        z = step(z, c);
        if (++count === this.constants.limit) break;
    } while (z[0] ** 2 + z[1] ** 2 <= 4);
    return count;
}
