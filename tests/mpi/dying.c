/* Makes gpucl-mpi's rank $DYING_RANK die, or find its disk full, at its write number $DYING_WRITE. Rank
 * $BLIND_RANK sees no folder to write in. */
#include <errno.h>
#include <mpi.h>
#include <signal.h>
#include <stdlib.h>

static long setting(const char *name)
{
    const char *text = getenv(name);

    return text ? strtol(text, NULL, 10) : -1;
}

int MPI_File_open(MPI_Comm group, const char *name, int mode, MPI_Info info, MPI_File *file)
{
    int rank;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank == setting("BLIND_RANK") && mode == MPI_MODE_WRONLY
               ? MPI_ERR_NO_SUCH_FILE
               : PMPI_File_open(group, name, mode, info, file);
}

int MPI_File_write_at(MPI_File file, MPI_Offset offset, const void *data, int count, MPI_Datatype type,
                      MPI_Status *status)
{
    static long write_count;
    int rank;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != setting("DYING_RANK") || ++write_count < setting("DYING_WRITE"))
        return PMPI_File_write_at(file, offset, data, count, type, status);

    int code = PMPI_File_write_at(file, offset, data, write_count == setting("DYING_WRITE") ? count / 2 : 0,
                                  type, status);
    if (!getenv("DISK_IS_FULL"))
        raise(SIGKILL);
    errno = ENOSPC;
    return code;
}
