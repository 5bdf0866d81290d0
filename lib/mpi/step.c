/* Works out a step: each rank asks the core which rows its cells read, and tells the others. */
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

#include "base/element.h"
#include "step.h"

/* An interior is sought with up to this many cells for each row of halo, as when a kernel enlarges. */
enum { MAX_CELLS_PER_ROW = 4 };

static size_t split_axis(const step *step)
{
    int64_t extent[3];
    size_t axis_count = gpucl_kernel_extent(step->kernel, extent);

    return axis_count ? axis_count - 1 : 0;
}

gpucl_box step_box(const step *step, row_range cells)
{
    gpucl_box box = {{0, 0, 0}, {0, 0, 0}};

    gpucl_kernel_extent(step->kernel, box.end);
    box.first[split_axis(step)] = cells.first;
    box.end[split_axis(step)] = cells.first + cells.count;
    return box;
}

static int64_t split_extent(const step *step)
{
    int64_t extent[3] = {0};

    gpucl_kernel_extent(step->kernel, extent);
    return extent[split_axis(step)];
}

static gpucl_status plan_cells(const step *step, row_range cells, gpucl_plan **plan)
{
    gpucl_box box = step_box(step, cells);

    for (size_t i = 0; i < step->argument_count; i++) {
        const gpucl_mpi_array *array = mpi_array_of(&step->arguments[i]);
        gpucl_value *value = &step->box_arguments[i];

        *value =
            array ? gpucl_host_array(array->type, NULL, array->shape, array->rank, NULL) : step->arguments[i];
        value->flags = step->arguments[i].flags;
    }
    return gpucl_kernel_plan(step->kernel, &box, step->box_arguments, step->argument_count, plan);
}

static row_range rows_read(const step *step, const gpucl_plan *plan, size_t argument)
{
    const gpucl_mpi_array *array = split_argument(step, argument);
    row_range rows = {0, 0};

    if (!array || array->row_size == 0 ||
        gpucl_plan_rows(plan, argument, &rows.first, &rows.count) != GPUCL_OK)
        return (row_range){0, 0};
    return rows.count < array->length ? rows : (row_range){0, array->length};
}

static gpucl_status check_output(const step *step, const gpucl_plan *plan, size_t index,
                                 const gpucl_mpi_array *array)
{
    const char *key = gpucl_kernel_output_key(step->kernel, index);
    int64_t shape[GPUCL_MAX_RANK];
    gpucl_type type;
    size_t rank;

    gpucl_status status = gpucl_plan_output(plan, index, &type, shape, &rank);
    if (status != GPUCL_OK)
        return status;
    if (step->outputs[index].reduction == GPUCL_REDUCE_NONE)
        shape[0] = split_extent(step);
    if (rank != array->rank)
        return refuse(GPUCL_ERROR_ARGUMENT, "the output '%s' has %zu axes, but its array has %zu", key, rank,
                      array->rank);
    for (size_t axis = 0; axis < rank; axis++)
        if (shape[axis] != array->shape[axis])
            return refuse(GPUCL_ERROR_ARGUMENT,
                          "the output '%s' has %" PRId64 " elements on axis %zu, but its array has %" PRId64,
                          key, shape[axis], axis, array->shape[axis]);
    return GPUCL_OK;
}

/* An array that is given twice is sent once, for its first use. */
static gpucl_status record_need(const step *step, size_t argument, row_range rows)
{
    const gpucl_mpi_array *array = split_argument(step, argument);
    size_t first_use = 0;

    if (!array)
        return GPUCL_OK;
    if (step_stores_to(step, array) && !rows_contain(array->slab, rows, array->length))
        return refuse(GPUCL_ERROR_ARGUMENT,
                      "argument %zu is an output too, so the kernel may read it only at the cell itself",
                      argument + 1);
    while (split_argument(step, first_use) != array)
        first_use++;
    row_range *need = step_need(step, step->cluster->rank, first_use);
    *need = rows_cover(*need, rows, array->length);
    return GPUCL_OK;
}

/* What the output is, if the ranks' parts would not add up to one process's; else NULL. */
static const char *unshared_kind(const step *step, size_t index)
{
    const step_output *output = &step->outputs[index];

    if (gpucl_kernel_output_is_scatter(step->kernel, index))
        return "a scatter";
    if (output->reduction == GPUCL_REDUCE_ARGMIN || output->reduction == GPUCL_REDUCE_ARGMAX)
        return "an argmin or argmax";
    if (output->reduction == GPUCL_REDUCE_SUM && output->array->type == GPUCL_FLOAT16)
        return "a sum in float16";
    if (output->reduction == GPUCL_REDUCE_MIN && output->array->type == GPUCL_UINT64)
        return "a minimum in uint64";
    return NULL;
}

