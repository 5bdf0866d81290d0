/* Runs a loop of the form sum += p * q + ... on NVIDIA's matrix units, where each p ignores the first axis
 * and each q the second. A warp multiplies 16 x 8 values of p by 8 x 8 of q in one step.
 *
 * With g = lane / 4 and t = lane % 4, a work-item holds p in two rows of group g, q in column g, both at two
 * iterations of group t, and the sums in those rows and columns 2t and 2t + 1. Which cells and iterations
 * those stand for is free, so a work-item's are made neighbours in whichever direction memory runs, and it
 * reads them as vectors. */
#include "translate/schedule/build.h"
#include "translate/schedule/strategies.h"

enum { QUAD = 4, QUADS = 8, MAX_FACTOR_OPS = 16, EXCHANGED_PER_ITEM = 6 };

/* Whether `op` can be computed afresh for other cells than the work-item's own. */
static bool is_factor(const summary *summary, const ir_op *op, int *budget)
{
    if (op->block != summary->main->loop->bodies[0])
        return !op->varies;
    if (op->code == IR_LOAD)
        return access_is_copyable(summary->access_of[op->id]);
    if (--*budget < 0 || !(op->code == IR_COUNTER || (ir_codes[op->code].flags & IR_PURE)))
        return false;
    for (size_t i = 0; i < op->arg_count; i++)
        if (!is_factor(summary, op->args[i], budget))
            return false;
    return true;
}

/* What a loop's step adds up: products, and the total so far. */
typedef struct addends {
    ir_op *factors[MOST_MATRIX_FACTORS];
    size_t factor_count, total_count;
} addends;

static bool find_addends(const ir_block *body, const ir_op *op, addends *found, int depth)
{
    if (op == body->carried[0])
        return found->total_count++ == 0;
    if (op->block != body || op->exact || depth > MOST_MATRIX_FACTORS)
        return false;
    if (op->code == IR_ADD)
        return find_addends(body, op->args[0], found, depth + 1) &&
               find_addends(body, op->args[1], found, depth + 1);
    if ((op->code != IR_FMA && op->code != IR_MUL) || found->factor_count == MOST_MATRIX_FACTORS)
        return false;
    found->factors[found->factor_count++] = op->args[0];
    found->factors[found->factor_count++] = op->args[1];
    return op->code == IR_MUL || find_addends(body, op->args[2], found, depth + 1);
}

/* Has no factors if the main loop is not such a sum. */
static addends addends_of(const summary *summary)
{
    const ir_op *loop = summary->main->loop;
    addends found = {.factor_count = 0};
    bool is_sum = loop->result_count == 1 && ir_is_float(loop->results[0]->type) &&
                  find_addends(loop->bodies[0], loop->bodies[0]->yields[0], &found, 0) &&
                  found.total_count == 1;

    return is_sum ? found : (addends){.factor_count = 0};
}

bool is_matrix_product(const summary *summary, int first, int second)
{
    const ir_block *body = summary->main->loop->bodies[0];
    addends sum = addends_of(summary);
    uint64_t both = UINT64_C(1) << first | UINT64_C(1) << second;
    int budget = MAX_FACTOR_OPS;

    if (summary->translation->request->math == MATH_STRICT || summary->private_bytes ||
        ir_contains(body, IR_STORE) || ir_contains(body, IR_REDUCE))
        return false;
    for (size_t i = 0; i < sum.factor_count; i++) {
        uint64_t own = sum.factors[i]->varies & both, other = sum.factors[i ^ 1]->varies & both;
        if (!own || (own ^ other) != both || !is_factor(summary, sum.factors[i], &budget))
            return false;
    }
    return sum.factor_count > 0;
}

static int vector_length(const summary *summary)
{
    return gpu_vector_lanes(ir_storage_type(summary->main->loop->results[0]->type));
}

int matrix_depth(const summary *summary)
{
    return QUAD * vector_length(summary);
}

static int factor_run(const summary *summary, int axis, int across)
{
    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        if (access->loop == summary->main->loop && is_shared_load(summary, access, axis, across) &&
            nearer_dimension(access, axis, DIMENSION_LOOP) == axis)
            return vector_length(summary);
    }
    return 1;
}

void set_matrix_runs(schedule *schedule)
{
    const summary *summary = schedule->summary;
    tiling *first = &schedule->axes[schedule->first], *second = &schedule->axes[schedule->second];

    first->run =
        (int)least(2 * (int64_t)factor_run(summary, schedule->first, schedule->second), first->copies);
    second->run = (int)least(factor_run(summary, schedule->second, schedule->first), second->copies);
}

int matrix_step_length(const schedule *schedule, int axis)
{
    return (axis == schedule->first ? QUAD : QUADS) * schedule->axes[axis].run;
}

typedef struct warp_place {
    ir_op *first, *second; /* where the warp's part of the tile starts */
    ir_op *g, *t;
} warp_place;

static warp_place find_warp(const widener *widener)
{
    ir_builder *builder = widener->builder;
    tiling first = widener->schedule->axes[widener->schedule->first],
           second = widener->schedule->axes[widener->schedule->second];
    ir_op *item = ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0);
    warp_place place;

    place.t = build_digit(builder, &item, ir_int(builder, IR_I32, QUAD));
    place.g = build_digit(builder, &item, ir_int(builder, IR_I32, QUADS));
    place.first = build_digit(builder, &item, ir_int(builder, IR_I32, first.items / QUAD));
    place.first = build_with(builder, IR_MUL, place.first, (int64_t)QUAD * first.copies);
    place.second = build_with(builder, IR_MUL, item, (int64_t)QUADS * second.copies);
    return place;
}

