// case: two names share one array
// output: 3
// expect: result [[0.5, 2, 3, 1], [1, 0.5, 3, 2], [1, 2, 0.5, 3]]
function () {
    const a = [1, 2, 3], b = a, copy = [...a];
    b[this.thread.x] = 0.5;
    return [a[0], a[1], a[2], copy[this.thread.x]];
}

// case: a write goes to whichever array was chosen
// output: 2
// expect: result [[[1, 2], [3, 14]], [[1, 12], [3, 4]]]
function () {
    const a = [1, 2], b = [3, 4];
    (this.thread.x ? a : b)[1] += 10;
    return [a, b];
}

// case: an array is rebuilt from itself
// output: 4
// expect: result [[1, 0], [1, 0.5], [0.75, 1], [0.25, 1.375]]
const times = ([a, b], [c, d]) => [a * c - b * d, a * d + b * c];
function () {
    let z = [1, 0];
    for (let i = 0; i < this.thread.x; i++) z = times(z, [1, 0.5]);
    return z;
}

// case: earlier arrays stay alive while new ones are written
// output: 5
// expect: result [[[0, 0], [0, 1], [0, 1]], [[100, 1], [100, 1], [1, 1]], [[100, 1], [101, 1], [1, 2]],
//     [[101, 1], [101, 2], [2, 3]], [[101, 2], [102, 3], [3, 5]]]
function () {
    let older = [0, 0], old = [0, 1], now = old;
    for (let i = 0; i < this.thread.x; i++) {
        const next = [0, 0];
        next[0] = now[1];
        next[1] = now[0] + now[1];
        older = old;
        old = now;
        now = next;
        old[0] += 100;
    }
    return [older, old, now];
}

// case: two arrays are swapped in a loop
// output: 4
// expect: result [[24310, 11440], [48620, 24310], [92378, 48620], [167960, 92378]]
function () {
    let row = Array(20).fill(0), next = Array(20).fill(0);
    row[0] = 1;
    for (let n = 0; n < this.thread.x + 17; n++) {
        next[0] = 1;
        for (let k = 1; k < row.length; k++) next[k] = row[k - 1] + row[k];
        [row, next] = [next, row];
    }
    return [row[9], next[9]];
}

// case: the best array of a loop is kept
// output: 3
// expect: result [[3, 6], [2, 6], [5, 6]]
function () {
    let best = [0, 0];
    for (let i = 1; i < 6; i++) {
        var trial = [i, 0];
        trial[1] = (i * (this.thread.x + 2)) % 7;
        if (trial[1] > best[1]) best = trial;
    }
    return best;
}

// case: rows are swapped and shared
// output: 2
// expect: result [[[3, 4], [1, 20], [5, 6], [0, 7]], [[5, 6], [3, 4], [1, 20], [0, 7]]]
function () {
    const m = [[1, 2], [3, 4], [5, 6]], first = m[0], same = Array(2).fill([0, 0]);
    [m[0], m[this.thread.x + 1]] = [m[this.thread.x + 1], m[0]];
    first[1] = 20;
    same[0][1] = 7;
    return [...m, same[1]];
}

// case: a loop makes the rows of a matrix
// output: 2
// constant: n 3
// expect: result [[[0.5, 0, 0], [1, 1.5, 1], [2, 2, 2.5]], [[0, 0.5, 0], [1, 1, 1.5], [2.5, 2, 2]]]
function () {
    const n = this.constants.n, m = new Array(n);
    for (let i = 0; i < n; i++) m[i] = Array(n).fill(i);
    for (let i = 0; i < n; i++) m[i][(i + this.thread.x) % n] += 0.5;
    return m;
}

// case: a loop stores pairs
// output: 2
// expect: result [8, 4]
function () {
    const points = Array(4);
    for (let i = 0; i < 4; i++) points[i] = [i, i * i + this.thread.x];
    return points[3 - this.thread.x][1] - points[1][0];
}

// case: a constant table is read at run time
// output: 6
// expect: result [[0, 1, 0, 2], [1, 0, 1, 3], [0, -1, 1, 5], [-1, 0, 0, 7], [0, 1, 0, 11], [1, 0, -1, 67]]
const STEPS = [[0, 1], [1, 0], [0, -1], [-1, 0]], PRIMES = [2, 3, 5, 7, 11, 33554467];
function () {
    const [dx, dy] = STEPS[this.thread.x % 4];
    return [dx, dy, STEPS[this.thread.x >> 1][this.thread.x & 1], PRIMES[this.thread.x] % 100];
}

