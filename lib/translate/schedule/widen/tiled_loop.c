/* Runs a loop for a tile of cells whose bounds may differ, as a triangle's do. The iterations that all the
 * cells make need no mask, and are made in whole steps. Those before and after them are made singly, and a
 * cell that does not make one keeps its values. Every cell still makes its own iterations in order. */
#include "translate/schedule/build.h"
#include "translate/schedule/subjects.h"
#include "translate/schedule/widen/widen.h"

/* Iterations from `first` up to `end`. */
typedef struct span {
    ir_op *first, *end;
} span;

typedef struct domain {
    span any, all; /* that some cell makes, and that every cell makes which makes any */
    wide is_idle;  /* the cells that make none; no copies if there are none */
} domain;

static wide uniform_like(const widener *widener, const ir_op *model, int64_t value)
{
    return wide_uniform(&widener->lattice, ir_int(widener->builder, model->type, value));
}

/* The guard's bound as a first or an end iteration, within the loop's own. */
static wide guard_bound(const widener *widener, const subject *subject, wide most)
{
    const lattice *lattice = &widener->lattice;
    bool is_lower = guard_is_lower(subject);
    const ir_op *bound = subject->guard->args[!is_lower];
    wide value = wide_binary(lattice, IR_MIN, widened(widener, bound), most);

    if (is_lower == (subject->guard->code == IR_LT))
        value = wide_binary(lattice, IR_ADD, value, uniform_like(widener, bound, 1));
    return wide_binary(lattice, IR_MAX, value, uniform_like(widener, bound, 0));
}

static ir_op *extreme(const widener *widener, ir_code code, wide is_idle, wide values, ir_op *if_idle)
{
    const lattice *lattice = &widener->lattice;
    return wide_fold(lattice, wide_select(lattice, is_idle, wide_uniform(lattice, if_idle), values), code, 0)
        .copies[0];
}

static domain find_domain(const widener *widener, const subject *subject)
{
    ir_builder *builder = widener->builder;
    const lattice *lattice = &widener->lattice;
    const ir_op *trips = ir_control(subject->loop);
    ir_op *zero = ir_int(builder, trips->type, 0);
    wide first = wide_uniform(lattice, zero), end = widened(widener, trips);

    if (subject->is_fixed && !subject->guard)
        return (domain){{zero, end.copies[0]}, {zero, end.copies[0]}, {0}};
    ir_op *most = ir_size(builder, trips->type, "most_trips", subject->most_trips);
    if (subject->guard && guard_is_lower(subject))
        first = guard_bound(widener, subject, wide_uniform(lattice, most));
    else if (subject->guard)
        end = wide_binary(lattice, IR_MIN, end, guard_bound(widener, subject, wide_uniform(lattice, most)));
    /* A cell that is masked off may have any count. */
    end = wide_binary(lattice, IR_MIN, end, wide_uniform(lattice, most));

    domain found = {.is_idle = wide_binary(lattice, IR_LE, end, first)};
    found.any = (span){extreme(widener, IR_MIN, found.is_idle, first, most), NULL};
    found.any.end = extreme(widener, IR_MAX, found.is_idle, end, zero);
    found.all = (span){extreme(widener, IR_MAX, found.is_idle, first, zero), NULL};
    found.all.end = extreme(widener, IR_MIN, found.is_idle, end, most);
    return found;
}

static span span_for_steps(const widener *widener, const loop_steps *steps, const domain *domain)
{
    ir_builder *builder = widener->builder;
    ir_op *first = domain->all.first, *end = domain->all.end, *last_end = domain->any.end;

    if (!domain->is_idle.copies)
        return domain->all;
    if (steps->is_group_wide) {
        if (first->code != IR_CONST)
            first = build_group_fold(builder, first, IR_MAX, whole_group(widener));
        end = build_group_fold(builder, end, IR_MIN, whole_group(widener));
        last_end = build_group_fold(builder, last_end, IR_MAX, whole_group(widener));
    }
    return (span){first, ir_binary(builder, IR_MIN, end, last_end)};
}

/* About how many iterations only some cells of the tile make. */
static double ragged_trips(const widener *widener, const loop_steps *steps, const ir_op *bound)
{
    double ragged = 0;

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        tiling cut = widener->schedule->axes[axis];
        if (bound->varies >> axis & 1)
            ragged += (steps->is_group_wide ? tile_length(cut) : cut.copies * cut.lanes) - 1;
    }
    return ragged;
}

