/* Turns the words of the command line into a kernel's arguments and constants. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "formats/literal.h"
#include "formats/npy.h"
#include "formats/path.h"
#include "formats/picture.h"
#include "problem.h"
#include "steps.h"

/* Makes an array and lets the host fill it, so that on a CPU its elements are never held twice. */
static bool create_mapped(gpucl_context *context, const array_form *form, gpucl_array **array,
                          void **elements)
{
    return succeeded(gpucl_array_create(context, form->type, form->shape, form->rank, array)) &&
           succeeded(gpucl_array_map(*array, elements));
}

static bool load_npy(gpucl_context *context, FILE *file, const char *path, gpucl_array **array)
{
    npy_reader reader;
    void *elements;

    return npy_read_header(file, path, &reader) && create_mapped(context, &reader.form, array, &elements) &&
           npy_read_elements(&reader, elements) && succeeded(gpucl_array_unmap(*array));
}

static bool load_picture(gpucl_context *context, FILE *file, const char *path, gpucl_array **array)
{
    array_form form;
    void *pixels;

    if (!picture_read(file, path, &form, &pixels))
        return false;
    gpucl_status status =
        gpucl_array_upload(context, gpucl_host_array(form.type, pixels, form.shape, form.rank, NULL), array);
    free(pixels);
    return succeeded(status);
}

static bool load_file(gpucl_context *context, const char *path, gpucl_value *out, bool *has_float64)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return FAIL("cannot open %s: %s", path, strerror(errno));

    gpucl_array *array;
    bool is_picture = format_of_path(path) == FORMAT_PNG;
    bool ok = (is_picture ? load_picture : load_npy)(context, file, path, &array);
    fclose(file);
    if (!ok)
        return false;
    *out = is_picture ? gpucl_image(GPUCL_ARRAY(array)) : GPUCL_ARRAY(array);
    *has_float64 |= part_type(gpucl_array_type(array)) == GPUCL_FLOAT64;
    return true;
}

static gpucl_value scalar_value(const literal *scalar)
{
    double number = scalar->numbers[0];

    if (scalar->is_boolean)
        return gpucl_boolean(number != 0);
    return number == trunc(number) && fabs(number) < 0x1p63 ? gpucl_whole((int64_t)number)
                                                            : gpucl_number(number);
}

static bool upload_literal(gpucl_context *context, const literal *source, bool is_double, gpucl_value *out)
{
    array_form form = source->form;
    gpucl_array *array;
    void *elements;

    form.type = is_double ? GPUCL_FLOAT64 : GPUCL_FLOAT32;
    if (!create_mapped(context, &form, &array, &elements))
        return false;
    for (int64_t i = 0, count = form_count(&form); i < count; i++) {
        if (is_double)
            ((double *)elements)[i] = source->numbers[i];
        else
            ((float *)elements)[i] = (float)source->numbers[i];
    }
    *out = GPUCL_ARRAY(array);
    return succeeded(gpucl_array_unmap(array));
}

/* A pipeline's kernels each take a JSON array in their own precision. */
static bool load_literal(const job *job, const char *text, bool is_double, gpucl_value *out)
{
    literal parsed;
    bool ok = true;

    if (!literal_parse(text, &parsed))
        return false;
    if (parsed.form.rank == 0)
        *out = scalar_value(&parsed);
    else
        ok = upload_literal(job->context, &parsed, is_double || job->pipeline, out);
    if (parsed.form.rank > 0 && job->pipeline)
        *out = gpucl_untyped(*out);
    free(parsed.numbers);
    return ok;
}

/* The inputs are the arguments, then the constants. */
static const char *input_text(const command_options *options, size_t i)
{
    size_t argument_count = options->arguments.count;

    return i < argument_count ? options->arguments.items[i].text
                              : options->constants.items[i - argument_count].text;
}

/* Files come first: JSON arrays take the kernel's precision, which the files' types help to decide. */
static bool load_values(const job *job, const command_options *options, gpucl_value *values, size_t count)
{
    bool has_float64 = false;

    for (size_t i = 0; i < options->types.count; i++)
        has_float64 |= part_type((gpucl_type)options->types.items[i].number) == GPUCL_FLOAT64;
    for (size_t i = 0; i < count; i++) {
        const char *text = input_text(options, i);
        if (format_of_path(text) != FORMAT_NONE && !load_file(job->context, text, &values[i], &has_float64))
            return false;
    }

    bool is_double = options->precision == GPUCL_PRECISION_AUTO
                         ? has_float64
                         : options->precision == GPUCL_PRECISION_DOUBLE;
    for (size_t i = 0; i < count; i++) {
        const char *text = input_text(options, i);
        if (format_of_path(text) == FORMAT_NONE && !load_literal(job, text, is_double, &values[i]))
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