/* The kernel has been translated, so a record's keys are known. */
static gpucl_status learn_outputs(const step *step)
{
    size_t count = gpucl_kernel_output_count(step->kernel);

    if (step->output_count != count)
        return refuse(GPUCL_ERROR_ARGUMENT, "the kernel has %zu outputs, but %zu were given", count,
                      step->output_count);
    for (size_t i = 0; i < count; i++) {
        step->outputs[i].reduction = gpucl_kernel_output_reduction(step->kernel, i);
        if (unshared_kind(step, i))
            return refuse(GPUCL_ERROR_UNSUPPORTED,
                          "the output '%s' is %s, which ranks cannot share: run the kernel in one process",
                          gpucl_kernel_output_key(step->kernel, i), unshared_kind(step, i));
    }
    return GPUCL_OK;
}

static gpucl_status find_needs(const step *step, const call *call, row_range cells)
{
    gpucl_plan *plan;
    gpucl_status status = plan_cells(step, cells, &plan);

    if (status == GPUCL_OK)
        status = learn_outputs(step);
    for (size_t i = 0; i < step->output_count && status == GPUCL_OK; i++)
        status = check_output(step, plan, i, call->outputs[i]);
    for (size_t i = 0; i < step->argument_count && status == GPUCL_OK && cells.count > 0; i++)
        status = record_need(step, i, rows_read(step, plan, i));
    gpucl_plan_release(plan);
    return status;
}

static gpucl_status reads_own_rows(const step *step, row_range cells, bool *answer)
{
    gpucl_plan *plan;
    gpucl_status status = plan_cells(step, cells, &plan);

    *answer = status == GPUCL_OK;
    for (size_t i = 0; i < step->argument_count && *answer; i++) {
        const gpucl_mpi_array *array = split_argument(step, i);
        *answer = !array || rows_contain(array->slab, rows_read(step, plan, i), array->length);
    }
    gpucl_plan_release(plan);
    return status;
}

/* The most rows that any argument is read before its slab and after it. False if one is read elsewhere. */
static bool halo_widths(const step *step, int64_t *before, int64_t *after)
{
    for (size_t i = 0; i < step->argument_count; i++) {
        const gpucl_mpi_array *array = split_argument(step, i);
        row_range need = *step_need(step, step->cluster->rank, i);
        if (!array || rows_contain(array->slab, need, array->length))
            continue;

        row_range both = rows_cover(array->slab, need, array->length);
        if (both.count == array->length || array->slab.count == 0)
            return false;
        int64_t rows_before = rows_distance(both.first, array->slab.first, array->length);
        int64_t rows_after = both.count - rows_before - array->slab.count;
        *before = rows_before > *before ? rows_before : *before;
        *after = rows_after > *after ? rows_after : *after;
    }
    return true;
}

static gpucl_status choose_parts(step *step, row_range cells)
{
    int64_t before = 0, after = 0;

    step->parts[PART_AFTER] = cells;
    if (!halo_widths(step, &before, &after))
        return GPUCL_OK;
    for (int scale = 1; scale <= MAX_CELLS_PER_ROW && scale * (before + after) < cells.count; scale *= 2) {
        row_range interior = {cells.first + scale * before, cells.count - scale * (before + after)};
        bool is_interior = before + after == 0;
        gpucl_status status = is_interior ? GPUCL_OK : reads_own_rows(step, interior, &is_interior);
        if (status != GPUCL_OK)
            return status;
        if (is_interior) {
            step->parts[PART_INTERIOR] = interior;
            step->parts[PART_BEFORE] = (row_range){cells.first, scale * before};
            step->parts[PART_AFTER] = (row_range){interior.first + interior.count, scale * after};
            break;
        }
    }
    return GPUCL_OK;
}

/* As an integer, the minimum of no cells would pass for a 0. So such a partial is a float64, which the core
 * allows once the output's type is set. That cannot hold a uint64, whose maximum of no cells is rightly 0. */
static gpucl_status prepare_partials(step *step, size_t index)
{
    step_output *output = &step->outputs[index];
    const gpucl_mpi_array *array = output->array;
    bool is_widened = output->reduction != GPUCL_REDUCE_SUM && array->type != GPUCL_UINT64 &&
                      !element_is_float((element_type)part_type(array->type));
    gpucl_status status = GPUCL_OK;

    if (is_widened)
        status =
            gpucl_kernel_set_type(step->kernel, gpucl_kernel_output_key(step->kernel, index), array->type);
    for (int part = 0; part < PART_COUNT && status == GPUCL_OK; part++)
        if (step->parts[part].count > 0)
            status = gpucl_array_create(step->cluster->local, is_widened ? GPUCL_FLOAT64 : array->type,
                                        array->shape, array->rank, &output->partials[part]);
    return status;
}

