/* Widens constructs and checks. Where the cells of a lattice may part, a branch runs both ways under masks,
 * and a loop runs while any cell is in it, latching each cell's results until that cell leaves. */
#include <math.h>

#include "translate/ir/evaluate.h"
#include "translate/schedule/build.h"
#include "translate/schedule/widen/widen.h"
#include "translate/target/costs.h"

enum { CHEAPER_THAN_A_TEST = 12 }; /* operations */

/* The widened `values`, each broadcast along the dimensions that its counterpart in `ports` varies with. */
static wide *values_for(const widener *widener, ir_op *const *values, ir_op *const *ports, size_t count)
{
    const lattice *lattice = &widener->lattice;
    wide *result = ARENA_ARRAY(widener->builder->arena, wide, count);

    for (size_t i = 0; i < count; i++)
        result[i] =
            wide_broadcast(lattice, widened(widener, values[i]), lattice_along(lattice, ports[i]->varies));
    return result;
}

static void bind(widener *widener, ir_op *const *ports, const wide *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        widener->values[ports[i]->id] = values[i];
        for (size_t j = 0; j < values[i].count; j++)
            if (values[i].copies[j]->owner && !values[i].copies[j]->name)
                values[i].copies[j]->name = ports[i]->name;
    }
}

static wide zeros_like(const widener *widener, const ir_op *port)
{
    const lattice *lattice = &widener->lattice;
    return wide_broadcast(lattice, wide_uniform(lattice, ir_const(widener->builder, port->type, 0)),
                          lattice_along(lattice, port->varies));
}

static wide *widen_branch(widener *widener, const ir_op *op, size_t index)
{
    widen_block(widener, op->bodies[index]);
    return values_for(widener, op->bodies[index]->yields, op->results, op->result_count);
}

static void widen_uniform_if(widener *widener, const ir_op *op)
{
    ir_op *condition = widened(widener, op->args[0]).copies[0];

    if (condition->code == IR_CONST) {
        bind(widener, op->results, widen_branch(widener, op, !condition->integer), op->result_count);
        return;
    }
    ir_op *construct = ir_begin_if(widener->builder, condition);
    construct->integer = op->integer;
    wide *yields = widen_branch(widener, op, 0);
    op_list flat = flatten_values(widener, yields, op->result_count);

    ir_begin_else(widener->builder, construct, flat.items, flat.count);
    ir_end_if(widener->builder, construct,
              flatten_values(widener, widen_branch(widener, op, 1), op->result_count).items);
    bind(widener, op->results, gather_values(widener, yields, op->result_count, construct->results),
         op->result_count);
}

static bool may_run_for_nobody(const widener *widener, const ir_block *block)
{
    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];
        bool is_harmless = (op->code == IR_REDUCE && op->args[0]->code == IR_CONST) ||
                           (op->code == IR_LOAD && widener->summary->access_of[op->id] &&
                            access_is_in_range(widener->summary->access_of[op->id]));
        if (!is_harmless && (!(ir_codes[op->code].flags & IR_PURE) || ir_is_slow(op->code)))
            return false;
    }
    return block->ops.count <= CHEAPER_THAN_A_TEST;
}

static wide *widen_masked_branch(widener *widener, const ir_op *op, size_t index, wide condition)
{
    wide outer = widener->live, *yields;

    widener->live = mask_and(&widener->lattice, outer, condition);
    if (may_run_for_nobody(widener, op->bodies[index])) {
        yields = widen_branch(widener, op, index);
    } else {
        ir_op *construct = ir_begin_if(widener->builder, mask_any(&widener->lattice, widener->live));
        yields = widen_branch(widener, op, index);
        op_list flat = flatten_values(widener, yields, op->result_count);

        ir_begin_else(widener->builder, construct, flat.items, flat.count);
        for (size_t i = 0; i < op->result_count; i++)
            yields[i] = zeros_like(widener, op->results[i]);
        ir_end_if(widener->builder, construct, flatten_values(widener, yields, op->result_count).items);
        yields = gather_values(widener, yields, op->result_count, construct->results);
    }
    widener->live = outer;
    return yields;
}

/* The second body is empty, so its values stand unless some cell takes the first. */
static void widen_seldom_if(widener *widener, const ir_op *op, wide condition)
{
    const lattice *lattice = &widener->lattice;
    wide outer = widener->live, *usual = widen_branch(widener, op, 1);

    widener->live = mask_and(lattice, outer, condition);
    ir_op *construct = ir_begin_if(widener->builder, mask_any(lattice, widener->live));
    wide *yields = widen_branch(widener, op, 0);

    construct->integer = IR_SELDOM;
    for (size_t i = 0; i < op->result_count; i++)
        yields[i] = wide_select(lattice, condition, yields[i], usual[i]);
    op_list flat = flatten_values(widener, yields, op->result_count);
    ir_begin_else(widener->builder, construct, flat.items, flat.count);
    ir_end_if(widener->builder, construct, flatten_values(widener, usual, op->result_count).items);
    bind(widener, op->results, gather_values(widener, yields, op->result_count, construct->results),
         op->result_count);
    widener->live = outer;
}

