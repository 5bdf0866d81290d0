/* Pipelines: what their kernels see, their outputs and callbacks, their failures, and their memory. */
#include "api/harness.h"

static gpucl_pipeline *pipeline_of(gpucl_context *gpu, const char *text)
{
    gpucl_pipeline *pipeline;

    OK(gpucl_pipeline_create(gpu, text, "p.js", 1, &pipeline));
    return pipeline;
}

static gpucl_array *output_of(gpucl_pipeline *pipeline, const char *key)
{
    gpucl_array *array;

    OK(gpucl_pipeline_output(pipeline, key, &array));
    return array;
}

enum { LOG_BYTES = 1024 };

static gpucl_status keep_line(const char *line, void *log)
{
    size_t length = strlen(log);

    (void)snprintf((char *)log + length, LOG_BYTES - length, "%s%s", length ? "; " : "", line);
    return GPUCL_OK;
}

/* In `body`, K(f, settings) makes a kernel with three cells, and X is this.thread.x. */
static const char *with_shorthand(const char *top, const char *body)
{
    static char text[4096];
    int length = sprintf(
        text, "const K = (f, s) => gpu.createKernel(f, { output: [3], ...s }); %s\nfunction () { ", top);

    for (; *body; body++)
        length +=
            *body == 'X' ? sprintf(text + length, "this.thread.x") : sprintf(text + length, "%c", *body);
    sprintf(text + length, " }");
    return text;
}

