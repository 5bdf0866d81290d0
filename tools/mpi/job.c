/* A job's arrays, split among the ranks. Only .npy files are read and written in blocks. */
#include <stdio.h>
#include <stdlib.h>

#include <gpucl/files.h>

#include "ranks.h"
#include "steps.h"

/* Holding a smaller array whole is not worth a warning. */
enum { LARGE_MEBIBYTES = 64 };

static gpucl_value *inputs; /* as the ranks run them; the job has only the forms of those that are split */
static gpucl_mpi_array **outputs;

void free_lists(void)
{
    free(inputs);
    free(outputs);
}

static gpucl_status all_have(bool has_memory)
{
    gpucl_status status = gpucl_mpi_context_agree(
        cluster, has_memory ? GPUCL_OK : gpucl_set_last_error(GPUCL_ERROR_MEMORY, "out of memory"));

    return has_memory || status != GPUCL_OK ? status : GPUCL_ERROR_MEMORY;
}

static void warn_if_large(const gpucl_array *array, const char *name, const char *holder, const char *advice)
{
    size_t mebibytes = gpucl_array_size(array) >> 20;

    if (own_rank != 0 || rank_count == 1 || mebibytes < LARGE_MEBIBYTES)
        return;
    clear_progress();
    fprintf(stderr, "gpucl: warning: %s holds all %zu MiB of %s: %s\n", holder, mebibytes, name, advice);
}

/* ---- Inputs ---- */

static gpucl_status load_split(const char *path, gpucl_value *split, gpucl_value *form)
{
    gpucl_mpi_array *array;
    gpucl_status status = gpucl_mpi_array_load(cluster, path, NULL, &array);

    if (status == GPUCL_OK) {
        *split = GPUCL_MPI_ARRAY(array);
        *form = gpucl_host_array(gpucl_mpi_array_type(array), NULL, gpucl_mpi_array_shape(array),
                                 gpucl_mpi_array_rank(array), NULL);
    }
    return status;
}

static bool is_split(const job *job, size_t input)
{
    return job->arguments[input].kind == GPUCL_VALUE_HOST_ARRAY;
}

gpucl_status load_everywhere(const job *job, size_t input, const char *text, gpucl_type json_type)
{
    const command_options *options = job->options;
    bool is_shared_out = options->action == ACTION_RUN && !job->cell;
    bool may_split = is_shared_out && (job->pipeline || input < job->argument_count);
    gpucl_value *value = &job->arguments[input];

    if (!inputs) {
        inputs = calloc(options->arguments.count + options->constants.count, sizeof *inputs);
        gpucl_status status = all_have(inputs);
        if (status != GPUCL_OK)
            return status;
    }
    if (may_split && gpucl_file_format_of(text) == GPUCL_FILE_NPY)
        return load_split(text, &inputs[input], value);

    gpucl_status status =
        gpucl_mpi_context_agree(cluster, gpucl_file_load_value(job->context, text, json_type, value));
    if (status == GPUCL_OK && is_shared_out && value->kind == GPUCL_VALUE_ARRAY)
        warn_if_large(value->data, text, "every rank",
                      may_split ? "ranks share out only a .npy file"
                                : "pass it as an argument, in a .npy file");
    return status;
}

static gpucl_value input_value(const job *job, size_t input)
{
    return is_split(job, input) ? inputs[input] : job->arguments[input];
}

gpucl_status set_shared_constant(const job *job, size_t input, const char *name)
{
    return gpucl_mpi_pipeline_set_constant(cluster, job->pipeline, name, input_value(job, input));
}

/* ---- Outputs ---- */

/* Gives rank 0 a copy, which is the caller's to release whatever happens. */
static gpucl_status gather(gpucl_mpi_array *array, const char *name, gpucl_array **whole)
{
    gpucl_status status = GPUCL_OK;
    void *elements = NULL;

    if (own_rank == 0)
        status = gpucl_array_create(gpucl_mpi_context_local(cluster), gpucl_mpi_array_type(array),
                                    gpucl_mpi_array_shape(array), gpucl_mpi_array_rank(array), whole);
    if (*whole) {
        warn_if_large(*whole, name, "rank 0", "ranks write their own blocks only to a .npy file");
        status = gpucl_array_map(*whole, &elements);
    }
    status = gpucl_mpi_context_agree(cluster, status);
    if (status == GPUCL_OK)
        status = gpucl_mpi_array_gather(array, 0, elements, gpucl_array_size(*whole));
    if (status == GPUCL_OK)
        status = gpucl_mpi_context_agree(cluster, *whole ? gpucl_array_unmap(*whole) : GPUCL_OK);
    return status;
}

