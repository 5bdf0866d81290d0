/* The runner of gpucl-mpi. Every call is collective. */
#ifndef GPUCL_TOOLS_MPI_RANKS_H
#define GPUCL_TOOLS_MPI_RANKS_H

#include <gpucl/mpi.h>

#include "command.h"

extern gpucl_mpi_context *cluster;
extern int own_rank, rank_count;

/* These are as `runner` describes them. */
gpucl_status load_everywhere(const job *job, size_t input, const char *text, gpucl_type json_type);
gpucl_status set_shared_constant(const job *job, size_t input, const char *name);
gpucl_status run_everywhere(job *job);
gpucl_status collect_everywhere(job *job);

void free_lists(void);

#endif
