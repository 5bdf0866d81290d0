/* Random kernels give the same results after the passes as before, and every value stays in its range.
 * GPUCL_PASSES_SEEDS=FIRST,COUNT runs other seeds. */
#include <criterion/criterion.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "generator.h"
#include "reference.h"
#include "translate/analysis/uses.h"
#include "translate/optimise/passes.h"

enum { WIDTH = 11, HEIGHT = 6, VECTOR_LENGTH = 9, CELL_COUNT = WIDTH * HEIGHT, SEED_COUNT = 3000 };

typedef struct trial {
    uint64_t seed, state;
    kernel_input inputs[INPUT_COUNT];
    kernel_output outputs[OUTPUT_COUNT];
    plan_input plan_inputs[INPUT_COUNT];
    plan_output plan_outputs[OUTPUT_COUNT];
    translate_request request;
    translation translation;
    reference before, after;
    bool fails[CELL_COUNT];
} trial;

static void describe_request(trial *t)
{
    static const element_type vector_types[] = {ELEMENT_U8, ELEMENT_I8, ELEMENT_I32, ELEMENT_U32,
                                                ELEMENT_I64};
    bool has_fp64 = random_below(&t->state, 4), is_double = has_fp64 && random_below(&t->state, 3) == 0;
    element_type real = is_double ? ELEMENT_F64 : ELEMENT_F32;

    t->inputs[INPUT_GRID] = (kernel_input){
        .kind = INPUT_ARRAY, .layout = {real, 2, {HEIGHT, WIDTH}, {WIDTH, 1}, FULL_ALIGNMENT, false}};
    t->inputs[INPUT_VECTOR] = (kernel_input){
        .kind = INPUT_ARRAY,
        .layout = {vector_types[random_below(&t->state, 5)], 1, {VECTOR_LENGTH}, {1}, FULL_ALIGNMENT, false}};
    t->inputs[INPUT_NUMBER] =
        (kernel_input){.kind = INPUT_WHOLE, .number = random_below(&t->state, 9) - 2.0, .use = SCALAR_LOOSE};
    t->plan_inputs[INPUT_NUMBER] = (plan_input){.low = INT32_MIN, .high = INT32_MAX};
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        t->outputs[i].key = i ? "reals" : "wholes";
        t->plan_outputs[i].layout = (array_layout){i ? real : ELEMENT_I64,
                                                   3,
                                                   {HEIGHT, WIDTH, RESULT_COUNT},
                                                   {(int64_t)WIDTH * RESULT_COUNT, RESULT_COUNT, 1},
                                                   FULL_ALIGNMENT,
                                                   false};
    }
    static const source_text source = {"random.js", "", 1, false};
    t->request = (translate_request){.sources = &source,
                                     .inputs = t->inputs,
                                     .input_count = INPUT_COUNT,
                                     .outputs = t->outputs,
                                     .output_count = OUTPUT_COUNT,
                                     .axis_count = 2,
                                     .extent = {WIDTH, HEIGHT, 1},
                                     .box = {.end = {WIDTH, HEIGHT, 1}},
                                     .math = MATH_STRICT,
                                     .has_max_iterations = true,
                                     .max_iterations = LOOP_LIMIT,
                                     .device = {.has_fp64 = has_fp64},
                                     .verify_ir = true};
    t->translation.request = &t->request;
    t->translation.real = ir_register_type(real);
    static const char *names[] = {"grid", "vector", "number"};
    t->translation.input_names = names;
    t->translation.inputs = t->plan_inputs;
    t->translation.outputs = t->plan_outputs;
}

static void make_memory(trial *t)
{
    static const double odd_reals[] = {NAN, INFINITY, -INFINITY, -0.0, 3e9F, 0x1p24, -1e20F};
    arena *arena = t->translation.arena;
    ir_value *grid = ARENA_ARRAY(arena, ir_value, CELL_COUNT),
             *vector = ARENA_ARRAY(arena, ir_value, VECTOR_LENGTH);
    ir_range range = range_of_element(t->inputs[INPUT_VECTOR].layout.element);

    for (int i = 0; i < CELL_COUNT; i++)
        grid[i].number = random_below(&t->state, 12) ? random_below(&t->state, 64) / 4.0 - 4
                                                     : odd_reals[random_below(&t->state, 7)];
    for (int i = 0; i < VECTOR_LENGTH; i++) {
        int64_t ends[] = {(int64_t)range.low, range.high < 0x1p63 ? (int64_t)range.high : INT64_MAX};
        int64_t integer = random_below(&t->state, 6) ? random_below(&t->state, 10)
                                                     : ends[random_below(&t->state, 2)] / (1 + i % 3 * 500);
        vector[i] = (ir_value){(double)integer, integer};
    }
    reference *runs[] = {&t->before, &t->after};
    for (int i = 0; i < 2; i++) {
        *runs[i] = (reference){&t->translation, .inputs = {grid, vector}};
        for (int j = 0; j < OUTPUT_COUNT; j++)
            runs[i]->outputs[j] = ARENA_ARRAY(arena, ir_value, (size_t)CELL_COUNT * RESULT_COUNT);
        runs[i]->locals[0] = ARENA_ARRAY(arena, ir_value, LONGEST_LOCAL);
    }
}

