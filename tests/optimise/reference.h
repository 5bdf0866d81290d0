/* Runs a function for one cell, an operation at a time, before or after the passes. */
#ifndef GPUCL_TESTS_REFERENCE_H
#define GPUCL_TESTS_REFERENCE_H

#include "translate/ir/evaluate.h"
#include "translate/translation.h"

enum { REFERENCE_BUFFERS = 64 };

typedef struct reference {
    const translation *translation;
    /* Dense arrays, by index. */
    ir_value *inputs[REFERENCE_BUFFERS], *outputs[REFERENCE_BUFFERS];
    ir_value *scratch[REFERENCE_BUFFERS], *locals[REFERENCE_BUFFERS];
    int64_t cell[AXIS_COUNT];

    ir_value *values;
    int64_t failed_site; /* or -1 */
    double reported;     /* the last number that its check gave */
    /* The first operation to leave its range or its memory, or to trap. */
    const ir_op *faulty;
} reference;

/* Needs ranges, and the local buffers numbered. Returns false if a check failed or there was a fault. */
bool reference_run(reference *run, const ir_function *function);

#endif
