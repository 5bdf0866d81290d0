/* Runs a pipeline on all ranks. */
#include "cluster.h"

/* The run must end if a call in the callback has failed, whatever the callback makes of that. */
static gpucl_status lend_array(const char *name, gpucl_array *array, void *state)
{
    pipeline_run *run = state;
    gpucl_mpi_array lent = {run->cluster, .whole = array};

    run->is_saving = true;
    gpucl_status status = run->save(name, &lent, run->user_data);
    run->is_saving = false;
    return run->failed.status != GPUCL_OK ? failure_repeat(&run->failed) : status;
}

gpucl_status gpucl_mpi_pipeline_set_constant(gpucl_mpi_context *cluster, gpucl_pipeline *pipeline,
                                             const char *name, gpucl_value value)
{
    gpucl_status status = call_begin_settled(cluster, CALL_CHANGES);
    if (status != GPUCL_OK)
        return status;

    gpucl_value for_core;
    status = value_for_core(cluster, value, &for_core);
    if (status == GPUCL_OK && value.kind == VALUE_MPI_ARRAY)
        ((gpucl_mpi_array *)value.data)->is_constant = true;
    return call_agree(cluster,
                      status == GPUCL_OK ? gpucl_pipeline_set_constant(pipeline, name, for_core) : status);
}

/* The core does not know which arrays are spoilt. */
static gpucl_status check_constants(const gpucl_mpi_context *cluster)
{
    for (const gpucl_mpi_array *array = cluster->arrays; array; array = array->next)
        if (array->is_constant && array->spoilt.status != GPUCL_OK)
            return failure_repeat(&array->spoilt);
    return GPUCL_OK;
}

gpucl_status gpucl_mpi_pipeline_run(gpucl_mpi_context *cluster, gpucl_pipeline *pipeline,
                                    const gpucl_value *arguments, size_t argument_count,
                                    gpucl_mpi_save_callback *save, void *user_data)
{
    pipeline_run run = {cluster, save, user_data, .failed.status = GPUCL_OK};

    if (!arguments && argument_count > 0)
        return refuse(GPUCL_ERROR_ARGUMENT, "the list of arguments is NULL");
    gpucl_status status = call_begin_settled(cluster, CALL_CHANGES);
    if (status == GPUCL_OK)
        status = check_constants(cluster);
    if (status == GPUCL_OK)
        status = call_take_arguments(cluster, arguments, argument_count, 0);
    if (status == GPUCL_OK)
        status = call_agree(cluster, gpucl_pipeline_set_save(pipeline, save ? lend_array : NULL, &run));
    if (status != GPUCL_OK)
        return status;

    cluster->run = &run;
    status = gpucl_cluster_run_pipeline(cluster->core, pipeline, cluster->arguments, argument_count);
    cluster->run = NULL;
    gpucl_pipeline_set_save(pipeline, NULL, NULL);
    return status;
}

gpucl_status gpucl_mpi_pipeline_output(gpucl_mpi_context *cluster, gpucl_pipeline *pipeline, const char *key,
                                       gpucl_mpi_array **array)
{
    gpucl_array *whole;

    if (!array)
        return refuse(GPUCL_ERROR_ARGUMENT, "the place for the array is NULL");
    *array = NULL;
    gpucl_status status = call_begin(cluster, CALL_CHANGES);
    if (status != GPUCL_OK)
        return status;

    status = gpucl_pipeline_output(pipeline, key, &whole);
    if (status == GPUCL_OK)
        status = array_adopt(cluster, whole, array);
    return array_keep_if(call_agree(cluster, status), array);
}
