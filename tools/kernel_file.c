#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "problem.h"
#include "steps.h"

/* More than the library takes, so that it is the one to state the limit. */
enum { MOST_SOURCE_READ = 64 << 20 };

static bool read_text(const char *path, char *text)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL("cannot open %s: %s", path, strerror(errno));

    size_t size = fread(text, 1, MOST_SOURCE_READ, file);
    bool ok = !ferror(file) || FAIL("cannot read %s: %s", path, strerror(errno));
    fclose(file);
    if (ok && strlen(text) < size)
        return FAIL("%s has NUL bytes, as UTF-16 and binary files do: save the kernel as UTF-8", path);
    return ok;
}

char *read_source(const char *path)
{
    char *text = allocate(MOST_SOURCE_READ + 1, 1);

    if (text && read_text(path, text))
        return text;
    free(text);
    return NULL;
}

static bool apply_settings(gpucl_kernel *kernel, const command_options *options)
{
    return succeeded(gpucl_kernel_set_entry(kernel, options->entry)) &&
           succeeded(gpucl_kernel_set_output(kernel, options->extent, options->axis_count)) &&
           succeeded(gpucl_kernel_set_precision(kernel, (gpucl_precision)options->precision)) &&
           succeeded(gpucl_kernel_set_math(kernel, (gpucl_math)options->math)) &&
           succeeded(gpucl_kernel_set_nan_trap(kernel, options->traps_nan)) &&
           succeeded(gpucl_kernel_set_graphical(kernel, options->graphical)) &&
           succeeded(gpucl_kernel_set_max_iterations(kernel, options->max_iterations)) &&
           succeeded(gpucl_kernel_set_ir_listing(kernel, options->print_ir)) &&
           succeeded(gpucl_kernel_set_tuning(kernel, options->tune));
}

static bool apply_outputs(gpucl_kernel *kernel, const command_options *options)
{
    const keyed_option *aliases = options->aliases.items, *maps = options->maps.items;
    const keyed_option *types = options->types.items, *reductions = options->reductions.items;
    const keyed_option *scatters = options->scatters.items, *bounds = options->bounds.items;
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; status == GPUCL_OK && i < options->aliases.count; i++)
        status = gpucl_kernel_add_alias(kernel, aliases[i].key, aliases[i].text);
    for (size_t i = 0; status == GPUCL_OK && i < options->maps.count; i++)
        status = gpucl_kernel_add_map(kernel, maps[i].key, maps[i].text);
    for (size_t i = 0; status == GPUCL_OK && i < options->scatters.count; i++)
        status = gpucl_kernel_add_scatter(kernel, scatters[i].key, scatters[i].extent, scatters[i].count);
    for (size_t i = 0; status == GPUCL_OK && i < options->bounds.count; i++)
        status = gpucl_kernel_set_bounds_of(kernel, bounds[i].key, bounds[i].modes, bounds[i].count);
    for (size_t i = 0; status == GPUCL_OK && i < options->types.count; i++)
        status = gpucl_kernel_set_type(kernel, types[i].key, (gpucl_type)types[i].number);
    for (size_t i = 0; status == GPUCL_OK && i < options->reductions.count; i++)
        status = gpucl_kernel_set_reduction(kernel, reductions[i].key, (gpucl_reduction)reductions[i].number);
    if (status == GPUCL_OK && options->bins.key)
        status = gpucl_kernel_set_bins(kernel, options->bins.key, options->bins.number);
    return succeeded(status);
}

bool load_kernel(job *job, const char *text, const command_options *options)
{
    return succeeded(gpucl_kernel_create(job->context, text, options->kernel_path, 1, &job->kernel)) &&
           apply_settings(job->kernel, options) && apply_outputs(job->kernel, options);
}

bool find_outputs(job *job)
{
    if (!succeeded(gpucl_kernel_find_outputs(job->kernel, job->arguments, job->argument_count)))
        return false;
    job->output_count = gpucl_kernel_output_count(job->kernel);
    job->outputs = allocate(job->output_count, sizeof *job->outputs);
    return job->outputs != NULL;
}
