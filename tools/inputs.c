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

static bool load_input(const job *job, const runner *runner, size_t input, const char *text,
                       gpucl_type json_type)
{
    return succeeded(runner->load
                         ? runner->load(job, input, text, json_type)
                         : gpucl_file_load_value(job->context, text, json_type, &job->arguments[input]));
}

static gpucl_type type_of_array(const gpucl_value *value)
{
    return value->kind == GPUCL_VALUE_ARRAY ? gpucl_array_type(value->data) : (gpucl_type)value->type;
}

/* A pipeline's kernels each take a JSON array in their own precision. */
static bool load_json(const job *job, const runner *runner, size_t input, const char *text, bool is_double)
{
    gpucl_value *out = &job->arguments[input];
    gpucl_type type = is_double || job->pipeline ? GPUCL_FLOAT64 : GPUCL_FLOAT32;

    if (!load_input(job, runner, input, text, type))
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
static bool load_values(const job *job, const runner *runner, size_t count)
{
    const command_options *options = job->options;
    bool has_float64 = false;

    for (size_t i = 0; i < options->types.count; i++)
        has_float64 |= needs_double((gpucl_type)options->types.items[i].number);
    for (size_t i = 0; i < count; i++) {
        const char *text = input_text(options, i);
        if (is_json(text))
            continue;
        if (!load_input(job, runner, i, text, GPUCL_FLOAT64))
            return false;
        has_float64 |= needs_double(type_of_array(&job->arguments[i]));
    }

    bool is_double = options->precision == GPUCL_PRECISION_AUTO
                         ? has_float64
                         : options->precision == GPUCL_PRECISION_DOUBLE;
    for (size_t i = 0; i < count; i++) {
        const char *text = input_text(options, i);
        if (is_json(text) && !load_json(job, runner, i, text, is_double))
            return false;
    }
    return true;
}

static gpucl_status set_constant(const job *job, const runner *runner, size_t input, const char *name)
{
    if (!job->pipeline)
        return gpucl_kernel_set_constant(job->kernel, name, job->arguments[input]);
    return runner->set_constant ? runner->set_constant(job, input, name)
                                : gpucl_pipeline_set_constant(job->pipeline, name, job->arguments[input]);
}

bool load_inputs(job *job, const runner *runner)
{
    const command_options *options = job->options;
    size_t count = options->arguments.count + options->constants.count;

    job->argument_count = options->arguments.count;
    job->arguments = allocate(count, sizeof *job->arguments);
    if (!all_agree(runner, job->arguments != NULL) || !load_values(job, runner, count))
        return false;

    for (size_t i = 0; i < options->constants.count; i++)
        if (!succeeded(set_constant(job, runner, job->argument_count + i, options->constants.items[i].key)))
            return false;
    return true;
}
