/* Runs one kernel on all ranks. */
#include "cluster.h"

static gpucl_status check_outputs(const gpucl_mpi_context *cluster, gpucl_mpi_array *const *outputs,
                                  size_t count)
{
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; i < count && status == GPUCL_OK; i++) {
        status = array_check(cluster, outputs[i]);
        for (size_t j = 0; j < i && status == GPUCL_OK; j++)
            if (outputs[j] == outputs[i])
                status = refuse(GPUCL_ERROR_ARGUMENT, "one array is given for two outputs");
    }
    return status;
}

static void mark_written(gpucl_mpi_array *const *outputs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        array_mark_written(outputs[i]);
}

/* For a run that other ranks have made, or begun, after this one stopped. */
static gpucl_status catch_up(gpucl_mpi_context *cluster, gpucl_mpi_array *const *outputs, size_t count)
{
    mark_written(outputs, count);
    return call_take_deferred(cluster);
}

/* A run that is refused before any rank has written spoils nothing, unless earlier work has failed too. */
static gpucl_status end_failed_run(gpucl_mpi_context *cluster, gpucl_status status, enqueue_outcome outcome,
                                   gpucl_mpi_array *const *outputs, size_t count)
{
    transport *transport = &cluster->transport.base;
    total writers = whole_total(REDUCE_SUM, outcome.has_written);

    status = gpucl_cluster_settle(cluster->core, status);
    if (call_defer(cluster, status))
        return catch_up(cluster, outputs, count);

    bool has_written = transport->combine(transport, &writers, 1) != GPUCL_OK || writers.whole > 0;
    if (has_written)
        mark_written(outputs, count);
    arrays_settle(cluster, has_written || cluster->transport.failed_turn < outcome.turn ? status : GPUCL_OK);
    return status;
}

gpucl_status gpucl_mpi_kernel_enqueue(gpucl_kernel *kernel, const gpucl_value *arguments,
                                      size_t argument_count, gpucl_mpi_array *const *outputs,
                                      size_t output_count)
{
    if (!kernel || (!arguments && argument_count > 0) || !outputs || output_count == 0 || !outputs[0])
        return refuse(GPUCL_ERROR_ARGUMENT, "the kernel, its arguments or its outputs are missing");
    gpucl_mpi_context *cluster = outputs[0]->cluster;
    if (gpucl_kernel_context(kernel) != cluster->local)
        return refuse(GPUCL_ERROR_ARGUMENT, "the kernel was not made in gpucl_mpi_context_local()");

    gpucl_status status = check_outputs(cluster, outputs, output_count);
    if (status != GPUCL_OK)
        return status;

    status = call_begin(cluster, CALL_CHANGES);
    if (!cluster->run && cluster->transport.call <= cluster->deferred_call) {
        gpucl_kernel_next_run(kernel);
        return catch_up(cluster, outputs, output_count);
    }
    if (status == GPUCL_OK)
        status = call_take_arguments(cluster, arguments, argument_count, output_count);
    if (status != GPUCL_OK)
        return status;

    enqueue_outcome outcome;
    for (size_t i = 0; i < output_count; i++)
        cluster->outputs[i] = outputs[i]->whole;
    status = gpucl_cluster_enqueue(cluster->core, kernel, cluster->arguments, argument_count,
                                   cluster->outputs, output_count, &outcome);
    if (status != GPUCL_OK)
        return end_failed_run(cluster, status, outcome, outputs, output_count);

    if (outcome.is_checked)
        arrays_settle(cluster, GPUCL_OK);
    mark_written(outputs, output_count);
    return GPUCL_OK;
}