void place_on_matrix_units(const widener *widener, ir_op **within_first, ir_op **within_second)
{
    const schedule *schedule = widener->schedule;
    warp_place place = find_warp(widener);

    *within_first = build_scaled(widener->builder, place.t, schedule->axes[schedule->first].run, place.first);
    *within_second =
        build_scaled(widener->builder, place.g, schedule->axes[schedule->second].run, place.second);
}

static wide evaluate(widener *widener, ir_op *op)
{
    if (op->code == IR_COUNTER)
        widener->values[op->id] = lattice_coordinates(&widener->lattice, DIMENSION_LOOP, op->type);
    else if (op->block == widener->lattice.loop->bodies[0]) {
        for (size_t i = 0; i < op->arg_count && op->code != IR_LOAD; i++)
            evaluate(widener, op->args[i]);
        widen_op(widener, op);
    }
    return widened(widener, op);
}

static ir_op *moved(ir_builder *builder, ir_op *origin, ir_op *distance)
{
    return build_add(builder, origin, ir_convert(builder, origin->type, distance));
}

/* A widener whose lattice is this work-item's share of p and q. */
static widener create_sharer(const widener *owner)
{
    ir_builder *builder = owner->builder;
    widener sharer = *owner;
    warp_place place = find_warp(owner);
    dimension *columns = &sharer.lattice.dimensions[owner->schedule->first];
    dimension *iterations = &sharer.lattice.dimensions[DIMENSION_LOOP];

    columns->copies /= 2;
    columns->run /= 2;
    columns->alignment = 1;
    columns->within_tile = build_scaled(builder, place.g, columns->run, place.first);
    columns->origin = moved(builder, owner->tile[owner->schedule->first].origin, columns->within_tile);

    iterations->copies = iterations->run = vector_length(owner->summary);
    ir_op *own = build_with(builder, IR_MUL, place.t, iterations->run);
    iterations->origin = moved(builder, iterations->origin, own);
    iterations->within_tile = build_add(builder, iterations->within_tile, own);
    sharer.lattice.loop = owner->summary->main->loop;
    return sharer;
}

static position position_of(const schedule *schedule, int column, int row, int iteration)
{
    position at = {{0}};

    at.copy[schedule->first] = column;
    at.copy[schedule->second] = row;
    at.copy[DIMENSION_LOOP] = iteration;
    return at;
}

typedef struct product {
    const widener *owner;
    widener sharer;
    const wide *factors; /* p, then q */
    wide sums;
    ir_buffer *exchange;
} product;

/* One step, for the two rows and two iterations from `row` and `iteration` on, and one copy of q. */
static void multiply_once(product *product, int column, int row, int iteration)
{
    ir_builder *builder = product->owner->builder;
    const schedule *schedule = product->owner->schedule;
    const lattice *shares = &product->sharer.lattice;
    int run = shares->dimensions[schedule->first].run;
    ir_op *a[QUAD], *b[QUAD], *c[QUAD], **sums[QUAD], *operands[3];

    for (int i = 0; i < QUAD; i++) {
        position cell =
            position_of(schedule, (column / run * 2 + i % 2) * run + column % run, row + i / 2, 0);
        sums[i] = &product->sums.copies[lattice_index(&product->owner->lattice, product->sums.along, cell)];
        a[i] = wide_at(shares, product->factors[0], position_of(schedule, 0, row + i % 2, iteration + i / 2));
        b[i] = wide_at(shares, product->factors[1], position_of(schedule, column, 0, iteration + i % 2));
        c[i] = *sums[i];
    }
    operands[0] = build_pack(builder, a, QUAD);
    operands[1] = build_pack(builder, b, 2);
    operands[2] = build_pack(builder, c, QUAD);
    ir_op *step = ir_add(builder, &(ir_op){.code = IR_MATRIX_STEP,
                                           .type = c[0]->type,
                                           .lanes = QUAD,
                                           .buffer = product->exchange,
                                           .arg_count = 3,
                                           .args = operands});
    for (int i = 0; i < QUAD; i++)
        *sums[i] = build_lane(builder, step, i);
}

size_t read_matrix_factors(const widener *widener, wide *factors)
{
    addends sum = addends_of(widener->summary);
    struct widener sharer = create_sharer(widener);

    for (size_t i = 0; i < sum.factor_count; i++) {
        int axis = i % 2 ? widener->schedule->first : widener->schedule->second;
        ir_op *factor = sum.factors[sum.factors[i]->varies >> axis & 1 ? i : i ^ 1];

        factors[i] =
            wide_broadcast(&sharer.lattice, evaluate(&sharer, factor), 1u << axis | 1u << DIMENSION_LOOP);
    }
    return sum.factor_count;
}

wide multiply_on_matrix_units(const widener *widener, wide sums, const wide *factors, size_t count)
{
    ir_builder *builder = widener->builder;
    const schedule *schedule = widener->schedule;
    product made = {widener, create_sharer(widener), factors, sums, NULL};

    made.sums.copies = flatten_values(widener, &sums, 1).items;
    if (widener->summary->device->matrix_units == MATRIX_UNITS_EMULATED)
        made.exchange = build_array(builder, IR_SPACE_SHARED, "exchange", sums.copies[0]->type,
                                    (int64_t)EXCHANGED_PER_ITEM * schedule_group_size(schedule));
    for (; made.factors < factors + count; made.factors += 2)
        for (int iteration = 0; iteration < vector_length(widener->summary); iteration += 2)
            for (int row = 0; row < schedule->axes[schedule->second].copies; row += 2)
                for (int column = 0; column < schedule->axes[schedule->first].copies / 2; column++)
                    multiply_once(&made, column, row, iteration);
    return made.sums;
}
