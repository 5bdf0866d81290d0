/* Random kernels, in the form that lowering gives. */
#ifndef GPUCL_TESTS_GENERATOR_H
#define GPUCL_TESTS_GENERATOR_H

#include "translate/translation.h"

/* The inputs: a real array of the output's shape, an integer vector and a loose whole number. There are two
 * outputs, int64 and real, each with a trailing axis of RESULT_COUNT. */
enum { INPUT_GRID, INPUT_VECTOR, INPUT_NUMBER, INPUT_COUNT };
enum { OUTPUT_COUNT = 2, RESULT_COUNT = 3, LONGEST_LOCAL = 12, LOOP_LIMIT = 40 };

/* A number below `count`, from the stream that `state` holds. */
unsigned random_below(uint64_t *state, unsigned count);

ir_function *generate_kernel(translation *translation, uint64_t *state);

#endif
