/* The caller never waits for a thread that has not started on its job. That keeps short jobs short, and lets
 * the child of a fork, which has no threads, still finish. */
#include "os/thread_pool.h"

#include <stdlib.h>

#include "os/hardware.h"
#include "os/thread.h"

struct thread_pool {
    os_mutex lock;
    os_condition has_job, is_idle;
    void (*work)(void *context, int worker);
    void *context;
    int wanted, joined, busy; /* of the threads, for the present job */
    bool is_closing;
    int thread_count;
    os_thread threads[];
};

static void *serve(void *argument)
{
    thread_pool *pool = argument;

    mutex_lock(&pool->lock);
    while (!pool->is_closing) {
        if (pool->joined >= pool->wanted) {
            condition_wait(&pool->has_job, &pool->lock);
            continue;
        }
        int worker = ++pool->joined;
        pool->busy++;
        mutex_unlock(&pool->lock);
        pool->work(pool->context, worker);
        mutex_lock(&pool->lock);
        pool->wanted = 0;
        if (--pool->busy == 0)
            condition_wake_one(&pool->is_idle);
    }
    mutex_unlock(&pool->lock);
    return NULL;
}

thread_pool *thread_pool_create(int thread_count)
{
    int others = (thread_count > 0 ? thread_count : usable_core_count()) - 1;
    thread_pool *pool = calloc(1, sizeof *pool + (size_t)others * sizeof(os_thread));
    if (!pool)
        return NULL;
    mutex_init(&pool->lock);
    condition_init(&pool->has_job);
    condition_init(&pool->is_idle);

    /* If the system refuses a thread, the pool is just smaller. */
    while (pool->thread_count < others && thread_start(&pool->threads[pool->thread_count], serve, pool))
        pool->thread_count++;
    return pool;
}

int thread_pool_size(const thread_pool *pool)
{
    return pool->thread_count + 1;
}

void thread_pool_run(thread_pool *pool, int worker_count, void (*work)(void *context, int worker),
                     void *context)
{
    if (worker_count <= 1) {
        work(context, 0);
        return;
    }
    mutex_lock(&pool->lock);
    pool->work = work;
    pool->context = context;
    pool->wanted = worker_count - 1;
    pool->joined = 0;
    mutex_unlock(&pool->lock);
    condition_wake_all(&pool->has_job);

    work(context, 0);

    mutex_lock(&pool->lock);
    pool->wanted = 0;
    while (pool->busy > 0)
        condition_wait(&pool->is_idle, &pool->lock);
    mutex_unlock(&pool->lock);
}

void thread_pool_destroy(thread_pool *pool)
{
    if (!pool)
        return;
    mutex_lock(&pool->lock);
    pool->is_closing = true;
    condition_wake_all(&pool->has_job);
    mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->thread_count; i++)
        thread_join(&pool->threads[i]);
    condition_destroy(&pool->is_idle);
    condition_destroy(&pool->has_job);
    mutex_destroy(&pool->lock);
    free(pool);
}
