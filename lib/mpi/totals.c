/* Ends a step's reductions, whatever their kinds and types, in one MPI_Allreduce. MPI's own operations would
 * take one each, and do not promise to keep a NaN. */
#include <math.h>
#include <string.h>

#include "base/element.h"
#include "base/reduction.h"
#include "step.h"

static void add(total *sum, const total *term)
{
    if (term->reduction == GPUCL_REDUCE_NONE)
        return;
    if (sum->reduction == GPUCL_REDUCE_NONE)
        *sum = *term;
    else if (sum->is_real)
        sum->real = combine_reals((reduction)sum->reduction, sum->real, term->real);
    else
        sum->whole = combine_wholes((reduction)sum->reduction, sum->whole, term->whole);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type is MPI's. */
static void add_all(void *terms, void *sums, int *count, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < *count; i++)
        add((total *)sums + i, (const total *)terms + i);
}

gpucl_status totals_open(gpucl_mpi_context *cluster)
{
    int code = MPI_Type_contiguous(sizeof(total), MPI_BYTE, &cluster->total_type);

    if (code == MPI_SUCCESS)
        code = MPI_Type_commit(&cluster->total_type);
    if (code == MPI_SUCCESS)
        code = MPI_Op_create(add_all, true, &cluster->total_op);
    return status_of_mpi(code);
}

/* Totals are compared as signed numbers. Doing this twice undoes it. */
static int64_t in_signed_order(int64_t bits, gpucl_type type, gpucl_reduction reduction)
{
    return type == GPUCL_UINT64 && reduction != GPUCL_REDUCE_SUM ? bits ^ INT64_MIN : bits;
}

/* A sum wraps to the output's width in the end, so an integer's sign does not matter here. */
static total element_at(const void *elements, gpucl_type type, int64_t i, gpucl_reduction reduction)
{
    total term = {.reduction = (int32_t)reduction, .is_real = element_is_float((element_type)type)};

    if (type == GPUCL_FLOAT16)
        term.real = half_to_float(((const uint16_t *)elements)[i]);
    else if (term.is_real)
        term.real =
            type == GPUCL_FLOAT32 ? (double)((const float *)elements)[i] : ((const double *)elements)[i];
    else if (gpucl_type_size(type) == 1)
        term.whole = ((const uint8_t *)elements)[i];
    else if (gpucl_type_size(type) == 2)
        term.whole = ((const uint16_t *)elements)[i];
    else
        term.whole =
            gpucl_type_size(type) == 4 ? ((const uint32_t *)elements)[i] : ((const int64_t *)elements)[i];
    if (!term.is_real)
        term.whole = in_signed_order(term.whole, type, reduction);
    return term;
}

static void set_element(void *elements, gpucl_type type, int64_t i, total sum, gpucl_reduction reduction)
{
    if (sum.reduction == GPUCL_REDUCE_NONE)
        sum = (total){.real = reduction_identity((enum reduction)reduction), .is_real = true};
    int64_t whole = sum.is_real ? 0 : in_signed_order(sum.whole, type, reduction);
    if (sum.is_real && sum.real >= -0x1p63 && sum.real < 0x1p63)
        whole = (int64_t)sum.real;

    if (type == GPUCL_FLOAT32)
        ((float *)elements)[i] = (float)sum.real;
    else if (type == GPUCL_FLOAT64)
        ((double *)elements)[i] = sum.real;
    else if (type == GPUCL_FLOAT16)
        ((uint16_t *)elements)[i] = half_from_double(sum.real);
    else if (type == GPUCL_BOOL)
        ((uint8_t *)elements)[i] = sum.is_real ? sum.real != 0 : whole != 0;
    else if (gpucl_type_size(type) == 1)
        ((uint8_t *)elements)[i] = (uint8_t)whole;
    else if (gpucl_type_size(type) == 2)
        ((uint16_t *)elements)[i] = (uint16_t)whole;
    else if (gpucl_type_size(type) == 4)
        ((uint32_t *)elements)[i] = (uint32_t)whole;
    else
        ((int64_t *)elements)[i] = whole;
}

static void add_partials(const step *step, const step_output *output, total *sums)
{
    int64_t count = total_count_of(output->array);

    for (int part = 0; part < PART_COUNT; part++) {
        const gpucl_array *partial = output->partials[part];
        if (!partial)
            continue;

        cluster_note(step->cluster, gpucl_array_read(partial, step->elements, gpucl_array_size(partial)));
        gpucl_type type = part_type(gpucl_array_type(partial));
        for (int64_t i = 0; i < count; i++) {
            total term = element_at(step->elements, type, i, output->reduction);
            add(&sums[i], &term);
        }
    }
}

static void store_totals(const step *step, const step_output *output, const total *sums)
{
    gpucl_mpi_array *array = output->array;

    for (int64_t i = 0, count = total_count_of(array); i < count; i++)
        set_element(step->elements, part_type(array->type), i, sums[i], output->reduction);
    cluster_note(step->cluster, array_fill(array, step->elements));
    array->is_unsettled = true;
}

static void each_reduced(const step *step, bool stores)
{
    total *sums = step->totals;

    for (size_t i = 0; i < step->output_count; i++) {
        const step_output *output = &step->outputs[i];
        if (output->reduction == GPUCL_REDUCE_NONE)
            continue;

        if (stores)
            store_totals(step, output, sums);
        else
            add_partials(step, output, sums);
        sums += total_count_of(output->array);
    }
}

gpucl_status totals_combine(step *step)
{
    gpucl_mpi_context *cluster = step->cluster;
    total *failed_ranks = &step->totals[step->total_count - 1];

    memset(step->totals, 0, step->total_count * sizeof *step->totals);
    each_reduced(step, false);
    cluster_note(cluster, gpucl_context_wait(cluster->local));
    *failed_ranks = (total){.whole = cluster->pending.status != GPUCL_OK, .reduction = GPUCL_REDUCE_SUM};

    int code = MPI_Allreduce(MPI_IN_PLACE, step->totals, (int)step->total_count, cluster->total_type,
                             cluster->total_op, cluster->communicator);
    if (code != MPI_SUCCESS)
        return status_of_mpi(code);
    if (failed_ranks->whole > 0)
        return cluster_settle(cluster);
    cluster_mark_settled(cluster);
    each_reduced(step, true);
    return GPUCL_OK;
}
