/* Reaches into a context. The library's own headers cannot be included beside ranks.h, whose names clash. */
#ifndef GPUCL_TESTS_MPI_INSIDE_H
#define GPUCL_TESTS_MPI_INSIDE_H

#include <gpucl/mpi.h>

#include "cluster/transport.h"

transport *transport_of(gpucl_mpi_context *context);

#endif
