/* Turns the words of the command line into a kernel's arguments and constants. */
#include <gpucl/files.h>

#include "problem.h"
#include "steps.h"

static bool is_json(const char *text)
{
    gpucl_file_format format = gpucl_file_format_of(text);

    return format == GPUCL_FILE_UNKNOWN || format == GPUCL_FILE_JSON;
}

static bool needs_double(gpucl_type type)
{
    return type == GPUCL_FLOAT64 || type == GPUCL_COMPLEX128;
}

/* A pipeline's kernels each take a JSON array in their own precision. */
static bool load_json(const job *job, const char *text, bool is_double, gpucl_value *out)
{
    gpucl_type type = is_double || job->pipeline ? GPUCL_FLOAT64 : GPUCL_FLOAT32;

    if (!succeeded(gpucl_file_load_value(job->context, text, type, out)))
        return false;
    if (job->pipeline && out->kind == GPUCL_VALUE_ARRAY)
        *out = gpucl_untyped(*out);
    return true;
}

/* The inputs are the arguments, then the constants. */
static const char *input_text(const command_options *options, size_t i)
{
    size_t argument_count = options->arguments.count;

    return i < argument_count ? options->arguments.items[i].text
                              : options->constants.items[i - argument_count].text;
}

/* JSON comes last: its arrays take the kernel's precision, which the other files' types help to decide. */
static bool load_values(const job *job, const command_options *options, gpucl_value *values, size_t count)
{
    bool has_float64 = false;

    for (size_t i = 0; i < options->types.count; i++)
        has_float64 |= needs_double((gpucl_type)options->types.items[i].number);
    for (size_t i = 0; i < count; i++) {
        const char *text = input_text(options, i);
        if (is_json(text))
            continue;
        if (!succeeded(gpucl_file_load_value(job->context, text, GPUCL_FLOAT64, &values[i])))
            return false;
        has_float64 |= needs_double(gpucl_array_type(values[i].data));
    }

    bool is_double = options->precision == GPUCL_PRECISION_AUTO
                         ? has_float64
                         : options->precision == GPUCL_PRECISION_DOUBLE;
    for (size_t i = 0; i < count; i++) {
        const char *text = input_text(options, i);
        if (is_json(text) && !load_json(job, text, is_double, &values[i]))
            return false;
    }
    return true;
}

bool load_inputs(job *job, const command_options *options)
{
    size_t count = options->arguments.count + options->constants.count;

    job->argument_count = options->arguments.count;
    job->arguments = allocate(count, sizeof *job->arguments);
    if (!job->arguments || !load_values(job, options, job->arguments, count))
        return false;

    const gpucl_value *constants = job->arguments + job->argument_count;
    for (size_t i = 0; i < options->constants.count; i++) {
        const char *name = options->constants.items[i].key;

        if (!succeeded(job->pipeline ? gpucl_pipeline_set_constant(job->pipeline, name, constants[i])
                                     : gpucl_kernel_set_constant(job->kernel, name, constants[i])))
            return false;
    }
    return true;
}
