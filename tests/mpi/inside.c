#include "inside.h"

#include "mpi/cluster.h"

transport *transport_of(gpucl_mpi_context *context)
{
    return &context->transport.base;
}
