#include "operations/fft/plan.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "operations/fft/filter.h"

static void prepare_passes(const operation *op, int largest_group, fft_plan *plan, fft_tables *tables)
{
    if (operation_is_on_host(op)) {
        const tile_loops *loops = fft_tile_loops(tables->is_double, INT_MAX);

        plan->passes =
            fft_decompose(plan->arena, &plan->input, plan->axes, plan->axis_count, fft_host_limits(loops));
        plan->host = fft_host_prepare(&plan->passes, loops, tables);
    } else {
        device_figures device = *op->device;

        device.max_group_size = largest_group;
        plan->passes = fft_decompose(plan->arena, &plan->input, plan->axes, plan->axis_count,
                                     fft_gpu_limits(&device, tables->is_double));
        plan->gpu = fft_gpu_prepare(&plan->passes, &device, tables);
    }
}

/* An absurd length is refused here, before any time is spent on its tables. */
static gpucl_status check_room(const operation *op, const fft_plan *plan)
{
    int64_t padded_bytes =
        plan->passes.lengths[FFT_PADDED] * (int64_t)fft_complex_size(plan->passes.is_double);

    return pool_check_room(&op->context->pool, (int64_t[]){(int64_t)plan->table_bytes, padded_bytes}, 2);
}

static gpucl_status fill_plan(const operation *op, const fft_request *request, int largest_group,
                              fft_plan *plan)
{
    if (setjmp(plan->arena->escape))
        return plan->arena->failure == ARENA_UNSUPPORTED
                   ? FAIL(GPUCL_ERROR_UNSUPPORTED, "%s", plan->arena->message)
                   : FAIL_NO_MEMORY();

    fft_tables tables = {.arena = plan->arena, .is_double = request->input->element == ELEMENT_F64};
    plan->input = *request->input;
    plan->axes = ARENA_COPY(plan->arena, int, request->axes, request->axis_count);
    plan->axis_count = request->axis_count;
    prepare_passes(op, largest_group, plan, &tables);
    plan->table_bytes = (size_t)tables.length * fft_complex_size(tables.is_double);

    gpucl_status status = check_room(op, plan);
    if (status != GPUCL_OK)
        return status;
    plan->host_tables = calloc(plan->table_bytes + 1, 1);
    if (!plan->host_tables)
        return FAIL_NO_MEMORY();
    fft_fill_tables(&tables, plan->host_tables);
    return fft_fill_filters(&tables, plan->host_tables);
}

static gpucl_status upload_tables(backend *backend, fft_plan *plan)
{
    device_memory *memory;
    gpucl_status status = backend->ops->allocate(backend, plan->table_bytes, &memory);

    if (status != GPUCL_OK)
        return status;
    plan->gpu_tables = memory;
    status = backend->ops->write(backend, memory, 0, plan->host_tables, plan->table_bytes);
    free(plan->host_tables);
    plan->host_tables = NULL;
    return status;
}

gpucl_status fft_plan_create(operation *op, const fft_request *request, int largest_group, fft_plan **out)
{
    fft_plan *plan = calloc(1, sizeof *plan);

    if (!plan)
        return FAIL_NO_MEMORY();
    plan->arena = arena_create();

    gpucl_status status = plan->arena ? fill_plan(op, request, largest_group, plan) : FAIL_NO_MEMORY();
    if (status == GPUCL_OK && !operation_is_on_host(op) && plan->table_bytes > 0)
        status = upload_tables(op->context->backend, plan);
    if (status == GPUCL_OK)
        *out = plan;
    else
        fft_plan_destroy(op->context->backend, plan);
    return status;
}

void fft_plan_destroy(backend *backend, fft_plan *plan)
{
    if (plan->gpu_tables)
        backend->ops->release(backend, plan->gpu_tables);
    free(plan->host_tables);
    arena_destroy(plan->arena);
    free(plan);
}

bool fft_plan_serves(const fft_plan *plan, const fft_request *request)
{
    array_layout input = *request->input;

    input.alignment = plan->input.alignment;
    return layouts_equal(&plan->input, &input) && plan->axis_count == request->axis_count &&
           (request->axis_count == 0 ||
            memcmp(plan->axes, request->axes, request->axis_count * sizeof(int)) == 0);
}