/* clang-format off */
static const struct {
    const char *top, *body, *log;
} programs[] = {
    {"", "let g = 1; const f = v => g * v, k = K(() => f(X)); console.log(k()); g = 2.5; console.log(k()); g = 3; console.log(k());",
     "[0, 1, 2]; [0, 2.5, 5]; [0, 3, 6]"},
    {"const by = n => v => v * n;", "const a = by(2), b = by(10); console.log(K(() => a(X) + b(1) + a(100))());", "[210, 212, 214]"},
    {"const T = [16777217, 2, 3]; const { floor, PI } = Math, M = Math;",
     "const k = K(() => T[X] + floor(PI) + M.abs(-1), { type: 'int32' }); console.log(k()); T[0] = 5; console.log(k());",
     "[16777221, 6, 7]; [9, 6, 7]"},
    {"", "const rows = [[1, 2, 3], [4, 5, 6]], k = K(r => r[1][X] + rows.length); console.log(k(rows)); rows[1][0] = 40; console.log(k(rows));",
     "[6, 7, 8]; [42, 7, 8]"},
    {"", "const a = K(() => X)(), b = K(() => 10)(), s = { fields: [a, b], inner: { a: 0.5 } };"
         "console.log(K(({ inner }, f) => s.fields[X & 1][2] + inner.a + f(1))(s, v => v + 99));", "[102.5, 110.5, 102.5]"},
    {"", "const a = K(() => X)(), p = { a: K(() => 7, { output: [20] })() }, q = { a: K(() => 7, { output: [30] })() };"
         "console.log(K(() => a.length + 100 * p.a.length + 10000 * q.a.length)()[0]);", "302003"},
    {"", "const wide = K(() => 1e-10, { type: 'float64' })(), total = K(() => wide[X], { reduce: 'max' })();"
         "console.log(K(() => 1 + wide[0])()[0], K(() => 1 + total)()[0], K(l => 1 + l[0])([1e-10])[0], K(l => 1 + l[0])(new Float64Array([1e-10]))[0]);",
     "1.0000000001 1 1 1.0000000001"},
    {"gpu.addFunction(function twice(v) { return 2 * v; });",
     "const c = { k: [1, 2, 3] }, k = K(function () { return twice(plus(this.constants.k[X])); }, { constants: c, functions: [function plus(v) { return v + 1; }] });"
     "c.k[0] = 9; console.log(k(), k.setOutput({ x: 2 }).setType('bool')());", "[4, 6, 8] [true, true]"},
    {"", "const m = gpu.createKernelMap({ bin: function bin(v) { return v; }, one: () => 1 }, () => { bin(X % 2); one(); return X; },"
         "{ output: [5], reduce: { result: 'sum', one: 'sum' }, bins: { bin: 2 } }); console.log(m());", "{result: [6, 4], one: [3, 2]}"},
    {"", "const f = () => Math.random(), a = K(f), b = K(f, { seed: 0 }), first = a()[0];"
         "console.log(first === b()[0], first === K(f)()[0], first === b()[0], first === b.setSeed(0)()[0]);", "true false false true"},
    {"", "const g = K(function () { return 2000 * this.thread.y + X; }, { output: [2000, 2] })(); let sum = 0;"
         "for (const row of g) for (const v of row) sum += v; console.log(sum, g.shape, g[1].at(-1), K(r => r[X])(g[1]), K(() => 1, { output: [0] })());",
     "7998000 [2, 2000] 3999 [2000, 2001, 2002] []"},
    {"", "const k = K(t => t, { reduce: 'sum' }), all = []; for (let t = 0; t < 1500; t++) all.push(k(t));"
         "console.log(all.reduce((a, b) => a + b), K(v => v)(all[1])[0], K(v => v)(all[1499])[0]);", "3372750 3 4497"},
    {"let gain = 2; const P = { dt: 0.5 }, W = new Float64Array([1e-10]);",
     "const k = K(() => gain * X + P.dt); console.log(k()); gain = 3; P.dt = 1; console.log(k(), K(() => 1 + W[0])()[0]);",
     "[0.5, 2.5, 4.5]; [1, 4, 7] 1.0000000001"},
    {"const by = n => v => v * n;", "const a = by(2), b = by(3); console.log(gpu.createKernelMap({ a, b }, () => a(X) + b(X), { output: [2] })());",
     "{result: [0, 5], a: [0, 2], b: [0, 3]}"},
    {"const p = gpu.createPipeline(function () { return this.constants.n; }, { constants: { n: 1 } });",
     "console.log(p(), p.setConstants({ n: 2 })(), { s: 'x', u: undefined, f: p });", "1 2 {s: \"x\", u: undefined, f: [a function]}"},
    {"", "const k = K((u, v) => u[X - 2] + v[X - 2], { bounds: { u: 'mirror' } }).setBounds(['zero']), u = [1, 2, 3], v = [10, 20, 30];"
         "console.log(k(u, v), k.setBounds({ v: 'wrap' })(u, v));", "[2, 1, 11] [20, 30, 11]"},
    {"", "const k = K(function () { this.scatter.n[X % 2] += X; }, { scatter: { n: [2] }, type: { n: 'uint64' } });"
         "console.log(k(), k.setScatter({ n: { x: 3 } })());", "{n: [2, 1]} {n: [2, 1, 0]}"},
    {"", "console.log(K(() => ({ only: X / 3 }), { type: { only: 'float16' } })(), K(() => ({ at: X % 2, v: X }), { reduce: { at: 'argmax' } })());",
     "{only: [0, 0.333251953125, 0.66650390625]} {at: 1, v: [0, 1, 2]}"},
    {"", "const z = K(() => ({ re: X, im: this.thread.y }), { output: [1500, 2] })(), total = K(() => z[1][X], { reduce: 'sum' })();"
         "console.log(z.shape, z[1][1499], total, K(t => Complex.mul(t, X))(total)[2]);",
     "[2, 1500] {re: 1499, im: 1} {re: 3, im: 3} {re: 6, im: 6}"},
    {"", "const l = [1, 2, 3].map(re => ({ re, im: 1e-10 })), k = K(l => Complex.conj(l[X]), { type: 'complex128' }), z = k(l); l[2].im = 5;"
         "console.log(k(l)[2], K(() => 1 - z[0].im)()[0]);", "{re: 3, im: -5} 1.0000000001"},
    {"const { mul } = Complex, N = Number, { isInteger } = Number, odd = isNaN;",
     "console.log(K(() => mul({ re: 0, im: X }, { re: 0, im: 1 }).re + isInteger(X / 2) + N.isFinite(X) + odd(X))());", "[2, 0, 0]"},
    {"", "const a = { re: 3, im: 4 }, C = Complex; console.log(C.abs(a), C.sqrt(a), C.sqrt(-9), C.div({ re: 3e300, im: 4e300 }, { re: 0, im: 1e300 }),"
         "C.sub(C.add(a, 1), C.conj(C.neg(a))), C.arg(-1) === Math.PI, C.log(C.exp(0)), C.polar(2, 0), Math.gamma(5), Math.erf(0), Math.erfc(0), Math.lgamma(1));",
     "5 {re: 2, im: 1} {re: 0, im: 3} {re: 4, im: -3} {re: 7, im: 0} true {re: 0, im: 0} {re: 2, im: 0} 24 0 1 0"},
    {"", "const k = K(t => { if (X == 1) console.log('t', t); return t; }); console.log('a'); k(1); k(2); console.log('b');",
     "a; [x=1] t 1; [x=1] t 2; b"},
};