// case: a long list of variables is read at run time
// output: 10
// expect: result [0, 2, 4, 0.5, 0, -5, 7, 49, 9, 2.25]
function () {
    const x = this.thread.x;
    return [x, x + 1, x * 2, 0.5, x > 4, -x, 7, x * x, 9, x / 4][x];
}

// case: rows may differ in length
// output: 3
// expect: result [[1, 1], [2, 2], [8, 3]]
function () {
    const neighbours = [[1], [0, 2], [1, 3, 4]][this.thread.x];
    let sum = 0;
    for (const n of neighbours) sum += n;
    return [sum, neighbours.length];
}

// case: elements stay booleans
// output: 2
// expect: result [[1, 1, 0, 0], [0, 0, 1, 1]]
function () {
    const seen = Array(20).fill(false), mixed = [1, 1];
    seen[this.thread.x] = mixed[this.thread.x] = true;
    return [seen[0] === true, seen[1] === false, mixed[0] === 1, mixed[1] === true];
}

// case: typed arrays wrap, clamp and round
// output: 5
// argument: float64 [200.7, -1.5, 2.5, 70000.1, NaN]
// expect: result [[-56, 200.6999969482422, 200, 200, 201], [-1, -1.5, 65535, 4294967295, 0],
//     [2, 2.5, 2, 2, 2], [112, 70000.1015625, 4464, 70000, 255], [0, NaN, 0, 0, 0]]
function (a) {
    const v = a[this.thread.x], bytes = new Int8Array(1), singles = new Float32Array(1);
    bytes[0] = singles[0] = v;
    return [bytes[0], singles[0], new Uint16Array([v])[0], new Uint32Array([v])[0], new Uint8ClampedArray([v])[0]];
}

// case: a typed array copies an argument
// output: 2
// argument: [1.5, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 300]
// expect: result [[2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 44],
//     [1, 3, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 44]]
function (a) {
    const copy = new Uint8Array(a);
    copy[this.thread.x]++;
    return copy;
}

// case: fill takes a range
// output: 3
// expect: result [[0, 0, 0, 0, 9], [1, 0, 0, 0, 9], [1, 2, 0, 0, 9]]
function () {
    return [1, 2, 3, 4, 5].fill(0, this.thread.x, -1).fill(9, -1);
}

// case: a length may come from branches and loops
// output: 2
// argument: 5
// argument: 1.5
// argument: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18]
// expect: result [[9, 11], [9, 11]]
function (n, sigma, a) {
    let size = 1;
    while (size < n) size *= 2;
    if (a.length > 17) size += 1;
    return [Array(size).fill(0).length, new Float32Array(2 * Math.ceil(3 * sigma) + 1).length];
}

// case: a subscript out of range fails whatever the bounds
// output: 3
// bounds: wrap
// error: 3:9: error: subscript 2 of 'pair' is out of range (length 2)
function () {
    const pair = [0, 0];
    pair[this.thread.x] = 1;
    return pair;
}

// case: a constant table may hold NaN and infinities
// output: 6
// expect: result [NaN, 2.75, Infinity, -Infinity, 0.5, NaN]
const table = [NaN, 2.75, Infinity, -Infinity, 0.5, 0 / 0];
function () {
    return table[this.thread.x];
}

// case: dynamic programming in a local array passes 32 bits exactly
// output: 2
// type: result int64
// expect: result [2244000068, 2244000000]
function () {
    const row = Array(20).fill(0);
    for (let i = 0; i < 50; i++)
        for (let j = 1; j < row.length; j++) row[j] = Math.max(row[j], row[j - 1]) + 33000001 - this.thread.x;
    return row[19];
}

// case: a recurrence that adds its own elements has no linear bound
// output: 2
// type: result int64
// expect: result [18851684897584, 37703369795167]
function () {
    const row = Array(20).fill(1);
    for (let i = 0; i < 30; i++)
        for (let j = 1; j < row.length; j++) row[j] += row[j - 1] + this.thread.x;
    return row[19];
}
