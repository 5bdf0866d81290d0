/* Chooses a program's arrays and steps. */
#include <inttypes.h>

#include "fusion/program.h"

int64_t kind_extent(const program *program, array_kind kind, int axis)
{
    int64_t extent = program->extent[axis];

    if (kind == KIND_FACES && axis == 0)
        return extent + 1;
    if (kind == KIND_FACES && axis == program->rank - 1 && extent > 2)
        return extent - 2;
    return kind == KIND_COARSE ? (extent + 1) / 2 : extent;
}

size_t array_shape(const program *program, array_kind kind, int64_t *shape)
{
    size_t rank = 0;

    if (kind == KIND_PLANES)
        shape[rank++] = COMPONENTS;
    for (int axis = program->rank - 1; axis >= (kind == KIND_ROWS) && kind != KIND_TOTAL; axis--)
        shape[rank++] = kind_extent(program, kind, axis);
    if (kind == KIND_RECORDS)
        shape[rank++] = COMPONENTS;
    return rank;
}

size_t kind_extents(const program *program, array_kind kind, int64_t extent[3])
{
    int64_t shape[GPUCL_MAX_RANK];
    size_t rank = array_shape(program, kind == KIND_RECORDS || kind == KIND_TOTAL ? KIND_CELLS : kind, shape);

    for (size_t i = 0; i < rank; i++)
        extent[i] = shape[rank - 1 - i];
    return rank;
}

static array_kind choose_kind(program *program, bool is_state)
{
    array_kind kind = one_in(program, 3)
                          ? (array_kind)roll(program, program->is_tame ? KIND_COARSE : KIND_TOTAL + 1)
                          : KIND_CELLS;

    if (program->is_tame && !is_state && one_in(program, 5))
        return KIND_FACES;
    if (!is_state && one_in(program, 6))
        return KIND_TOTAL;
    bool is_possible = kind == KIND_PLANES ? program->rank < 3 : kind != KIND_ROWS || program->rank > 1;
    return is_possible && !(is_state && kind == KIND_TOTAL) ? kind : KIND_CELLS;
}

static int add_array(program *program, random_array array)
{
    array.successor = program->array_count;
    program->arrays[program->array_count] = array;
    return program->array_count++;
}

static int add_random_array(program *program, array_kind kind)
{
    random_array array = {
        .kind = kind,
        .type = one_in(program, 3)
                    ? (gpucl_type)roll(program, 1 + (kind == KIND_TOTAL ? GPUCL_UINT64 : GPUCL_COMPLEX128))
                    : (gpucl_type)one_in(program, 4),
        .is_kept = one_in(program, 8)};

    if (kind == KIND_TOTAL && one_in(program, 5))
        array.type = GPUCL_INT64;
    if (kind != KIND_TOTAL && one_in(program, 8))
        array.memory = one_in(program, 3) ? MEMORY_REVERSED : MEMORY_PADDED;
    if (array.memory == MEMORY_PADDED && !program->is_tame && one_in(program, 2)) {
        add_array(program, array);
        array.memory = MEMORY_SHIFTED;
    }
    return add_array(program, array);
}

/* Mostly what was written lately, so that steps form chains. */
static int choose_input(program *program, int output, bool is_first)
{
    int input = output;

    if (program->step_count > 0 && (is_first ? !one_in(program, 5) : one_in(program, 2)))
        input = program->steps[program->step_count - 1 - (is_first ? 0 : roll(program, program->step_count))]
                    .output;
    while (input == output)
        input = roll(program, program->array_count);
    return input;
}

/* Under the mode `error` the kernel keeps its own subscripts in range, and else it relies on the modes. */
static void choose_bounds(program *program, random_step *step)
{
    step->bounds = step->outer_bounds = step->first_bounds =
        (gpucl_bounds)roll(program, GPUCL_BOUNDS_MIRROR + 1);
    if (one_in(program, 4))
        step->outer_bounds = (gpucl_bounds)(1 + roll(program, GPUCL_BOUNDS_MIRROR));
    if (one_in(program, 4))
        step->first_bounds = (gpucl_bounds)(1 + roll(program, GPUCL_BOUNDS_MIRROR));
}

static gpucl_reduction choose_reduction(program *program, gpucl_type type, bool may_search)
{
    /* A sum of reals may be reordered. */
    bool may_sum = type > GPUCL_BOOL && type != GPUCL_FLOAT16;

    if (may_search && type == GPUCL_INT64 && one_in(program, 2))
        return GPUCL_REDUCE_ARGMIN + one_in(program, 2);
    return may_sum && one_in(program, 2) ? GPUCL_REDUCE_SUM : GPUCL_REDUCE_MIN + one_in(program, 2);
}

