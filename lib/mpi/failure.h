/* The core's FAIL() is not exported, so this library leaves its messages with these. */
#ifndef GPUCL_MPI_FAILURE_H
#define GPUCL_MPI_FAILURE_H

#include <gpucl/gpucl.h>

/* Sets the last error, which may be one of the arguments. */
gpucl_status refuse(gpucl_status status, const char *format, ...) __attribute__((format(printf, 2, 3)));
gpucl_status status_of_mpi(int code);

static inline gpucl_status out_of_memory(void)
{
    gpucl_set_last_error(GPUCL_ERROR_MEMORY, "out of host memory");
    return GPUCL_ERROR_MEMORY;
}

#endif