void widen_if(widener *widener, const ir_op *op)
{
    const lattice *lattice = &widener->lattice;
    wide condition = widened(widener, op->args[0]);

    if (!condition.along) {
        widen_uniform_if(widener, op);
        return;
    }
    if (op->integer == IR_SELDOM && op->bodies[1]->ops.count == 0) {
        widen_seldom_if(widener, op, condition);
        return;
    }
    wide *if_true = widen_masked_branch(widener, op, 0, condition);
    wide *if_false = widen_masked_branch(widener, op, 1, wide_not(lattice, condition));
    for (size_t i = 0; i < op->result_count; i++)
        widener->values[op->results[i]->id] = wide_select(lattice, condition, if_true[i], if_false[i]);
}

/* A loop being built carries the original's values, then a latch for each result, then the mask if there is
 * one. Results need slots of their own because they may vary where the carried values do not. */
typedef struct loop_state {
    const ir_op *loop;
    wide *slots, *latches;
    size_t slot_count;
    bool is_masked;
} loop_state;

static void leave(widener *widener, loop_state *state, wide condition, ir_op *const *results)
{
    const lattice *lattice = &widener->lattice;
    size_t count = state->loop->result_count;
    wide *values = values_for(widener, results, state->loop->results, count);
    wide *slots = ARENA_COPY(widener->builder->arena, wide, state->slots, state->slot_count);

    for (size_t i = 0; i < count; i++) {
        if (state->is_masked)
            values[i] = wide_select(lattice, wide_fold(lattice, widener->live, IR_OR, values[i].along),
                                    values[i], state->latches[i]);
        slots[count + i] = values[i];
    }
    ir_op *all_leave = condition.copies[0];
    if (condition.along) {
        widener->live = mask_and(lattice, widener->live, wide_not(lattice, condition));
        state->slots[2 * count] = widener->live;
        for (size_t i = 0; i < count; i++)
            state->latches[i] = values[i];
        all_leave = ir_not(widener->builder, mask_any(lattice, widener->live));
    }
    ir_break(widener->builder, all_leave, flatten_values(widener, slots, state->slot_count).items);
}

static void widen_loop_body(widener *widener, loop_state *state)
{
    const lattice *lattice = &widener->lattice;
    const ir_op *loop = state->loop;
    const ir_block *body = loop->bodies[0];

    if (loop->code == IR_FOR) {
        wide is_over =
            wide_binary(lattice, IR_LE, widened(widener, ir_control(loop)), widened(widener, body->counter));
        leave(widener, state, is_over, body->carried);
    }
    for (size_t i = 0; i < body->ops.count; i++) {
        ir_op *op = body->ops.items[i];

        if (op->code == IR_BREAK)
            leave(widener, state, widened(widener, ir_control(op)), op->args);
        else
            widen_op(widener, op);
    }
    wide *next = values_for(widener, body->yields, body->carried, loop->result_count);
    for (size_t i = 0; i < loop->result_count; i++)
        state->slots[i] = next[i];
}

static wide *initial_slots(const widener *widener, const loop_state *state)
{
    const lattice *lattice = &widener->lattice;
    const ir_op *loop = state->loop;
    size_t count = loop->result_count;
    wide *slots = ARENA_ARRAY(widener->builder->arena, wide, state->slot_count);
    const wide *initial = loop_initial_values(widener, loop);
    wide live = widener->live.copies ? widener->live : wide_uniform(lattice, ir_bool(widener->builder, true));

    for (size_t i = 0; i < count; i++) {
        slots[i] = initial[i];
        slots[count + i] = zeros_like(widener, loop->results[i]);
    }
    if (state->is_masked)
        slots[2 * count] = wide_broadcast(lattice, live, lattice_along(lattice, loop->varies));
    return slots;
}

/* Cells that run in step all wait for the slowest of them. Neighbours are much alike, so what counts is how
 * far apart they lie. */
static double trips_in_step(const widener *widener, const ir_op *loop)
{
    const schedule *schedule = widener->schedule;
    int warp = target_warp_size(widener->summary->device);
    int items_left = warp / (int)least(schedule->iterations.items, warp);
    double reach = 0;

    for (int axis = 0; axis < AXIS_COUNT && !schedule->has_serial_items; axis++) {
        tiling cut = schedule->axes[axis];
        int items = (int)least(cut.items, items_left);

        items_left = (int)greatest(items_left / items, 1);
        reach += (loop->varies >> axis & 1) ? items * cut.copies * cut.lanes - 1 : 0;
    }
    return likely_trips(widener->summary, loop) *
           (1 + target_costs_of(widener->summary->device)->divergence * log2(1 + reach));
}