static const struct {
    const char *body;
    gpucl_status status;
    const char *words;
} failures[] = {
    {"const rate = 1;\nif (false) return rat;", GPUCL_ERROR_KERNEL, "p.js:3:19: error: unknown name 'rat'; did you mean 'rate'?"},
    {"return K(() => 1, { bound: 'zero' });", GPUCL_ERROR_KERNEL, "no setting 'bound'; did you mean 'bounds'?"},
    {"K(() => 1).setOutput([1.5]);", GPUCL_ERROR_KERNEL, "a whole number from 0"},
    {"K(() => 1, { type: { part: 'int8' } })();", GPUCL_ERROR_ARGUMENT, "'part'"},
    {"K(() => 1, { bounds: ['wrap', 'bounce'] });", GPUCL_ERROR_KERNEL, "error|zero|clamp|wrap|mirror, not 'bounce'"},
    {"K(() => 1, { bounds: { u: [] } });", GPUCL_ERROR_KERNEL, "1 to 8 modes"},
    {"K(() => 1, { scatter: [4] });", GPUCL_ERROR_KERNEL, "scatter gives each key its extents"},
    {"return Complex.add(1, { re: 1 });", GPUCL_ERROR_KERNEL, "argument 2 is another object"},
    {"return Complex.sqrt(-1) + 1;", GPUCL_ERROR_KERNEL, "take its re or im"},
    {"gpu.createKernel(() => 1)();", GPUCL_ERROR_KERNEL, "has no output"},
    {"let n = 0; K(() => n++)();", GPUCL_ERROR_KERNEL, "cannot assign to 'n', which is outside the kernel"},
    {"const l = [1]; K(() => l[0] = 2)();", GPUCL_ERROR_KERNEL, "read-only"},
    {"const k = K(() => 1); K(() => k()[0])();", GPUCL_ERROR_KERNEL, "a kernel cannot use 'k'"},
    {"const l = [1, 'two']; K(() => l[X & 1])();", GPUCL_ERROR_KERNEL, "a kernel cannot use 'l'"},
    {"K(() => gpu.save())();", GPUCL_ERROR_KERNEL, "'gpu' belongs to the pipeline"},
    {"K(() => 'one')();", GPUCL_ERROR_KERNEL, "strings are not supported"},
    {"K(a => a)();", GPUCL_ERROR_ARGUMENT, "takes 1 argument, but was given 0"},
    {"K(() => 1)()[0] = 2;", GPUCL_ERROR_KERNEL, "an array never changes"},
    {"return K(() => 1)() + 1;", GPUCL_ERROR_KERNEL, "an array is used as a number"},
    {"const a = [1]; return a[1];", GPUCL_ERROR_RUN, "subscript 1 of 'a' is out of range (length 1)"},
    {"return Math.random();", GPUCL_ERROR_KERNEL, "belongs in a kernel"},
    {"return { name: 'text' };", GPUCL_ERROR_KERNEL, "the output 'name' must be an array"},
    {"throw new Error(`bad ${1 + 1}`);", GPUCL_ERROR_RUN, "error: bad 2"},
    {"const f = n => f(n + 1); f(0);", GPUCL_ERROR_KERNEL, "the limit is 500"},
    {"const a = Array(2 ** 24); a.push(1);", GPUCL_ERROR_KERNEL, "does it grow without end?"},
    {"for (let s = 'x'; ; ) s += s;", GPUCL_ERROR_KERNEL, "this string has passed the limit"},
    {"const o = {}; o.o = o; K(() => o.n)();", GPUCL_ERROR_KERNEL, "holds itself"},
    {"gpu.save('a.npy', [1]);", GPUCL_ERROR_ARGUMENT, "gpucl_pipeline_set_save()"},
    {"const k = K((a, t) => a[t >> 5]);\nfor (let t = 0; ; t++) k([1], t);", GPUCL_ERROR_RUN, "p.js:3:24: note: in step 32 of this call"},
    {"K(a => a[X])([1, 2]); const k = K(() => 1); for (;;) k();", GPUCL_ERROR_RUN, "subscript 2 of 'a'"},
    {"K(a => a[X])([1, 2]); throw new Error('later');", GPUCL_ERROR_RUN, "subscript 2 of 'a'"},
};
/* clang-format on */

