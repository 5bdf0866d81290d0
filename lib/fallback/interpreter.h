/* Runs a plan's stages in plain C, on several threads and many cells at a time. */
#ifndef GPUCL_FALLBACK_INTERPRETER_H
#define GPUCL_FALLBACK_INTERPRETER_H

#include "os/thread_pool.h"
#include "translate/translate.h"

typedef struct bytecode bytecode;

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
    /* If set, called now and then on the calling thread with the share that is done. */
    void (*progress)(void *context, double done);
    void *progress_context;
} bytecode_arguments;

/* Blocks until done; one run at a time on a pool. A cell that fails claims the record, if it is still free,
 * and ends the run. Needs the default floating-point environment. Returns false if there is no memory. */
bool bytecode_run(const bytecode *code, thread_pool *pool, const bytecode_arguments *arguments);

#endif
