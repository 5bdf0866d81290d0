/* Runs a loop of the form sum += p * q on NVIDIA's matrix units, where p ignores the first axis and q the
 * second. A warp multiplies 16 x 8 values of p by 8 x 8 of q in one step. With g = lane / 4 and t = lane % 4,
 * a work-item holds p at rows g and g + 8, q at column g, both at passes t and t + 4, and the sums at those
 * rows and columns 2t and 2t + 1. */
#include "translate/schedule/build.h"
#include "translate/schedule/strategies.h"

enum { QUAD = 4, QUADS = 8, MAX_FACTOR_OPS = 16, EXCHANGED_PER_ITEM = 6 };

/* Whether `op` can be computed afresh for other cells than the work-item's own. */
static bool is_factor(const survey *survey, const ir_op *op, int *budget)
{
    if (op->block != survey->main_loop->bodies[0])
        return !op->varies;
    if (op->code == IR_LOAD)
        return access_is_stageable(survey->access_of[op->id]);
    if (--*budget < 0 || !(op->code == IR_COUNTER || (ir_codes[op->code].flags & IR_PURE)))
        return false;
    for (size_t i = 0; i < op->arg_count; i++)
        if (!is_factor(survey, op->args[i], budget))
            return false;
    return true;
}

bool is_matrix_product(const survey *survey, int first, int second)
{
    const ir_op *loop = survey->main_loop,
                *step = loop->result_count == 1 ? loop->bodies[0]->yields[0] : NULL;
    int budget = MAX_FACTOR_OPS;

    if (!step || step->code != IR_FMA || step->args[2] != loop->bodies[0]->carried[0] ||
        survey->private_bytes || ir_contains(loop->bodies[0], IR_STORE) ||
        ir_contains(loop->bodies[0], IR_REDUCE))
        return false;
    uint64_t both = UINT64_C(1) << first | UINT64_C(1) << second;
    uint64_t left = step->args[0]->varies & both, right = step->args[1]->varies & both;
    return left && right && (left ^ right) == both && is_factor(survey, step->args[0], &budget) &&
           is_factor(survey, step->args[1], &budget);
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
    warp_place place = find_warp(widener);

    *within_first = build_scaled(widener->builder, place.t, 2, place.first);
    *within_second = build_add(widener->builder, place.second, place.g);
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

static void move_within_tile(ir_builder *builder, dimension *cut, ir_op *tile_origin, ir_op *within)
{
    cut->origin = build_add(builder, tile_origin, ir_convert(builder, tile_origin->type, within));
    cut->within_tile = within;
    cut->alignment = cut->run = 1;
}

/* A widener whose lattice is this work-item's share of p and q. */
static widener create_sharer(const widener *owner)
{
    ir_builder *builder = owner->builder;
    widener sharer = *owner;
    warp_place place = find_warp(owner);
    dimension *columns = &sharer.lattice.dimensions[owner->schedule->first],
              *passes = &sharer.lattice.dimensions[DIMENSION_LOOP];
    ir_op *step_within = passes->within_tile;

    move_within_tile(builder, columns, owner->tile[owner->schedule->first].origin,
                     build_add(builder, place.first, place.g));
    columns->copies /= 2;
    move_within_tile(builder, passes, passes->origin, place.t);
    passes->within_tile = build_add(builder, step_within, place.t);
    passes->copies = 2;
    passes->step = QUAD;
    sharer.lattice.loop = owner->survey->main_loop;
    return sharer;
}

static position position_of(const schedule *schedule, int column, int row, int pass)
{
    position at = {{0}};

    at.copy[schedule->first] = column;
    at.copy[schedule->second] = row;
    at.copy[DIMENSION_LOOP] = pass;
    return at;
}

wide multiply_on_matrix_units(widener *widener, wide sums)
{
    ir_builder *builder = widener->builder;
    const schedule *schedule = widener->schedule;
    const ir_op *step = widener->survey->main_loop->bodies[0]->yields[0];
    struct widener sharer = create_sharer(widener);
    size_t q_index = step->args[0]->varies >> schedule->first & 1 ? 0 : 1;
    wide p = evaluate(&sharer, step->args[1 - q_index]), q = evaluate(&sharer, step->args[q_index]);
    wide next = wide_create(&widener->lattice, sums.along);
    ir_op *operands[3],
        model = {.code = IR_MATRIX_STEP, .type = step->type, .lanes = QUAD, .arg_count = 3, .args = operands};

    if (widener->survey->device->matrix_units == MATRIX_UNITS_EMULATED)
        model.buffer = build_array(builder, IR_SPACE_SHARED, "exchange", step->type,
                                   (int64_t)EXCHANGED_PER_ITEM * schedule_group_size(schedule));
    for (int row = 0; row < schedule->axes[schedule->second].copies; row += 2) {
        for (int column = 0; column < schedule->axes[schedule->first].copies; column += 2) {
            ir_op *a[QUAD], *b[QUAD], *c[QUAD];
            size_t cells[QUAD];
            for (int i = 0; i < QUAD; i++) {
                cells[i] = lattice_index(&widener->lattice, sums.along,
                                         position_of(schedule, column + i % 2, row + i / 2, 0));
                a[i] = wide_at(&sharer.lattice, p, position_of(schedule, 0, row + i % 2, i / 2));
                b[i] = wide_at(&sharer.lattice, q, position_of(schedule, column / 2, 0, i % 2));
                c[i] = sums.copies[cells[i]];
            }
            operands[0] = build_pack(builder, a, QUAD);
            operands[1] = build_pack(builder, b, 2);
            operands[2] = build_pack(builder, c, QUAD);
            ir_op *product = ir_add(builder, &model);
            for (int i = 0; i < QUAD; i++)
                next.copies[cells[i]] = build_lane(builder, product, i);
        }
    }
    return next;
}
