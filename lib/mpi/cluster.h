/* gpucl's MPI library: a transport for the core's cluster, the public API on that, and files.
 *
 * A collective call starts with call_begin() and ends with call_end(). In between, a rank that fails just
 * goes to the end, and the transport releases any that are waiting for it. */
#ifndef GPUCL_MPI_CLUSTER_H
#define GPUCL_MPI_CLUSTER_H

#include <gpucl/mpi.h>

#include "cluster/cluster.h"
#include "failure.h"
#include "transport.h"

enum { VALUE_MPI_ARRAY = 64 }; /* a gpucl_value_kind that the core refuses */

typedef struct failure {
    gpucl_status status;
    char message[MESSAGE_SIZE];
} failure;

/* A pipeline's run, which cannot settle before its end. So the first call that fails in it ends it. */
typedef struct pipeline_run {
    gpucl_mpi_context *cluster;
    gpucl_mpi_save_callback *save;
    void *user_data;
    bool is_saving;
    failure failed;
} pipeline_run;

struct gpucl_mpi_context {
    mpi_transport transport;
    gpucl_context *local;
    cluster *core;
    gpucl_mpi_array *arrays;
    pipeline_run *run; /* or NULL */

    /* A rank that stops alone in an enqueue meets the others in a later call. All report its failure there.
     */
    failure deferred;
    int64_t deferred_call;

    /* The lists of the call in progress, as the core takes them. */
    gpucl_value *arguments;
    gpucl_array **outputs;
    size_t list_capacity;
};

struct gpucl_mpi_array {
    gpucl_mpi_context *cluster;
    gpucl_mpi_array *next;
    gpucl_array *whole; /* split, or the same on every rank */
    bool is_unsettled;  /* it has been written since the ranks last settled */
    bool is_constant;   /* of some pipeline, now or once */
    failure spoilt;
};

/* ---- Calls ---- */

/* Only a call that reads may be made from a save callback. */
typedef enum call_kind { CALL_READS, CALL_CHANGES } call_kind;

/* If this fails, return at once. */
gpucl_status call_begin(gpucl_mpi_context *cluster, call_kind kind);
/* The same, and then it waits for all ranks' work so far. */
gpucl_status call_begin_settled(gpucl_mpi_context *cluster, call_kind kind);

/* Fills in the context's `arguments`, and makes room for its `outputs`. It fails on all ranks or on none. */
gpucl_status call_take_arguments(gpucl_mpi_context *cluster, const gpucl_value *arguments, size_t count,
                                 size_t output_count);

/* Gives every rank the first failure on any, of this call or of earlier work. That spoils the arrays that
 * have been written since the ranks last settled. */
gpucl_status call_end(gpucl_mpi_context *cluster, gpucl_status status);
/* The same for this call's failures alone. It spoils nothing, and does not wait for the device. */
gpucl_status call_agree(gpucl_mpi_context *cluster, gpucl_status status);

/* For just after the ranks have settled. If they were in different calls, it defers the failure to the
 * latest, and returns true. */
bool call_defer(gpucl_mpi_context *cluster, gpucl_status status);
/* GPUCL_OK, unless a failure has been deferred to this call. That spoils as call_end() does. */
gpucl_status call_take_deferred(gpucl_mpi_context *cluster);

/* Succeeds only once every rank has come here without a failure. */
gpucl_status ranks_meet(gpucl_mpi_context *cluster, gpucl_status status);
/* Gives every rank the bytes that rank 0 has. */
gpucl_status ranks_spread(gpucl_mpi_context *cluster, void *data, size_t size);

/* For when all ranks know how their work so far has gone. A failure's message is the last error. */
void arrays_settle(gpucl_mpi_context *cluster, gpucl_status status);

void failure_keep(failure *failure, gpucl_status status);
gpucl_status failure_repeat(const failure *failure);

/* ---- Arrays and values ---- */

/* Takes over `whole`, even if it fails. */
gpucl_status array_adopt(gpucl_mpi_context *cluster, gpucl_array *whole, gpucl_mpi_array **out);
gpucl_status array_create(gpucl_mpi_context *cluster, gpucl_type type, const int64_t *shape, size_t rank,
                          const int64_t *parts, gpucl_mpi_array **out);
/* Returns `status`. If that is a failure, it releases `*array` and makes it NULL. */
gpucl_status array_keep_if(gpucl_status status, gpucl_mpi_array **array);

/* Refuses NULL, and an array of another context. */
gpucl_status array_check(const gpucl_mpi_context *cluster, const gpucl_mpi_array *array);
/* Refuses a spoilt array too. */
gpucl_status array_check_readable(const gpucl_mpi_context *cluster, const gpucl_mpi_array *array);
void array_mark_written(gpucl_mpi_array *array);

/* The value as the core takes it. */
gpucl_status value_for_core(const gpucl_mpi_context *cluster, gpucl_value value, gpucl_value *out);

#endif
