/* Shapes, types and layouts that between them reach every path. */
#ifndef GPUCL_TESTS_FFT_SWEEP_EXAMPLES_H
#define GPUCL_TESTS_FFT_SWEEP_EXAMPLES_H

#include <gpucl/gpucl.h>

typedef enum arrangement {
    ROW_MAJOR,
    TRANSPOSED, /* all the axes are reversed */
    BACKWARDS,  /* every second element, from the end */
    REPEATED    /* the first axis has a stride of 0 */
} arrangement;

typedef struct example {
    gpucl_type type;
    int64_t shape[4]; /* it ends at the first 0 */
    const char *axes; /* a digit each */
    arrangement arrangement;
    /* Passes are kept this short, as on a small device, so that a small array needs several. */
    bool is_cramped;
    bool is_brief; /* few enough have this that a driver can build all their kernels in a short test */
} example;

extern const example examples[];
extern const size_t example_count;

#endif
