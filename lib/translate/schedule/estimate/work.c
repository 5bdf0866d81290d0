/* Adds up what a work-item does. A block takes the longer of what its instructions need of the unit and of
 * its longest chain of dependent steps, and counts as often as it runs. */
#include <math.h>

#include "translate/schedule/estimate/estimate.h"
#include "translate/schedule/estimate/sample.h"

static const double seldom = 0.01, for_some_lane = 0.85;

typedef struct walker {
    const device_figures *device;
    const target_costs *costs;
    bool is_gpu;
    sampler sampler;
    double load_latency;
    double *ready,
        *ready_in_chain; /* by id: cycles after its block starts, and after the carried values are there */
    const ir_op **last_user; /* by id: the last operation of its own block that needs it */
    LIST(const ir_buffer *) local_arrays;
    work work;
} walker;

/* The instructions of one block, without those of the constructs in it. */
typedef struct tally {
    double demand[RESOURCE_COUNT];
    double chain, live, most_live;
    double lookups; /* branches that depend on data */
} tally;

static void note_last_use(walker *walker, const ir_op *value, const ir_op *user)
{
    while (user && user->block != value->block)
        user = user->block->owner;
    walker->last_user[value->id] = user;
}

static void note_uses(ir_op *op, void *walker)
{
    for (size_t i = 0; i < op->arg_count; i++)
        note_last_use(walker, op->args[i], op);
}

static void note_local_array(walker *walker, const ir_buffer *buffer)
{
    for (size_t i = 0; i < walker->local_arrays.count; i++)
        if (walker->local_arrays.items[i] == buffer)
            return;
    LIST_PUSH(walker->sampler.arena, walker->local_arrays, buffer);
    walker->work.local_bytes += (double)buffer->length * (double)element_size(buffer->element);
}

/* A GPU's access costs as much as the lines or banks that its warp touches. */
static void add_warp_access(walker *walker, const ir_op *op, double weight, op_cost *cost)
{
    ir_space space = op->buffer->space;
    bool is_fixed = op->args[0]->code == IR_CONST;

    if (space == IR_SPACE_SHARED) {
        note_local_array(walker, op->buffer);
        cost->demand[RESOURCE_LOAD] +=
            sample_bank_rounds(&walker->sampler, op, target_unit(walker->device)->banks) *
            (op->code == IR_COPY ? 2 : 1);
    } else if (space == IR_SPACE_PRIVATE || space == IR_SPACE_TABLE) {
        cost->demand[RESOURCE_LOAD] += is_fixed                                                        ? 0
                                       : walker->sampler.samples[op->args[0]->id].kind == SAMPLE_KNOWN ? 1
                                                                                                       : 6;
        cost->latency = is_fixed ? 0 : cost->latency;
    } else {
        double lines = sample_lines(&walker->sampler, op, target_unit(walker->device)->request_bytes);
        if (walker->sampler.samples[op->args[0]->id].kind == SAMPLE_UNKNOWN)
            lines = fmin(lines, walker->costs->scattered_lines);
        double lanes = op->code == IR_LOAD ? op->lanes : op->args[1]->lanes;

        cost->demand[RESOURCE_LOAD] +=
            fmax(lines, lanes * (double)element_size(op->buffer->element) / walker->costs->wide_load_bytes);
        if (op->code == IR_STORE)
            walker->work.stored_bytes += weight * walker->costs->line_bytes *
                                         sample_lines(&walker->sampler, op, (int)walker->costs->line_bytes);
    }
}

static double latency_of_load(const walker *walker, const ir_op *op)
{
    ir_space space = op->buffer->space;

    if (walker->is_gpu && space == IR_SPACE_PRIVATE && op->args[0]->code == IR_CONST)
        return 0;
    return space == IR_SPACE_INPUT || space == IR_SPACE_SCRATCH ? walker->load_latency
                                                                : walker->costs->near_latency;
}

/* A compiler keeps what it has computed, but puts off a load or a broadcast until it is needed. A GPU's lane
 * is part of its vector, unless a loop needs it long after. */
static double registers_held(const walker *walker, const ir_op *value)
{
    if (walker->is_gpu && value->code == IR_LANE)
        return ir_is_loop(walker->last_user[value->id]) * walker->costs->kept_lane_share *
               registers_of(value, walker->device);
    bool is_put_off =
        value->arg_count == 0 || value->code == IR_PACK || (!walker->is_gpu && value->code == IR_LOAD);
    return is_put_off ? 0 : registers_of(value, walker->device);
}

