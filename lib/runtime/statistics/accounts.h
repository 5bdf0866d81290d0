/* The statistics of what is no live kernel: fused groups, and kernels that have been released. */
#ifndef GPUCL_RUNTIME_STATISTICS_ACCOUNTS_H
#define GPUCL_RUNTIME_STATISTICS_ACCOUNTS_H

#include "runtime/context.h"

typedef struct account {
    chain link;
    double statistics[STATISTIC_COUNT];
    char name[];
} account;

/* The statistics that go by this name, which last as long as the context. They are the context's own unless
 * it is profiling. */
double *open_account(gpucl_context *context, const char *name);
void accounts_destroy(gpucl_context *context);

#endif
