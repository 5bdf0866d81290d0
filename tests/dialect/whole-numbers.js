// case: sums and products are exact in single precision
// output: 3
// type: result int64
// expect: result [[3000000020, 3000009019000057, 19, -3000000019, 3000000018, 3000000019, 343544187540653],
//     [3000000021, 3000009020000060, 20, -3000000020, 3000000019, 3000000020, 343558903294872],
//     [3000000022, 3000009021000063, 21, -3000000021, 3000000020, 3000000021, 343573619469319]]
function () {
    const n = 3000000019 + this.thread.x;
    return [n + 1, n * 1000003, n % 1000, -n, Math.abs(1 - n), Math.max(n, 5), (n % 99991) ** 3];
}

// case: a quotient is remembered through variables and helpers
// output: 3
// type: result int32
// argument: 7
// expect: result [[285714287, 285714288, -285714287, 285714287, 285714287],
//     [285714287, 285714288, -285714287, 285714287, 285714287],
//     [285714287, 285714288, -285714287, 285714287, 285714287]]
function over(n, d) { return n / d; }
function (d) {
    const n = 2000000011 + this.thread.x, q = over(n, d);
    return [Math.floor(q), Math.ceil(q), Math.trunc(-q), q | 0, ~~q];
}

// case: a quotient is remembered through a choice
// output: 2
// type: result int32
// expect: result [181818181, 666666666]
function () {
    const n = 1999999999 - this.thread.x;
    return Math.floor(this.thread.x ? n / 3 : n / 11);
}

// case: a variable is whole until a real reaches it
// output: 3
// expect: result [[1, 1.5], [2, 2.5], [3, 3.5]]
function () {
    let v = 33554433 + this.thread.x;
    const low = v % 8;
    v = low + 0.5;
    return [low, v];
}

// case: a real on the way out does not make the loop real
// output: 3
// expect: result [[0.5, 1], [0.5, 1], [0.5, 2]]
function () {
    let v = 33554433, odd = 0;
    for (let i = 0; i < 5; i++) {
        if (i === this.thread.x + 2) { v = 0.5; break; }
        v += 1;
        odd += v % 2;
    }
    return [v, odd];
}

// case: a real travels round a loop one variable at a time
// output: 6
// expect: result [0, 0, 0, 0.125, 0.375, 0.625]
function () {
    let a = 0, b = 0, c = 0, d = 0;
    for (let i = 0; i < this.thread.x; i++) [a, b, c, d] = [b, c, d, d + 0.125];
    return a + b;
}

// case: Infinity does not make a minimum inexact
// output: 1
// argument: int32 [2000000003, 2000000001, 2000000002]
// type: result int32
// expect: result [2000000001]
function (a) {
    let least = Infinity;
    for (const v of a) least = Math.min(least, v);
    return least;
}

// case: past 2^53 they round and never wrap
// output: 3
// precision: double
// expect: result [[1.0340094472927918e+22, 0], [1.3294407179478753e+22, 0], [1.6248719886029588e+22, 0]]
function () {
    let n = 3 + this.thread.x;
    for (let i = 0; i < 45; i++) n = n * 3 + 1;
    return [n, n % 1024];
}

// case: a rounded real is whole
// output: 3
// argument: [8191.5, -5000.25, 0.75]
// expect: result [[281, 272, 272], [-991, 0, 0], [0, 991, 991]]
function (a) {
    const v = a[this.thread.x];
    return [Math.floor(v) * 99991 % 1000, Math.round(v) * 99991 % 1000, Math.ceil(v) * 99991 % 1000];
}

// case: an exact half of a length counts a loop
// output: 3
// argument: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19]
// expect: result [[570, 9.5], [760, 9.5], [950, 9.5]]
function (taps) {
    const radius = (taps.length - 1) / 2;
    let sum = 0;
    for (let i = -radius; i <= radius; i++) sum += taps[i + radius] * (i + this.thread.x);
    return [sum, taps.length / 2];
}
