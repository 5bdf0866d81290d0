/* The core's transport, on MPI. */
#ifndef GPUCL_MPI_TRANSPORT_H
#define GPUCL_MPI_TRANSPORT_H

#include <mpi.h>

#include "cluster/transport.h"

typedef struct mpi_transport {
    transport base; /* first, so that the core's pointer to it is one to this */
    MPI_Comm work;  /* for parcels, alarms and collectives */
    MPI_Comm court; /* for settling, which must not queue behind a collective that a rank has left out */
    MPI_Datatype total_type;
    MPI_Op total_op;
    int code; /* MPI's first error */

    /* The library counts its public calls here. An alarm names the call that stopped, and a rank heeds it
     * only once it has come as far. So all ranks report the failure from the same call. */
    int64_t call;
    int64_t alarmed_call; /* the earliest that has been named, or INT64_MAX */
    int64_t alarm_text;
    MPI_Request alarm;

    /* What the last settling found: the failure's turn, and which calls the ranks were in. */
    int64_t failed_turn, earliest_call, latest_call;

    /* What a failed call leaves pending. The receives come first. */
    MPI_Request *requests;
    size_t request_capacity, receive_count, request_count;
    MPI_Request collective;

    parcel *pieces; /* what each of the requests moves */
    int *finished;  /* room for their indices */

    /* Counts since the last clearing up, from which the next finds what is still under way. */
    int64_t *sent; /* to each rank */
    int64_t received, collective_count;
    int64_t last_collective; /* totals if above 0; else minus the bytes that each rank shares */
    char *scratch;           /* holds any one message or collective, so clearing up needs no new memory */
} mpi_transport;

/* Whether MPI's thread level lets this thread call it. */
bool may_call_mpi(void);

/* Collective. Close it whatever happens. If it has a `court`, the ranks can settle even after a failure. */
gpucl_status transport_open(mpi_transport *self, MPI_Comm communicator);
void transport_close(mpi_transport *self);

#endif
