/* Keeps a driver's worker threads on a core each. Workers that sleep between launches are often woken on one
 * core, and Linux takes milliseconds to part them. */
#ifndef GPUCL_OS_AFFINITY_H
#define GPUCL_OS_AFFINITY_H

enum { THREAD_NAME_SIZE = 16 };

typedef struct thread_name {
    char text[THREAD_NAME_SIZE];
} thread_name;

/* The threads that this one starts between the two calls are workers, and are known by their name. */
thread_name begin_starting_workers(void);
void end_starting_workers(const thread_name *own);

/* Does nothing unless there is a worker for each core that the starting thread could use. */
void bind_workers(void);
void unbind_workers(void);

#endif