static void check_programs(gpucl_context *gpu)
{
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
        gpucl_pipeline *pipeline = pipeline_of(gpu, with_shorthand(programs[i].top, programs[i].body));
        char log[LOG_BYTES] = "";

        OK(gpucl_pipeline_set_log(pipeline, keep_line, log));
        OK(gpucl_pipeline_run(pipeline, GPUCL_NO_ARGS));
        cr_expect_str_eq(log, programs[i].log, "%s gave %s", programs[i].body, log);
        gpucl_pipeline_release(pipeline);
    }
    cr_assert_eq(gpucl_context_kernel_count(gpu), 0);
}

static gpucl_context *logging_context;

static gpucl_status count_kernels_and_keep_line(const char *line, void *log)
{
    cr_assert_gt(gpucl_context_kernel_count(logging_context), 0);
    gpucl_set_last_error(GPUCL_ERROR_ARGUMENT, "the callback's own");
    return keep_line(line, log);
}

TestEach(pipelines, a_kernels_lines_come_outside_the_lock_and_before_its_failure)
{
    gpucl_pipeline *pipeline = pipeline_of(
        gpu, with_shorthand("", "K(a => { if (X == 2) console.log('last'); return a[X]; })([1, 2]);"));
    char log[LOG_BYTES] = "";

    logging_context = gpu;
    OK(gpucl_pipeline_set_log(pipeline, count_kernels_and_keep_line, log));
    FAILS(gpucl_pipeline_run(pipeline, GPUCL_NO_ARGS), GPUCL_ERROR_RUN, "subscript 2 of 'a'");
    cr_assert_str_eq(log, "[x=2] last");
}

TestEach(pipelines, a_place_is_warned_of_once_however_many_kernels_have_it)
{
    gpucl_pipeline *pipeline = pipeline_of(
        gpu, with_shorthand(
                 "", "const a = new Int32Array(3), f = () => a[X]; K(f)(); K(f, { bounds: 'zero' })();"));
    char log[LOG_BYTES] = "";

    OK(gpucl_pipeline_set_log(pipeline, keep_line, log));
    OK(gpucl_pipeline_run(pipeline, GPUCL_NO_ARGS));
    const char *first = strstr(log, ": warning: ");
    cr_assert(first && !strstr(first + 1, ": warning: "), "%s", log);
}

