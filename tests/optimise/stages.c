/* What the passes achieve, however a kernel is spelt. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "example.h"
#include "same_bounds.h"

#define XY "const x = this.thread.x, y = this.thread.y, w = this.output.x, h = this.output.y;"

static example *translated(const char *body, const char *arguments, const char *output, bounds_setting bounds)
{
    char source[2000];
    size_t count = 1;

    for (const char *space = arguments; (space = strchr(space + 1, ' '));)
        count++;
    (void)snprintf(source, sizeof source, "function (%.*s) { " XY " %s }", (int)(2 * count - 1), "a,b,c,d",
                   body);
    example *made = example_create(source, arguments, output);
    made->request.bounds = same_bounds(bounds);
    cr_assert_eq(example_translate(made), ARENA_OK, "%s", made->message);
    return made;
}

static const stage *last_stage(const example *example)
{
    return &example->plan->stages[example->plan->stage_count - 1];
}

static void expect_none(const ir_function *function, const char *body, const ir_code *codes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cr_expect_eq(count_code(function, codes[i]), 0, "'%s' is left in: %s", ir_codes[codes[i]].name, body);
    cr_expect_eq(count_type(function, IR_F64) + count_type(function, IR_I64), 0, "64 bits in: %s", body);
}

#define EXPECT_NONE(function, body, ...)                                                                     \
    expect_none(function, body, (ir_code[]){__VA_ARGS__}, sizeof((ir_code[]){__VA_ARGS__}) / sizeof(ir_code))

Test(loops, every_spelling_is_counted_and_needs_no_check)
{
    static const char *const loops[] = {
        "for (let i = 0; i < a.length; i++) s += a[i];",
        "for (let i = 1; i <= a.length; ++i) s += a[i - 1];",
        "for (let i = a.length - 1; i >= 0; i--) s += a[i];",
        "for (let i = 0; i !== a.length; i += 1) s += a[i];",
        "for (let i = 3; i + 1 < a.length; i += 2) s += a[i] * a[i + 1];",
        "for (let i = 0; 2 * i < a.length; i++) s += a[2 * i];",
        "for (let i = 0; i < a.length / 3; i++) s += a[i];",
        "for (let i = 0; i <= x; i++) s += a[x - i];",
        "for (let i = x; i < a.length; i++) s += a[i];",
        "for (let i = 0, j = a.length - 1; i < j; i++, j--) s += a[i] * a[j];",
        "for (const v of a) s += v;",
        "let i = 0; while (i < a.length) s += a[i++];",
        "let i = 0; do { s += a[i]; i++; } while (i < a.length);",
        "let r = a.length; while (r--) s += a[r];",
        "let i = 0; while (true) { if (i >= a.length) break; s += a[i]; i++; }",
        "for (let i = 0; i < a.length; i++) { if (a[i] < 0) continue; s += a[i]; }",
        "for (let i = 0; i < b; i++) s += a[i];",
    };
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++) {
        char body[300];
        (void)snprintf(body, sizeof body, "let s = x / 2; %s return s;", loops[i]);
        example *made = translated(body, "float32[1000] ~900", "1000", BOUNDS_ERROR);

        EXPECT_NONE(last_stage(made)->general, body, IR_LOOP, IR_BREAK, IR_CHECK);
        cr_expect_eq(count_code(last_stage(made)->general, IR_FOR), 1, "%s", body);
        example_destroy(made);
    }
}

Test(loops, one_that_may_not_end_keeps_its_limit)
{
    example *made =
        translated("let n = 0; for (let i = x; i !== 5; i++) n += a; return n;", "0.5", "100", BOUNDS_ERROR);

    cr_expect(made->plan->can_fail);
    example_destroy(made);
}

Test(loops, only_an_argument_in_a_count_is_pinned)
{
    example *made = translated("let s = 0.5; for (let i = 0; i < a; i++) s *= b + x; return s;", "~50 ~7",
                               "100", BOUNDS_ERROR);

    cr_expect(made->plan->inputs[0].low == 50 && made->plan->inputs[0].high == 50);
    cr_expect(made->plan->inputs[1].low < made->plan->inputs[1].high);
    example_destroy(made);
}

Test(interior, edge_handling_folds_away_inside_a_frame)
{
    static const struct {
        const char *body;
        bounds_setting bounds;
        int border;
    } cases[] = {
        {"return a[y - 1][x] + a[y + 1][x] + a[y][x - 1] + a[y][x + 1];", BOUNDS_CLAMP, 1},
        {"return a[y - 2][x - 2] + a[y + 2][x + 2];", BOUNDS_WRAP, 2},
        {"return a[y - 3][x + 3] + a[y + 3][x - 3];", BOUNDS_ZERO, 3},
        {"return a[(y + h - 1) % h][(x + w - 1) % w] + a[(y + 1) % h][(x + 1) % w];", BOUNDS_ERROR, 1},
        {"return a[y - 1 & h - 1][x - 1 & w - 1] + a[y + 1 & h - 1][x + 1 & w - 1];", BOUNDS_ERROR, 1},
        {"if (x === 0 || y === 0 || x === w - 1 || y === h - 1) return 0; return a[y - 1][x - 1] + a[y + "
         "1][x + 1];",
         BOUNDS_ERROR, 1},
        {"return (x > 0 && y > 0 ? a[y - 1][x - 1] : 0) + a[y < h - 1 ? y + 1 : y][Math.min(x + 1, w - 1)];",
         BOUNDS_ERROR, 1},
        {"let s = 0; for (let j = -4; j <= 4; j++) for (let i = -4; i <= 4; i++) s += a[y + j][x + i]; "
         "return s;",
         BOUNDS_CLAMP, 4},
        {"let s = 0; for (let j = Math.max(y - 2, 0); j <= Math.min(y + 2, h - 1); j++)"
         " for (let i = Math.max(x - 2, 0); i < Math.min(x + 3, w); i++) s += a[j][i]; return s;",
         BOUNDS_ERROR, 2},
        {"let s = 0; for (let j = y - 1; j <= y + 1; j++) for (let i = x - 1; i <= x + 1; i++)"
         " { if (i < 0 || i >= w || j < 0 || j >= h) continue; s += a[j][i]; } return s;",
         BOUNDS_ERROR, 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        example *made = translated(cases[i].body, "float32[256,512]", "512,256", cases[i].bounds);
        const stage *stage = last_stage(made);

        EXPECT_NONE(stage->interior, cases[i].body, IR_CHECK, IR_IF, IR_SELECT, IR_MIN, IR_MAX, IR_AND,
                    IR_INT_REM, IR_FOR, IR_LOOP);
        for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
            cr_expect_eq(stage->inner.first[axis], cases[i].border, "%s", cases[i].body);
            cr_expect_eq(stage->inner.end[axis], stage->box.end[axis] - cases[i].border, "%s", cases[i].body);
        }
        example_destroy(made);
    }
}

Test(interior, a_test_that_splits_the_output_makes_no_frame)
{
    example *made =
        translated("return x < w >> 1 ? a[x] : a[w - 1 - x];", "float32[10000]", "10000", BOUNDS_ERROR);

    cr_expect_eq(last_stage(made)->interior, last_stage(made)->general);
    example_destroy(made);
}

Test(narrowing, whole_numbers_stay_in_32_bits)
{
    static const char *const bodies[] = {
        "return Math.floor(x / 7) * 7 + x % w;",
        "return ((b[x] * 31 + 7) | 0) >>> 8;",
        "let n = 0; for (let i = 0; i < b.length; i++) if (b[i] > x) n++; return n;",
        "let top = -Infinity; for (const v of b) top = Math.max(top, v + x & 255); return top;",
        "const i = Math.floor(a[x]); return a[i] + a[i + 1];",
        "const counts = Array(64).fill(0); for (const v of b) counts[v + x & 63]++; return counts[x & 63];",
        "let p = 0, q = 0; for (const v of b) [p, q] = [Math.min(p + 2, q + (v + x & 3)), p - 1]; return p;",
    };
    for (size_t i = 0; i < sizeof bodies / sizeof *bodies; i++) {
        example *made = translated(bodies[i], "float32[1000] int32[1000]", "1000", BOUNDS_CLAMP);

        EXPECT_NONE(last_stage(made)->general, bodies[i], IR_REM, IR_CHECK);
        example_destroy(made);
    }
}

Test(promotion, a_small_vector_needs_no_memory)
{
    const char *body = "const f = [0, 0, 0]; for (let j = 0; j < a.length; j++) for (let k = 0; k < 3; k++) "
                       "f[k] += a[j][k] * x;"
                       "return f[0] * f[1] + f[2];";
    example *made = translated(body, "float32[100,3]", "100", BOUNDS_ERROR);

    cr_expect_eq(count_code(last_stage(made)->interior, IR_STORE), 1);
    cr_expect_eq(count_code(last_stage(made)->interior, IR_FMA), 4);
    example_destroy(made);
}

Test(promotion, an_array_as_long_as_an_argument_needs_no_memory)
{
    const char *body = "const n = a[x].length, r = Array(n).fill(0); for (let k = 1; k < n; k++) "
                       "r[k] = r[k - 1] * a[x][k] + 1; return r[n - 1] + r[n >> 1];";
    example *made = translated(body, "float32[100000,35]", "100000", BOUNDS_ERROR);

    cr_expect_eq(count_code(last_stage(made)->interior, IR_STORE), 1);
    example_destroy(made);
}

Test(hoisting, each_loop_over_a_row_runs_once_for_that_row)
{
    example *made =
        translated("let top = -Infinity, sum = 0; for (const v of a[y]) top = Math.max(top, v);"
                   "for (const v of a[y]) sum += Math.exp(v - top); return Math.exp(a[y][x] - top) / sum;",
                   "float32[30,500]", "500,30", BOUNDS_ERROR);

    cr_assert_eq(made->plan->stage_count, 3);
    cr_expect(made->plan->stages[0].box.end[AXIS_X] == 1 && made->plan->stages[0].box.end[AXIS_Y] == 30);
    cr_expect_eq(count_code(last_stage(made)->general, IR_FOR), 0);
    example_destroy(made);
}

Test(reciprocals, a_byte_is_scaled_without_a_division)
{
    example *made = translated("return a[x] / 255;", "uint8[1000]", "1000", BOUNDS_ERROR);

    cr_expect_eq(count_code(last_stage(made)->interior, IR_DIV), 0);
    example_destroy(made);
}

static void find_counted_loop(ir_op *op, void *loop)
{
    if (op->code == IR_FOR)
        *(ir_op **)loop = op;
}

Test(loops, one_over_a_sparse_row_is_checked_at_its_ends)
{
    static const char *const arguments[] = {"int32[101] float32[900]", "int64[101] float32[900]"};

    for (size_t i = 0; i < 2; i++) {
        example *made = translated("let s = 0; for (let k = a[x]; k < a[x + 1]; k++) s += b[k]; return s;",
                                   arguments[i], "100", BOUNDS_ERROR);
        ir_op *loop = NULL;

        ir_walk(last_stage(made)->interior->body, find_counted_loop, &loop);
        cr_assert_not_null(loop);
        EXPECT_NONE(&(ir_function){.body = loop->bodies[0]}, arguments[i], IR_CHECK);
        cr_expect(made->plan->can_fail);
        example_destroy(made);
    }
}

Test(size, a_chain_of_ten_thousand_steps_is_translated)
{
    enum { STEP_COUNT = 10000 };
    static const char start[] = "function (a) { let v = this.thread.x;", step[] = "v = Math.abs(v - 1);",
                      end[] = "return a[v]; }";
    char *source = malloc(sizeof start + STEP_COUNT * sizeof step + sizeof end),
         *next = stpcpy(source, start);

    for (int i = 0; i < STEP_COUNT; i++)
        next = stpcpy(next, step);
    memcpy(next, end, sizeof end);
    example *made = example_create(source, "float32[100]", "1000000");
    cr_expect_eq(example_translate(made), ARENA_OK, "%s", made->message);
    example_destroy(made);
    free(source);
}

Test(loops, a_count_past_the_default_limit_is_kept_whole)
{
    example *made =
        translated("let s = 0; for (let k = 0; k < a.length; k++) s += a[k % 20000000]; return s;",
                   "float32[268435456]", "1", BOUNDS_ERROR);
    ir_op *loop = NULL;

    ir_walk(last_stage(made)->general->body, find_counted_loop, &loop);
    cr_assert_not_null(loop);
    cr_expect_eq(ir_control(loop)->range.low, 268435456);
    cr_expect_eq(count_code(last_stage(made)->general, IR_INT_REM), 1);
    cr_expect_not(made->plan->can_fail);
    example_destroy(made);
}

Test(loops, a_small_radius_is_unrolled_unless_it_keeps_changing)
{
    for (int is_loose = 0; is_loose < 2; is_loose++) {
        example *made = translated("let s = 0; for (let i = -b; i <= b; i++) s += a[x + i]; return s;",
                                   is_loose ? "float32[1000] ~3" : "float32[1000] 3", "1000", BOUNDS_CLAMP);

        cr_expect_eq(count_code(last_stage(made)->interior, IR_FOR), is_loose);
        example_destroy(made);
    }
}
