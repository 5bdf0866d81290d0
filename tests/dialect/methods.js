// case: map, reduce and forEach on a view
// output: 2
// argument: [[1, 2, 3], [4, 5, 6]]
// expect: result [[8, 6, 3], [17, 120, 3]]
function (a) {
  const row = a[this.thread.x];
  let calls = 0;
  row.forEach(() => { calls++; });
  return [row.map((v, i) => v * i).reduce((s, v) => s + v, 0), row.reduce((p, v) => p * v), calls];
}

// case: searches treat NaN as JavaScript does
// output: 1
// argument: [3, nan, 5, 5]
// expect: result [[2, -1, 1, 0, 1, -1, 1, 0]]
function (a) {
  return [a.indexOf(5), a.indexOf(NaN), a.includes(NaN), a.includes(4), a.findIndex(v => isNaN(v)),
          a.findIndex(v => v > 9), a.some(v => v > 4), a.every(v => v > 2)];
}

// case: some and every stop early
// output: 2
// argument: [1, 2, 3, 4]
// expect: result [[1, 1], [2, 2]]
function (a) {
  let first = 0, second = 0;
  a.some(v => { first++; return v > this.thread.x; });
  a.every(v => { second++; return v <= this.thread.x; });
  return [first, second];
}

// case: a window that slides
// output: 3
// argument: [5, 1, 4, 2, 8]
// expect: result [[4, 8, 5], [2, 2, 1], [4, 4, 4]]
function (a) {
  const {x} = this.thread, window = a.slice(x, x + 3);
  return [window.sort((p, q) => p - q)[1], a.at(-1 - x), a[x]];
}

// case: a slice whose length differs between cells
// output: 3
// argument: [5, 1, 4]
// error: same for every cell
function (a) { return a.slice(0, this.thread.x)[0]; }

// case: sort is stable, and reverse is in place
// output: 1
// argument: [2, 1, 2, 1]
// expect: result [[2, 0, 3, 1]]
function (keys) {
  const order = Array.from({length: 4}, (_, i) => i);
  order.sort((i, j) => keys[i] - keys[j]);
  order.reverse();
  return order;
}

// case: a typed array sorts as numbers, with NaN last
// output: 1
// argument: [10, nan, 9, -1]
// expect: result [[-1, 9, 10, nan]]
function (a) { return new Float32Array([a[0], a[1], a[2], a[3]]).sort(); }

// case: rest parameters
// output: 2
// expect: result [6, 12]
function scaled(by, ...terms) { return by * terms.reduce((s, v) => s + v, 0); }
function kernel() { return scaled(this.thread.x + 1, 1, 2, 3) + scaled(5); }

// case: tests of numbers
// output: 4
// argument: [2, 2.5, inf, nan]
// expect: result [[0, 1, 1], [0, 1, 0], [0, 0, 0], [1, 0, 0]]
function (a) { const v = a[this.thread.x]; return [Number.isNaN(v), isFinite(v), Number.isInteger(v)]; }

// case: error and gamma functions
// output: 2
// argument: float64 [0.5, 5]
// tolerance: 1e-13
// expect: result [[0.5204998778130465, 0.4795001221869535, 1.7724538509055159, 0.5723649429247004],
//   [0.9999999999984626, 1.5374597944280349e-12, 24, 3.178053830347945]]
function (a) { const v = a[this.thread.x]; return [Math.erf(v), Math.erfc(v), Math.gamma(v), Math.lgamma(v)]; }

// case: a store to float16 rounds once, to even
// output: 5
// argument: float64 [2049, 2051, 2049.0000001, 65520, 3e-8]
// type: result float16
// expect: result [2048, 2052, 2050, inf, 5.9604644775390625e-8]
function (a) { return a[this.thread.x]; }

// case: a sum of float16 is rounded at the end
// output: 3000
// argument: float16 [1]
// type: result float16
// reduce: result sum
// expect: result 3000
function (a) { return a[0]; }

// case: uint64 above the signed range
// output: 2
// argument: uint64 [18446744073709549568, 3]
// precision: double
// type: result uint64
// reduce: result max
// expect: result 18446744073709549568
function (a) { return a[this.thread.x]; }

// case: a member of Math is a callback
// output: 1
// argument: [-2, 3]
// expect: result [[2, 3]]
function (a) { return a.map(Math.abs); }

// case: a loop replaces a matrix with its product
// output: 2
// argument: [[1, 1], [1, 0]]
// expect: result [[[3, 2], [2, 1]], [[5, 3], [3, 2]]]
function times(a, b) { return a.map(row => b[0].map((_, j) => row.reduce((s, v, k) => s + v * b[k][j], 0))); }
function kernel(m) {
  let power = m;
  for (let i = 0; i < 2 + this.thread.x; i++) power = times(power, m);
  return power;
}

// case: a typed array's copy has its type
// output: 1
// expect: result [[66, -84]]
function () { const t = new Int8Array([1, 2]).map(v => v * 100); t[0] = 300.5; return t.map(v => v * 1.5); }

// case: a copy of an array whose type depends on the cell
// output: 2
// error: type depends on the cell
function () { return (this.thread.x ? new Int32Array([1, 3]) : [1, 3]).map(v => v / 2); }

// case: a row that a method gives is blamed on its call
// output: 1
// argument: [[1, 2]]
// error: :1:25: error: subscript 4 of 'a'
function (a) { return a.at(4); }

// case: whether a large quotient is whole
// output: 2
// precision: single
// expect: result [1, 0]
function () { return Number.isInteger((2 ** 25 + 2 + this.thread.x) / 2); }
