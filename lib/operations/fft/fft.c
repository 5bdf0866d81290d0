/* The public functions: they check the call, find its plan and run it. */
#include <gpucl/fft.h>

#include <stdlib.h>

#include "operations/checks.h"
#include "operations/fft/cache.h"

typedef struct transform {
    operation op;
    fft_request request;
    bool is_inverse;
    const gpucl_array *buffers[FFT_BUFFER_COUNT];
} transform;

gpucl_status check_fft_axes(const operation *op, const array_layout *layout, const int *axes, size_t count,
                            int *from_zero)
{
    if (!axes && count > 0)
        return FAIL_NULL("the list of axes");
    for (size_t i = 0; i < count; i++) {
        gpucl_status status = operation_axis(op, layout, axes[i], &from_zero[i]);

        if (status != GPUCL_OK)
            return status;
        if (layout->shape[from_zero[i]] == 0)
            return FAIL(GPUCL_ERROR_ARGUMENT, "%s needs at least one element along axis %d, which is empty",
                        op->name, axes[i]);
    }
    return GPUCL_OK;
}

static gpucl_status create_output(operation *op, const array_layout *input, gpucl_array **out)
{
    bool is_double = input->element == ELEMENT_F64;
    array_layout layout;

    if (is_double && !operation_is_on_host(op) && !op->device->has_fp64)
        return FAIL(GPUCL_ERROR_UNSUPPORTED, "%s of %s needs double precision, which %s lacks", op->name,
                    gpucl_type_name(layout_type(input)), op->context->backend->device.name);

    gpucl_status status = layout_from_caller(is_double ? GPUCL_COMPLEX128 : GPUCL_COMPLEX64, input->shape,
                                             (size_t)layout_user_rank(input), NULL, &layout);
    return status == GPUCL_OK ? operation_create(op, &layout, out) : status;
}

static gpucl_status create_temporaries(transform *self, const fft_passes *passes)
{
    for (int buffer = FFT_SPARE; buffer < FFT_BUFFER_COUNT; buffer++) {
        gpucl_array *made = NULL;
        gpucl_status status =
            passes->lengths[buffer] == 0
                ? GPUCL_OK
                : operation_scratch(&self->op, passes->is_double ? ELEMENT_F64 : ELEMENT_F32,
                                    2 * passes->lengths[buffer], &made);
        if (status != GPUCL_OK)
            return status;
        self->buffers[buffer] = made;
    }
    return GPUCL_OK;
}

static gpucl_status run_on_host(transform *self, const fft_plan *plan)
{
    operation *op = &self->op;
    host_memory memory = {.tables = plan->host_tables};
    gpucl_status status = fft_cached_workspace(
        op, plan->host.workspace_size * (size_t)operation_worker_count(op), &memory.workspace);

    for (int buffer = 0; status == GPUCL_OK && buffer < FFT_BUFFER_COUNT; buffer++)
        if (self->buffers[buffer])
            status = operation_map(op, self->buffers[buffer], buffer != FFT_INPUT, &memory.buffers[buffer]);
    if (status == GPUCL_OK)
        fft_host_run(op, &plan->host, &memory, self->is_inverse);
    return status;
}

static gpucl_status run_plan(transform *self, const fft_plan *plan)
{
    gpucl_status status = create_temporaries(self, &plan->passes);

    if (status != GPUCL_OK)
        return status;
    if (operation_is_on_host(&self->op))
        return run_on_host(self, plan);
    return fft_gpu_run(&self->op, &plan->gpu, self->buffers, plan->gpu_tables, self->is_inverse);
}

/* A kernel's own limit on its groups is known only once it is built. The input is intact, so a refused plan
 * can start again. */
static gpucl_status plan_and_run(transform *self)
{
    fft_plan *plan;
    gpucl_status status = fft_cached_plan(&self->op, &self->request, &plan);

    while (status == GPUCL_OK) {
        status = run_plan(self, plan);
        if (status != GPUCL_ERROR_INTERNAL || plan->gpu.largest_group <= target_warp_size(self->op.device))
            break;
        status = fft_shrink_plan(&self->op, &self->request, &plan);
    }
    return status;
}

static gpucl_status fourier(const char *name, bool is_inverse, const gpucl_array *array, const int *axes,
                            size_t axis_count, gpucl_array **result)
{
    transform self = {.is_inverse = is_inverse, .buffers[FFT_INPUT] = array};
    gpucl_array *made = NULL;
    gpucl_status status = operation_begin(&self.op, name, array, result);

    if (status != GPUCL_OK)
        return status;

    int *from_zero = calloc(axis_count ? axis_count : 1, sizeof *from_zero);
    self.request = (fft_request){&array->layout, from_zero, axis_count};
    status =
        from_zero ? check_fft_axes(&self.op, &array->layout, axes, axis_count, from_zero) : FAIL_NO_MEMORY();
    if (status == GPUCL_OK)
        status = operation_read(&self.op, array);
    if (status == GPUCL_OK)
        status = create_output(&self.op, &array->layout, &made);
    self.buffers[FFT_OUTPUT] = made;
    if (status == GPUCL_OK && layout_bytes(&made->layout) > 0)
        status = plan_and_run(&self);
    free(from_zero);
    return operation_end(&self.op, status, made);
}

gpucl_status gpucl_array_fft(const gpucl_array *array, const int *axes, size_t axis_count,
                             gpucl_array **result)
{
    return fourier("fft", false, array, axes, axis_count, result);
}

gpucl_status gpucl_array_ifft(const gpucl_array *array, const int *axes, size_t axis_count,
                              gpucl_array **result)
{
    return fourier("ifft", true, array, axes, axis_count, result);
}
