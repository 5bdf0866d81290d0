#ifndef GPUCL_RUNTIME_OUTCOME_FUTURE_H
#define GPUCL_RUNTIME_OUTCOME_FUTURE_H

#include <stdatomic.h>

#include "runtime/context.h"

/* What is left to do of a strided read, once `span` has been filled. */
typedef struct pending_gather {
    char *span; /* owned; NULL if there is nothing to do */
    size_t first;
    array_layout layout;
    void *out;
} pending_gather;

struct gpucl_future {
    chain link;
    gpucl_context *context;
    int references;
    fence fence;
    int64_t fetched; /* how many failure records have arrived once the fence has passed */
    history history;
    pending_gather gather;
    atomic_bool is_held; /* its run is held back, so it has no fence yet */
    atomic_bool is_done;
    bool has_fence;
    gpucl_future_callback *callback;
    void *callback_data;
    bool awaits_notifier;
};

/* A future is made before its work is queued, so that queued work never lacks one. */
gpucl_status future_create(gpucl_context *context, gpucl_future **out);

/* Ends the future at this point of the queue. If that or the queueing (`status`) has failed, destroys the
 * future, with no work left that uses the caller's memory. */
gpucl_status future_start(gpucl_future *future, gpucl_status status, gpucl_future **out);

/* Called before future_start(), if the future's run is held back, and then once that has been queued. */
void future_hold(gpucl_future *future);
void future_let_go(gpucl_future *future);

/* Calls the callbacks that are due, queues what is held back, then frees every future. The lock is not held.
 */
void futures_destroy(gpucl_context *context);

#endif