static gpucl_status save_snapshot(const char *name, gpucl_mpi_array *array, void *options)
{
    char path[SNAPSHOT_PATH_SIZE];
    gpucl_array *whole = NULL;

    gpucl_status status = find_snapshot_path(options, name, path);
    if (status != GPUCL_OK)
        return status;
    if (gpucl_file_format_of(path) == GPUCL_FILE_NPY)
        return gpucl_mpi_array_save(array, path);

    status = gather(array, name, &whole);
    if (status == GPUCL_OK)
        status = gpucl_mpi_context_agree(cluster, whole ? gpucl_file_save(whole, path) : GPUCL_OK);
    gpucl_array_release(whole);
    return status;
}

static gpucl_status create_kernel_outputs(const job *job)
{
    outputs = calloc(job->output_count + 1, sizeof(gpucl_mpi_array *));

    gpucl_status status = all_have(outputs);
    return status == GPUCL_OK
               ? gpucl_mpi_kernel_create_outputs(cluster, job->kernel, inputs, job->argument_count, outputs,
                                                 job->output_count)
               : status;
}

static gpucl_status take_pipeline_outputs(job *job)
{
    job->output_count = gpucl_pipeline_output_count(job->pipeline);
    job->outputs = calloc(job->output_count + 1, sizeof(gpucl_array *));
    outputs = calloc(job->output_count + 1, sizeof(gpucl_mpi_array *));

    gpucl_status status = all_have(outputs && job->outputs);
    for (size_t i = 0; i < job->output_count && status == GPUCL_OK; i++)
        status = gpucl_mpi_pipeline_output(cluster, job->pipeline, output_key(job, i), &outputs[i]);
    return status;
}

static gpucl_status save_in_blocks(const job *job, const char *path)
{
    const char **keys = calloc(job->output_count + 1, sizeof *keys);
    gpucl_status status = all_have(keys);

    for (size_t i = 0; i < job->output_count && status == GPUCL_OK; i++)
        keys[i] = output_key(job, i);
    if (status == GPUCL_OK)
        status = gpucl_mpi_array_save_all(outputs, keys, job->output_count, path);
    free(keys);
    return status;
}

gpucl_status collect_everywhere(job *job)
{
    const char *path = job->options->save_path;
    gpucl_status status = job->pipeline ? take_pipeline_outputs(job) : GPUCL_OK;

    job->is_saved = gpucl_file_format_of(path) == GPUCL_FILE_NPY;
    if (status == GPUCL_OK && job->is_saved) {
        status = save_in_blocks(job, path);
        /* The folder is on rank 0's node alone, so that rank saves it all. */
        job->is_saved = status != GPUCL_ERROR_UNSUPPORTED;
        status = job->is_saved ? status : GPUCL_OK;
    }
    if (job->is_saved && !job->options->json)
        return status;
    for (size_t i = 0; i < job->output_count && status == GPUCL_OK; i++)
        status = gather(outputs[i], output_key(job, i), &job->outputs[i]);
    return status;
}

/* ---- Running ---- */

gpucl_status run_everywhere(job *job)
{
    for (size_t i = 0; i < job->argument_count; i++)
        inputs[i] = input_value(job, i);
    if (job->pipeline)
        return gpucl_mpi_pipeline_run(cluster, job->pipeline, inputs, job->argument_count, save_snapshot,
                                      (void *)job->options);

    gpucl_status status = outputs ? GPUCL_OK : create_kernel_outputs(job);
    if (status == GPUCL_OK)
        status =
            gpucl_mpi_kernel_enqueue(job->kernel, inputs, job->argument_count, outputs, job->output_count);
    return status == GPUCL_OK ? gpucl_mpi_context_wait(cluster) : status;
}
