/* A step is what the ranks have agreed about one kernel on particular arrays. It is kept, so that a time loop
 * sends its halos and nothing else. */
#ifndef GPUCL_MPI_STEP_H
#define GPUCL_MPI_STEP_H

#include "cluster.h"

/* The arguments of gpucl_mpi_kernel_enqueue(). */
typedef struct call {
    gpucl_mpi_context *cluster;
    gpucl_kernel *kernel;
    const gpucl_value *arguments;
    size_t argument_count;
    gpucl_mpi_array *const *outputs;
    size_t output_count;
} call;

/* A rank's cells. The interior reads only the rank's own rows, so it runs while the halos travel. */
enum { PART_INTERIOR, PART_BEFORE, PART_AFTER, PART_COUNT };

typedef struct step_output {
    gpucl_mpi_array *array;
    gpucl_reduction reduction;
    gpucl_array *partials[PART_COUNT]; /* if reduced */
} step_output;

/* One element of a reduced output, in a form that MPI can combine without knowing which. */
typedef struct total {
    union {
        double real;
        int64_t whole;
    };
    int32_t reduction; /* GPUCL_REDUCE_NONE until it has a value */
    int32_t is_real;
} total;

struct step {
    gpucl_mpi_context *cluster;
    gpucl_kernel *kernel;
    uint64_t revision;
    gpucl_value *arguments;
    size_t argument_count;
    step_output *outputs;
    size_t output_count;

    row_range parts[PART_COUNT]; /* along the last extent; any may be empty */
    row_range *needs;            /* [rank][argument]: the rows that it reads */

    /* All the memory that a run needs, so that no rank can drop out of one. */
    gpucl_value *box_arguments;
    gpucl_array **views; /* of the arguments, then of the outputs */
    MPI_Request *requests;
    int request_count;
    total *totals; /* of all reduced outputs, and last a count of the ranks that have failed */
    size_t total_count;
    void *elements; /* room for the largest reduced output, as doubles */
};

/* The value, but with an array of the core reduced to its type and shape. */
gpucl_value argument_form(const gpucl_value *value);

/* The step that was agreed for an equal call, or NULL. */
step *step_find(const call *call);
/* Collective. */
gpucl_status step_agree(const call *call, step **out);
/* Frees a step, whether or not it is kept. */
void step_forget(step *step);
/* Keeps it, in place of the one least lately used. */
void step_keep(step *step);

gpucl_box step_box(const step *step, row_range cells);

/* Collective. Between the two, the arguments' own rows may be read, but not their halos. */
void exchange_start(step *step);
void exchange_finish(step *step);

/* Collective: combines all ranks' partials into the reduced outputs, and settles. */
gpucl_status totals_combine(step *step);

/* NULL for any other kind of value. */
static inline gpucl_mpi_array *mpi_array_of(const gpucl_value *value)
{
    return value->kind == VALUE_MPI_ARRAY ? (gpucl_mpi_array *)value->data : NULL;
}

static inline gpucl_mpi_array *split_argument(const step *step, size_t index)
{
    gpucl_mpi_array *array = mpi_array_of(&step->arguments[index]);
    return array && array->rank > 0 ? array : NULL;
}

static inline row_range *step_need(const step *step, int rank, size_t argument)
{
    return &step->needs[(size_t)rank * step->argument_count + argument];
}

static inline bool step_stores_to(const step *step, const gpucl_mpi_array *array)
{
    for (size_t i = 0; i < step->output_count; i++)
        if (step->outputs[i].array == array && step->outputs[i].reduction == GPUCL_REDUCE_NONE)
            return true;
    return false;
}

/* A complex number's parts are summed apart. */
static inline gpucl_type part_type(gpucl_type type)
{
    return type == GPUCL_COMPLEX64 ? GPUCL_FLOAT32 : type == GPUCL_COMPLEX128 ? GPUCL_FLOAT64 : type;
}

static inline int64_t total_count_of(const gpucl_mpi_array *array)
{
    return array->length * (int64_t)(array->row_size / gpucl_type_size(part_type(array->type)));
}

#endif
