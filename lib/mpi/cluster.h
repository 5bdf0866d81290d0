/* gpucl's MPI library, built on the public API alone.
 *
 * Nothing hangs because of one rule: which messages a call sends depends only on what all ranks know. So all
 * that can be refused or allocated is done in steps that end in an agreement, and a rank that fails between
 * agreements notes it and goes on sending, garbage if need be, until the next. */
#ifndef GPUCL_MPI_CLUSTER_H
#define GPUCL_MPI_CLUSTER_H

#include <gpucl/mpi.h>

#include "rows.h"

enum {
    VALUE_MPI_ARRAY = 64, /* a gpucl_value_kind that the core refuses */
    MESSAGE_SIZE = 4096,
    KEPT_STEPS = 64
};

typedef struct failure {
    gpucl_status status;
    char message[MESSAGE_SIZE];
} failure;

typedef struct step step;

struct gpucl_mpi_context {
    MPI_Comm communicator;
    int rank, rank_count;
    gpucl_context *local;
    failure pending; /* this rank's first since the ranks last settled */
    gpucl_mpi_array *arrays;
    step *steps[KEPT_STEPS]; /* the latest used first */
    int *counts, *starts;    /* for each rank, in a gather */
    MPI_Datatype total_type;
    MPI_Op total_op;
    int64_t bytes_sent;
};

struct gpucl_mpi_array {
    gpucl_mpi_context *cluster;
    gpucl_mpi_array *next;
    gpucl_type type;
    size_t rank, row_size;
    int64_t shape[GPUCL_MAX_RANK], length;
    row_range slab;
    /* The device has room for `window`: the slab, and every row that a kernel here has wanted. */
    row_range window;
    gpucl_array *storage;
    char *host_copy;   /* the window on the host, once rows travel. Only those are ever touched */
    row_range *held;   /* for each rank, rows that it has received since they last changed */
    bool is_unsettled; /* a kernel has written it since the ranks last settled */
    failure spoilt;
};

/* Sets the last error. */
gpucl_status refuse(gpucl_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
gpucl_status status_of_mpi(int code);

static inline gpucl_status out_of_memory(void)
{
    gpucl_set_last_error(GPUCL_ERROR_MEMORY, "out of host memory");
    return GPUCL_ERROR_MEMORY;
}

/* Keeps this rank's first failure for cluster_settle. */
void cluster_note(gpucl_mpi_context *cluster, gpucl_status status);
/* Waits for the device. If any rank has failed, spoils the unsettled arrays and returns that failure. */
gpucl_status cluster_settle(gpucl_mpi_context *cluster);
/* What follows once every rank knows that none has failed. */
void cluster_mark_settled(gpucl_mpi_context *cluster);

gpucl_status array_check_unspoilt(const gpucl_mpi_array *array);
/* With the last error. A spoilt array has no storage until it is overwritten. */
void array_spoil(gpucl_mpi_array *array, gpucl_status status);
/* Makes zeroed storage for the window. */
gpucl_status array_allocate(gpucl_mpi_array *array);
/* The other ranks' copies of this rank's rows, and its of theirs, are out of date. */
void array_forget_copies(gpucl_mpi_array *array);
/* Makes room for `rows` on the device, and for the window on the host. */
gpucl_status array_widen(gpucl_mpi_array *array, row_range rows);
/* `rows` must be consecutive in the window. */
gpucl_status array_view(const gpucl_mpi_array *array, row_range rows, gpucl_array **view);
gpucl_status array_read_rows(const gpucl_mpi_array *array, row_range rows, void *out);
gpucl_status array_write_rows(const gpucl_mpi_array *array, row_range rows, const void *data);
/* Writes the window from the whole array's elements, so the copies that this rank holds stay good. */
gpucl_status array_fill(const gpucl_mpi_array *array, const void *whole);
/* MPI counts in ints, so rows travel as a type of their own. Refuses what is too large even so. */
gpucl_status array_check_can_send(const gpucl_mpi_array *array, int64_t row_count);
MPI_Datatype array_row_type(const gpucl_mpi_array *array);

/* Frees the steps that use `array`, or all if it is NULL. */
void steps_forget(gpucl_mpi_context *cluster, const gpucl_mpi_array *array);

gpucl_status totals_open(gpucl_mpi_context *cluster);

#endif
