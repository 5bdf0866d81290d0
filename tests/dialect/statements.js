// case: guard clauses
// output: 20
// expect: result [5, 0.5, -2, 6, 1, 2, 3, 4, 6, 7, 8, 5.5, 9, 10, NaN, 38.5, 41, 43.5, 46, 48.5]
function () {
    const x = this.thread.x;
    if (x === 0) return 5;
    if (x === 1) return 0.5;
    if (x === 2) return -2;
    let v = x * 2;
    if (x === 3) return v; if (x === 4) return 1; if (x === 5) return 2; if (x === 6) return 3;
    if (x === 7) return 4; if (x === 8) return 6; if (x === 9) return 7; if (x === 10) return 8;
    const w = v++ / 4;
    if (x === 11) return w; if (x === 12) return 9; if (x === 13) return 10; if (x === 14) return;
    return v + w;
}

// case: break and continue in one loop
// output: 6
// expect: result [[2, 3], [5, 5], [5, 5], [10, 6], [16, 8], [16, 8]]
function () {
    let sum = 0, i;
    for (i = 0; i < 9; i++) {
        if (i % 3 === 1) continue;
        if (i > this.thread.x + 2) break;
        sum += i;
    }
    return [sum, i];
}

// case: labels reach outer loops and blocks
// output: 5
// expect: result [0, 4, 8, 110, 208]
function () {
    let n = 0;
    outer: for (let i = 0; i < 4; i++) {
        inner: {
            for (let j = 0; j < 4; j++) {
                if (j === this.thread.x) continue outer;
                if (i + j === 5) break outer;
                if (j > i + 1) break inner;
                n++;
            }
            n += 10;
        }
        n += 100;
    }
    return n;
}

// case: a do loop runs once, and continue goes to its test
// output: 4
// expect: result [[1, 0], [2, 1], [4, 4], [6, 9]]
function () {
    let i = 0, odd = 0;
    do {
        if (i % 2 === 0) continue;
        odd += i;
    } while (++i < this.thread.x * 2);
    return [i, odd];
}

// case: a return leaves an endless loop
// output: 4
// expect: result [[0, 0], [4, 6], [5, 5], [6, 6]]
function root(n) {
    for (let i = 0; ; i++) if (i * i >= n) return [i, i * i - n];
}
function () { return root(this.thread.x * 10); }

// case: a loop whose body always leaves
// output: 3
// argument: [4, 5]
// expect: result [4, 14, 14]
function first(a) { for (const v of a) return v; }
function (a) {
    let n = 0;
    while (n < this.thread.x) { n += 10; break; }
    return n + first(a);
}

// case: switch falls through, with the default anywhere
// output: 6
// expect: result [4, 24, 0, 16, 7, 6]
function () {
    let n = 0;
    switch (this.thread.x) {
        case 4: n += 1;
        default: n += 2;
        case 0: n += 4; break;
        case 1:
        case 2: if (this.thread.x === 2) break; n += 8;
        case 3: n += 16;
    }
    return n;
}

// case: switch tests stop at the first match
// output: 4
// expect: result [1, 20, 200, 200]
function () {
    let tried = 0;
    switch (this.thread.x) {
        case tried++: return tried;
        case tried++: return 10 * tried;
        case true: return -1;
        default: return 100 * tried;
    }
}

// case: a long switch
// output: 42
// expect: result [0, 7, 3, 10, 6, 2, 9, 5, 1, 8, 4, 0, 7, 3, 10, 6, 2, 9, 5, 1, 8, 4, 0, 7, 3, 10, 6, 2, 9,
//     5, 1, 8, 4, 0, 7, 3, 10, 6, 2, 9, 0.5, 0.5]
function () {
    let v = -1;
    switch (this.thread.x) {
        case 0: v = 0; break; case 1: v = 7; break; case 2: v = 3; break; case 3: v = 10; break;
        case 4: v = 6; break; case 5: v = 2; break; case 6: v = 9; break; case 7: v = 5; break;
        case 8: v = 1; break; case 9: v = 8; break; case 10: v = 4; break; case 11: v = 0; break;
        case 12: v = 7; break; case 13: v = 3; break; case 14: v = 10; break; case 15: v = 6; break;
        case 16: v = 2; break; case 17: v = 9; break; case 18: v = 5; break; case 19: v = 1; break;
        case 20: v = 8; break; case 21: v = 4; break; case 22: v = 0; break; case 23: v = 7; break;
        case 24: v = 3; break; case 25: v = 10; break; case 26: v = 6; break; case 27: v = 2; break;
        case 28: v = 9; break; case 29: v = 5; break; case 30: v = 1; break; case 31: v = 8; break;
        case 32: v = 4; break; case 33: v = 0; break; case 34: v = 7; break; case 35: v = 3; break;
        case 36: v = 10; break; case 37: v = 6; break; case 38: v = 2; break; case 39: v = 9; break;
        default: v = 0.5;
    }
    return v;
}

// case: for-of takes rows, patterns and existing variables
// output: 2
// argument: [[1, 2], [3, 4], [5, 6]]
// expect: result [[51.5, 2, 3], [55.5, 4, 3]]
function (pairs) {
    let sum = 0, last;
    for (const [p, q] of pairs) sum += p * q;
    for (last of pairs[this.thread.x]) sum += last;
    for (var w of [0.5, true, 3]) sum += w;
    return [sum, last, w];
}

// case: var is hoisted and let is not
// output: 2
// expect: result [[NaN, 7, 1, 3, 0], [NaN, 7, 2, 3, 1]]
function () {
    const before = v;
    let w = 1;
    { var v = 7; let w = 2; w += v; }
    for (var i = 0; i < 3; i++) { var kept; let fresh; if (i === this.thread.x) kept = fresh = i; w += fresh || 0; }
    return [before, v, w, i, kept];
}

// case: destructuring with holes, defaults and a rest
// output: 2
// argument: [[1, 2, 3, 4], [5, 6, 7, 8]]
// expect: result [[1, 4, 2, 1, 2, NaN, 0, 0, 2, 1], [5, 8, 2, 5, 6, NaN, 1, 0, 2, 1]]
function (m) {
    const [a, , ...others] = m[this.thread.x], [b = 9, c = b + 1, d] = [a];
    const { thread: { x }, output: { x: width } } = this, { abs, PI } = Math;
    let y;
    ({ y } = this.thread);
    return [a, others[1], others.length, b, c, d, x, y, width, abs(-PI) > 3];
}

// case: a set maximum allows that many iterations
// output: 1
// max-iterations: 6
// expect: result [36]
function () {
    let n = 0;
    for (let i = 0; i < 6; i++) for (let j = 0; j < 6; j++) n++;
    return n;
}

// case: a set maximum applies to for-of
// output: 1
// max-iterations: 2
// argument: [1, 2, 3]
// error: 3:5: error: this loop did not end within the maximum of 2
function (a) {
    let n = 0;
    for (const v of a) n += v;
    return n;
}
