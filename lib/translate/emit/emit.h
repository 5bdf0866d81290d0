/* Prints functions of a work-item as OpenCL C 1.2. It decides nothing. */
#ifndef GPUCL_EMIT_H
#define GPUCL_EMIT_H

#include "translate/translation.h"

typedef struct program program;

program *program_create(translation *translation);

/* Adds a kernel, and sets the name and parameters of `launch`, whose group size is already set. */
void program_add_kernel(program *program, const ir_function *function, const char *name, plan_launch *launch);

const char *program_source(program *program);
const char *program_build_options(const program *program);

#endif
