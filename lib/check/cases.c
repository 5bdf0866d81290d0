/* Each case costs a driver a build or two, which is nearly all of the check's time. */
#include "check/cases.h"

#include <math.h>

#define COUNT_OF(list) (sizeof(list) / sizeof *(list))

/* clang-format off */
const schedule_case schedule_cases[] = {
    {"schedule: plain", "stencil", "plain", "plain"},
    {"schedule: vectors", "records", "lanes", "aligned vectors"},
    {"schedule: non-temporal stores", "line", "non-temporal", NULL},
    {"schedule: 16-bit lanes", "small integers", "16 lanes", NULL},
    {"schedule: neighbours that share loads", "filter", "y: 2 copies", "copies"},
    {"schedule: halo tiles", "filter with no border", NULL, "halo tiles"},
    {"schedule: sliding window", "stencil, aligned", NULL, "sliding window"},
    {"schedule: transposed tiles", "transpose", "y: 8 copies", "transposed tiles"},
    {"schedule: unrolled loop", "short rows", "loop unrolled", "loop unrolled"},
    {"schedule: packed panels", "product", "packed panels", NULL},
    {"schedule: local tiles", "product", NULL, "local tiles"},
    {"schedule: tiles of integer minima", "batched distances", "packed panels", "local tiles"},
    {"schedule: matrix units, double", "product of doubles", NULL, "matrix units"},
    {"schedule: matrix units, tf32", "fast product", NULL, "matrix units"},
    {"schedule: split loop", "row extremes", "split loop", "split loop"},
    {"schedule: loop in slices", "one long sum", "into scratch", "into scratch"},
    {"schedule: cells that part ways", "parting ways", "lanes", "tiles"},
    {"schedule: guarded gathers", "guarded gathers", "lanes", "tiles"},
    {"schedule: local arrays", "local array", "lanes", "tiles"},
    {"schedule: float16", "halves", "tiles", "tiles"},
    {"schedule: a cell that fails", "one bad cell", "tiles", "tiles"},
    {"schedule: failures deferred", "product, then a lookup", NULL, "failures deferred"},
    {"schedule: one cell", "one random number", "tiles", "tiles"},
    {"schedule: a long loop", "long loop", "plain", "plain"},
    {"reduction: sum", "dot product", "tiles", "tiles"},
    {"reduction: argmin", "argmin", "tiles", "tiles"},
    {"reduction: a few bins", "histogram", "tiles", "tiles"},
    {"reduction: bins of doubles", "weighted bins", "tiles", "tiles"},
    {"reduction: many bins", "many bins", "tiles", "tiles"},
    {"reduction: argmin in bins", "argmin in bins", "tiles", "tiles"},
    {"scatter: sums", "scatter", "tiles", "tiles"},
    {"scatter: stores", "scatter of stores", "tiles", "tiles"},
    {"scatter: a large grid", "large scatter", "tiles", "tiles"},
};

/* None is denormal in single precision. Small angles lie among huge ones, which spoil some drivers' vectors. */
static const double reals[] = {0, -0.0, 1, -1, 0.001, 0x1p24, 0.1, INFINITY, 0.5, -0.5, 0.49999997, -2.5, 3, -INFINITY,
                               6, 391, NAN, 2.5, -7.25, 3e9, 1e-9, -2147483904.0, 1e18};
static const double wholes[] = {0, 1, -1, 2, 3, -4, 7, 31, 33, -100, 65537, 16777217, 123456789, INT32_MAX, INT32_MIN};

#define OPERANDS(list) list, COUNT_OF(list)
#define ROUNDING {"a + b", "a * a - b * b", "a % b", "Math.round(a)", "Math.floor(a)", "Math.ceil(a)", "Math.trunc(a)", \
                  "Math.sign(a)", "Math.min(a, b)", "Math.max(a, b)", "a ? b : -b", "+(a < b)", "+(a !== b)", "a ** 1"}
#define DIVISION {"a / b", "Math.sqrt(a)", "1 / a", "a / 0", "a / 3"}
#define FUNCTIONS {"Math.sin(a)", "Math.cos(a)", "Math.tan(a)", "Math.exp(a)", "Math.log(a)", "Math.tanh(a)", \
                   "Math.atan2(a, b)", "a ** b"}

/* OpenCL allows pow() 16 ulps, and the other functions less. */
const arithmetic_case arithmetic_cases[] = {
    {"arithmetic: rounding, NaN and zeros", GPUCL_FLOAT32, GPUCL_FLOAT32, OPERANDS(reals), .expressions = ROUNDING},
    {"arithmetic: division and roots", GPUCL_FLOAT32, GPUCL_FLOAT32, OPERANDS(reals), DIVISION, .divides = true},
    {"arithmetic: Math functions", GPUCL_FLOAT32, GPUCL_FLOAT32, OPERANDS(reals), FUNCTIONS, .ulps = 16},
    {"arithmetic: double rounding, NaN and zeros", GPUCL_FLOAT64, GPUCL_FLOAT64, OPERANDS(reals), .expressions = ROUNDING},
    {"arithmetic: double division and roots", GPUCL_FLOAT64, GPUCL_FLOAT64, OPERANDS(reals), .expressions = DIVISION},
    {"arithmetic: double Math functions", GPUCL_FLOAT64, GPUCL_FLOAT64, OPERANDS(reals), FUNCTIONS, .ulps = 16},
    {"arithmetic: reals as integers", GPUCL_FLOAT32, GPUCL_INT64, OPERANDS(reals),
     .expressions = {"a | 0", "a >>> 0", "a << b", "Math.floor(a)", "+(Math.floor(a) === 16777217)", "Math.random() * 2 ** 24"}},
    {"arithmetic: integers", GPUCL_INT32, GPUCL_INT64, OPERANDS(wholes),
     {"a + b", "a * b", "a << b", "a >> b", "a >>> b", "Math.abs(a) - 6", "Math.imul(a, b)", "Math.clz32(a)",
      "Math.min(a >> 1, -(b >> 1), 5)", "+(a + 1 > a)", "a % b", "a / b | 0", "Math.floor(a / b)", "lookup(a & 7)"},
     .helpers = "function lookup(i) { return [2, 3, 5, 7, 11, 13, 17, 4294967311][i]; } "},
};

