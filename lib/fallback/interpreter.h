/* Runs a plan's stages in plain C, on several threads and many cells at a time. */
#ifndef GPUCL_INTERPRETER_H
#define GPUCL_INTERPRETER_H

#include "translate/translate.h"

typedef struct thread_pool thread_pool;
typedef struct bytecode bytecode;

/* With a count of 0, one thread for each processor that this process may use. NULL if there is no memory. */
thread_pool *thread_pool_create(int thread_count);
int thread_pool_size(const thread_pool *pool);
void thread_pool_destroy(thread_pool *pool);

/* `plan` is the answer to `request` and must outlive the bytecode. NULL if there is no memory. */
bytecode *bytecode_compile(const translate_request *request, const plan *plan);
void bytecode_destroy(bytecode *code);

typedef struct bytecode_arguments {
    const void *const *inputs; /* each array's first element */
    const double *numbers;     /* each scalar's value, by the same index */
    void *const *outputs;
    void *const *scratch;
    uint64_t seed;
    uint32_t run;
    failure_record *failure;
    int64_t tag;
    /* If set, called now and then on the calling thread with the share that is done. */
    void (*progress)(void *context, double done);
    void *progress_context;
} bytecode_arguments;

/* Blocks until done; one run at a time on a pool. A cell that fails claims the record, if it is still free,
 * and ends the run. Returns false if there is no memory. */
bool bytecode_run(const bytecode *code, thread_pool *pool, const bytecode_arguments *arguments);

#endif
