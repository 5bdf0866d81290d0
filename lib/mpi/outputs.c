/* Makes a kernel's outputs, split to suit its cells. */
#include "cluster.h"

static gpucl_status create_output(gpucl_mpi_context *cluster, const gpucl_kernel *kernel,
                                  const gpucl_plan *plan, size_t index, gpucl_mpi_array **out)
{
    bool is_stored = gpucl_kernel_output_reduction(kernel, index) == GPUCL_REDUCE_NONE &&
                     !gpucl_kernel_output_is_scatter(kernel, index);
    int64_t shape[GPUCL_MAX_RANK], extent[3];
    gpucl_array *whole = NULL;
    gpucl_type type;
    size_t rank;

    gpucl_status status = gpucl_plan_output(plan, index, &type, shape, &rank);
    if (status == GPUCL_OK)
        status = gpucl_cluster_create_output(cluster->core, type, shape, rank,
                                             is_stored ? gpucl_kernel_extent(kernel, extent) : 0, &whole);
    return status == GPUCL_OK ? array_adopt(cluster, whole, out) : status;
}

/* A plan takes the form of a split array, but not the array. */
static gpucl_value form_of_value(gpucl_value value)
{
    const gpucl_array *array = value.data;

    if (value.kind != GPUCL_VALUE_ARRAY || !array)
        return value;
    gpucl_value form = gpucl_host_array(gpucl_array_type(array), NULL, gpucl_array_shape(array),
                                        gpucl_array_rank(array), NULL);
    form.flags = value.flags;
    form.first_row = value.first_row;
    form.length = value.length;
    return form;
}

static gpucl_status create_outputs(gpucl_mpi_context *cluster, gpucl_kernel *kernel, size_t argument_count,
                                   gpucl_mpi_array **outputs, size_t output_count)
{
    gpucl_plan *plan;

    for (size_t i = 0; i < argument_count; i++)
        cluster->arguments[i] = form_of_value(cluster->arguments[i]);
    gpucl_status status = gpucl_kernel_plan(kernel, NULL, cluster->arguments, argument_count, &plan);
    if (status == GPUCL_OK && output_count != gpucl_kernel_output_count(kernel))
        status = refuse(GPUCL_ERROR_ARGUMENT, "the kernel has %zu outputs, but there is room for %zu",
                        gpucl_kernel_output_count(kernel), output_count);
    for (size_t i = 0; i < output_count && status == GPUCL_OK; i++)
        status = create_output(cluster, kernel, plan, i, &outputs[i]);
    gpucl_plan_release(plan);
    return status;
}

gpucl_status gpucl_mpi_kernel_create_outputs(gpucl_mpi_context *cluster, gpucl_kernel *kernel,
                                             const gpucl_value *arguments, size_t argument_count,
                                             gpucl_mpi_array **outputs, size_t output_count)
{
    if ((!arguments && argument_count > 0) || !outputs)
        return refuse(GPUCL_ERROR_ARGUMENT, "the list of arguments or of outputs is NULL");
    for (size_t i = 0; i < output_count; i++)
        outputs[i] = NULL;

    gpucl_status status = call_begin_settled(cluster, CALL_CHANGES);
    if (status == GPUCL_OK)
        status = call_take_arguments(cluster, arguments, argument_count, 0);
    if (status == GPUCL_OK)
        status = call_end(cluster, create_outputs(cluster, kernel, argument_count, outputs, output_count));
    for (size_t i = 0; i < output_count; i++)
        array_keep_if(status, &outputs[i]);
    return status;
}
