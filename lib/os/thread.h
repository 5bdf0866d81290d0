/* Threads, and the locks and conditions that they share. Thread-local variables are C11's own. */
#ifndef GPUCL_OS_THREAD_H
#define GPUCL_OS_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* Linux's usual size, which drivers' compilers assume. */
enum { THREAD_STACK_BYTES = 8 << 20 };

typedef struct os_thread {
    pthread_t handle;
} os_thread;

typedef struct os_mutex {
    pthread_mutex_t handle;
} os_mutex;

typedef struct os_condition {
    pthread_cond_t handle;
} os_condition;

typedef struct os_once {
    pthread_once_t handle;
} os_once;

/* For static variables, which then need no init or destroy. */
/* clang-format off */
#define OS_MUTEX_INIT {PTHREAD_MUTEX_INITIALIZER}
#define OS_ONCE_INIT {PTHREAD_ONCE_INIT}
/* clang-format on */

/* The thread has a stack of at least THREAD_STACK_BYTES and the default floating-point environment, and takes
 * none of the host's signals. Returns false if there are no resources for it. */
bool thread_start(os_thread *thread, void *(*body)(void *), void *argument);
void thread_join(os_thread *thread);

void mutex_init(os_mutex *mutex);
void mutex_destroy(os_mutex *mutex);
void mutex_lock(os_mutex *mutex);
void mutex_unlock(os_mutex *mutex);

void condition_init(os_condition *condition);
void condition_destroy(os_condition *condition);
void condition_wait(os_condition *condition, os_mutex *mutex);
void condition_wake_one(os_condition *condition);
void condition_wake_all(os_condition *condition);

/* The first caller calls `body`, and any others wait for it. */
void run_once(os_once *once, void (*body)(void));

#endif
