/* Opens a file, and hands it to its format. */
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "files/failure.h"
#include "files/format.h"
#include "files/json/json.h"
#include "os/file.h"

static bool read_file(const format *format, input *in, host_array *out)
{
    struct stat status;

    if (in->part && !format->has_parts)
        return FAIL("%s holds one array, so it has no part '%s'", in->path, in->part);
    in->stream = fopen(in->path, READ_BYTES);
    if (!in->stream)
        return FAIL("cannot open %s: %s", in->path, strerror(errno));

    bool ok = fstat(fileno(in->stream), &status) == 0 || FAIL_TO_READ(in->path);
    if (ok && S_ISDIR(status.st_mode))
        ok = FAIL("cannot read %s: %s", in->path, strerror(EISDIR));
    in->size = ok && S_ISREG(status.st_mode) ? status.st_size : -1;
    ok = ok && format->read(in, out);
    fclose(in->stream);
    return ok;
}

static bool read_path(const char *path, host_array *out)
{
    size_t length;
    const format *format = format_of(path, &length);
    if (!format)
        return FAIL("cannot load '%s': its name does not end in %s", path, known_extensions);

    char *name = strndup(path, length);
    input in = {.path = name, .part = path[length] ? path + length + 1 : NULL};
    bool ok = name ? read_file(format, &in, out) : FAIL_NO_MEMORY();
    free(name);
    return ok;
}

static bool finish_array(host_array *filled, bool ok, gpucl_array **array)
{
    ok = host_array_close(filled, ok);
    if (!ok)
        gpucl_array_release(filled->mapped);
    *array = ok ? filled->mapped : NULL;
    return ok;
}

gpucl_status gpucl_file_load(gpucl_context *context, const char *path, gpucl_array **array)
{
    host_array loaded = {.context = context};

    if (array)
        *array = NULL;
    if (!context || !path || !array)
        return status_of(FAIL("the context, the path or the place for the array is NULL"));
    return status_of(finish_array(&loaded, read_path(path, &loaded), array));
}

static gpucl_value scalar_value(const host_array *scalar)
{
    double number = element_value(scalar->form.type, scalar->elements, 0);

    if (scalar->form.type == GPUCL_BOOL)
        return gpucl_boolean(number != 0);
    return number == trunc(number) && fabs(number) < 0x1p63 ? gpucl_whole((int64_t)number)
                                                            : gpucl_number(number);
}

static bool json_value(gpucl_context *context, const host_array *json, gpucl_type type, gpucl_value *value)
{
    const double *numbers = json->elements;
    host_array copy = {.context = context};
    array_form form = json->form;
    gpucl_array *array;

    if (form.rank == 0) {
        *value = scalar_value(json);
        return true;
    }
    form.type = type;
    bool ok = host_array_create(&copy, &form);
    for (int64_t i = 0, count = form_count(&form); ok && i < count; i++)
        set_real_element(type, copy.elements, i, numbers[i]);
    if (!finish_array(&copy, ok, &array))
        return false;
    *value = gpucl_device_array(array);
    return true;
}

gpucl_status gpucl_file_load_value(gpucl_context *context, const char *text, gpucl_type json_type,
                                   gpucl_value *value)
{
    if (!context || !text || !value)
        return status_of(FAIL("the context, the text or the place for the value is NULL"));
    *value = gpucl_device_array(NULL);
    if (json_type != GPUCL_FLOAT32 && json_type != GPUCL_FLOAT64)
        return status_of(FAIL("a JSON array's type must be float32 or float64"));

    gpucl_file_format code = gpucl_file_format_of(text);
    if (code == GPUCL_FILE_UNKNOWN || code == GPUCL_FILE_JSON) {
        host_array json = {0};
        bool ok = code == GPUCL_FILE_JSON ? read_path(text, &json) : json_read_literal(text, &json);
        return status_of(host_array_close(&json, ok && json_value(context, &json, json_type, value)));
    }

    gpucl_array *array;
    gpucl_status status = gpucl_file_load(context, text, &array);
    if (status == GPUCL_OK)
        *value = code == GPUCL_FILE_PNG ? gpucl_image(gpucl_device_array(array)) : gpucl_device_array(array);
    return status;
}