static gpucl_status prepare_totals(step *step)
{
    size_t count = 0;
    bool is_reduced = false;

    for (size_t i = 0; i < step->output_count; i++) {
        if (step->outputs[i].reduction == GPUCL_REDUCE_NONE)
            continue;
        gpucl_status status = prepare_partials(step, i);
        if (status != GPUCL_OK)
            return status;
        is_reduced = true;
        count += (size_t)total_count_of(step->outputs[i].array);
    }
    if (!is_reduced)
        return GPUCL_OK;
    if (count >= INT_MAX)
        return refuse(GPUCL_ERROR_UNSUPPORTED, "MPI cannot combine %zu elements at once", count);
    step->total_count = count + 1;
    step->totals = calloc(step->total_count, sizeof *step->totals);
    step->elements = calloc(step->total_count, sizeof(double));
    return step->totals && step->elements ? GPUCL_OK : out_of_memory();
}

static gpucl_status copy_call(step *step, const call *call)
{
    size_t count = call->argument_count, rank_count = (size_t)call->cluster->rank_count;

    *step = (struct step){call->cluster, call->kernel, .argument_count = count,
                          .output_count = call->output_count};
    step->arguments = calloc(count + 1, sizeof *step->arguments);
    step->box_arguments = calloc(count + 1, sizeof *step->box_arguments);
    step->outputs = calloc(call->output_count, sizeof *step->outputs);
    step->needs = calloc(rank_count * count + 1, sizeof *step->needs);
    step->views = calloc(count + call->output_count, sizeof(gpucl_array *));
    step->requests = calloc(rank_count * count * 2 * MAX_SPANS + 1, sizeof(MPI_Request));
    if (!step->arguments || !step->box_arguments || !step->outputs || !step->needs || !step->views ||
        !step->requests)
        return out_of_memory();

    for (size_t i = 0; i < count; i++)
        step->arguments[i] = argument_form(&call->arguments[i]);
    for (size_t i = 0; i < call->output_count; i++)
        step->outputs[i].array = call->outputs[i];
    return GPUCL_OK;
}

static gpucl_status plan_own_cells(step *step, const call *call)
{
    gpucl_status status = copy_call(step, call);
    if (status != GPUCL_OK)
        return status;

    row_range cells = rows_share(split_extent(step), step->cluster->rank, step->cluster->rank_count);
    status = find_needs(step, call, cells);
    if (status == GPUCL_OK)
        status = choose_parts(step, cells);
    if (status == GPUCL_OK)
        status = prepare_totals(step);
    step->revision = gpucl_kernel_revision(step->kernel);
    return status;
}

static bool travels(const step *step, size_t argument)
{
    const gpucl_mpi_array *array = split_argument(step, argument);
    int rank_count = step->cluster->rank_count;

    for (int rank = 0; array && rank < rank_count; rank++)
        if (!rows_contain(rows_share(array->length, rank, rank_count), *step_need(step, rank, argument),
                          array->length))
            return true;
    return false;
}

static gpucl_status share_needs(step *step)
{
    gpucl_mpi_context *cluster = step->cluster;
    int size = (int)(step->argument_count * sizeof *step->needs);
    gpucl_status status = status_of_mpi(
        MPI_Allgather(MPI_IN_PLACE, 0, MPI_BYTE, step->needs, size, MPI_BYTE, cluster->communicator));

    for (size_t i = 0; i < step->argument_count && status == GPUCL_OK; i++) {
        if (!travels(step, i))
            continue;
        gpucl_mpi_array *array = split_argument(step, i);
        status = array_check_can_send(array, array->slab.count);
        if (status == GPUCL_OK)
            status = array_widen(array, *step_need(step, cluster->rank, i));
    }
    return status;
}

gpucl_status step_agree(const call *call, step **out)
{
    step *step = malloc(sizeof *step);
    gpucl_status status =
        gpucl_mpi_context_agree(call->cluster, step ? plan_own_cells(step, call) : out_of_memory());

    if (status == GPUCL_OK && step)
        status = gpucl_mpi_context_agree(call->cluster, share_needs(step));
    if (status != GPUCL_OK)
        step_forget(step);
    *out = status == GPUCL_OK ? step : NULL;
    return status;
}