/* Returns the site at which the cell fails, or -1. */
static int64_t run_cell(const trial *t, reference *run, const ir_function *function, int64_t cell)
{
    run->cell[AXIS_X] = cell % WIDTH;
    run->cell[AXIS_Y] = cell / WIDTH;
    reference_run(run, function);
    if (run->faulty)
        cr_assert_fail("seed %d, cell %d: operation %d is out of range %s the passes%s", (int)t->seed,
                       (int)cell, (int)run->faulty->id, run == &t->before ? "before" : "after",
                       text_string(&t->translation.ir_text));
    return run->failed_site;
}

static bool contains(const cell_box *box, int64_t cell)
{
    return cell % WIDTH >= box->first[AXIS_X] && cell % WIDTH < box->end[AXIS_X] &&
           cell / WIDTH >= box->first[AXIS_Y] && cell / WIDTH < box->end[AXIS_Y];
}

static void expect_final(ir_op *op, void *context)
{
    const trial *t = context;

    if (op->type == IR_WHOLE || op->code == IR_READ || op->code == IR_WRITE ||
        (op->type == IR_F64 && !t->request.device.has_fp64) ||
        (op->code >= IR_LT && op->code <= IR_EQ && op->args[0]->type != op->args[1]->type))
        cr_assert_fail("seed %d: operation %d is not final%s", (int)t->seed, (int)op->id,
                       text_string(&t->translation.ir_text));
}

static void compare_cell(const trial *t, int64_t cell)
{
    for (int64_t i = cell * RESULT_COUNT; i < (cell + 1) * RESULT_COUNT; i++) {
        double want = t->before.outputs[1][i].number, got = t->after.outputs[1][i].number;
        if (t->before.outputs[0][i].integer != t->after.outputs[0][i].integer ||
            (isnan(want) ? !isnan(got) : want != got || signbit(want) != signbit(got)))
            cr_assert_fail("seed %d, cell %d, slot %d: %ld and %.17g became %ld and %.17g%s", (int)t->seed,
                           (int)cell, (int)(i % RESULT_COUNT), (long)t->before.outputs[0][i].integer, want,
                           (long)t->after.outputs[0][i].integer, got, text_string(&t->translation.ir_text));
    }
}

/* Returns how many cells it compared, or -1 if an earlier stage failed, as the run then does. */
static int run_stage(trial *t, const stage *stage, bool is_last)
{
    int compared = 0;

    ir_walk(stage->general->body, expect_final, t);
    ir_walk(stage->interior->body, expect_final, t);
    for (int64_t cell = 0; cell < CELL_COUNT; cell++) {
        if (!contains(&stage->box, cell))
            continue;
        const ir_function *function = contains(&stage->inner, cell) ? stage->interior : stage->general;
        number_local_buffers(function);
        int64_t site = run_cell(t, &t->after, function, cell);
        bool is_too_large = site >= 0 && t->translation.sites.items[site].kind == SITE_WHOLE &&
                            isfinite(t->after.reported) && fabs(t->after.reported) > 0x1p62;
        bool may_differ = site >= 0 ? is_too_large : !is_last;

        if (!may_differ && (site >= 0) != t->fails[cell])
            cr_assert_fail("seed %d, cell %d: it now %s%s", (int)t->seed, (int)cell,
                           site >= 0 ? "fails" : "passes", text_string(&t->translation.ir_text));
        if (site >= 0 && !is_last)
            return -1;
        if (site < 0 && is_last) {
            compare_cell(t, cell);
            compared++;
        }
    }
    return compared;
}

static int run_trial(trial *t)
{
    ir_function *kernel = generate_kernel(&t->translation, &t->state);

    make_memory(t);
    ir_remove_dead(kernel);
    sweep whole = {&t->translation, t->request.box, kernel};
    for (int i = 0; i < 2; i++) {
        if (i == 0)
            find_unconditional_ranges(&whole);
        else
            find_ranges(&whole);
        translation_trace(&t->translation, "generating", kernel);
        for (int64_t cell = 0; cell < CELL_COUNT; cell++)
            t->fails[cell] = run_cell(t, &t->before, kernel, cell) >= 0;
    }

    stage_list stages = optimise_kernel(&t->translation, kernel);
    int compared = 0;
    for (size_t i = 0; i < t->translation.scratch.count; i++)
        t->after.scratch[i] = ARENA_ARRAY(t->translation.arena, ir_value, CELL_COUNT);
    for (size_t i = 0; i < stages.count && compared >= 0; i++)
        compared = run_stage(t, &stages.items[i], i + 1 == stages.count);
    return compared > 0 ? compared : 0;
}

static int try_seed(uint64_t seed, bool prints)
{
    trial t = {.seed = seed, .state = seed * 0x9e3779b97f4a7c15};
    arena *arena = arena_create();

    t.translation = (translation){.arena = arena, .ir_text = {.arena = arena}};
    describe_request(&t);
    t.request.print_ir = prints;
    if (setjmp(arena->escape))
        cr_assert_fail("seed %d: %s", (int)seed, arena->message);
    int compared = run_trial(&t);
    arena_destroy(arena);
    return compared;
}

Test(random, kernels_keep_their_meaning_and_their_ranges)
{
    char *seeds = getenv("GPUCL_PASSES_SEEDS");
    uint64_t first = seeds ? strtoull(seeds, &seeds, 10) : 0,
             count = seeds ? strtoull(seeds + 1, NULL, 10) : SEED_COUNT;
    uint64_t compared = 0;

    for (uint64_t seed = first; seed < first + count; seed++)
        compared += (uint64_t)try_seed(seed, count == 1);
    cr_expect_geq(compared, count / 2 * CELL_COUNT, "most cells should run to their end");
}