#define FUSED(name, parameters, body, ...) \
    {"fusion: " name, "function (" parameters ") { const output = [u[0].length, u.length]; " body " }", {__VA_ARGS__}, \
     .bounds = GPUCL_BOUNDS_CLAMP, .math = GPUCL_MATH_STRICT}
#define SWEEPS "const sweep = gpu.createKernel(" \
    KERNEL("u", "return u[y][x] * 0.6 + (u[y][x - 1] + u[y][x + 1] + u[y - 1][x] + u[y + 1][x]) * 0.1;") ", {output}); " \
    "for (let i = 0; i < 4; i++) u = sweep(u); "
#define SLOPES "const slope = gpu.createKernel(" KERNEL("u", "return u[y + 1][x] - u[y][x - 1];") ", {output}); "
#define TOTAL SLOPES "return gpu.createKernel(" KERNEL("s", "return s[y][x] * s[y][x + 1];") ", {output, reduce: 'max'})(slope(u));"
#define STAGGERED "const faces = gpu.createKernel(" KERNEL("u", "return u[y][x] - u[y - 1][x - 1];") ", {output: [output[0] + 1, output[1] + 1]}); " \
    "return gpu.createKernel(" KERNEL("f", "return f[y + 1][x + 1] - 2 * f[y][x];") ", {output})(faces(u));"
#define OPERATION(name, parameters, body, ...) {"operation: " name, "function (" parameters ") { " body " }", .arguments = {__VA_ARGS__}}
#define C64(...) {GPUCL_COMPLEX64, {__VA_ARGS__}}

/* An FFT's error is a few ulps of its largest number. */
const program_case program_cases[] = {
    {FUSED("one function of a cell", "u", SLOPES "return slope(slope(u));", F32(37, 148)), {FUSION_CELLS, false}, .words = "Fused"},
    {FUSED("rings", "u", SWEEPS "return u;", F32(37, 148)), {FUSION_RINGS, false}, .words = "through rings"},
    {FUSED("rings, in place", "u", SLOPES "u = slope(u); u[0][0]; " SWEEPS "return u;", F32(37, 148)), {FUSION_RINGS, true}, .words = "in place"},
    {FUSED("rings, to a total", "u", TOTAL, F32(37, 148)), {FUSION_RINGS, false}, .words = "to a total"},
    {FUSED("rings, staggered", "u", STAGGERED, F32(37, 148)), {FUSION_RINGS, false}, .words = "staggered"},
    {FUSED("registers", "u", SWEEPS "return u;", F32(37, 148)), {FUSION_REGISTERS, false}, .words = "through registers"},
    {FUSED("registers, to a total", "u", TOTAL, F32(37, 148)), {FUSION_REGISTERS, false}, .words = "to a total"},
    {.example = OPERATION("scans of a long line", "a", "return [gpu.cumsum(a), gpu.cummax(a)];", F32(20011))},
    {.example = OPERATION("scans of rows and columns", "a", "return [gpu.cumsum(a, 1), gpu.cummin(a, 0)];", I32(67, 131))},
    {.example = OPERATION("sorts of short rows", "a", "return [gpu.sort(a), gpu.argsort(a)];", F32(19, 131))},
    {.example = OPERATION("sorts of a long line", "a", "return [gpu.sort(a), gpu.argsort(a)];", I32(20011))},
    {.example = OPERATION("compress and transpose", "m, a", "return [gpu.compress(m, a), gpu.transpose(a, [1, 0])];", U8(1031), F32(1031, 5))},
    {OPERATION("FFT of a power of two", "a", "return gpu.fft(a);", C64(2, 8192)), .ulps_of_largest = 8},
    {OPERATION("FFT on two axes", "a", "return gpu.ifft(a, [0, 1]);", C64(35, 48)), .ulps_of_largest = 8},
    {OPERATION("FFT of a prime", "a", "return gpu.fft(a);", F32(3, 211)), .ulps_of_largest = 8},
    {OPERATION("FFT of doubles", "a", "return gpu.fft(a);", F64(3, 360)), .ulps_of_largest = 8},
};
/* clang-format on */

const size_t schedule_case_count = COUNT_OF(schedule_cases),
             arithmetic_case_count = COUNT_OF(arithmetic_cases), program_case_count = COUNT_OF(program_cases);
