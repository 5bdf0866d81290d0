/* Reads the kernels and answers that corpus.mjs writes. */
#ifndef GPUCL_TESTS_RANDOM_CORPUS_H
#define GPUCL_TESTS_RANDOM_CORPUS_H

#include <gpucl/gpucl.h>
#include <stdio.h>

#include "base/arena.h"

enum { MOST_RUNS = 4, MOST_OUTPUTS = 8 };

typedef struct case_bounds {
    size_t count;
    gpucl_bounds modes[GPUCL_MAX_RANK];
} case_bounds;

typedef struct case_input {
    const char *name;
    bool is_constant;
    case_bounds bounds; /* its own, if any */
    gpucl_value values[MOST_RUNS];
} case_input;

typedef struct case_output {
    const char *key; /* of a sub-kernel, its name too */
    bool is_sub_kernel;
    size_t scatter_rank; /* 0 for any other output */
    int64_t scatter_extent[3];
    gpucl_type type;
    gpucl_reduction reduction;
    int64_t bin_count; /* not 0 for the bins */
} case_output;

typedef struct byte_span {
    const unsigned char *bytes;
    size_t size;
} byte_span;

typedef enum run_ending { RUN_SUCCEEDS, RUN_FAILS, RUN_MAY_FAIL } run_ending;

typedef struct case_answer {
    run_ending ending;
    size_t output_count;
    byte_span numbers[MOST_OUTPUTS];    /* as doubles, with two for a complex element */
    byte_span is_decided[MOST_OUTPUTS]; /* a byte for each number */
} case_answer;

typedef struct random_case {
    int64_t seed;
    const char *source;
    size_t run_count, axis_count, output_count, input_count;
    int64_t extent[3];
    gpucl_precision precision;
    gpucl_math math;
    case_bounds bounds;
    int64_t max_iterations;
    case_output outputs[MOST_OUTPUTS];
    case_input *inputs;
    case_answer answers[MOST_RUNS];
} random_case;

/* The next case, or NULL at the end of the file. A damaged file fails the arena. */
const random_case *corpus_read(FILE *file, arena *arena);

#endif
