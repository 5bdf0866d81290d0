/* Saves a job's outputs: the result as NAME.EXT, and each other one as NAME.KEY.EXT. */
#include <stdlib.h>

#include "atomic_file.h"
#include "formats/npy.h"
#include "formats/path.h"
#include "formats/picture.h"
#include "problem.h"
#include "steps.h"

static bool open_output(const job *job, size_t index, const char *path, atomic_file *file)
{
    const char *extension = strrchr(path, '.'), *key = output_key(job, index);
    char *keyed_path;

    if (!key || strcmp(key, "result") == 0)
        return atomic_file_open(file, path);
    if (job->pipeline && strchr(key, '/'))
        return FAIL("the output '%s' cannot be saved, since its key is no part of a file's name", key);
    if (asprintf(&keyed_path, "%.*s.%s%s", (int)(extension - path), path, key, extension) < 0)
        return FAIL("out of memory");
    bool ok = atomic_file_open(file, keyed_path);
    free(keyed_path);
    return ok;
}

static bool check_are_pictures(const job *job, const char *path)
{
    gpucl_plan *plan;
    bool ok = succeeded(gpucl_kernel_plan(job->kernel, NULL, job->arguments, job->argument_count, &plan));

    for (size_t i = 0; ok && i < job->output_count; i++) {
        array_form form;
        ok = succeeded(gpucl_plan_output(plan, i, &form.type, form.shape, &form.rank)) &&
             picture_check_form(path, &form);
    }
    gpucl_plan_release(plan);
    return ok;
}

/* A pipeline's outputs are not known yet, so only the result's file is tried. One cell is quick to run. */
bool check_can_save(const job *job, const char *path)
{
    bool ok =
        format_of_path(path) != FORMAT_PNG || job->pipeline || job->cell || check_are_pictures(job, path);

    for (size_t i = 0; ok && i < (job->pipeline ? 1 : job->output_count); i++) {
        atomic_file trial = {0};
        ok = open_output(job, i, path, &trial);
        atomic_file_discard(&trial);
    }
    return ok;
}

static bool write_output(gpucl_array *array, file_format format, atomic_file *file)
{
    array_form form = form_of(array);
    void *elements;

    if ((format == FORMAT_PNG && !picture_check_form(file->path, &form)) ||
        !succeeded(gpucl_array_map(array, &elements)))
        return false;
    if (format == FORMAT_NPY)
        npy_write(file->stream, &form, elements);
    bool ok = (format == FORMAT_NPY || picture_write(file->stream, file->path, &form, elements)) &&
              atomic_file_flush(file);
    return succeeded(gpucl_array_unmap(array)) && ok;
}

bool save_array(gpucl_array *array, const char *path)
{
    atomic_file file = {0};
    bool ok = atomic_file_open(&file, path) && write_output(array, format_of_path(path), &file) &&
              atomic_files_commit(&file, 1);

    atomic_file_discard(&file);
    return ok;
}

bool save_outputs(const job *job, const char *path)
{
    atomic_file *files = allocate(job->output_count, sizeof *files);
    if (!files)
        return false;

    bool ok = true;
    for (size_t i = 0; ok && i < job->output_count; i++)
        ok = open_output(job, i, path, &files[i]) &&
             write_output(job->outputs[i], format_of_path(path), &files[i]);
    ok = ok && atomic_files_commit(files, job->output_count);
    for (size_t i = 0; i < job->output_count; i++)
        atomic_file_discard(&files[i]);
    free(files);
    return ok;
}
