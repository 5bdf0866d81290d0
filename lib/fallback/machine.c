/* The dispatch loop. */
#include "fallback/machine.h"

#include <stdlib.h>
#include <string.h>

#include "os/aligned_memory.h"
#include "translate/translation.h"

bool machine_open(machine *m)
{
    m->views = malloc(m->code->max_registers * sizeof *m->views);
    m->memory = aligned_allocate(CACHE_LINE, m->code->max_memory);
    if (!m->views || !m->memory)
        return false;
    memset(m->memory, 0, m->code->max_memory);
    return true;
}

void machine_close(machine *m)
{
    machine_finish_writes();
    free(m->views);
    aligned_free(m->memory);
}

static int64_t *integer_in(const machine *m, uint32_t reg)
{
    return (void *)m->views[reg].data;
}

void machine_load(machine *m, const routine *routine)
{
    m->routine = routine;
    for (size_t reg = 0; reg < routine->registers.count; reg++) {
        const register_info *info = &routine->registers.items[reg];

        m->views[reg] = (view){m->memory + info->offset, info->pitch};
        if (info->is_constant)
            memcpy(m->views[reg].data, &info->constant, sizeof info->constant);
    }
    *integer_in(m, REGISTER_SEED) = (int64_t)m->arguments->seed;
    *integer_in(m, REGISTER_RUN) = m->arguments->run;
}

static void set_lanes(machine *m, int64_t wanted)
{
    int64_t most = m->routine->tiling.lanes;

    m->lanes[SHAPE_ACROSS] = m->lanes[SHAPE_FULL] = wanted < 1 ? 1 : wanted < most ? wanted : most;
}

static void enter_tile(machine *m, int64_t tile)
{
    const routine *routine = m->routine;

    for (shape shape = 0; shape < SHAPE_COUNT; shape++)
        m->rows[shape] = m->lanes[shape] = 1;
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        int64_t extent = tile_extent(&routine->tiling, axis);
        int64_t first = routine->box.first[axis] + tile % routine->tile_counts[axis] * extent;
        int64_t left = routine->box.end[axis] - first;

        tile /= routine->tile_counts[axis];
        *integer_in(m, REGISTER_ORIGIN + (uint32_t)axis) = first;
        if (axis == routine->tiling.across)
            set_lanes(m, left);
        else if (axis == routine->tiling.down)
            m->rows[SHAPE_FULL] = m->lanes[SHAPE_DOWN] = left < extent ? left : extent;
    }
}

/* Combines each row's far half into its near half until one element is left. */
static void fold(const machine *m, const instruction *op)
{
    uint32_t result = op->operands.result;
    ptrdiff_t size = register_size(m->routine->registers.items[result].type), rows = m->rows[op->shape];
    view from = m->views[op->operands.args[0]], work = m->views[op->operands.args[1]];

    for (ptrdiff_t left = m->lanes[op->shape]; left > 1; left -= left / 2) {
        ptrdiff_t half = left / 2;
        view views[] = {work, from, {from.data + (left - half) * size, from.pitch}};

        op->loop(views, &(operands){0, {1, 2}, 0}, rows, half);
        for (ptrdiff_t row = 0; row < rows && left % 2 && from.data != work.data; row++)
            memcpy(work.data + row * work.pitch + half * size, from.data + row * from.pitch + half * size,
                   (size_t)size);
        from = work;
    }
    for (ptrdiff_t row = 0; row < rows; row++)
        memcpy(machine_element(m, result, row, 0), from.data + row * from.pitch, (size_t)size);
}

static strided operand_row(const machine *m, const instruction *op, unsigned position, ptrdiff_t row)
{
    uint32_t reg = op->operands.args[position];
    if (!reg)
        return (strided){NULL, 0};

    ptrdiff_t size = register_size(m->routine->registers.items[reg].type);
    return (strided){machine_element(m, reg, row, 0), op->operands.scalars >> position & 1 ? 0 : size};
}

static void reduce(const machine *m, const instruction *op)
{
    const bytecode_output *output = &m->code->outputs[op->integer];
    bool has_wide_slots = m->routine->registers.items[op->operands.args[0]].type == IR_I64;

    for (ptrdiff_t row = 0; row < m->rows[op->shape]; row++) {
        terms terms = {operand_row(m, op, 0, row),
                       operand_row(m, op, 1, row),
                       operand_row(m, op, 2, row),
                       operand_row(m, op, 3, row),
                       has_wide_slots,
                       m->lanes[op->shape]};

        if (output->is_direct)
            scatter_directly(output, &terms, m->arguments->outputs[op->integer]);
        else
            totals_add_terms(m->totals, output, &terms);
    }
}