static void add_instruction(walker *walker, const ir_op *op, double weight, tally *tally)
{
    op_cost cost = cost_of_op(op, walker->device);
    double ready = 0, in_chain = -INFINITY;

    sample_op(&walker->sampler, op);
    if (walker->is_gpu && (op->code == IR_LOAD || op->code == IR_STORE || op->code == IR_COPY))
        add_warp_access(walker, op, weight, &cost);
    if (op->code == IR_LOAD || op->code == IR_GATHER || op->code == IR_STRIDED_LOAD)
        cost.latency += latency_of_load(walker, op);
    for (size_t i = 0; i < op->arg_count; i++) {
        const ir_op *operand = op->args[i];
        if (operand->block != op->block)
            continue;
        ready = fmax(ready, walker->ready[operand->id]);
        in_chain = fmax(in_chain, walker->ready_in_chain[operand->id]);
    }
    if (op->code == IR_BARRIER)
        tally->lookups++;
    walker->ready[op->id] = ready + cost.latency;
    walker->ready_in_chain[op->id] = in_chain + cost.latency;
    tally->chain = fmax(tally->chain, ready + cost.latency);
    for (int r = 0; r < RESOURCE_COUNT; r++)
        tally->demand[r] += cost.demand[r];
}

static void update_live(walker *walker, const ir_op *op, tally *tally)
{
    for (size_t i = 0; i < op->arg_count; i++) {
        const ir_op *operand = op->args[i];
        if (walker->last_user[operand->id] == op && !operand->owner) {
            tally->live -= registers_held(walker, operand);
            walker->last_user[operand->id] = NULL;
        }
    }
    if (walker->last_user[op->id])
        tally->live += registers_held(walker, op);
    tally->most_live = fmax(tally->most_live, tally->live);
}

static void walk_block(walker *walker, const ir_block *block, double weight, double outer_registers);

static void walk_if(walker *walker, const ir_op *op, double weight, double registers, tally *tally)
{
    const ir_op *condition = ir_control(op);
    const sample *known = &walker->sampler.samples[condition->id];
    bool is_mask = walker->is_gpu || condition->code == IR_ANY || condition->code == IR_OR;
    double chances[2] = {is_mask ? for_some_lane : 0.5, walker->is_gpu ? for_some_lane : 0.5};

    if (known->kind == SAMPLE_KNOWN || op->integer == IR_SELDOM) {
        chances[0] = known->kind == SAMPLE_KNOWN ? (double)known->value.integer : seldom;
        chances[1] = 1 - chances[0];
    } else if (!walker->is_gpu) {
        chances[1] = 1 - chances[0];
        tally->lookups += is_mask ? 0.1 : 0.3;
    }
    tally->demand[RESOURCE_ISSUE] += 1.5;
    for (size_t side = 0; side < 2; side++) {
        if (chances[side] > seldom)
            walk_block(walker, op->bodies[side], weight * chances[side], registers);
    }
    for (size_t i = 0; i < op->result_count; i++)
        sample_choice(&walker->sampler, op->results[i], op->bodies[chances[0] < 0.5]->yields[i], known->kind);
}

static void walk_loop(walker *walker, const ir_op *loop, double weight, double registers, tally *tally)
{
    const ir_block *body = loop->bodies[0];
    const sample *count = loop->code == IR_FOR ? &walker->sampler.samples[ir_control(loop)->id] : NULL;
    bool is_known = count && count->kind == SAMPLE_KNOWN;
    double trips = fmax(is_known ? count->value.number : loop->number, 0);

    sample_set(&walker->sampler, body->counter, (int64_t)(trips / 2));
    for (size_t i = 0; i < loop->result_count; i++) {
        walker->ready_in_chain[body->carried[i]->id] = 0;
        walker->sampler.samples[body->carried[i]->id].varies_by_item =
            walker->sampler.samples[loop->results[i]->id].varies_by_item = true;
        registers += walker->last_user[body->carried[i]->id] || loop->code == IR_FOR
                         ? registers_of(body->carried[i], walker->device)
                         : 0;
    }
    tally->lookups += !walker->is_gpu && !is_known;
    if (trips > 0)
        walk_block(walker, body, weight * trips, registers);
}

static double busy_cycles(const walker *walker, const tally *tally)
{
    double most = 0;

    for (int r = 0; r < RESOURCE_COUNT; r++)
        most = fmax(most, tally->demand[r] / walker->costs->per_cycle[r]);
    return most;
}

/* The longest chain from the values that a loop carries into an iteration to those that it carries out. */
static double carried_chain(const walker *walker, const ir_block *block)
{
    double longest = 0;

    for (size_t i = 0; block->counter && i < block->owner->result_count; i++)
        if (block->yields[i]->block == block)
            longest = fmax(longest, walker->ready_in_chain[block->yields[i]->id]);
    return longest;
}

