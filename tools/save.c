/* Saves a job's outputs. */
#include <stdlib.h>

#include <gpucl/files.h>

#include "problem.h"
#include "steps.h"

static bool check_outputs_suit(const job *job, const char *path)
{
    gpucl_plan *plan;
    bool ok = succeeded(gpucl_kernel_plan(job->kernel, NULL, job->arguments, job->argument_count, &plan));

    for (size_t i = 0; ok && i < job->output_count; i++) {
        gpucl_type type;
        int64_t shape[GPUCL_MAX_RANK];
        size_t rank;
        ok = succeeded(gpucl_plan_output(plan, i, &type, shape, &rank)) &&
             succeeded(gpucl_file_check_array(path, type, shape, rank));
    }
    gpucl_plan_release(plan);
    return ok;
}

/* A pipeline's outputs are not known yet, so a small grey picture, which every format holds, stands for them.
 * One cell is quick to run. */
bool check_can_save(const job *job, const char *path)
{
    if (job->pipeline)
        return succeeded(gpucl_file_check_array(path, GPUCL_UINT8, (int64_t[]){1, 1}, 2)) &&
               succeeded(gpucl_file_check_path(path, "result"));

    bool ok = job->cell || gpucl_file_format_of(path) == GPUCL_FILE_NPY || check_outputs_suit(job, path);
    for (size_t i = 0; ok && i < job->output_count; i++)
        ok = succeeded(gpucl_file_check_path(path, output_key(job, i)));
    return ok;
}

bool save_outputs(const job *job, const char *path)
{
    const char **keys = allocate(job->output_count, sizeof *keys);
    if (!keys)
        return false;

    for (size_t i = 0; i < job->output_count; i++)
        keys[i] = output_key(job, i);
    bool ok = succeeded(gpucl_file_save_all(job->outputs, keys, job->output_count, path));
    free(keys);
    return ok;
}