TestEach(pipelines, complex_numbers_go_in_and_come_out)
{
    gpucl_pipeline *pipeline =
        pipeline_of(gpu, "function (z, w, pick) { const list = [z[1], w]; return pick ? w : { list, z }; }");
    const float parts[] = {1, 2, 3, 4, 5, 6};
    gpucl_value z = gpucl_host_array(GPUCL_COMPLEX64, parts, GPUCL_SHAPE(2), (int64_t[]){2});
    gpucl_value w = gpucl_host_array(GPUCL_COMPLEX64, parts + 2, GPUCL_SCALAR, NULL);
    double got[4];

    OK(gpucl_pipeline_run(pipeline, GPUCL_ARGS(z, w, gpucl_boolean(false))));
    cr_assert_eq(gpucl_array_type(output_of(pipeline, "z")), GPUCL_COMPLEX64);
    cr_assert_eq(gpucl_array_type(output_of(pipeline, "list")), GPUCL_COMPLEX128);
    OK(gpucl_array_read(output_of(pipeline, "list"), got, sizeof got));
    cr_assert(got[0] == 5 && got[1] == 6 && got[2] == 3 && got[3] == 4);

    OK(gpucl_pipeline_run(pipeline, GPUCL_ARGS(z, w, gpucl_boolean(true))));
    cr_assert_eq(gpucl_array_rank(output_of(pipeline, NULL)), 0);
    OK(gpucl_array_read(output_of(pipeline, NULL), got, 2 * sizeof *got));
    cr_assert(got[0] == 3 && got[1] == 4);
}

TestEach(pipelines, default_bounds_may_change_between_runs)
{
    gpucl_pipeline *pipeline = pipeline_of(gpu, with_shorthand("", "return K(u => u[X - 2])([1, 2, 3]);"));

    OK(gpucl_pipeline_set_bounds(pipeline, GPUCL_BOUNDS_MIRROR));
    OK(gpucl_pipeline_run(pipeline, GPUCL_NO_ARGS));
    HOLDS(output_of(pipeline, NULL), 2, 1, 1);
    OK(gpucl_pipeline_set_bounds_of(pipeline, "u", GPUCL_MODES(GPUCL_BOUNDS_WRAP)));
    OK(gpucl_pipeline_run(pipeline, GPUCL_NO_ARGS));
    HOLDS(output_of(pipeline, NULL), 2, 3, 1);
    FAILS(gpucl_pipeline_set_bounds_of(pipeline, "u", GPUCL_MODES((gpucl_bounds)5)), GPUCL_ERROR_ARGUMENT,
          "5");
    FAILS(gpucl_pipeline_set_bounds_of(pipeline, "u", (gpucl_bounds[]){0}, 0), GPUCL_ERROR_ARGUMENT,
          "1 to 8");
}

Test(pipelines, programs_on_pocl)
{
    run_on(ON_POCL, check_programs);
}

Test(pipelines, programs_on_c_loop)
{
    run_on(ON_C_LOOP, check_programs);
}

TestEach(pipelines, failures_name_their_cause_and_leave_nothing_behind)
{
    for (size_t i = 0; i < sizeof failures / sizeof *failures; i++) {
        gpucl_pipeline *pipeline = pipeline_of(gpu, with_shorthand("", failures[i].body));

        FAILS(gpucl_pipeline_run(pipeline, GPUCL_NO_ARGS), failures[i].status, failures[i].words);
        cr_assert_eq(gpucl_pipeline_output_count(pipeline), 0);
        gpucl_pipeline_release(pipeline);
        OK(gpucl_context_wait(gpu));
    }
    gpucl_context_trim(gpu);
    cr_assert_eq(gpucl_context_statistic(gpu, GPUCL_MEMORY_BYTES), 0);
}

