/* Translates a kernel for the C loop, whose plan keeps the stages, so that a test can look at them. */
#ifndef GPUCL_TESTS_EXAMPLE_H
#define GPUCL_TESTS_EXAMPLE_H

#include "translate/translation.h"

enum { MOST_ARGUMENTS = 8 };

typedef struct example {
    source_text source;
    kernel_input inputs[MOST_ARGUMENTS];
    kernel_output output;
    translate_request request;
    plan *plan;
    char *message;
} example;

/* `arguments` lists arrays as float32[480,640], and numbers as 0.5 or 3, or as ~3 if loose. `output` lists
 * the extents, x first, as 640,480. The request may be changed before it is translated. */
example *example_create(const char *source, const char *arguments, const char *output);
arena_failure example_translate(example *example);
void example_destroy(example *example);

/* How many operations of `function` have this code, or this type. */
int count_code(const ir_function *function, ir_code code);
int count_type(const ir_function *function, ir_type type);

#endif
