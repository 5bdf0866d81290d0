// case: a helper takes the types of each call
// output: 2
// argument: [0.5, 1.5]
// expect: result [[1, 4, 2], [3, 4, 2]]
const double = v => v + v;
function (a) {
    return [double(a[this.thread.x]), double(16777217) % 10, double(true)];
}

// case: closures read and write the variables around them
// output: 3
// expect: result [9, 10, 11]
function () {
    let total = this.thread.x;
    function add(v) { if (v % 2) total += v; }
    for (let i = 0; i < 6; i++) add(i);
    return total;
}

// case: a closure outlives its maker
// output: 3
// expect: result [[2, 1.5], [4, 1.5], [6, 1.5]]
function counter(step) {
    let n = 0;
    return () => n += step;
}
function () {
    const twos = counter(2), halves = counter(0.5);
    for (let i = 0; i < this.thread.x; i++) twos();
    return [twos(), halves() + halves()];
}

// case: functions are arguments
// output: 2
// argument: [[1, 2], [3, 4]]
// expect: result [[0, 3], [10, 3]]
function sum(n, term) {
    let s = 0;
    for (let i = 0; i < n; i++) s += term(i);
    return s;
}
function (m) {
    return [sum(2, i => sum(2, j => m[i][j] * this.thread.x)), sum(4, Math.sign)];
}

// case: defaults fill missing and undefined arguments
// output: 2
// expect: result [[1663, 1221, 21, NaN], [1663, 1111, 21, NaN]]
function f(a, b = a * 2, [c, d] = [b, 1]) { return a + b * 10 + c * 100 + d * 1000; }
function (start = 3) {
    let maybe;
    if (this.thread.x) maybe = 1;
    return [f(start), f(1, maybe), f(1, undefined, [0, 0], 99), f()];
}

// case: spread arguments and elements
// output: 2
// argument: [[3, 9, 4], [8, 1, 2]]
// expect: result [[9, 3, 9, 4, 0], [8, 8, 1, 2, 0]]
function (m) {
    const row = m[this.thread.x];
    return [Math.max(...row), ...row, 0];
}

// case: top-level tables, however they are made
// output: 4
// expect: result [1, 6, 7, 13]
const ORDER = 4, SQUARES = new Int32Array(ORDER);
const GRID = [[1, 2, 3], [4, 5, 6.5]];
const filled = (() => { for (let i = 0; i < ORDER; i++) SQUARES[i] = i * i; })();
function () {
    return SQUARES[this.thread.x] + GRID[this.thread.x % 2][this.thread.x % 3];
}

// case: the kernel is the function that nothing calls
// output: 2
// expect: result [1, 2]
function inner(v) { return v + 1; }
function outer() { return inner(this.thread.x); }

// case: the kernel can be named
// output: 2
// kernel: second
// expect: result [2, 3]
function first() { return 1; }
const second = () => this.thread.x + 2;

// case: constants of every kind
// output: 2
// constant: gain 0.5
// constant: count 20000001
// constant: on true
// constant: table [[1, 2], [3, 4]]
// expect: result [[0, 1, 1, 2, 2], [0.5, 1, 1, 4, 2]]
function () {
    const { gain, count, on, table } = this.constants;
    return [gain * this.thread.x, count % 10, on === true, table[this.thread.x][1], table.length];
}

// case: transpiled calls of imported functions
// output: 2
// expect: result [4, 6]
function twice(v) { return 2 * v; }
function () { const m = Math; return (0, _helpers.twice)(this.thread.x) + (0, m.sqrt)(9) + (0, Math.abs)(-1); }
