// case: a record is a reference
// output: 2
// expect: result [[11, 11, 1], [12, 12, 2]]
function push(p, by) { p.at.x += by; }
function kernel() {
  const p = {at: {x: this.thread.x + 1, y: 0}, mass: 2}, same = p, copy = {...p.at};
  push(same, 10);
  return [p.at.x, same.at.x, copy.x];
}

// case: which record is changed depends on the cell
// output: 3
// expect: result [[5, 2], [1, 6], [5, 2]]
function () {
  const a = {v: 1}, b = {v: 2}, chosen = this.thread.x & 1 ? b : a;
  chosen.v += 4;
  return [a.v, b.v];
}

// case: a record carried round a loop
// output: 3
// expect: result [1, 2, 5]
function step({a, b}) { return {a: b, b: a + b}; }
function kernel() {
  let state = {a: 1, b: 1};
  for (let i = 0; i < 2 * this.thread.x; i++) state = step(state);
  return state.a;
}

// case: records in a local array, picked by a subscript
// output: 3
// argument: int32 [2, 0, 1]
// expect: result [[10, 20, 33], [11, 20, 30], [10, 22, 30]]
function (pick) {
  const all = [{k: 1, v: 10}, {k: 2, v: 20}, {k: 3, v: 30}], one = all[pick[this.thread.x]];
  one.v += one.k;
  return all.map(({v}) => v);
}

// case: the rest of a record
// output: 1
// expect: result [[1, 7, 3]]
function () {
  const {a, ...others} = {a: 1, b: 2, c: 3}, merged = {...others, b: 7};
  return [a, merged.b, merged.c];
}

// case: each key is an output
// output: 3
// argument: [1.5, -2, 4]
// type: sign int8
// reduce: total sum
// expect: sign [1, -1, 1]
// expect: total 3.5
// expect: pair [[0, 1.5], [1, -2], [2, 4]]
function (a) {
  const {x} = this.thread, total = a[x];
  if (total < 0) return {pair: [x, total], total, sign: -1};
  return {sign: 1, total, pair: [x, total]};
}

// case: a setting for a key that is not returned
// output: 1
// type: mass int32
// error: no output 'mass'; it has 'speed'
function () { const mass = 2; return {speed: 1 / mass}; }

// case: a setting for the result of a kernel that returns a record
// output: 1
// reduce: result sum
// error: no output 'result'; it has 'a', 'b'
function () { return {a: 1, b: 2}; }

// case: a key that a sub-kernel has too
// output: 1
// map: twice twice
// error: with the key 'twice', which a sub-kernel has too
function twice(v) { return 2 * v; }
function kernel() { return {twice: twice(1)}; }

// case: a record within an output
// output: 1
// error: record
function () { return {inner: {a: 1, b: 2}}; }

// case: a member that is not there
// output: 1
// error: 'z'
function () { const p = {x: 1, y: 2}; return p.z; }

// case: complex elements in and out
// output: 2
// argument: complex64 [[1, 2], [3, -4]]
// expect: result [[-3, 4], [-7, -24]]
function (z) { const v = z[this.thread.x]; return Complex.mul(v, v); }

// case: an element is a copy
// output: 1
// argument: complex128 [[1, 2]]
// expect: result [[9, 1]]
function (z) { const v = z[0]; v.re = 9; return [v.re, z[0].re]; }

// case: complex functions on their cuts
// output: 1
// precision: double
// tolerance: 1e-14
// expect: result [[[0, 2], [0, -2], [0, 3.141592653589793], [-1, 0], [0.44, 0.08]]]
function () {
  return [Complex.sqrt(-4), Complex.sqrt({re: -4, im: -0}), Complex.log(-1), Complex.polar(1, Math.PI),
          Complex.div({re: 1, im: 2}, {re: 3, im: 4})];
}

// case: a real number in a complex output
// output: 2
// type: result complex128
// reduce: result sum
// expect: result [3, 2]
function () { return this.thread.x ? {im: 2, re: 1} : 2; }

// case: complex numbers in a real output
// output: 1
// type: result float32
// error: complex numbers, which float32 cannot hold
function () { return {re: 1, im: 2}; }

// case: a source's own Complex hides the global
// output: 1
// expect: result [4]
function Complex(v) { return v + 1; }
function kernel() { return Complex(3); }

// case: a row of complex numbers is returned
// output: 2
// argument: complex64 [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]
// expect: result [[[1, 2], [3, 4]], [[5, 6], [7, 8]]]
function (z) { return z[this.thread.x]; }

// case: a complex element that is read as flat data is spread
// output: 2
// argument: complex64 [[[[1, 2]]], [[[3, 4]]]]
// expect: result [[1, 0], [3, 0]]
function (z) { return {...z[this.thread.x], im: 0}; }

// case: a loop replaces a member, and changes the new one
// output: 2
// expect: result [[1, 0], [2, 0]]
function moved(p, by) { return {x: p.x + by}; }
function kernel() {
  const body = {at: {x: 0}};
  let before = body.at;
  for (let i = 0; i < 5; i++) {
    before = body.at;
    body.at = moved(body.at, this.thread.x + 1);
    if (body.at.x > 3) body.at.x = 0;
  }
  return [body.at.x, before.x];
}

// case: a loop replaces the records of a short array without end
// output: 2
// expect: result [[2, 0, 2], [2, 2, 0]]
function () {
  const all = Array.from({length: 3}, (_, i) => ({x: i, v: this.thread.x + 1}));
  for (let step = 0; step < 9; step++)
    for (let i = 0; i < 3; i++) {
      all[i].x += all[i].v;
      if (all[i].x > 3) all[i] = {x: 0, v: 2};
    }
  return all.map(p => p.x);
}

// case: a loop makes more records than a long array holds
// output: 1
// error: more than the 20 arrays or records
function () {
  const all = Array(20);
  for (let i = 0; i < 30; i++) { all[i % 20] = {x: i}; all[i % 20].x++; }
  return all[3].x;
}

// case: records are identical only to themselves
// output: 3
// expect: result [[0, 1, 0], [1, 2, 0], [2, 3, 0]]
function () {
  const all = [{v: 1}, {v: 1}, {v: 1}];
  let now = {v: 1}, kept = 0;
  for (let i = 0; i < 4; i++) {
    const old = now;
    if (i > this.thread.x) now = {v: 1};
    kept += old === now;
  }
  return [all.indexOf(all[this.thread.x]), kept, now === 1];
}

// case: complex numbers are not compared
// output: 1
// error: is a complex number
function () { return Complex.neg(1) === Complex.neg(1); }

// case: a method in a record
// output: 1
// error: methods are not supported
function () { return {twice(v) { return 2 * v; }}.twice(1); }

// case: a record that a loop made is changed before it makes the next
// output: 1
// expect: result [10]
function () {
  const v = {z: {n: 2}}, w = {z: {n: 2}}, counted = [{z: {n: 2}}], reset = [v];
  for (let i = -2; i < 4; i++) {
    counted[0].z.n += 1;
    if (i > 0) reset[0] = w;
    counted[0] = v;
    reset[0].z = {n: 7};
  }
  return v.z.n;
}
