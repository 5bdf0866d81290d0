// case: numbers in every spelling
// output: 1
// precision: double
// expect: result [[255, 15, 5, 15, 89, 1000.5, 5, 0.5, Infinity, 5e-324, 9007199254740992,
//     123456789.12345679]]
function () {
    return [0xFf, 0o17, 0b101, 017, 089, 1_000.5, .5e1, 5.e-1, 1e400, 4.9e-324, 0x20000000000001, 123456789.123456789];
}

// case: semicolons are optional
// output: 2
// expect: result [7, NaN]
function () {
    let a = this.thread.x, b = 1
    a
    ++b
    do a++; while (a < 3) b *= 2
    const c = a
        + b
    if (this.thread.x) return
    return c
}

// case: minified
// output: 4
// argument: [3, -1, 4, 1.5]
// expect: result [3.75, 3.75, 3, 1.5]
function(t){for(var r,n=0,e=!1,i=t.length;i--;)(r=t[i])>this.thread.x?(n+=r,e=!0):r<0&&n--;return r=[n,e?.5:1/0],r[0]*r[1]}

// case: a minifier gives one variable several types
// output: 2
// argument: [[1, 2], [3, 4]]
// expect: result [3, 5]
function(t){var r,n=0;for(r=0;r<2;r++)n+=r;if(this.thread.x)r=t[1],n+=r[0];else r=function(t){return 2*t},n=r(n);return r=n+1,r}

// case: Babel's loops and aliases
// output: 3
// argument: [2, 4, 6]
// expect: result [468, 360, 180]
"use strict";
var SCALE = 2;
var kernel = function kernel(values) {
    var _this = this, _this$thread = this.thread, x = _this$thread.x, total = 0;
    var _loop = function _loop(i) {
        var term = function term() { return values[i] * _this.output.x; };
        if (i === x) return 1;
        total += Math.pow(term(), SCALE);
    };
    for (var i = 0; i < values.length; i++) {
        if (_loop(i)) continue;
    }
    return total;
};

// case: TypeScript's temporaries
// output: 3
// expect: result [[3, 10], [6, 21], [9, 32]]
function kernel() {
    var _a;
    var a = 0, b = 1;
    for (var _i = 0, _b = [1, 2, 3]; _i < _b.length; _i++) {
        var step = _b[_i];
        _a = [b, a + b * step + this.thread.x], a = _a[0], b = _a[1];
    }
    return [a, b];
}

// case: names from other alphabets and other languages
// output: 2
// expect: result [25, 27]
function () {
    const θ = 2, 速度 = this.thread.x, \u03BB = 3, float = 4, __kernel = 5, of = 6, $ = 7;
    return θ * 速度 + λ + float + __kernel + of + $;
}
