// case: integer arrays are whole
// output: 2
// argument: int8 [-128, 127]
// argument: uint16 [65535, 1]
// argument: int64 [9007199254740991, -5]
// type: result int64
// expect: result [[-8396868480, 9007199254740990], [127127, -6]]
function (a, b, c) { return [a[this.thread.x] * b[this.thread.x] * 1001, c[this.thread.x] - 1]; }

// case: a bool array holds booleans
// output: 2
// argument: bool [1, 0]
// expect: result [[1, 0, 2], [0, 0, 1]]
function (mask) { return [mask[this.thread.x] === true, mask[this.thread.x] === 1, mask[this.thread.x] + 1]; }

// case: three axes
// output: 3 2 2
// argument: [[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]]]
// expect: result [[[8, 10, 12], [14, 16, 18]], [[20, 22, 24], [26, 28, 30]]]
function (a) { return a[this.thread.z][this.thread.y][this.thread.x] * this.output.z + a[0].length * a[0][0].length; }

// case: a view is carried round a loop
// output: 2
// argument: [[1, 9], [7, 2], [4, 4]]
// expect: result [[7, 2], [1, 9]]
function (m) {
    let best;
    for (const row of m) if (!best || row[this.thread.x] > best[this.thread.x]) best = row;
    return best;
}

// case: a view is chosen among arguments and local arrays
// output: 3
// argument: [1, 2, 3]
// argument: int16 [[4, 5], [6, 7]]
// expect: result [[3, 3], [2, 7], [4, 11]]
function (a, m) {
    const from = this.thread.x === 0 ? a : this.thread.x === 1 ? m[1] : [8, 9, 10, 11];
    return [from.length, from[from.length - 1]];
}

// case: one subscript on three axes counts through the elements
// output: 5
// argument: [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]
// expect: result [1, 3, 5, 7, 10]
function (a) { return this.thread.x < 4 ? a[this.thread.x * 2] : a[1] + a[1][1][1]; }

// case: a long row is returned
// output: 2
// argument: [[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17],
//     [0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0, 7, 0, 8, 0]]
// expect: result [[0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0, 7, 0, 8, 0],
//     [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17]]
function (m) { return m[1 - this.thread.x]; }

// case: zero bounds
// output: 7
// argument: [-1, -0.5, 1.9, 2, NaN, Infinity, -Infinity]
// argument: [[1, 2], [3, 4]]
// bounds: zero
// expect: result [[0, 0], [3, 1], [4, 3], [0, 0], [0, 0], [0, 0], [0, 0]]
function (at, m) { return [m[1][at[this.thread.x]], m[at[this.thread.x]][0]]; }

// case: clamp bounds
// output: 7
// argument: [-1, -0.5, 1.9, 3, NaN, Infinity, -Infinity]
// argument: [5, 6, 7]
// bounds: clamp
// expect: result [5, 5, 6, 7, 5, 7, 5]
function (at, a) { return a[at[this.thread.x]]; }

// case: wrap bounds
// output: 7
// argument: [-1, -4.5, 1.9, 3, NaN, Infinity, -Infinity]
// argument: [5, 6, 7]
// bounds: wrap
// expect: result [7, 7, 6, 5, 5, 5, 5]
function (at, a) { return a[at[this.thread.x]]; }

// case: an empty array reads as zero under zero bounds
// output: 2
// argument: []
// bounds: zero
// expect: result [1, 1]
function (a) { return a[this.thread.x] + a.length + 1; }

// case: an empty array has nothing to clamp to
// output: 2
// argument: []
// bounds: clamp
// error: subscript 0 of 'a' is out of range (length 0)
function (a) { return a[0]; }

// case: a row that is never read may be out of range
// output: 2
// argument: [[1, 2], [3, 4]]
// expect: result [2, 1]
function (m) {
    const above = m[this.thread.x - 1];
    return this.thread.x > 0 ? above[0] : above.length;
}

// case: a subscript out of range names the array and the calls
// output: 3
// argument: [1, 2, 3]
// error: 1:31: error: subscript 3 of 'prices' is out of range (length 3), in cell x=2
// error: 2:28: note: in 'next', called from here
function next(v, i) { return v[i + 1]; }
function (prices) { return next(prices, this.thread.x); }
