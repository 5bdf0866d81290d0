#include "os/thread.h"

void thread_join(os_thread *thread)
{
    pthread_join(thread->handle, NULL);
}

void mutex_init(os_mutex *mutex)
{
    pthread_mutex_init(&mutex->handle, NULL);
}

void mutex_destroy(os_mutex *mutex)
{
    pthread_mutex_destroy(&mutex->handle);
}

void mutex_lock(os_mutex *mutex)
{
    pthread_mutex_lock(&mutex->handle);
}

void mutex_unlock(os_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->handle);
}

void condition_init(os_condition *condition)
{
    pthread_cond_init(&condition->handle, NULL);
}

void condition_destroy(os_condition *condition)
{
    pthread_cond_destroy(&condition->handle);
}

void condition_wait(os_condition *condition, os_mutex *mutex)
{
    pthread_cond_wait(&condition->handle, &mutex->handle);
}

void condition_wake_one(os_condition *condition)
{
    pthread_cond_signal(&condition->handle);
}

void condition_wake_all(os_condition *condition)
{
    pthread_cond_broadcast(&condition->handle);
}

void run_once(os_once *once, void (*body)(void))
{
    pthread_once(&once->handle, body);
}
