/* Threads that share one job at a time with their caller. */
#ifndef GPUCL_OS_THREAD_POOL_H
#define GPUCL_OS_THREAD_POOL_H

typedef struct thread_pool thread_pool;

/* The count includes the caller; 0 means one for each usable core. NULL if there is no memory. */
thread_pool *thread_pool_create(int thread_count);
int thread_pool_size(const thread_pool *pool);
void thread_pool_destroy(thread_pool *pool);

/* Calls `work` on this thread as worker 0, and on up to `worker_count` - 1 of the pool's threads. A thread
 * that wakes late takes no part, so each call must go on until no work is left. Returns when all have. */
void thread_pool_run(thread_pool *pool, int worker_count, void (*work)(void *context, int worker),
                     void *context);

#endif
