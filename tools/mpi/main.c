/* gpucl-mpi: the command, with the output's cells shared among the ranks that mpirun starts. */
#include <stdio.h>
#include <stdlib.h>

#include <gpucl/mpi.h>

#include "command.h"
#include "problem.h"

static gpucl_mpi_context *cluster;
static int rank;
/* The job's arguments and outputs, split among the ranks. */
static gpucl_value *arguments;
static gpucl_mpi_array **outputs;
static gpucl_plan *whole_plan;

static gpucl_status open_devices(gpucl_mode mode, int device, gpucl_context **context)
{
    gpucl_status status = gpucl_mpi_context_create_with(MPI_COMM_WORLD, mode, device, 0, 0, &cluster);

    *context = gpucl_mpi_context_local(cluster);
    return status;
}

/* Keeps this rank's slab of an array that every rank has loaded. */
static gpucl_status split_argument(gpucl_value whole, gpucl_value *split)
{
    gpucl_array *loaded = (gpucl_array *)whole.data;
    gpucl_mpi_array *array;
    void *elements = NULL;

    *split = whole;
    if (whole.kind != GPUCL_VALUE_ARRAY)
        return GPUCL_OK;
    gpucl_status status = gpucl_mpi_array_create(cluster, gpucl_array_type(loaded), gpucl_array_shape(loaded),
                                                 gpucl_array_rank(loaded), &array);
    if (status == GPUCL_OK)
        status = gpucl_mpi_context_agree(cluster, gpucl_array_map(loaded, &elements));
    if (status == GPUCL_OK)
        status = gpucl_mpi_array_write(array, elements, gpucl_array_size(loaded));
    *split = GPUCL_MPI_ARRAY(array);
    split->flags = whole.flags;
    gpucl_array_release(loaded);
    return status;
}

static gpucl_status create_output(size_t index)
{
    int64_t shape[GPUCL_MAX_RANK];
    gpucl_type type;
    size_t axis_count;

    gpucl_status status = gpucl_plan_output(whole_plan, index, &type, shape, &axis_count);
    return status == GPUCL_OK ? gpucl_mpi_array_create(cluster, type, shape, axis_count, &outputs[index])
                              : status;
}

static gpucl_status split_job(const job *job)
{
    arguments = calloc(job->argument_count + 1, sizeof *arguments);
    outputs = calloc(job->output_count, sizeof(gpucl_mpi_array *));
    if (!arguments || !outputs)
        return gpucl_mpi_context_agree(cluster, gpucl_set_last_error(GPUCL_ERROR_MEMORY, "out of memory"));

    gpucl_status status = gpucl_mpi_context_agree(
        cluster, gpucl_kernel_plan(job->kernel, NULL, job->arguments, job->argument_count, &whole_plan));
    for (size_t i = 0; i < job->argument_count && status == GPUCL_OK; i++)
        status = split_argument(job->arguments[i], &arguments[i]);
    gpucl_context_trim(job->context);
    for (size_t i = 0; i < job->output_count && status == GPUCL_OK; i++)
        status = create_output(i);
    return status;
}

static gpucl_status run_everywhere(job *job)
{
    gpucl_status status = outputs ? GPUCL_OK : split_job(job);

    if (status == GPUCL_OK)
        status =
            gpucl_mpi_kernel_enqueue(job->kernel, arguments, job->argument_count, outputs, job->output_count);
    return status == GPUCL_OK ? gpucl_mpi_context_wait(cluster) : status;
}

static gpucl_status create_whole(job *job, size_t index, void **elements)
{
    int64_t shape[GPUCL_MAX_RANK];
    gpucl_type type;
    size_t axis_count;

    gpucl_status status = gpucl_plan_output(whole_plan, index, &type, shape, &axis_count);
    if (status == GPUCL_OK)
        status = gpucl_array_create(job->context, type, shape, axis_count, &job->outputs[index]);
    return status == GPUCL_OK ? gpucl_array_map(job->outputs[index], elements) : status;
}

static gpucl_status collect_outputs(job *job)
{
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; i < job->output_count && status == GPUCL_OK; i++) {
        void *elements = NULL;

        status = gpucl_mpi_context_agree(cluster, rank == 0 ? create_whole(job, i, &elements) : GPUCL_OK);
        if (status == GPUCL_OK)
            status = gpucl_mpi_array_gather(outputs[i], 0, elements, gpucl_array_size(job->outputs[i]));
        if (status == GPUCL_OK)
            status =
                gpucl_mpi_context_agree(cluster, rank == 0 ? gpucl_array_unmap(job->outputs[i]) : GPUCL_OK);
    }
    return status;
}

static void close_devices(gpucl_context *context)
{
    (void)context;
    gpucl_mpi_context_destroy(cluster);
    free(arguments);
    free(outputs);
}

/* Ranks mostly fail together, and the user wants to read the reason once. So all but rank 0 say their piece
 * into memory, and one of them shows it only if it is the lowest rank that failed. */
static FILE *held_back;
static char *unsaid;
static size_t unsaid_size;

static bool all_succeeded(bool ok)
{
    int rank_count;

    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    int first_failed = ok ? rank_count : rank;
    MPI_Allreduce(MPI_IN_PLACE, &first_failed, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (first_failed == rank && held_back && fflush(held_back) == 0 && unsaid_size > 0)
        fprintf(stderr, "gpucl: on rank %d:\n%.*s", rank, (int)unsaid_size, unsaid);
    if (held_back)
        rewind(held_back);
    return first_failed == rank_count;
}

int main(int argc, char **argv)
{
    int thread_level;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    held_back = rank > 0 ? open_memstream(&unsaid, &unsaid_size) : NULL;
    set_problem_stream(held_back);

    int status = command_main(argc, argv,
                              &(runner){rank == 0, true, open_devices, run_everywhere, collect_outputs,
                                        all_succeeded, close_devices});
    if (held_back)
        fclose(held_back);
    free(unsaid);
    MPI_Finalize();
    return status;
}