TestEach(pipelines, outputs_outlive_the_run_and_the_arguments)
{
    gpucl_pipeline *pipeline =
        pipeline_of(gpu, "function (a, host, list) {"
                         "  const k = gpu.createKernel(a => a[this.thread.x] * scale, { output: [2] });"
                         "  const scale = this.constants.scale[1];"
                         "  return { a, result: k(host), list: k(list), count: list.length };"
                         "}");
    gpucl_array *whole = FLOATS(gpu, 1, 2, 3), *reversed, *missing;
    double count;

    OK(gpucl_array_view(whole, 2, GPUCL_SHAPE(3), (int64_t[]){-1}, &reversed));
    OK(gpucl_pipeline_set_constant(pipeline, "scale", GPUCL_F32(((float[]){0, 10}), 2)));
    FAILS(gpucl_pipeline_run(pipeline, GPUCL_NO_ARGS), GPUCL_ERROR_ARGUMENT, "takes 3 arguments");
    OK(gpucl_pipeline_run(pipeline, GPUCL_ARGS(GPUCL_ARRAY(reversed), GPUCL_F32(((float[]){4, 5}), 2),
                                               gpucl_untyped(GPUCL_F64(((double[]){6, 7}), 2)))));
    cr_assert_eq(gpucl_pipeline_output_count(pipeline), 4);
    cr_assert_str_eq(gpucl_pipeline_output_key(pipeline, 1), "result");
    cr_assert_null(gpucl_pipeline_output_key(pipeline, 4));
    FAILS(gpucl_pipeline_output(pipeline, "b", &missing), GPUCL_ERROR_ARGUMENT, "no output 'b'");
    OK(gpucl_array_read(output_of(pipeline, "count"), &count, sizeof count));
    cr_assert_eq(count, 2);

    gpucl_array *copy = output_of(pipeline, "a"), *result = output_of(pipeline, NULL),
                *list = output_of(pipeline, "list");
    gpucl_pipeline_release(pipeline);
    OK(gpucl_array_write(whole, (float[]){0, 0, 0}, 3 * sizeof(float)));
    HOLDS(copy, 3, 2, 1);
    HOLDS(result, 40, 50);
    HOLDS(list, 60, 70);
}

static gpucl_status take_snapshot(const char *name, gpucl_array *array, void *count)
{
    if (strcmp(name, "2") == 0)
        return gpucl_set_last_error(GPUCL_ERROR_UNSUPPORTED, "the disk is full");
    HOLDS(array, (float)(*(int *)count)++);
    return GPUCL_OK;
}

static gpucl_status stop_half_way(uint64_t calls, double done, void *unused)
{
    (void)unused;
    cr_assert_eq(calls, 1);
    cr_assert_eq(done, 0.5);
    return gpucl_set_last_error(GPUCL_ERROR_RUN, "stopped");
}

TestEach(pipelines, callbacks_get_snapshots_and_can_end_the_run)
{
    gpucl_pipeline *pipeline =
        pipeline_of(gpu, "function () { const k = gpu.createKernel(t => t, { output: [1] });\n"
                         "for (let t = 10; t < 20; t++) if (t >= 15) gpu.save(`${t - 15}`, k(t - 15)); }");
    int count = 0;

    OK(gpucl_pipeline_set_save(pipeline, take_snapshot, &count));
    FAILS(gpucl_pipeline_run(pipeline, GPUCL_NO_ARGS), GPUCL_ERROR_UNSUPPORTED,
          "p.js:2:48: error: the disk is full");
    cr_assert_eq(count, 2);
    OK(gpucl_pipeline_set_progress(pipeline, stop_half_way, NULL));
    FAILS(gpucl_pipeline_run(pipeline, GPUCL_NO_ARGS), GPUCL_ERROR_RUN, "stopped");
}

TestEach(pipelines, kernels_call_the_contexts_helpers)
{
    gpucl_pipeline *pipeline = pipeline_of(gpu, "const STEP = 100, own = () => 1;"
                                                "function () { return gpu.createKernel(() => "
                                                "ramp(this.thread.x) + own() + STEP, { output: [2] })(); }");

    OK(gpucl_context_add_helpers(
        gpu, GPUCL_JS(const STEP = 10; function ramp(x) { return STEP * x; } function own() { return 5; })));
    OK(gpucl_pipeline_run(pipeline, GPUCL_NO_ARGS));
    HOLDS(output_of(pipeline, NULL), 101, 111);
}

