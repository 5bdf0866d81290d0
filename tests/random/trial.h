#ifndef GPUCL_TESTS_RANDOM_TRIAL_H
#define GPUCL_TESTS_RANDOM_TRIAL_H

#include "corpus.h"

/* A kernel may start with `// aim: WORDS`, and then runs on a schedule so described, or gives this. */
extern const char missed_aim[];

/* Runs a case on its "best" schedule, on "one" that its seed picks, or on "all". Returns a line that says
 * what went wrong, with its particulars in square brackets, or NULL. */
const char *try_case(gpucl_context *context, const random_case *test, const char *schedules, arena *arena);

#endif
