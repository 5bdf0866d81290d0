// case: a divisor of zero
// output: 6
// argument: int32 [7, 0, -7, 2000000011, -2000000011, 16777217]
// argument: int32 [0, 0, 0, 3, 0, 1]
// expect: result [[NaN, NaN, 0, NaN, 0], [NaN, NaN, 0, NaN, 0], [NaN, NaN, 0, NaN, 0],
//     [1, NaN, 670, 671, 0], [NaN, NaN, 0, NaN, 0], [0, NaN, 217, 217, 0]]
function (a, b) {
    const x = this.thread.x;
    return [a[x] % b[x], a[x] % 0, (a[x] / b[x] | 0) % 1000, Math.ceil(a[x] / b[x]) % 1000, a[x] / 0 | 0];
}

// case: arithmetic on a quotient that is not finite
// output: 6
// argument: int32 [7, 0, -7, 2000000011, -2000000011, 16777217]
// argument: int32 [0, 0, 0, 3, 0, 1]
// expect: result [[Infinity, NaN, NaN, -Infinity, Infinity, 5, Infinity, 0],
//     [NaN, NaN, NaN, NaN, NaN, NaN, NaN, 0], [-Infinity, NaN, NaN, Infinity, Infinity, -Infinity, 5, 0],
//     [666666688, 0, 0, -666666688, 666666688, 5, 666666688, 1907],
//     [-Infinity, NaN, NaN, Infinity, Infinity, -Infinity, 5, 0],
//     [16777218, 0, 0, -16777216, 16777216, 5, 16777216, 48]]
function (a, b) {
    const x = this.thread.x, q = Math.floor(a[x] / b[x]);
    return [q + 1, q - q, q * 0, -q, Math.abs(q), Math.min(q, 5), Math.max(q, 5), (q * 3) >>> 20];
}

// case: it is divided, and divides
// output: 6
// argument: int32 [7, 0, -7, 2000000011, -2000000011, 16777217]
// argument: int32 [0, 0, 0, 3, 0, 1]
// expect: result [[NaN, 10, 0, -Infinity, NaN, Infinity], [NaN, NaN, NaN, NaN, NaN, NaN],
//     [NaN, 10, 0, Infinity, NaN, -Infinity], [0, 10, -1, -222222224, 1, Infinity],
//     [NaN, 10, 0, Infinity, NaN, -Infinity], [7, 10, -1, -5592405, 1, Infinity]]
function (a, b) {
    const x = this.thread.x, q = Math.floor(a[x] / b[x]);
    return [q % 10, 10 % q, Math.floor(-10 / q), Math.trunc(q / -3), Math.floor(q / q), Math.floor(q / 0)];
}

// case: it is compared and tested
// output: 6
// argument: int32 [7, 0, -7, 2000000011, -2000000011, 16777217]
// argument: int32 [0, 0, 0, 3, 0, 1]
// expect: result [[0, 1, 1, 1, 0, 1, 0, 1], [0, 0, 0, 0, 1, 0, 0, 0], [1, 1, 0, 0, 0, 1, 0, 0],
//     [0, 1, 0, 1, 0, 1, 1, 0], [1, 1, 0, 0, 0, 1, 0, 0], [0, 1, 0, 1, 0, 1, 1, 0]]
function (a, b) {
    const x = this.thread.x, q = Math.floor(a[x] / b[x]);
    return [+(q < 1), +(q <= q), +(q === Infinity), +(q > 0.5), +(q !== q), q ? 1 : 0, +isFinite(q), +(q > a[x])];
}

// case: it passes through a loop and a local array
// output: 6
// argument: int32 [7, 0, -7, 2000000011, -2000000011, 16777217]
// argument: int32 [0, 0, 0, 3, 0, 1]
// expect: result [[Infinity, Infinity], [NaN, NaN], [-Infinity, 39], [666667520, 666666688],
//     [-Infinity, 43], [16778084, 16777218]]
function (a, b) {
    const x = this.thread.x, q = Math.floor(a[x] / b[x]);
    const seen = [1, 2, 3];
    let sum = 0, most = -Infinity;
    for (let i = 0; i < 40 + x; i++) {
        seen[(i + x) % 3] = i === 39 ? q : i;
        sum += seen[i % 3];
        most = Math.max(most, seen[i % 3] + 1);
    }
    return [sum, most];
}

// case: the floor of a real that is not finite
// output: 4
// argument: [Infinity, -Infinity, NaN, -40000.5]
// expect: result [[Infinity, 0, NaN, Infinity], [Infinity, 0, NaN, -Infinity], [NaN, 0, NaN, NaN],
//     [1600080000, 1673421824, -3, -13334]]
function (a) {
    const x = this.thread.x, n = Math.floor(a[x]);
    return [n * n + 1, (n * 65537 + 3) | 0, n % 7, Math.floor(n / 3)];
}

// case: tables with such numbers
// output: 5
// argument: int32 [0, 1, 2, 3, 4]
// expect: result [[1, 1024], [Infinity, 8.077935669463161e-28], [-Infinity, Infinity],
//     [NaN, 2.4233807008389483e-27], [-16777211, 3.2311742677852644e-27]]
function (a) {
    const x = this.thread.x;
    const exact = [16777217, Infinity, -Infinity, NaN, 5], large = [2 ** 100, 1, Infinity, 3, 4];
    return [exact[a[x]] - 16777216, large[a[x]] / 2 ** 90];
}

// case: a message names it
// output: 1
// argument: int32 [-7]
// argument: int32 [0]
// error: subscript -Infinity of 'a' is out of range
function (a, b) {
    const x = this.thread.x, q = Math.floor(a[x] / b[x]);
    return a[q];
}
