// case: any cell updates any element, any number of times
// output: 4
// argument: int32 [0, 2, 2, 1]
// scatter: rho 3 2
// expect: rho [[1, 4, 5], [-1, -1, -2]]
function (at) {
  const {x} = this.thread, row = this.scatter.rho[1];
  for (let i = 0; i <= x; i++) this.scatter.rho[0][at[x]]++;
  row[at[x]] -= 1;
}

// case: each term is converted to the scatter's type
// output: 4
// scatter: total 1
// type: total uint8
// expect: total [144]
// expect: result [0, 1, 2, 3]
function () { this.scatter.total[0] += 100.9; return this.thread.x; }

// case: what gets nothing holds its type's identity
// output: 3
// argument: [4, -2, 7]
// scatter: least 2
// scatter: most 2
// scatter: last 4
// type: most int16
// expect: least [-2, inf]
// expect: most [-32768, 7]
// expect: last [0, 4, -2, 7]
function (a) {
  const {x} = this.thread, {least, most, last} = this.scatter;
  least[0] = Math.min(least[0], a[x]);
  most[1] = Math.max(a[x], most[1]);
  last[x + 1] = a[x];
}

// case: subscripts follow the bounds of each scatter
// output: 5
// scatter: wrapped 3
// scatter: dropped 3
// bounds: wrap
// bounds-of: dropped zero
// expect: wrapped [2, 1, 2]
// expect: dropped [1, 1, 1]
function () { this.scatter.wrapped[this.thread.x - 1]++; this.scatter.dropped[this.thread.x - 1]++; }

// case: an update out of range
// output: 4
// scatter: rho 3
// error: subscript 3 of 'rho' is out of range (length 3), in cell x=3
function () { this.scatter.rho[this.thread.x] += 1; }

// case: a scatter cannot be read
// output: 1
// scatter: rho 3
// error: cannot be read
function () { return this.scatter.rho[0] + 1; }

// case: a scatter takes one kind of update
// output: 1
// scatter: rho 3
// error: one kind
function () { this.scatter.rho[0] += 1; this.scatter.rho[1] = 2; }

// case: a ruled-out minimum under another name
// output: 1
// scatter: least 1
// error: rule out every update of the scatter 'least'
function lower(grid, v) { grid[0] = Math.min(grid[0], v); }
function kernel() { if (this.output.x > 1) lower(this.scatter.least, 5); }

// case: a ruled-out sum beside a local maximum
// output: 1
// scatter: total 1
// expect: total [0]
function () {
  const top = [0];
  top[0] = Math.max(top[0], 3);
  if (this.output.x > 1) this.scatter.total[0] += top[0];
}

// case: a mirror goes on without end
// output: 10
// argument: [1, 2, 3]
// bounds: mirror
// expect: result [3, 3, 2, 1, 1, 2, 3, 3, 2, 1]
function (a) { return a[this.thread.x - 4]; }

// case: a channel wraps along x only
// output: 2 2
// argument: [[1, 2], [3, 4]]
// bounds: wrap zero
// expect: result [[4, 3], [0, 0]]
function (u) { return u[this.thread.y + 1][this.thread.x + 1]; }

// case: an error on one axis wins over a zero on another
// output: 1
// argument: [[1, 2], [3, 4]]
// bounds: error zero
// error: subscript 2 of 'u'
function (u) { return u[this.thread.x + 2][this.thread.x + 2]; }

// case: bounds for a name that the kernel lacks
// output: 1
// argument: [1]
// bounds-of: v wrap
// error: bounds are set for 'v'
function (u) { return u[0]; }

// case: the first best cell wins, and a NaN is best
// output: 3 2
// argument: [[3, 1, 1], [1, 9, 9]]
// reduce: least argmin
// reduce: most argmax
// reduce: odd argmin
// reduce: coarse argmax
// type: coarse int32
// expect: least 1
// expect: most 4
// expect: odd 4
// expect: coarse 0
function (a) {
  const v = a[this.thread.y][this.thread.x];
  return {least: v, most: v, odd: v > 5 ? NaN : -Infinity, coarse: v / 10};
}

// case: a bin with no cell gives -1
// output: 4
// argument: [5, 2, 3, 7]
// map: bin bin
// bins: bin 3
// reduce: result argmin
// expect: result [[2, 0], [1, 3], [-1, -1]]
function bin(v) { return v; }
function kernel(a) { bin(this.thread.x & 1); return [a[this.thread.x], -a[this.thread.x]]; }

// case: an update that the arguments rule out still decides the start
// output: 1
// argument: [1, 2]
// scatter: least 2
// expect: least [inf, inf]
function (a) {
  const {least} = this.scatter;
  if (a.length > 2) least[0] = Math.min(least[0], a[2]);
}

// case: a scatter is given a reduction
// output: 2
// scatter: rho 2
// reduce: rho argmin
// error: the scatter 'rho' cannot be reduced
function () { this.scatter.rho[this.thread.x] += 1.5; }
