/* What each operation asks of a compute unit, as the drivers compile it. */
#include <math.h>

#include "translate/ir/evaluate.h"
#include "translate/schedule/estimate/estimate.h"

enum { REMAINDER_STEPS = 25, NATIVE_STEPS = 20 };

static double bytes_of(const ir_op *value)
{
    return value->type == IR_I64 || value->type == IR_F64 ? 8 : 4;
}

double registers_of(const ir_op *value, const device_figures *device)
{
    if (value->type == IR_VOID)
        return 0;
    if (device->kind == DEVICE_GPU)
        return value->type == IR_BOOL ? 0.2 : value->lanes * bytes_of(value) / 4;
    if (value->lanes == 1)
        return ir_is_float(value->type);
    return ceil(value->lanes * bytes_of(value) / fmax(device->vector_bytes, 8));
}

static void add(op_cost *cost, resource resource, double count)
{
    cost->demand[resource] += count;
    if (resource != RESOURCE_ISSUE)
        cost->demand[RESOURCE_ISSUE] += count;
}

static resource multiplier_of(ir_type type)
{
    return type == IR_F64 ? RESOURCE_DOUBLE : RESOURCE_SINGLE;
}

static bool is_literal(const ir_op *op)
{
    return op->code == IR_CONST || (op->code == IR_PACK && op->args[0]->code == IR_CONST);
}

/* How many simple instructions stand for `op`, if it is no single one. */
static double steps_of(const ir_op *op, const target_costs *costs, bool is_gpu)
{
    bool is_float = ir_is_float(op->type);

    if (ir_codes[op->code].math_cost)
        return costs->math_steps * ir_codes[op->code].math_cost * (op->type == IR_F64 ? 1.7 : 1);
    switch (op->code) {
    case IR_RANDOM: return costs->random_steps;
    case IR_REM: return REMAINDER_STEPS;
    case IR_NATIVE: return NATIVE_STEPS;
    case IR_ROUND:
    case IR_SIGN: return 4;
    case IR_TO_INT: return ir_is_float(op->args[0]->type) ? 6 : 1;
    case IR_MIN:
    case IR_MAX: return is_float && !is_gpu ? 3 : 1;
    case IR_INT_DIV:
    case IR_INT_REM: return is_literal(op->args[1]) ? 4 : 16;
    default: return 1;
    }
}

static bool is_free(const ir_op *op)
{
    bool is_step_of_address =
        op->code == IR_ADD && op->type == IR_I64 && op->lanes == 1 && op->args[1]->code == IR_CONST;

    return op->arg_count == 0 || is_step_of_address || op->code == IR_NOT || op->code == IR_ADDRESS ||
           (op->code == IR_PACK && is_literal(op) && is_literal(op->args[op->arg_count - 1]));
}

static op_cost gpu_cost(const ir_op *op, const target_costs *costs)
{
    op_cost cost = {.latency = costs->arithmetic_latency};
    const ir_op *first = op->args[0];
    bool is_float = ir_is_float(op->type), is_double = op->type == IR_F64 || first->type == IR_F64;
    double steps = steps_of(op, costs, true);

    switch (op->code) {
    case IR_LANE:
    case IR_PACK:
    case IR_NEG:
    case IR_ABS: return (op_cost){0};
    case IR_LOAD:
    case IR_STORE:
    case IR_COPY: add(&cost, RESOURCE_ISSUE, 1.3); break;
    case IR_ACCUMULATE: add(&cost, RESOURCE_LOAD, op->buffer->type == IR_I32 ? 2 : 12); break;
    case IR_EXCHANGE:
        add(&cost, RESOURCE_LOAD, bytes_of(op) / 4);
        cost.latency = costs->near_latency;
        break;
    case IR_MATRIX_STEP:
        cost.demand[RESOURCE_MATRIX] = is_double ? 8 : 1, cost.demand[RESOURCE_ISSUE] = 1;
        break;
    case IR_DIV:
    case IR_SQRT:
    case IR_RSQRT:
        add(&cost, RESOURCE_SLOW, 1);
        steps = op->code == IR_RSQRT && !is_double ? 1 : costs->division_steps * (is_double ? 1.5 : 1);
        add(&cost, multiplier_of(op->type), steps);
        break;
    case IR_CONVERT:
    case IR_FLOOR:
    case IR_CEIL:
    case IR_TRUNC:
        add(&cost, is_float || ir_is_float(first->type) ? RESOURCE_SLOW : RESOURCE_ISSUE,
            is_float || ir_is_float(first->type) ? 1 : 0.5);
        break;
    default:
        if (is_double || (is_float && op->code != IR_SELECT && op->code != IR_MIN && op->code != IR_MAX))
            add(&cost, is_double ? RESOURCE_DOUBLE : RESOURCE_SINGLE, steps);
        else
            add(&cost, RESOURCE_ARITHMETIC, steps * (first->type == IR_I64 ? 1.5 : 1));
    }
    cost.latency *= sqrt(steps) * (steps > 1 ? 2 : 1);
    return cost;
}

