// case: a misspelt variable
// output: 2
// error: 3:12: error: unknown name 'lenght'; did you mean 'length'?
function () {
    const length = 2;
    return lenght;
}

// case: a misspelt name in a branch that never runs
// output: 2
// error: unknown name 'nowhere'
function () { return false ? nowhere : 1; }

// case: a Math function without Math
// output: 2
// error: did you mean 'Math.sqrt'?
function () { return sqrt(2); }

// case: a constant without this.constants
// output: 2
// constant: size 3
// error: did you mean 'this.constants.size'?
function () { return size; }

// case: a misspelt constant
// output: 2
// constant: width 3
// error: unknown constant 'widht'
// error: did you mean 'width'?
function () { return this.constants.widht; }

// case: a misspelt member of this
// output: 2
// error: 'this' has no member 'threads'; did you mean 'thread'?
function () { return this.threads.x; }

// case: a misspelt member of Math
// output: 2
// error: did you mean 'PI'?
function () { return Math.pi; }

// case: a misspelt length
// output: 2
// argument: [1]
// error: did you mean 'length'?
function (a) { return a.lenght; }

// case: a thread without an axis
// output: 2
// error: add .x, .y or .z
function () { return this.thread + 1; }

// case: a forgotten subscript
// output: 2
// argument: [[1]]
// error: is a subscript missing? 'grid' takes 2, but has 1 here
function (grid) { return grid[0] * 2; }

// case: a local array as a number
// output: 2
// error: 'pair' is an array, but is used as a number
function () { const pair = [1, 2]; return Math.abs(pair); }

// case: a subscript too many
// output: 2
// argument: [1]
// error: this element of 'a' is a number, not an array
function (a) { return a[0][0]; }

// case: a boolean as a subscript
// output: 2
// argument: [1, 2]
// error: a boolean is no subscript
function (a) { return a[this.thread.x > 0]; }

// case: round brackets on an array
// output: 2
// argument: [1]
// error: square brackets
function (a) { return a(0); }

// case: a fault in a helper shows the calls
// output: 2
// error: 1:29: error: 'v' is a number
// error: 2:28: note: in 'inner', called from here
// error: 3:22: note: in 'outer', called from here
function inner(v) { return v[0]; }
function outer(v) { return inner(v); }
function () { return outer(1); }

// case: recursion
// output: 2
// error: recursion is not supported
function down(n) { return n > 0 ? down(n - 1) : 0; }
function () { return down(2); }

// case: recursion through an argument
// output: 2
// error: recursion is not supported
function () { const again = f => f(f); return again(again); }

// case: a function chosen at run time
// output: 2
// error: cannot be chosen at run time
function () { return [Math.sin, Math.cos][this.thread.x](1); }

// case: a write to an argument
// output: 2
// argument: [[1]]
// error: cannot write to 'm': arguments and constants are read-only
function (m) { const row = m[0]; row.fill(0); return 0; }

// case: a write to a top-level table
// output: 2
// error: an array from outside the kernel is read-only
const TABLE = [1, 2];
function () { return TABLE[0]++; }

// case: a write to a top-level variable
// output: 2
// error: cannot assign to 'calls', which is outside the kernel
let calls = 0;
function () { return ++calls; }

// case: state that a top-level closure keeps
// output: 2
// error: cannot assign to 'n', which is outside the kernel
const next = (() => { let n = 0; return () => n++; })();
function () { return next(); }

// case: a draw outside the kernel
// output: 2
// error: Math.random() belongs to a cell
const NOISE = Math.random();
function () { return NOISE; }

// case: a write to a constant
// output: 2
// error: cannot assign to 'n', which is a constant
function () { for (const n of [1]) n++; return 0; }

// case: a write to a member
// output: 2
// error: only a record's members can change
function () { this.thread.x = 0; return 0; }

// case: a use before the declaration
// output: 2
// error: 'n' is used before its declaration
function () { const get = () => n; get(); const n = 1; return n; }

// case: a second declaration
// output: 2
// error: 'n' is already declared
function () { let n; { var n; } }

// case: a comparison with undefined
// output: 2
// argument: [1]
// error: a comparison with undefined
function (a) { return a[5] === void 0; }