/* A processor overlaps iterations as far as it can look ahead, and spills what its registers cannot hold. */
static double cpu_cycles(const walker *walker, const ir_block *block, tally *tally, double carried_registers)
{
    const target_costs *costs = walker->costs;
    double room = target_register_count(walker->device) - costs->spare_registers;
    double spills = costs->spill_steps * (block->counter ? fmax(carried_registers - room, 0) : 0) +
                    costs->live_share * fmax(tally->most_live + fmin(carried_registers, room) - room, 0);

    tally->demand[RESOURCE_LOAD] += spills;
    tally->demand[RESOURCE_STORE] += spills;
    tally->demand[RESOURCE_ISSUE] += 2 * spills;
    double busy = busy_cycles(walker, tally), issued = tally->demand[RESOURCE_ISSUE];
    double waiting =
        fmax(carried_chain(walker, block), tally->chain * issued / (issued + walker->costs->window));
    double undecoded = issued * issued / (issued + costs->decoded_instructions);

    return pow(pow(busy, 4) + pow(waiting, 4), 0.25) + tally->lookups * costs->branch_latency +
           undecoded * costs->decoding_cycles;
}

/* A warp issues in order, but a compiler starts the loads of several unrolled iterations together. */
static double gpu_cycles(const walker *walker, const ir_block *block, const tally *tally, bool has_construct)
{
    double together = !block->counter || has_construct ? 1
                      : block->owner->integer          ? fmin((double)block->owner->integer, 8)
                      : ir_contains(block, IR_STORE)   ? 1
                                                       : walker->costs->window;
    double waiting = fmax(carried_chain(walker, block), tally->chain / together);

    return fmax(waiting, target_unit(walker->device)->schedulers * busy_cycles(walker, tally)) +
           tally->lookups * walker->costs->branch_latency;
}

static void walk_block(walker *walker, const ir_block *block, double weight, double outer_registers)
{
    tally tally = {.demand[RESOURCE_ISSUE] = block->counter ? 2 / fmax((double)block->owner->integer, 1) : 0};
    bool has_construct = false;

    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];
        double held = outer_registers + (walker->is_gpu ? walker->costs->live_share * tally.live : 0);

        has_construct |= op->code == IR_BREAK || op->bodies[0];
        if (op->code == IR_IF)
            walk_if(walker, op, weight, held, &tally);
        else if (ir_is_loop(op))
            walk_loop(walker, op, weight, walker->is_gpu ? held : 0, &tally);
        else
            add_instruction(walker, op, weight, &tally);
        update_live(walker, op, &tally);
    }
    walker->work.cycles += weight * (walker->is_gpu ? gpu_cycles(walker, block, &tally, has_construct)
                                                    : cpu_cycles(walker, block, &tally, outer_registers));
    walker->work.registers = fmax(walker->work.registers, walker->costs->spare_registers + outer_registers +
                                                              walker->costs->live_share * tally.most_live);
    for (int r = 0; r < RESOURCE_COUNT; r++)
        walker->work.demand[r] += weight * tally.demand[r];
}

static double load_latency(const target_costs *costs, const traffic *traffic)
{
    double requested = fmax(traffic->requested, 1);
    double misses_first = pow(fmin(traffic->into_first_cache / requested, 1), costs->miss_exponent),
           misses_all = pow(fmin(traffic->with_memory / requested, 1), costs->miss_exponent);

    return costs->near_latency + (costs->middle_latency - costs->near_latency) * misses_first +
           (costs->far_latency - costs->middle_latency) * misses_all;
}

work find_work(const ir_function *function, const device_figures *device, int64_t group, int group_size,
               const traffic *traffic)
{
    arena *arena = function->arena;
    const target_costs *costs = target_costs_of(device);
    walker walker = {.device = device,
                     .costs = costs,
                     .is_gpu = device->kind == DEVICE_GPU,
                     .sampler = {arena, ARENA_ARRAY(arena, sample, function->op_count), group,
                                 (int)fmin(group_size, target_warp_size(device))},
                     .load_latency = load_latency(costs, traffic),
                     .ready = ARENA_ARRAY(arena, double, function->op_count),
                     .ready_in_chain = ARENA_ARRAY(arena, double, function->op_count),
                     .last_user = ARENA_ARRAY(arena, const ir_op *, function->op_count)};

    for (uint32_t id = 0; id < function->op_count; id++)
        walker.ready_in_chain[id] = -INFINITY;
    ir_walk(function->body, note_uses, &walker);
    walk_block(&walker, function->body, 1, 0);
    return walker.work;
}
