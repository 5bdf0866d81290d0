#include "translate/schedule/widen/widen.h"

#include "translate/analysis/ranges/interval.h"
#include "translate/schedule/build.h"
#include "translate/schedule/reduce/reduce.h"
#include "translate/schedule/strategies.h"

enum { FEW_OPERANDS = 4 };

widener *widener_create(ir_builder *builder, const schedule *schedule, reducer *reducer)
{
    const summary *summary = schedule->summary;
    widener *result = ARENA_NEW(builder->arena, widener);

    result->builder = result->lattice.builder = builder;
    result->summary = summary;
    result->schedule = schedule;
    result->reducer = reducer;
    result->values = ARENA_ARRAY(builder->arena, wide, summary->function->op_count);
    for (int d = 0; d < DIMENSION_COUNT; d++)
        result->lattice.dimensions[d] = single_dimension(NULL);
    return result;
}

/* NVIDIA's assembler loses an operand's negation when it fuses two integer minima or maxima into one. An
 * exclusive or with a zero that it cannot see keeps them apart. A comparison may become a minimum too. */
static wide hide_negation(const widener *widener, const ir_op *operand)
{
    wide value = widened(widener, operand);

    switch (operand->code) {
    case IR_CONST:
    case IR_SIZE:
    case IR_SCALAR:
    case IR_THREAD:
    case IR_COUNTER:
    case IR_LOAD:
    case IR_MIN:
    case IR_MAX: return value;
    default: break;
    }
    if (!(widener->summary->device->quirks & QUIRK_MISFUSES_MIN_MAX) || operand->type != IR_I32)
        return value;
    return wide_binary(&widener->lattice, IR_XOR, value,
                       wide_uniform(&widener->lattice, ir_size(widener->builder, IR_I32, "zero", 0)));
}

/* Only the widest vectors convert 64-bit lanes. A compiler has its own way with an unsigned 32-bit value. */
static bool is_slow_conversion(const widener *widener, const ir_op *op)
{
    return op->code == IR_CONVERT && ir_is_float(op->type) && op->args[0]->type == IR_I64 &&
           op->args[0]->code != IR_UNSIGNED && widener->summary->device->has_fp64 &&
           widener->summary->device->vector_bytes < 64 &&
           lattice_lanes(&widener->lattice, lattice_along(&widener->lattice, op->varies)) > 1;
}

static wide widen_value(widener *widener, const ir_op *op)
{
    const lattice *lattice = &widener->lattice;
    wide few[FEW_OPERANDS];
    wide *operands =
        op->arg_count <= FEW_OPERANDS ? few : ARENA_ARRAY(widener->builder->arena, wide, op->arg_count);
    ir_op model = *op;
    bool orders = op->code == IR_MIN || op->code == IR_MAX || op->code == IR_LT || op->code == IR_LE;

    for (size_t i = 0; i < op->arg_count; i++)
        operands[i] = orders ? hide_negation(widener, op->args[i]) : widened(widener, op->args[i]);
    if ((op->code == IR_INT_DIV || op->code == IR_INT_REM) && widener->live.copies &&
        op->args[1]->code != IR_CONST) {
        wide needed = wide_fold(lattice, widener->live, IR_OR, lattice_along(lattice, op->varies));
        wide one = wide_uniform(lattice, ir_int(widener->builder, op->type, 1));

        operands[1] = wide_select(lattice, needed, widened(widener, op->args[1]), one);
        model.safe = false;
    }
    if (fits_short(op) && lattice_lanes(lattice, lattice_along(lattice, op->varies)) == MAX_LANES)
        model.integer = IR_FITS_SHORT;
    if (is_slow_conversion(widener, op) && range_magnitude(op->args[0]->range) < 0x1p51)
        model.integer = IR_FITS_FRACTION;
    return wide_apply(lattice, &model, operands, op->arg_count);
}

static wide widen_placed_load(widener *widener, const memory_access *access)
{
    switch (widener->schedule->loads[access->index]) {
    case LOAD_PANEL: return load_from_panel(widener, access);
    case LOAD_LOCAL_TILE: return load_from_local_tile(widener, access);
    case LOAD_HALO_TILE: return load_from_halo_tile(widener, access);
    default: return widen_load(widener, access);
    }
}

static void widen_access(widener *widener, const ir_op *op)
{
    const memory_access *access = widener->summary->access_of[op->id];

    if (!access)
        widen_private_access(widener, op);
    else if (op->code == IR_STORE)
        widen_store(widener, access);
    else
        widener->values[op->id] = widen_placed_load(widener, access);
}

static void widen_treated_loop(widener *widener, ir_op *loop)
{
    const subject *subject = subject_of(widener->summary, loop);

    switch (schedule_treatment(widener->schedule, loop)) {
    case LOOP_SERIAL: widen_loop(widener, loop); break;
    case LOOP_UNROLLED: widen_unrolled_loop(widener, subject); break;
    case LOOP_CHUNKED:
    case LOOP_MATRIX: widen_chunked_loop(widener, subject); break;
    case LOOP_SPLIT: widen_split_loop(widener, subject); break;
    }
}

void widen_op(widener *widener, ir_op *op)
{
    if (widener->is_given && widener->is_given[op->id])
        return;
    if (op == widener->assumed) {
        widener->values[op->id] = wide_uniform(&widener->lattice, ir_bool(widener->builder, true));
        return;
    }
    switch (op->code) {
    case IR_THREAD:
        widener->values[op->id] = lattice_coordinates(&widener->lattice, (int)op->integer, op->type);
        break;
    case IR_LOAD:
    case IR_STORE: widen_access(widener, op); break;
    case IR_REDUCE: reducer_add(widener, op); break;
    case IR_CHECK: widen_check(widener, op); break;
    case IR_IF: widen_if(widener, op); break;
    case IR_FOR:
    case IR_LOOP: widen_treated_loop(widener, op); break;
    default: widener->values[op->id] = widen_value(widener, op);
    }
}

void widen_block(widener *widener, const ir_block *block)
{
    for (size_t i = 0; i < block->ops.count; i++)
        widen_op(widener, block->ops.items[i]);
}

void widen_function(widener *widener)
{
    widen_block(widener, widener->summary->function->body);
    flush_stores(widener);
}

fold_group whole_group(const widener *widener)
{
    int size = schedule_group_size(widener->schedule);
    return (fold_group){widener->summary->device, size, size};
}

wide own_cells(const widener *widener)
{
    const lattice *lattice = &widener->lattice;
    wide mask = mask_and(lattice, widener->live, widener->keep);

    if (widener->schedule->iterations.items == 1)
        return mask;
    return mask_and(lattice, mask,
                    wide_uniform(lattice, build_with(widener->builder, IR_EQ, widener->loop_item, 0)));
}

op_list flatten_values(const widener *widener, const wide *values, size_t count)
{
    op_list flat = {0};

    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < values[i].count; j++)
            LIST_PUSH(widener->builder->arena, flat, values[i].copies[j]);
    return flat;
}

wide *gather_values(const widener *widener, const wide *models, size_t count, ir_op **flat)
{
    wide *values = ARENA_ARRAY(widener->builder->arena, wide, count);

    for (size_t i = 0; i < count; i++) {
        values[i] = (wide){models[i].along, flat, models[i].count};
        flat += models[i].count;
    }
    return values;
}
