// case: arithmetic follows precedence
// output: 4
// argument: [7, -2.5, 0.25, 12]
// expect: result [[11, 27, 5, -2, 263], [1.5, -1.5, -4.5, 2.5, 253.5], [4.25, 6.75, -1.75, -0.25, 256.25],
//     [16, 42, 10, -2, 268]]
function (a) {
    const v = a[this.thread.x];
    return [v + 2 * 3 - 8 / 4, (v + 2) * 3, v - 1 - 1, -v % 5, 2 ** 2 ** 3 + v];
}

// case: a remainder has the dividend's sign
// output: 6
// expect: result [[-3, -3, -0.5, -1], [0, 0, -1.5, 0], [-1, -1, -0.5, NaN], [2, 2, 0.5, 0],
//     [1, 1, 1.5, 1], [0, 0, 0.5, 2]]
function () {
    const n = this.thread.x * 3 - 7;
    return [n % 4, n % -4, (n + 0.5) % 2, n % (this.thread.x - 2)];
}

// case: comparisons with NaN are false
// output: 3
// argument: [1, NaN, 5]
// expect: result [[1, 1, 0, 0, 1, 0, 0, 1], [0, 0, 0, 0, 0, 1, 0, 1], [0, 0, 1, 1, 1, 0, 1, 0]]
function (a) {
    const v = a[this.thread.x];
    return [v < 2, v <= 1, v > 2, v >= 5, v == v, v != v, v === 5, v !== 5];
}

// case: logical operators give an operand
// output: 4
// argument: [0, 3.5, NaN, -1]
// expect: result [[0, 6, 1, 1, 0], [8, 3.5, 4.5, 0, 1], [NaN, 6, 1, 1, 0], [8, -1, 1, 0, 1]]
function (a) {
    const v = a[this.thread.x];
    return [v && 8, v || 6, (v > 0 && v) + 1, !v, !!v];
}

// case: a right operand runs only when it is needed
// output: 4
// expect: result [2, 3, 0, 1]
function () {
    let calls = 0;
    const count = () => ++calls;
    this.thread.x & 1 && count();
    this.thread.x & 2 || count() + count();
    return calls;
}

// case: a value can be a boolean on one path only
// output: 3
// expect: result [[1, 0, 1, 1, 2], [0, 1, 1, 1, 2], [0, 0, 0, 0, 3]]
function () {
    const v = this.thread.x === 0 ? true : this.thread.x;
    return [v === true, v === 1, v == 1, v !== 2, v + 1];
}

// case: nullish operators pass NaN and zero through
// output: 4
// argument: [0, NaN, 2, 3]
// expect: result [[0, 0], [NaN, NaN], [2, 2], [9, 40]]
function (a) {
    let v;
    if (this.thread.x < 3) v = a[this.thread.x];
    let w = v;
    w ??= 40;
    return [v ?? 9, w];
}

// case: bitwise operators work on 32 bits
// output: 4
// argument: float64 [4294967301.5, -1.5, 2147483648, NaN]
// type: result int64
// expect: result [[5, -6, 5, 10, 2, 5, 0], [-1, 0, 4294967295, -2, -1, 3855, -6],
//     [-2147483648, 2147483647, 2147483648, 0, -1073741824, 0, -2147483643], [0, -1, 0, 0, 0, 0, 5]]
function (a) {
    const v = a[this.thread.x];
    return [v | 0, ~v, v >>> 0, v << 33, v >> 1, v & 0xf0f, v ^ 5];
}

// case: every compound assignment
// output: 3
// expect: result [[5.75, 0], [13.75, 11], [24.75, 12]]
function () {
    let v = this.thread.x + 20, w = 0;
    v -= 2; v *= 3; v %= 50; v **= 2; v <<= 2; v >>= 1; v >>>= 1; v |= 1; v &= 255; v ^= 6; v /= 4;
    w ||= this.thread.x;
    w &&= w + 10;
    return [v, w];
}

// case: operands are read from left to right
// output: 2
// expect: result [[32, -12, -12, NaN], [33, -12, -12, NaN]]
function () {
    let i = this.thread.x;
    const a = i + (i = 10) + i++ + ++i;
    i -= i-- * 2;
    return [a, i, (i++, i--, i), void i];
}

// case: small powers are multiplied out
// output: 4
// argument: [-1.5, 0, 4, NaN]
// expect: result [[1, -1.5, 2.25, -7.59375, 0.25, 100], [1, 0, 0, 0, 0.25, 1000],
//     [1, 4, 16, 1024, 0.25, 10000], [1, NaN, NaN, NaN, NaN, 100000]]
function (a) {
    const v = a[this.thread.x];
    return [v ** 0, v ** 1, v ** 2, Math.pow(v, 5), (v * 0 + 4) ** -1, 10 ** (this.thread.x + 2)];
}

// case: constants fold before they are rounded
// output: 1
// expect: result [[0, 1, 1, -Infinity]]
function () {
    return [0.1 + 0.2 === 0.3, (1 + 2 ** -30 - 1) * 2 ** 30, 1e300 / 1e299 > 9, 1 / -0];
}

// case: a sentinel equals itself in single precision
// output: 2
// argument: [0.5, -1]
// expect: result [[0, 0, 1], [1, 1, 0]]
function (a) {
    let best = 1e30, far = 999999999;
    if (a[this.thread.x] > 0) best = far = a[this.thread.x];
    return [best === 1e30, far === 999999999, far < 999999999];
}

// case: half a width is real enough to have a negative zero
// output: 4
// tolerance: 1e-6
// expect: result [[2.0344439, 0.16666667], [2.3561945, 0.33333334], [-3.1415927, -Infinity],
//     [-2.3561945, -0.33333334]]
function () {
    const y = this.thread.x - this.output.x / 2;
    return [Math.atan2(-y, -1), 1 / (y * -3)];
}
