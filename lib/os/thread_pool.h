/* The threads of the C loop. */
#ifndef GPUCL_THREAD_POOL_H
#define GPUCL_THREAD_POOL_H

#include "fallback/interpreter.h"

/* Calls `work` on this thread as worker 0, and on those of the next `worker_count` - 1 that wake before it
 * returns. So each call must go on until no work is left. Returns when all have. */
void thread_pool_run(thread_pool *pool, int worker_count, void (*work)(void *context, int worker),
                     void *context);

#endif