static wide *run_singly(widener *widener, const subject *subject, span span, double likely,
                        const wide *carried)
{
    ir_builder *builder = widener->builder;
    const lattice *lattice = &widener->lattice;
    const ir_op *loop = subject->loop;
    wide_loop single = begin_wide_loop(widener, ir_binary(builder, IR_SUB, span.end, span.first), likely,
                                       carried, loop->result_count, 1);
    ir_op *counter = build_add(builder, single.counter, span.first);

    widener->lattice.dimensions[DIMENSION_LOOP] = single_dimension(counter);
    wide *next = widen_iteration(widener, loop, single.carried);
    for (size_t i = 0; i < loop->result_count && !subject->is_fixed; i++) {
        wide is_made =
            wide_binary(lattice, IR_LT, wide_uniform(lattice, counter), widened(widener, ir_control(loop)));
        next[i] = wide_select(lattice, is_made, next[i], single.carried[i]);
    }
    return end_wide_loop(widener, single, next);
}

void widen_in_steps(widener *widener, loop_steps steps)
{
    ir_builder *builder = widener->builder;
    const subject *subject = steps.subject;
    const ir_op *loop = subject->loop;
    domain domain = find_domain(widener, subject);
    span whole = span_for_steps(widener, &steps, &domain);
    wide *initial = loop_initial_values(widener, loop), *carried = initial;
    bool has_head = subject->guard && guard_is_lower(subject);
    double ragged_guard = subject->guard ? ragged_trips(widener, &steps, subject->guard) : 0;

    steps.first = build_step_count(builder, ir_int(builder, whole.first->type, 0), whole.first, steps.length);
    steps.count =
        ir_binary(builder, IR_SUB, build_with(builder, IR_INT_DIV, whole.end, steps.length), steps.first);
    if (domain.is_idle.copies)
        steps.count = build_with(builder, IR_MAX, steps.count, 0);
    ir_op *start = build_with(builder, IR_MUL, steps.first, steps.length);
    span tail = {build_scaled(builder, steps.count, steps.length, start), domain.any.end};

    if (has_head) {
        span head = {domain.any.first, ir_binary(builder, IR_MIN, start, domain.any.end)};
        carried = run_singly(widener, subject, head, ragged_guard + steps.length / 2.0, carried);
        tail.first = ir_binary(builder, IR_MAX, tail.first, domain.any.first);
    }
    widener->assumed = subject->guard;
    carried = steps.run(widener, &steps, carried);
    widener->assumed = NULL;
    double ragged = ragged_trips(widener, &steps, ir_control(loop)) + (has_head ? 0 : ragged_guard);
    if (steps.length > 1 || domain.is_idle.copies)
        carried = run_singly(widener, subject, tail, ragged + (steps.length - 1) / 2.0, carried);
    for (size_t i = 0; i < loop->result_count && domain.is_idle.copies; i++)
        carried[i] = wide_select(&widener->lattice, domain.is_idle, initial[i], carried[i]);
    set_loop_results(widener, loop, carried);
}

/* Unrolling here, and not in the driver, lets the loads of neighbouring iterations merge into vectors. */
static wide *run_unrolled(widener *widener, const loop_steps *steps, wide *carried)
{
    ir_builder *builder = widener->builder;
    const ir_op *loop = steps->subject->loop;
    wide_loop rounds = begin_wide_loop(widener, steps->count, steps->subject->trips / steps->length, carried,
                                       loop->result_count, 1);
    dimension iterations = single_dimension(
        build_with(builder, IR_MUL, build_add(builder, rounds.counter, steps->first), steps->length));

    carried = rounds.carried;
    iterations.unrolled = steps->length;
    iterations.alignment = common_alignment(MAX_LANES, steps->length);
    for (; iterations.shift < steps->length; iterations.shift++) {
        widener->lattice.dimensions[DIMENSION_LOOP] = iterations;
        carried = widen_iteration(widener, loop, carried);
    }
    return end_wide_loop(widener, rounds, carried);
}

void widen_unrolled_loop(widener *widener, const subject *subject)
{
    widen_in_steps(
        widener, (loop_steps){.subject = subject, .length = widener->schedule->unroll, .run = run_unrolled});
}
