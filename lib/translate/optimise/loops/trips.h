/* Finds a test that ends an IR_LOOP after a number of iterations that is known when it starts. */
#ifndef GPUCL_TRANSLATE_OPTIMISE_LOOPS_TRIPS_H
#define GPUCL_TRANSLATE_OPTIMISE_LOOPS_TRIPS_H

#include "translate/optimise/loops/induction.h"

typedef struct loop_exit {
    size_t position; /* of the break in the body */
    ir_op *test;     /* a comparison; the break is taken if it has `value` */
    bool value;
    bool is_only_test;   /* of that break */
    quantity iterations; /* that get past the test: none if it is not positive */
    bool is_capped;      /* the test may never hold, so `iterations` stops a little past the loop's limit */
} loop_exit;

typedef enum exit_search {
    EXIT_NOT_FOUND,
    EXIT_FOUND,
    EXIT_NEEDS_RANGES /* it pinned an argument to its present value, so ask again with new ranges */
} exit_search;

/* `limit` is the most iterations that the loop's own check allows, or infinity. */
exit_search find_exit(rewriter *rewriter, const ir_op *loop, double limit, loop_exit *exit);

#endif