/* Each step makes its kernel anew, and a function that calls itself and holds the step's array. */
TestEach(pipelines, a_long_loop_holds_little_memory_and_builds_few_programs)
{
    gpucl_pipeline *pipeline =
        pipeline_of(gpu, "function (steps) { const output = [250000];"
                         "  let u = gpu.createKernel(() => 0, { output })();"
                         "  for (let t = 0; t < steps; t++) {"
                         "    const old = u, again = n => n ? again(n - 1) : old, half = t + 0.5;"
                         "    u = gpu.createKernel(v => v[this.thread.x] + half, { output })(again(1));"
                         "  } return u[7]; }");
    double total;

    OK(gpucl_pipeline_run(pipeline, GPUCL_ARGS(gpucl_whole(300))));
    OK(gpucl_array_read(output_of(pipeline, NULL), &total, sizeof total));
    cr_assert_eq(total, 45000);
    cr_assert_lt(gpucl_context_statistic(gpu, GPUCL_PEAK_MEMORY_BYTES), 20e6);
    cr_assert_leq(gpucl_context_statistic(gpu, GPUCL_TRANSLATIONS), 12);
    OK(gpucl_pipeline_run(pipeline, GPUCL_ARGS(gpucl_whole(3000))));
    cr_assert_leq(gpucl_context_statistic(gpu, GPUCL_TRANSLATIONS), 20);
}

/* The sum may round otherwise once its number is no longer written into the program. */
TestEach(pipelines, equal_runs_give_equal_numbers)
{
    gpucl_pipeline *pipeline =
        pipeline_of(gpu, with_shorthand("", "const k = K(() => (this.constants.c + 1) - 1 + X); let seen = "
                                            "1e-10; const s = K(() => (seen + 1) - 1 + X);"
                                            "console.log(k.setConstants({ c: 1e-10 })(), s()); seen = 0.5; "
                                            "k.setConstants({ c: 0.5 })(); s();"));
    char logs[2][LOG_BYTES] = {""};

    for (size_t i = 0; i < 2; i++) {
        OK(gpucl_pipeline_set_log(pipeline, keep_line, logs[i]));
        OK(gpucl_pipeline_run(pipeline, GPUCL_NO_ARGS));
    }
    cr_assert_str_eq(logs[0], logs[1]);
}

TestEach(pipelines, parts_of_an_image_lie_from_0_to_1)
{
    gpucl_pipeline *pipeline = pipeline_of(
        gpu, "function (image) { const k = gpu.createKernel(p => p[this.thread.x], { output: [4] });"
             "  console.log(k(image[0][1]), image[0][1][0]); return image[0]; }");
    uint8_t pixels[] = {0, 0, 0, 0, 255, 0, 0, 255};
    char log[LOG_BYTES] = "";
    double row[8];

    OK(gpucl_pipeline_set_log(pipeline, keep_line, log));
    OK(gpucl_pipeline_run(pipeline, GPUCL_ARGS(gpucl_image(GPUCL_U8(pixels, 1, 2, 4)))));
    cr_assert_str_eq(log, "[1, 0, 0, 1] 1");
    OK(gpucl_array_read(output_of(pipeline, NULL), row, sizeof row));
    cr_assert_eq(row[4], 1);
}

TestEach(pipelines, a_table_past_the_limit_is_refused)
{
    gpucl_pipeline *pipeline =
        pipeline_of(gpu, with_shorthand("const T = Array(65537).fill(1);", "K(() => T[X])();"));

    FAILS(gpucl_pipeline_run(pipeline, GPUCL_NO_ARGS), GPUCL_ERROR_KERNEL,
          "the table 'T' has more than 65536");
}

Test(pipelines, only_a_name_in_code_names_gpu)
{
    cr_assert(gpucl_source_names_gpu("function () { return `${gpu}`; }"));
    cr_assert_not(
        gpucl_source_names_gpu("// for a gpu\nfunction (gpus) { 'gpu'; return this.constants.gpu; }"));
}

TestEach(pipelines, a_read_finds_the_failure_of_a_call_that_it_does_not_need)
{
    gpucl_pipeline *pipeline = pipeline_of(
        gpu, "function () { const output = [100000], ones = gpu.createKernel(() => 1, { output })();"
             "  ones[0]; gpu.createKernel(a => a[this.thread.x + 1], { output })(ones);"
             "  for (let i = 0; ones[i * 7919 % 100000] > 0; i++); }");

    FAILS(gpucl_pipeline_run(pipeline, NULL, 0), GPUCL_ERROR_RUN, "x=99999");
}
