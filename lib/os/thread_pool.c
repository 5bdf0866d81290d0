/* The caller never waits for a thread that has not started on its job. That keeps short jobs short, and lets
 * the child of a fork, which has no threads, still finish. */
#include "os/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

struct thread_pool {
    pthread_mutex_t lock;
    pthread_cond_t has_job, is_idle;
    void (*work)(void *context, int worker);
    void *context;
    int wanted, joined, busy; /* of the threads, for the present job */
    bool is_closing;
    int thread_count;
    pthread_t threads[];
};

static void *serve(void *argument)
{
    thread_pool *pool = argument;

    pthread_mutex_lock(&pool->lock);
    while (!pool->is_closing) {
        if (pool->joined >= pool->wanted) {
            pthread_cond_wait(&pool->has_job, &pool->lock);
            continue;
        }
        int worker = ++pool->joined;
        pool->busy++;
        pthread_mutex_unlock(&pool->lock);
        pool->work(pool->context, worker);
        pthread_mutex_lock(&pool->lock);
        pool->wanted = 0;
        if (--pool->busy == 0)
            pthread_cond_signal(&pool->is_idle);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

static int usable_processors(void)
{
    cpu_set_t set;

    if (sched_getaffinity(0, sizeof set, &set) == 0)
        return CPU_COUNT(&set);
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (int)online : 1;
}

thread_pool *thread_pool_create(int thread_count)
{
    int others = (thread_count > 0 ? thread_count : usable_processors()) - 1;
    thread_pool *pool = calloc(1, sizeof *pool + (size_t)others * sizeof(pthread_t));
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->has_job, NULL);
    pthread_cond_init(&pool->is_idle, NULL);

    /* Threads inherit the mask, so the host's signals never land on them. If the system refuses one, the
     * pool is just smaller. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    while (pool->thread_count < others &&
           pthread_create(&pool->threads[pool->thread_count], NULL, serve, pool) == 0)
        pool->thread_count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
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
    pthread_mutex_lock(&pool->lock);
    pool->work = work;
    pool->context = context;
    pool->wanted = worker_count - 1;
    pool->joined = 0;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->has_job);

    work(context, 0);

    pthread_mutex_lock(&pool->lock);
    pool->wanted = 0;
    while (pool->busy > 0)
        pthread_cond_wait(&pool->is_idle, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

void thread_pool_destroy(thread_pool *pool)
{
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->is_closing = true;
    pthread_cond_broadcast(&pool->has_job);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->is_idle);
    pthread_cond_destroy(&pool->has_job);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}