static void take_turns(const machine *m, const instruction *op)
{
    atomic_uint *counter = (atomic_uint *)m->arguments->scratch[op->integer] + op->target;
    uint32_t mask = op->operands.args[0];

    for (ptrdiff_t row = 0; row < m->rows[op->shape]; row++)
        for (ptrdiff_t lane = 0; lane < m->lanes[op->shape]; lane++)
            if (!mask || *(const int32_t *)machine_element(m, mask, row, lane))
                *(uint32_t *)machine_element(m, op->operands.result, row, lane) =
                    atomic_fetch_add(counter, 1);
}

typedef struct tile_place {
    ptrdiff_t row, lane;
} tile_place;

static tile_place first_at_fault(const machine *m, const instruction *op)
{
    for (ptrdiff_t row = 0; row < m->rows[SHAPE_FULL]; row++)
        for (ptrdiff_t lane = 0; lane < m->lanes[SHAPE_FULL]; lane++)
            if (*(const int32_t *)machine_element(m, op->operands.args[0], row, lane))
                return (tile_place){row, lane};
    return (tile_place){0, 0};
}

static void report(machine *m, const instruction *op)
{
    tile_place at = first_at_fault(m, op);
    ir_type type = m->routine->registers.items[op->operands.args[1]].type;
    scalar value = {.i64 = 0};

    memcpy(&value, machine_element(m, op->operands.args[1], at.row, at.lane), (size_t)register_size(type));
    m->failure.values[op->integer] = register_size(type) == 8 ? value.i64 : value.i32;
    m->failure.value_kinds |= (uint32_t)failure_value_of(type) << op->integer * FAILURE_VALUE_BITS;
}

static void fail(machine *m, const instruction *op)
{
    const tiling *tiling = &m->routine->tiling;
    tile_place at = first_at_fault(m, op);

    if (atomic_exchange(m->is_stopped, true) || m->arguments->failure->claimed)
        return;
    m->failure.claimed = 1;
    m->failure.site = (int32_t)op->integer;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        m->failure.cell[axis] = *integer_in(m, REGISTER_ORIGIN + (uint32_t)axis) +
                                (axis == tiling->across ? at.lane : 0) + (axis == tiling->down ? at.row : 0);
    *m->arguments->failure = m->failure;
}

static bool is_stopped(const machine *m)
{
    return atomic_load_explicit(m->is_stopped, memory_order_relaxed);
}

static int64_t passes_left(const machine *m, const instruction *op)
{
    int64_t counter = *integer_in(m, op->operands.args[0]), trips = *integer_in(m, op->operands.args[1]);
    return trips > counter ? trips - counter : 0;
}

bool machine_run_tile(machine *m, int64_t tile)
{
    const instruction *code = m->routine->code.items;
    size_t count = m->routine->code.count;

    enter_tile(m, tile);
    for (size_t next = 0; next < count;) {
        const instruction *op = &code[next++];
        ptrdiff_t rows = m->rows[op->shape], lanes = m->lanes[op->shape];

        switch (op->opcode) {
        case OP_LANES: op->loop(m->views, &op->operands, rows, lanes); break;
        case OP_FOLD: fold(m, op); break;
        case OP_SCALAR:
            memcpy(m->views[op->operands.result].data, &m->arguments->numbers[op->integer], sizeof(double));
            break;
        case OP_LOAD: machine_read(m, op); break;
        case OP_STORE: machine_write(m, op); break;
        case OP_REDUCE: reduce(m, op); break;
        case OP_TAKE_TURN: take_turns(m, op); break;
        case OP_REPORT: report(m, op); break;
        case OP_FAIL: fail(m, op); return false;
        case OP_LABEL: break;
        case OP_JUMP: next = op->target; break;
        case OP_JUMP_IF_NONE:
            next = m->code->loops->any(m->views[op->operands.args[0]], rows, lanes) ? next : op->target;
            break;
        case OP_JUMP_IF_DONE: next = passes_left(m, op) > op->integer ? next : op->target; break;
        case OP_SET_LANES: set_lanes(m, passes_left(m, op)); break;
        case OP_REPEAT:
            if (is_stopped(m))
                return false;
            *integer_in(m, op->operands.args[0]) += op->integer ? op->integer : m->lanes[SHAPE_ACROSS];
            next = op->target;
            break;
        }
    }
    return !is_stopped(m);
}
