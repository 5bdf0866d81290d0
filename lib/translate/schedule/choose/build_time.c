#include "translate/schedule/choose/build_time.h"

/* Microseconds, fitted to POCL 3.1 on an AMD EPYC core. Code that goes lane by lane costs most, because LLVM
 * searches it for ways to make vectors again. */
enum { OPERATION = 100, LANE = 1300, BRANCH = 700, LOOP = 5000 };

static void add_time(ir_op *op, void *context)
{
    double *microseconds = context;

    switch (op->code) {
    case IR_CONST:
    case IR_SIZE: break;
    case IR_PACK:
        *microseconds += op->arg_count > 1 && op->args[0]->code != IR_CONST ? LANE * op->lanes : OPERATION;
        break;
    case IR_GATHER: *microseconds += LANE * op->lanes; break;
    case IR_SCATTER: *microseconds += LANE * op->args[0]->lanes; break;
    case IR_IF: *microseconds += BRANCH; break;
    case IR_FOR:
    case IR_LOOP: *microseconds += LOOP; break;
    default: *microseconds += OPERATION;
    }
}

double build_seconds(const ir_function *function, const device_figures *device)
{
    double microseconds = 0;

    ir_walk(function->body, add_time, &microseconds);
    /* A GPU's compiler is quicker, and its best tiles are large. */
    return microseconds * (device->kind == DEVICE_GPU ? 0.25e-6 : 1e-6);
}
