/* A pipeline's settings, what it hands over in mid-run, and its outputs. */
#include <string.h>

#include <gpucl/files.h>

#include "problem.h"
#include "steps.h"

#ifdef _WIN32
#define PATH_SEPARATORS "/\\:"
#else
#define PATH_SEPARATORS "/"
#endif

gpucl_status find_snapshot_path(const command_options *options, const char *name,
                                char path[SNAPSHOT_PATH_SIZE])
{
    const char *folder = options->save_path ? options->save_path : "";

    if (strpbrk(name, "\\" PATH_SEPARATORS) || gpucl_file_format_of(name) == GPUCL_FILE_UNKNOWN ||
        strrchr(name, '.') == name) {
        snprintf(path, SNAPSHOT_PATH_SIZE,
                 "gpu.save() takes the plain name of a file such as a.npy or a.png, with no folder, not '%s'",
                 name);
        return gpucl_set_last_error(GPUCL_ERROR_ARGUMENT, path);
    }
    const char *end = folder + strlen(folder);
    while (end > folder && !strchr(PATH_SEPARATORS, end[-1]))
        end--;
    snprintf(path, SNAPSHOT_PATH_SIZE, "%.*s%s", (int)(end - folder), folder, name);
    return GPUCL_OK;
}

/* A failure goes back to the pipeline, which gives it the place of the call. */
static gpucl_status save_snapshot(const char *name, gpucl_array *array, void *options)
{
    char path[SNAPSHOT_PATH_SIZE];
    gpucl_status status = find_snapshot_path(options, name, path);

    return status == GPUCL_OK ? gpucl_file_save(array, path) : status;
}

static bool apply_bounds(gpucl_pipeline *pipeline, const keyed_list *bounds)
{
    for (const keyed_option *each = bounds->items; each < bounds->items + bounds->count; each++)
        if (!succeeded(gpucl_pipeline_set_bounds_of(pipeline, each->key, each->modes, each->count)))
            return false;
    return true;
}

bool load_pipeline(job *job, const char *text, const command_options *options)
{
    if (!succeeded(gpucl_pipeline_create(job->context, text, options->kernel_path, 1, &job->pipeline)))
        return false;
    gpucl_pipeline *pipeline = job->pipeline;
    return succeeded(gpucl_pipeline_set_entry(pipeline, options->entry)) &&
           succeeded(gpucl_pipeline_set_precision(pipeline, (gpucl_precision)options->precision)) &&
           succeeded(gpucl_pipeline_set_math(pipeline, (gpucl_math)options->math)) &&
           apply_bounds(pipeline, &options->bounds) &&
           succeeded(gpucl_pipeline_set_nan_trap(pipeline, options->traps_nan)) &&
           succeeded(gpucl_pipeline_set_max_iterations(pipeline, options->max_iterations)) &&
           succeeded(gpucl_pipeline_set_seed(pipeline, options->seed)) &&
           succeeded(gpucl_pipeline_set_tuning(pipeline, options->tune)) &&
           succeeded(gpucl_pipeline_set_save(pipeline, save_snapshot, (void *)options));
}

bool fetch_pipeline_outputs(job *job)
{
    job->output_count = gpucl_pipeline_output_count(job->pipeline);
    job->outputs = allocate(job->output_count, sizeof *job->outputs);

    bool ok = job->outputs != NULL;
    for (size_t i = 0; ok && i < job->output_count; i++)
        ok = succeeded(gpucl_pipeline_output(job->pipeline, output_key(job, i), &job->outputs[i]));
    return ok;
}
