/* Roughly how long a driver takes to compile a scheduled function. */
#include "translate/schedule/estimate/estimate.h"

/* In simple operations. Code that goes lane by lane costs most, because LLVM searches it for ways to make
 * vectors again. */
enum { OPERATION = 1, SHUFFLE = 3, LANE = 13, BRANCH = 7, LOOP = 50 };

static void add_time(ir_op *op, void *context)
{
    double *operations = context;

    switch (op->code) {
    case IR_CONST:
    case IR_SIZE: break;
    case IR_PACK:
        *operations += op->arg_count > 1 && op->args[0]->code != IR_CONST ? LANE * op->lanes : OPERATION;
        break;
    case IR_SHUFFLE: *operations += SHUFFLE; break;
    case IR_STRIDED_LOAD: *operations += 3 * SHUFFLE; break;
    case IR_GATHER: *operations += LANE * op->lanes; break;
    case IR_SCATTER: *operations += LANE * op->args[0]->lanes; break;
    case IR_IF: *operations += BRANCH; break;
    case IR_FOR:
    case IR_LOOP: *operations += LOOP; break;
    default: *operations += OPERATION;
    }
}

double build_seconds(const ir_function *function, const device_figures *device)
{
    double operations = 0;

    ir_walk(function->body, add_time, &operations);
    return operations * target_costs_of(device)->build_seconds;
}
