#include "schedules/examples.h"

/* clang-format off */
#define F32(...) {GPUCL_FLOAT32, {__VA_ARGS__}}
#define F64(...) {GPUCL_FLOAT64, {__VA_ARGS__}}
#define U8(...) {GPUCL_UINT8, {__VA_ARGS__}}
#define I32(...) {GPUCL_INT32, {__VA_ARGS__}}
#define KERNEL(parameters, body) "function (" parameters ") { const {x, y, z} = this.thread; " body " }"
#define SUM(count, term) "let s = 0; for (let i = 0; i < " count "; i++) s += " term "; "
#define PRODUCT KERNEL("a, b", SUM("b.length", "a[y][i] * b[i][x]") "return s;")
#define BIN "function bin(v) { return v; } "
#define CROSS "return u[y][x] + 2 * u[y - 1][x] + 3 * u[y + 1][x] + 5 * u[y][x - 1] + 7 * u[y][x + 1];"

const example examples[] = {
    {"line", KERNEL("a, b", "return 3 * a[x] + b[x];"), {F32(2063), U8(2063)}, {2063},
     .on_cpu = "non-temporal", .on_gpu = "aligned"},
    {"long line", "function half(v) { return v / 2; } " KERNEL("a", "return half(a[x - 1] & 1) + 1;"), {U8(270371)}, {270371},
     .on_cpu = "steps", .bounds = GPUCL_BOUNDS_CLAMP, .reduction = GPUCL_REDUCE_SUM, .map = "half", .is_large = true},
    {"records", KERNEL("p, q", "return [p[x][3] + 8 * q[x][1], p[x][0] - p[x][2] * q[x][0]];"), {F32(2063, 4), F32(2063, 2)}, {2063},
     .on_cpu = "non-temporal"},
    {"reversed and strided", KERNEL("a", "return a[3 * x + 1] + 8 * a[a.length - 1 - x] + 64 * a[7 * x];"),
     {F32(7217)}, {1031}, .on_cpu = "lanes"},
    {"in place", KERNEL("a, b", "return a[y][x] * 8 + b[x];"), {F32(11, 311), F32(311)}, {311, 11},
     .is_in_place = true},
    {"in place, aligned", KERNEL("a, b", "return a[x] * 8 + b[x];"), {F64(1031), F32(1031)}, {1031},
     .on_gpu = "aligned", .is_in_place = true},
    {"channels", KERNEL("p", "const [r, g, b] = p[y][x]; return [b, r + g, 8 * g, 1];"), {U8(5, 131, 3)}, {131, 5},
     .type = GPUCL_UINT8},
    {"narrow rows", KERNEL("a", "return a[y][x] > 3;"), {F32(521, 3)}, {3, 521}, .type = GPUCL_BOOL},
    {"stencil", KERNEL("u", CROSS), {F32(7, 2063)}, {2063, 7}, .on_cpu = "non-temporal", .bounds = GPUCL_BOUNDS_CLAMP},
    {"stencil, aligned", KERNEL("u", CROSS), {F32(19, 148)}, {148, 19}, .on_gpu = "aligned",
     .bounds = GPUCL_BOUNDS_WRAP},
    {"stencil of bytes", KERNEL("u", CROSS), {U8(19, 148)}, {148, 19}, .bounds = GPUCL_BOUNDS_ZERO,
     .type = GPUCL_INT16},
    {"small integers", KERNEL("u", "const d = u[y][x] * 100 - u[y - 1][x + 1]; return d * u[y + 1][x - 1] + (d & 15);"),
     {U8(11, 67)}, {67, 11}, .on_cpu = "16 lanes", .bounds = GPUCL_BOUNDS_WRAP, .type = GPUCL_INT32},
    {"stencil in three axes", KERNEL("u", "return u[z - 1][y][x] + 2 * u[z][y + 1][x] + 3 * u[z + 1][y][x - 1];"),
     {F64(7, 11, 76)}, {76, 11, 7}, .bounds = GPUCL_BOUNDS_CLAMP},
    {"filter", KERNEL("u, w", "let s = 0; for (let j = -2; j <= 2; j++) for (let i = -2; i <= 2; i++)"
                              " s += w[j + 2][i + 2] * u[y + j][x + i]; return s;"),
     {F32(23, 76), F32(5, 5)}, {76, 23}, .on_cpu = "y: 2 copies", .on_gpu = "8 copies", .bounds = GPUCL_BOUNDS_CLAMP},
    {"transpose", KERNEL("a, b", "return a[x][y] + 8 * b[y][x];"), {F32(71, 67), F32(67, 71)}, {71, 67},
     .on_cpu = "y: 8 copies", .on_gpu = "transposed tiles"},
    {"transpose, aligned", KERNEL("a", "return a[x][y];"), {F64(68, 76)}, {68, 76}, .on_gpu = "transposed tiles"},
    {"product", PRODUCT, {F32(131, 19), F32(19, 137)}, {137, 131}, .on_cpu = "packed panels", .on_gpu = "local tiles"},
    {"product, aligned", PRODUCT, {F32(68, 36), F32(36, 76)}, {76, 68}, .on_gpu = "local tiles"},
    {"product of doubles, transposed", KERNEL("a, b", SUM("a.length", "a[i][y] * b[x][i]") "return s;"),
     {F64(20, 68), F64(70, 20)}, {70, 68}, .on_gpu = "matrix units"},
    {"fast product", PRODUCT, {F32(67, 37), F32(37, 71)}, {71, 67}, .on_gpu = "matrix units", .math = GPUCL_MATH_FAST},
    {"product of doubles", PRODUCT, {F64(67, 19), F64(19, 71)}, {71, 67}, .on_gpu = "matrix units"},
    {"fast product, transposed", KERNEL("a, b", SUM("a.length", "(a[i][y] + 1) * b[x][i]") "return s;"),
     {F32(20, 68), F32(76, 20)}, {76, 68}, .on_cpu = "packed panels", .on_gpu = "matrix units", .math = GPUCL_MATH_FAST},
    {"batched distances",
     KERNEL("a, b", "let s = 99, t = 0; for (let i = 0; i < a[0][0].length; i++) { s = Math.min(s, a[z][y][i] + b[z][x][i]);"
                    " t = (3 * t + Math.abs(a[z][y][i] - b[z][x][i]) + i) & 1023; } return [s, t];"),
     {I32(2, 37, 19), U8(2, 41, 19)}, {41, 37, 2}, .on_cpu = "packed panels", .on_gpu = "local tiles"},
    {"product in place", KERNEL("c, a, b", SUM("b.length", "a[y][i] * b[i][x]") "return s + 2 * c[y][x];"),
     {F32(37, 41), F32(37, 19), F32(19, 41)}, {41, 37}, .on_cpu = "packed panels", .is_in_place = true},
    {"long product", PRODUCT, {F32(7, 4111), F32(4111, 17)}, {17, 7}, .on_cpu = "packed panels", .math = GPUCL_MATH_STRICT},
    {"row sums", KERNEL("a, v", SUM("v.length", "a[x][i] * v[i]") "return s + x;"), {F32(13, 499), F32(499)}, {13},
     .on_cpu = "split loop", .on_gpu = "split loop"},
    {"row sums in place", KERNEL("c, a", SUM("a[0].length", "a[x][i] * c[x]") "return s + c[x];"), {F32(13), F32(13, 67)}, {13},
     .on_cpu = "split loop", .on_gpu = "split loop", .is_in_place = true},
    {"hoisted sums beside a border", KERNEL("a", SUM("143", "x < 17 ? a[x] : 2") "return s + y;"), {F32(17)}, {19, 17},
     .on_gpu = "split loop"},
    {"row extremes", KERNEL("a", "let top = -1, n = 0; for (const v of a[x]) { if (v > top) top = v; if (v < 3) n++; }"
                                 " return [top, n];"),
     {F32(13, 268)}, {13}, .on_cpu = "split loop", .on_gpu = "split loop"},
    {"one long sum", KERNEL("a, b", SUM("a.length", "a[i] * b[i]") "return s;"), {F32(20011), U8(20011)}, {1},
     .on_cpu = "scratch", .on_gpu = "scratch"},
    {"all pairs", KERNEL("p", "let s = 0, t = 1; for (let j = 0; j < p.length; j++) { s += Math.abs(p[j][0] - p[x][0]);"
                              " t = Math.max(t, p[j][1] * p[x][2]); } return [s, t];"),
     {F32(541, 3)}, {67}, .on_gpu = "scratch"},
    {"row less its sum", KERNEL("a", SUM("a[0].length", "a[y][i]") "return s - a[y][x];"), {F32(11, 131)}, {131, 11},
     .on_cpu = "scratch", .on_gpu = "scratch"},
    {"least of negated values", KERNEL("a, b", "let s = 5, t = -9; for (let i = 0; i < b.length; i++) { s = Math.min(s, -a[x]); if (-b[i] > t) t = -b[i]; }"
                                           " return s === -a[x] && t === 0 ? 0 : a[-1];"), {I32(131), I32(67)}, {131}, .on_cpu = "lanes"},
    {"triangle", KERNEL("a", SUM("x", "a[x - i] * (i & 3)") "return s;"), {F32(131)}, {131}, .on_cpu = "lanes"},
    {"parting ways",
     KERNEL("a", "let n = 0, v = a[y][x] + 1; outer: while (v !== 1) { for (let k = 0; k < 2; k++) { if (++n > x) break outer;"
                 " if (v & 1) { v = (3 * v + 1) & 255; continue outer; } v >>= 1; } if (v === 0) return -1; } return n;"),
     {I32(5, 67)}, {67, 5}, .on_cpu = "lanes"},
    {"guarded gathers", KERNEL("a, at", "const i = at[x] * 100 - 50; return i >= 0 && i < a.length ? a[i] + 1000 % at[x] : -1;"),
     {F32(421), I32(263)}, {263}, .on_cpu = "lanes"},
    {"local array", KERNEL("a", "const n = new Int32Array(40); for (const v of a[x]) if (v !== 2) n[v * 5]++; n[1] += x; return n;"),
     {U8(67, 19)}, {67}, .on_cpu = "lanes"},
    {"one bad cell", KERNEL("a, b", "return a[x === 101 && y === 3 ? b[x] + 500 : b[x]];"), {F32(97), U8(131)}, {131, 5},
     .fails = true},
    {"bad cell in a sum", KERNEL("a, b", "return a[x === 1001 ? b[x] + 500 : b[x]];"), {F32(97), U8(1031)}, {1031},
     .reduction = GPUCL_REDUCE_SUM, .fails = true},
    {"dot product", KERNEL("a, b", "return a[x] * b[x] + 1;"), {F32(9001), F32(9001)}, {9001}, .reduction = GPUCL_REDUCE_SUM},
    {"stencil, summed", "function change(v) { return v; } " KERNEL("u", "return 1 + change(u[y][x - 1] + u[y + 1][x]);"),
     {F64(19, 277)}, {277, 19}, .bounds = GPUCL_BOUNDS_CLAMP, .reduction = GPUCL_REDUCE_SUM, .map = "change"},
    {"least bytes", KERNEL("a", "return [a[x] * 50 + 7, x];"), {U8(1031)}, {1031}, .type = GPUCL_INT8,
     .reduction = GPUCL_REDUCE_MIN},
    {"product, summed", PRODUCT, {F32(37, 19), F32(19, 41)}, {41, 37}, .on_gpu = "local tiles", .reduction = GPUCL_REDUCE_SUM},
    {"rows, summed", KERNEL("a", SUM("a[0].length", "a[x][i]") "return s;"), {F32(13, 131)}, {13}, .on_gpu = "split loop",
     .reduction = GPUCL_REDUCE_SUM},
    {"column sums", KERNEL("a", "return a[x];"), {F32(131, 37)}, {131}, .reduction = GPUCL_REDUCE_SUM},
    {"histogram", BIN KERNEL("a", "bin(a[x] - 1); return 1;"), {F32(4099)}, {4099}, .reduction = GPUCL_REDUCE_SUM, .bins = 5},
    {"histogram of bytes", BIN KERNEL("a", "bin(a[x]); return 1;"), {U8(1031)}, {1031}, .on_cpu = "16 copies",
     .reduction = GPUCL_REDUCE_SUM, .bins = 256},
    {"weighted bins", BIN KERNEL("a, w", "if (x % 5) bin(a[x]); return [w[x] / 2, x];"), {U8(1031), F64(1031)}, {1031},
     .reduction = GPUCL_REDUCE_SUM, .bins = 7},
    {"many bins", BIN KERNEL("a", "bin(x * 7 % 5003); return a[x];"), {F32(6007)}, {6007}, .reduction = GPUCL_REDUCE_MAX,
     .bins = 5009},
};
/* clang-format on */

const size_t example_count = sizeof examples / sizeof *examples;