static void add_step(program *program, int output, int wanted_input)
{
    random_step step = {.input_count = one_in(program, 24) ? 0 : 1 + roll(program, MOST_INPUTS),
                        .output = output,
                        .mapped_output = NO_ARRAY,
                        .number_changes = one_in(program, 5)};
    array_kind kind = program->arrays[output].kind;
    gpucl_type type = program->arrays[output].type;

    for (int i = 0; i < step.input_count; i++)
        step.inputs[i] = choose_input(program, output, i == 0);
    if (wanted_input != NO_ARRAY && step.input_count)
        step.inputs[step.input_count - 1] = wanted_input;
    choose_bounds(program, &step);
    step.scatters = (kind == KIND_CELLS || kind == KIND_COARSE || kind == KIND_FACES) &&
                    wanted_input != output && type != GPUCL_BOOL && !type_is_complex(type) &&
                    one_in(program, program->is_tame ? 16 : 6);
    if (kind == KIND_TOTAL || step.scatters)
        step.reduction = choose_reduction(program, type, !step.scatters);
    if ((kind == KIND_CELLS || kind == KIND_TOTAL) && !step.scatters && one_in(program, 8)) {
        step.mapped_output = add_random_array(program, KIND_CELLS);
        step.returns_record = one_in(program, 2);
    }
    step.source = write_kernel(program, &step);
    program->steps[program->step_count++] = step;
}

static void add_temporary_steps(program *program, int most, int wanted_input)
{
    for (int i = roll(program, most + 1); i > 0; i--, wanted_input = NO_ARRAY)
        add_step(program, add_random_array(program, choose_kind(program, false)), wanted_input);
}

/* The loop's state has one array that is updated in place, or two or three that take turns. */
static void add_state(program *program)
{
    int now = add_random_array(program, choose_kind(program, true)), next = now;

    program->arrays[now].is_kept = !one_in(program, 8);
    for (int i = one_in(program, 6) ? 0 : one_in(program, 4) ? 2 : 1; i > 0; i--) {
        random_array twin = program->arrays[now];

        twin.is_kept = one_in(program, 8);
        twin.memory = twin.memory == MEMORY_SHIFTED ? MEMORY_PADDED : twin.memory;
        int added = add_array(program, twin);
        program->arrays[added].successor = next;
        next = added;
    }
    int written = program->arrays[now].successor = next;

    add_temporary_steps(program, 2, now);
    add_step(program, written, one_in(program, 4) && written != now ? NO_ARRAY : now);
}

static void find_carried(program *program)
{
    bool is_written[MOST_ARRAYS] = {0};

    for (int i = program->loop_first; i < program->loop_end; i++) {
        const random_step *step = &program->steps[i];

        for (int j = 0; j < step->input_count; j++)
            program->arrays[step->inputs[j]].is_carried |= !is_written[step->inputs[j]];
        is_written[step->output] = true;
    }
    for (int i = 0; i < program->array_count; i++)
        program->arrays[i].is_carried |= !is_written[i] || program->arrays[i].successor != i;
}

program generate_program(arena *arena, uint64_t seed)
{
    program made = {.arena = arena, .dice = seed * UINT64_C(0x9e3779b97f4a7c15), .extent = {1, 1, 1}};

    made.is_tame = !one_in(&made, 3);
    made.may_fail = !made.is_tame && one_in(&made, 2);
    made.rank = one_in(&made, 2) ? 2 : 1 + 2 * roll(&made, 2);
    made.extent[0] = 13 + roll(&made, made.rank == 1 ? 400 : made.rank == 2 ? 110 : 14);
    for (int axis = 1; axis < made.rank; axis++)
        made.extent[axis] = one_in(&made, 12) ? 1 + roll(&made, 4)
                            : made.rank == 2  ? 21 + roll(&made, 12)
                                              : 8 + roll(&made, 7);
    add_random_array(&made, KIND_CELLS);
    add_random_array(&made, choose_kind(&made, true));
    add_temporary_steps(&made, 2, NO_ARRAY);
    made.loop_first = made.step_count;
    for (int i = one_in(&made, 3); i >= 0; i--)
        add_state(&made);
    made.loop_end = made.step_count;
    made.passes = one_in(&made, 5) ? 1 : 2 + roll(&made, 6);
    add_temporary_steps(&made, 1, NO_ARRAY);
    made.arrays[made.steps[made.step_count - 1].output].is_kept |= made.step_count > made.loop_end;
    find_carried(&made);
    made.discards_in_loop = one_in(&made, 3);
    made.read_after = one_in(&made, 4) ? 1 + roll(&made, made.passes * (made.loop_end - made.loop_first)) : 0;
    made.read_array = made.steps[roll(&made, made.step_count)].output;
    return made;
}

const char *describe_program(const program *program)
{
    text out = {.arena = program->arena};

    text_add(&out,
             "grid %" PRId64 " x %" PRId64 " x %" PRId64
             "; steps %d up to %d make %d passes; a read after run %d\n",
             program->extent[0], program->extent[1], program->extent[2], program->loop_first,
             program->loop_end, program->passes, program->read_after);
    for (int i = 0; i < program->array_count; i++) {
        const random_array *array = &program->arrays[i];

        text_add(&out, "array %d: %s, kind %d, memory %d, then array %d%s\n", i, gpucl_type_name(array->type),
                 array->kind, array->memory, array->successor, array->is_kept ? ", kept" : "");
    }
    for (int i = 0; i < program->step_count; i++) {
        const random_step *step = &program->steps[i];

        text_add(&out, "step %d, with bounds %d %d %d and reduction %d, writes %d from", i, step->bounds,
                 step->outer_bounds, step->first_bounds, step->reduction, step->output);
        for (int j = 0; j < step->input_count; j++)
            text_add(&out, " %d", step->inputs[j]);
        text_add(&out, ": %s\n", step->source);
    }
    return text_string(&out);
}
