/* Runs an example on one context, and compares what two runs gave. A call that fails unwinds the arena, and
 * leaves what it had made to the context. */
#ifndef GPUCL_CHECK_TRIAL_H
#define GPUCL_CHECK_TRIAL_H

#include "base/text.h"
#include "check/examples.h"
#include "translate/target/target.h"

enum { PLAIN_CANDIDATE = INT32_MAX };

typedef struct trial {
    arena *arena;
    gpucl_context *context;
    const example *example;
    gpucl_kernel *kernel; /* NULL for a pipeline */
    gpucl_array *arrays[MAX_EXAMPLE_ARGUMENTS];
    gpucl_value arguments[MAX_EXAMPLE_ARGUMENTS];
    size_t argument_count;
    int candidate;
    gpucl_plan *plan;
} trial;

typedef struct trial_output {
    const char *key;
    gpucl_type type;
    size_t size;
    const char *bytes;
} trial_output;

typedef struct outcome {
    gpucl_status status;
    const char *message; /* its first line, or "" */
    LIST(trial_output) outputs;
} outcome;

/* How far a real number may be from the right one. With neither, even the sign of a zero counts. */
typedef struct tolerance {
    double ulps;
    double ulps_of_largest; /* in its output */
    bool may_flush;         /* denormal numbers to zero */
} tolerance;

/* Where two outcomes first differ. */
typedef struct difference {
    const char *description; /* NULL if they agree */
    size_t element;          /* SIZE_MAX unless it is in a value */
} difference;

/* Claims few compute units and little cache, so that small examples get the schedules of large kernels. */
void shrink_figures(device_figures *device);

bool example_needs_fp64(const example *example);
/* Of element `index` of an argument. */
double example_operand(const example *example, size_t argument, size_t index);

/* An example with no extent is a pipeline. */
trial trial_begin(arena *arena, gpucl_context *context, const example *example);
void trial_end(trial *trial);

/* Chooses a kernel's schedule, and describes it; "" in the C loop. */
const char *trial_choose(trial *trial, int candidate);
int trial_candidate_count(const trial *trial);

outcome trial_run(trial *trial);

difference compare_outcomes(arena *arena, const outcome *got, const outcome *expected, tolerance allowed);
/* As text_add_number(), but it shows the sign of a zero. */
void add_signed_number(text *out, double number, bool is_single);

#endif
