/* Fortran's communicator is an integer, which only C code built against this MPI can convert.
 * gpucl_mpi.f90 binds these two under the names of the functions that they call. */
#include <gpucl/mpi.h>

GPUCL_API gpucl_status gpucl_mpi_context_create_fortran(int communicator, gpucl_mode mode,
                                                        gpucl_mpi_context **cluster);
GPUCL_API gpucl_status gpucl_mpi_context_create_with_fortran(int communicator, gpucl_mode mode, int device,
                                                             int core_limit, int flags,
                                                             gpucl_mpi_context **cluster);

/* MPI_Comm_f2c() may abort unless MPI is running. Making the context reports that as an error. */
static MPI_Comm from_fortran(int communicator)
{
    int has_started, has_ended;

    MPI_Initialized(&has_started);
    MPI_Finalized(&has_ended);
    return has_started && !has_ended ? MPI_Comm_f2c(communicator) : MPI_COMM_NULL;
}

gpucl_status gpucl_mpi_context_create_fortran(int communicator, gpucl_mode mode, gpucl_mpi_context **cluster)
{
    return gpucl_mpi_context_create(from_fortran(communicator), mode, cluster);
}

gpucl_status gpucl_mpi_context_create_with_fortran(int communicator, gpucl_mode mode, int device,
                                                   int core_limit, int flags, gpucl_mpi_context **cluster)
{
    return gpucl_mpi_context_create_with(from_fortran(communicator), mode, device, core_limit, flags,
                                         cluster);
}