// case: a length that differs between cells
// output: 2
// error: must be the same for every cell
function () { let n = 1; for (let i = 0; i < this.thread.x; i++) n++; return Array(n).length; }

// case: a length with a fraction
// output: 2
// error: must be a whole number
function () { return Array(2.5).length; }

// case: an array that nests itself
// output: 2
// error: nested too deeply
function () { let a = [0]; for (let i = 0; i < this.thread.x; i++) a = [a]; return 0; }

// case: rows that outlive the array that keeps them
// output: 2
// error: use one flat array instead
function () {
    let m = [[0], [0]];
    for (let i = 0; i < this.thread.x; i++) {
        const next = [[1], [2]];
        next[0] = next[1];
        next[0][0] += m[0][0];
        m = next;
    }
    return m;
}

// case: returns of different shapes
// output: 2
// error: returns values that differ in shape
function () { return this.thread.x ? [1, 2] : 3; }

// case: a returned function
// output: 2
// error: returns a function or an object
function () { return Math.sin; }

// case: a colour without graphics
// output: 2
// error: only in a graphical kernel
function () { this.color(1, 1, 1); }

// case: too many arguments
// output: 2
// argument: 1
// argument: 2
// error: the kernel takes 1 argument, but was given 2
function (a) { return a; }

// case: too few arguments
// output: 2
// error: 1:11: error: the kernel takes at least 1 argument, but was given 0
function (a, b = 1) { return a + b; }

// case: an unknown sub-kernel
// output: 2
// map: sum addd
// error: no top-level function is called 'addd'; did you mean 'add'?
function add(a, b) { return a + b; }
function () { return add(1, 2); }

// case: an alias of nothing
// output: 2
// alias: plus sum
// error: the alias 'plus' is for an unknown function, 'sum'
function () { return 1; }

// case: no clear kernel
// output: 2
// error: nothing calls 'one' or 'two'
function one() { return 1; }
function two() { return 2; }

// case: a statement outside a function
// output: 2
// error: only functions and constants can stand outside a function
run();

// case: a string
// output: 2
// error: 1:22: error: strings are not supported
function () { return 'a'.length; }

// case: a method
// output: 2
// argument: [1]
// error: the member 'filter'
function (a) { return a.filter(v => v); }

// case: typeof
// output: 2
// error: 'typeof' is not supported
function () { return typeof 1; }

// case: for-in
// output: 2
// argument: [1]
// error: 'in' is not supported
function (a) { for (let i in a); }

// case: a sign before a power
// output: 2
// error: needs parentheses
function () { return -2 ** 2; }

// case: a suffix from C
// output: 2
// error: a number cannot have a suffix
function () { return 1.0f; }

// case: a minus sign from a paper
// output: 2
// error: 1:24: error: unexpected character U+2212
function () { return 2 − 1; }

// case: a brace that is never closed
// output: 2
// error: 1:13: error: this '{' is never closed
function () { if (1) { return 1; }

// case: continue to a block
// output: 2
// error: 'continue' needs the label of a loop
function () { for (;;) block: { continue block; } }

// case: a jump out of a function
// output: 2
// error: 'break' is not inside a loop
function () { for (;;) (() => { break; })(); }

// case: the return that differs is the one reported
// output: 2
// error: return 3;
function () {
    if (this.thread.x) return [1, 2];
    return 3;
}

// case: a parameter's type
// output: 1
// error: TypeScript
function (a: number) { return a; }

// case: a result's type
// output: 1
// error: TypeScript
function (): number { return 1; }

// case: a variable's type
// output: 1
// error: TypeScript
function () { let s: number = 0; return s; }

// case: an arrow function's types
// output: 1
// error: TypeScript
(a: number): number => a

// case: the type of this
// output: 1
// error: TypeScript
function (this: IKernelFunctionThis) { return 1; }

// case: an arrow function's result type
// output: 1
// error: TypeScript
(): number => 1

// case: a forgotten question mark is no type
// output: 1
// error: expected ')'
function () { return (this.thread.x > 0 : 1); }

// case: a cast
// output: 1
// error: TypeScript
function () { return this.thread.x as number; }
