// case: rounding
// output: 6
// argument: [2.5, -2.5, -0.75, 0.5, NaN, Infinity]
// expect: result [[2, 3, 2, 3, 1, 2.5], [-3, -2, -2, -2, -1, 2.5], [-1, 0, 0, -1, -1, 0.75],
//     [0, 1, 0, 1, 1, 0.5], [NaN, NaN, NaN, NaN, NaN, NaN],
//     [Infinity, Infinity, Infinity, Infinity, 1, Infinity]]
function (a) {
    const v = a[this.thread.x];
    return [Math.floor(v), Math.ceil(v), Math.trunc(v), Math.round(v), Math.sign(v), Math.abs(v)];
}

// case: min and max take any number of arguments
// output: 3
// argument: [1.5, NaN, -4]
// expect: result [[Infinity, -Infinity, 1.5, 0, 1.5, -1], [Infinity, -Infinity, NaN, NaN, NaN, 0],
//     [Infinity, -Infinity, -4, -4, 0, 1]]
function (a) {
    const v = a[this.thread.x];
    return [Math.min(), Math.max(), Math.max(v), Math.min(v, 1, this.thread.x), Math.max(0, v, -1), Math.sign(this.thread.x - 1)];
}

// case: powers and logarithms
// output: 3
// argument: [0.5, 2, 7]
// tolerance: 2e-6
// expect: result [[0.70710677, 0.7937005, 1.6487212, 0.6487213, -0.6931472, -1, -0.30103, 0.4054651,
//     0.35355338, 3.640055], [1.4142135, 1.2599211, 7.389056, 6.389056, 0.6931472, 1, 0.30103, 1.0986123,
//     2.828427, 4.1231055], [2.6457512, 1.9129312, 1096.6332, 1095.6332, 1.9459101, 2.807355, 0.845098,
//     2.0794415, 18.52026, 7.8740077]]
function (a) {
    const v = a[this.thread.x];
    return [Math.sqrt(v), Math.cbrt(v), Math.exp(v), Math.expm1(v), Math.log(v), Math.log2(v), Math.log10(v),
            Math.log1p(v), Math.pow(v, 1.5), Math.hypot(v, 2, 3)];
}

// case: circular and hyperbolic functions
// output: 3
// argument: [0.125, -0.5, 0.75]
// tolerance: 2e-6
// expect: result [[0.12467473, 0.9921977, 0.12565513, 0.12532783, 1.4454685, 0.124354996, 3.0791738,
//     0.12532577, 1.0078226, 0.124353, 0.12467675, 1.3862944, 0.12565722],
//     [-0.47942555, 0.87758255, -0.5463025, -0.5235988, 2.0943952, -0.4636476, -2.896614, -0.5210953,
//     1.127626, -0.46211717, -0.4812118, 0.9624236, -0.54930615],
//     [0.6816388, 0.73168886, 0.93159646, 0.8480621, 0.7227343, 0.6435011, 2.782822, 0.8223167, 1.2946833,
//     0.63514894, 0.6931472, 1.669919, 0.97295505]]
function (a) {
    const v = a[this.thread.x];
    return [Math.sin(v), Math.cos(v), Math.tan(v), Math.asin(v), Math.acos(v), Math.atan(v), Math.atan2(v, -2),
            Math.sinh(v), Math.cosh(v), Math.tanh(v), Math.asinh(v), Math.acosh(v + 2), Math.atanh(v)];
}

// case: constant arguments give what others do
// output: 1
// precision: double
// tolerance: 1e-15
// expect: result [[-2, 0, NaN, NaN, NaN, -Infinity, 32, 131073, -1, 2.718281828459045, 0.7071067811865476]]
function () {
    return [Math.round(-2.5), Math.round(0.49999999999999994), Math.pow(1, Infinity), Math.min(1, NaN), Math.sqrt(),
            1 / Math.min(0, -0), Math.clz32(0), Math.imul(65537, 65537), Math.cos(Math.PI), Math.E, Math.SQRT1_2];
}

// case: integer functions
// output: 3
// argument: uint32 [1, 4000000000, 70000]
// type: result int64
// expect: result [[31, -1640531535, 16777216], [0, 369010688, 4016777216], [15, 1628110448, 16847216]]
function (a) {
    const v = a[this.thread.x];
    return [Math.clz32(v), Math.imul(v, 0x9e3779b1), Math.fround(v + 16777216)];
}

// case: each draw is new and within range
// output: 3
// expect: result [50, 50, 50]
function () {
    let last = -1, good = 0;
    for (let i = 0; i < 50; i++) {
        const r = Math.random();
        good += r >= 0 && r < 1 && r !== last;
        last = r;
    }
    return good;
}
