// case: a missing return fills the axes with NaN
// output: 3
// expect: result [[[NaN, NaN], [NaN, NaN]], [[1, 2], [3, 4]], [[NaN, NaN], [NaN, NaN]]]
function () {
    if (this.thread.x === 1) return [[1, 2], [3, 4]];
    if (this.thread.x === 2) return NaN;
}

// case: integer outputs truncate and wrap
// output: 4
// argument: [-1.5, 257.9, NaN, 40000]
// map: short same
// map: flag same
// type: result uint8
// type: short int16
// type: flag bool
// expect: result [255, 1, 0, 64]
// expect: short [-1, 257, 0, -25536]
// expect: flag [1, 1, 0, 1]
function same(v) { return v; }
function (a) { return same(a[this.thread.x]); }

// case: the last call of a sub-kernel wins
// output: 4
// map: last note
// expect: result [1, 1, 1, 1]
// expect: last [0, 0.5, 1.5, -2]
function note(v) {
    if (v > 1) return -v;
    return v + 0.5;
}
function () {
    for (let i = 0; i < this.thread.x; i++) note(i);
    return 1;
}

// case: a sub-output is a copy of the array as it was returned
// output: 2
// map: made make
// alias: create make
// expect: result [[50, 1], [50, 2]]
// expect: made [[0, 1], [1, 2]]
function make(v) { return [v, v + 1]; }
function () {
    const pair = create(this.thread.x);
    pair[0] = 50;
    return pair;
}

// case: a sub-output can be long
// output: 2
// map: ramp ramp
// expect: result [0, 6]
// expect: ramp [[0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0],
//     [0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34]]
function ramp(step) {
    const values = Array(18).fill(0);
    for (let i = 0; i < 18; i++) values[i] = i * step;
    return values;
}
function () {
    let total = 0;
    for (let i = 0; i < this.thread.x * 2; i++) total += ramp(i + 1).fill(1, 3)[2];
    return total;
}

// case: reductions skip cells that make no call
// output: 6
// map: low odd
// reduce: result sum
// reduce: low min
// expect: result [15, 6]
// expect: low 11
function odd(v) { return v; }
function () {
    if (this.thread.x % 2) odd(this.thread.x + 10);
    return [this.thread.x, 1];
}

// case: a cell is converted before it is reduced
// output: 4
// type: result int8
// reduce: result max
// expect: result 120
function () { return 100 + this.thread.x * 20; }

// case: bins
// output: 8
// argument: [0, 1.5, 2, -1, 3, NaN, 1, 0]
// map: bin bin
// bins: bin 3
// reduce: result sum
// expect: result [[1, 0], [2, 7], [1, 2]]
function bin(v) { return v; }
function (a) {
    if (this.thread.x < 7) bin(a[this.thread.x]);
    return [1, this.thread.x];
}

// case: colours are clamped and rounded
// output: 3 2
// graphical: true
// expect: result [[[0, 64, 0, 255], [255, 64, 0, 255], [0, 0, 0, 0]], [[0, 255, 191, 26],
//     [255, 64, 0, 255], [0, 0, 0, 0]]]
function () {
    if (this.thread.x < 2) this.color(this.thread.x * 2 - 0.5, 0.25, NaN);
    if (this.thread.y && !this.thread.x) this.color(0, 1, 0.75, 0.1);
}

// case: pixels have members, and are copies
// output: 2 1
// argument: image [[[255, 0, 51, 255], [10, 20, 30, 40]]]
// graphical: true
// expect: result [[[0, 255, 51, 255], [245, 10, 30, 40]]]
function (image) {
    const pixel = image[this.thread.y][this.thread.x], { b, a } = pixel;
    pixel[0] = 1 - pixel.r;
    this.color(pixel[0], image[0][this.thread.x].r, b, a);
}

// case: a whole argument of three axes is returned
// output: 1
// argument: [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]
// expect: result [[[[1, 2], [3, 4]], [[5, 6], [7, 8]]]]
function (a) { return a; }
