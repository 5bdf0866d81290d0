// case: lines come in cell order, each after its cell
// output: 2 2
// argument: [0.1, 2]
// log: [x=0 y=0] v 0.1 | [x=1 y=0] v 2 | [x=1 y=0] [1, 2] {big: true} at 0! | [x=0 y=1] v 0.1 |
// expect: result [[0.1, 2], [0.1, 2]]
function (a) {
  const {x, y} = this.thread, v = a[x];
  console.log("v", v);
  if (v > 1) console.log([x, v], {big: v > 1}, `at ${y}!`);
  return v;
}

// case: a log that nobody hears
// output: 2
// expect: result [0, 1]
function () { console.log(this.thread.x); return this.thread.x; }

// case: text is never a format or code
// output: 1
// log: [x=0] %s %n */ "\ |
function () { console.log("%s %n */ \"\\"); return 0; }

// case: a failed run still gives its lines
// output: 1
// argument: [1]
// log: [x=0] reading 3
// error: subscript 3
function (a) { console.log("reading", this.thread.x + 3); return a[this.thread.x + 3]; }

// case: an assertion that fails
// output: 3
// argument: [1, -0.5, 2]
// error: negative mass -0.5, in cell x=1
function (a) { console.assert(a[this.thread.x] > 0, "negative mass", a[this.thread.x]); return 0; }

// case: a throw
// output: 3
// error: no root near 2, in cell x=2
function () { if (this.thread.x > 1) throw new Error(`no root near ${this.thread.x}`); return 0; }

// case: the trap names the operation that makes a NaN
// output: 3
// argument: [nan, 4, -1]
// trap-nan: true
// error: case:3:
// error: in cell x=2
function (a) {
  const v = a[this.thread.x] * 2;
  return Math.sqrt(v) + 1;
}

// case: the trap lets an old NaN by
// output: 2
// argument: [nan, 4]
// trap-nan: true
// expect: result [nan, 2]
function (a) { return Math.sqrt(a[this.thread.x]); }

// case: a row read as flat data
// output: 2
// argument: [[[1, 2], [3, 4]]]
// log: case:1:
// log: warning:
// expect: result [1, 2]
function (a) { return a[this.thread.x]; }

// case: large integers returned into float32
// output: 1
// argument: int32 [16777217]
// log: warning:
// expect: result [16777216]
function (a) { return a[0]; }

// case: what is meant gets no warning
// output: 4
// argument: int32 [[[1, 2], [3, 4]]]
// type: result int32
// log: none
// expect: result [1, 2, 3, 4]
function (a) { return a[this.thread.x]; }

// case: a whole argument of three axes is logged
// output: 1
// argument: [[[1, 2]], [[3, 4]]]
// log: [x=0] [[[1, 2]], [[3, 4]]]
function (a) { console.log(a); return 0; }

// case: a huge whole number is logged with the digits that single precision has
// output: 1
// precision: single
// log: [x=0] 1e+21 |
function () { console.log(1e21 * (this.thread.x + 1)); return 0; }