static void add_vector_steps(op_cost *cost, const ir_op *op, double count)
{
    bool multiplies = op->code == IR_MUL || op->code == IR_FMA || op->code == IR_WRAPPING_MUL;

    add(cost, RESOURCE_ARITHMETIC, count);
    cost->demand[multiplier_of(op->type)] += multiplies ? count : ir_is_costly(op->code) ? count * 0.6 : 0;
}

static op_cost cpu_cost(const ir_op *op, const device_figures *device, const target_costs *costs)
{
    op_cost cost = {.latency = 1};
    const ir_op *first = op->args[0], *last = op->args[op->arg_count - 1];
    double width = fmax(fmax(registers_of(op, device), registers_of(last, device)), 1),
           steps = steps_of(op, costs, false);
    bool is_float = ir_is_float(op->type) || ir_is_float(first->type);

    switch (op->code) {
    case IR_LOAD:
        add(&cost, RESOURCE_LOAD, width);
        if (op->lanes > 1 && element_size(op->buffer->element) < 4)
            cost.demand[RESOURCE_SHUFFLE] += width;
        break;
    case IR_STRIDED_LOAD:
        add(&cost, RESOURCE_LOAD, 2);
        add(&cost, RESOURCE_SHUFFLE, 1 + width);
        break;
    case IR_STORE: add(&cost, RESOURCE_STORE, width); break;
    case IR_PREFETCH: add(&cost, RESOURCE_LOAD, 1); break;
    case IR_GATHER:
        add(&cost, RESOURCE_LOAD, op->lanes);
        add(&cost, RESOURCE_SHUFFLE, costs->gathered_lane_steps * op->lanes);
        cost.latency = 12;
        break;
    case IR_SCATTER:
        add(&cost, RESOURCE_STORE, first->lanes);
        add(&cost, RESOURCE_SHUFFLE, 2 * first->lanes);
        break;
    case IR_PACK: /* a load can broadcast */
        add(&cost, RESOURCE_SHUFFLE,
            op->arg_count > 1 ? costs->gathered_lane_steps * (double)op->arg_count : first->code != IR_LOAD);
        cost.latency = op->arg_count == 1 ? 2 : 8;
        break;
    case IR_LANE:
    case IR_ANY:
    case IR_PERMUTE:
    case IR_SHUFFLE:
        add(&cost, RESOURCE_SHUFFLE, width * (op->code == IR_SHUFFLE ? 1.3 : 1));
        cost.latency = 3;
        break;
    case IR_DIV:
    case IR_SQRT:
    case IR_RSQRT:
        add(&cost, RESOURCE_SLOW,
            costs->division_steps * width * (op->code == IR_RSQRT ? 2 : 1) * (op->type == IR_F64 ? 1.4 : 1));
        cost.latency = op->code == IR_RSQRT ? 26 : 13;
        break;
    default:
        if (op->lanes == 1 && !is_float) {
            add(&cost, RESOURCE_ISSUE, op->code == IR_CONVERT ? 0.2 : 0.7 * steps);
            cost.latency = steps;
            break;
        }
        /* Without the widest vectors, these go lane by lane. */
        if ((op->type == IR_I64 || first->type == IR_I64) && (is_float || op->code == IR_MUL) &&
            device->vector_bytes < 64)
            steps = op->integer == IR_FITS_FRACTION || first->code == IR_UNSIGNED ? 2.5 : 6;
        add_vector_steps(&cost, op,
                         steps * width * (op->integer == IR_FITS_SHORT && op->type == IR_I32 ? 0.5 : 1));
        bool is_slow = op->code == IR_WRAPPING_MUL ||
                       (is_float && op->code != IR_SELECT && op->code != IR_NEG && op->code != IR_ABS);
        cost.latency = steps > 1 ? 1.6 * steps : is_slow ? costs->arithmetic_latency : 1;
    }
    return cost;
}

op_cost cost_of_op(const ir_op *op, const device_figures *device)
{
    if (is_free(op))
        return (op_cost){0};
    return device->kind == DEVICE_GPU ? gpu_cost(op, target_costs_of(device))
                                      : cpu_cost(op, device, target_costs_of(device));
}