static void widen_loop_with_exits(widener *widener, const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];
    size_t count = loop->result_count;
    loop_state state = {.loop = loop, .is_masked = lattice_along(&widener->lattice, loop->varies) != 0};
    wide outer = widener->live;

    state.slot_count = 2 * count + state.is_masked;
    const wide *initial = initial_slots(widener, &state);
    op_list flat = flatten_values(widener, initial, state.slot_count);
    ir_op *built = ir_begin_loop(widener->builder, body->counter->type, flat.items, flat.count);

    built->number = trips_in_step(widener, loop);
    state.slots = gather_values(widener, initial, state.slot_count, built->bodies[0]->carried);
    state.latches = state.slots + count;
    bind(widener, body->carried, state.slots, count);
    bind(widener, &body->counter, (wide[]){wide_uniform(&widener->lattice, built->bodies[0]->counter)}, 1);
    if (state.is_masked)
        widener->live = state.slots[2 * count];
    widen_loop_body(widener, &state);
    ir_end_loop(widener->builder, built, flatten_values(widener, state.slots, state.slot_count).items);

    widener->live = outer;
    set_loop_results(widener, loop,
                     gather_values(widener, initial, state.slot_count, built->results) + count);
}

static bool is_plainly_counted(const widener *widener, const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];

    for (size_t i = 0; i < body->ops.count; i++)
        if (body->ops.items[i]->code == IR_BREAK)
            return false;
    return loop->code == IR_FOR && !lattice_along(&widener->lattice, loop->varies);
}

void widen_loop(widener *widener, ir_op *loop)
{
    const ir_block *body = loop->bodies[0];
    size_t count = loop->result_count;

    if (!is_plainly_counted(widener, loop)) {
        widen_loop_with_exits(widener, loop);
        return;
    }
    wide_loop built =
        begin_wide_loop(widener, widened(widener, ir_control(loop)).copies[0], trips_in_step(widener, loop),
                        loop_initial_values(widener, loop), count, 0);

    bind(widener, &body->counter, (wide[]){wide_uniform(&widener->lattice, built.counter)}, 1);
    bind(widener, body->carried, built.carried, count);
    widen_block(widener, body);
    set_loop_results(widener, loop,
                     end_wide_loop(widener, built, values_for(widener, body->yields, body->carried, count)));
}

static void fail_if(widener *widener, const ir_op *check, ir_op *failed, position at)
{
    ir_builder *builder = widener->builder;
    const lattice *lattice = &widener->lattice;
    ir_op *when = ir_begin_if(builder, build_fold_lanes(builder, IR_OR, failed));
    ir_op *args[FAIL_FIRST_VALUE + MOST_REPORTED] = {
        [FAIL_LANES] = failed,
        [FAIL_AXIS] = ir_int(builder, IR_I32, failed->lanes > 1 ? lattice_lane_dimension(lattice) : 0)};
    size_t count = FAIL_FIRST_VALUE;

    when->integer = IR_SELDOM;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        const dimension *cut = &lattice->dimensions[axis];
        args[axis] = build_with(builder, IR_ADD, cut->origin, dimension_offset(cut, at.copy[axis]));
    }
    for (size_t i = 1; i < check->arg_count; i++)
        args[count++] =
            build_splat(builder, wide_at(lattice, widened(widener, check->args[i]), at), failed->lanes);
    ir_add(builder, &(ir_op){.code = IR_FAIL, .integer = check->integer, .arg_count = count, .args = args});
    if (!check->safe)
        build_effect(builder, IR_QUIT);
    build_end_when(builder, when);
}

void widen_check(widener *widener, const ir_op *check)
{
    const lattice *lattice = &widener->lattice;
    wide violated = wide_not(lattice, widened(widener, check->args[0]));
    wide failed = mask_and(lattice, violated, widener->live);

    for (size_t i = 1; i < check->arg_count; i++)
        failed = wide_broadcast(lattice, failed, widened(widener, check->args[i]).along);
    /* One test serves all the copies, and a uniform one if the condition is uniform. */
    ir_op *when = failed.count > 1 || failed.along != violated.along
                      ? ir_begin_if(widener->builder, mask_any(lattice, violated.along ? failed : violated))
                      : NULL;

    if (when)
        when->integer = IR_SELDOM;
    for (size_t i = 0; i < failed.count; i++)
        fail_if(widener, check, failed.copies[i], lattice_position(lattice, failed.along, i));
    if (when)
        build_end_when(widener->builder, when);
}
