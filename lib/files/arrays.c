#include "files/arrays.h"

#include <stdlib.h>

#include "base/strides.h"
#include "files/failure.h"

bool find_type(char kind, size_t size, gpucl_type *type)
{
    for (*type = 0; gpucl_type_name(*type); ++*type)
        if (gpucl_type_name(*type)[0] == kind && gpucl_type_size(*type) == size)
            return true;
    return false;
}

array_form form_of(const gpucl_array *array)
{
    array_form form = {.type = gpucl_array_type(array), .rank = gpucl_array_rank(array)};

    for (size_t axis = 0; axis < form.rank; axis++)
        form.shape[axis] = gpucl_array_shape(array)[axis];
    return form;
}

int64_t form_size(const array_form *form)
{
    int64_t bytes = (int64_t)gpucl_type_size(form->type);
    bool is_empty = false;

    for (size_t axis = 0; axis < form->rank; axis++) {
        if (form->shape[axis] == 0)
            is_empty = true;
        else if (form->shape[axis] < 0 || __builtin_mul_overflow(bytes, form->shape[axis], &bytes))
            return -1;
    }
    return is_empty ? 0 : bytes;
}

int64_t form_count(const array_form *form)
{
    int64_t size = form_size(form);

    return size <= 0 ? size : size / (int64_t)gpucl_type_size(form->type);
}

static bool allocate_elements(host_array *array)
{
    int64_t size = form_size(&array->form);

    array->elements = size < 0 ? NULL : malloc((size_t)size + 1);
    return array->elements || FAIL_NO_MEMORY();
}

static bool map_elements(host_array *array, gpucl_array *source)
{
    if (!core_succeeded(gpucl_array_map(source, &array->elements)))
        return false;
    array->mapped = source;
    return true;
}

bool host_array_create(host_array *array, const array_form *form)
{
    gpucl_array *created;

    array->form = *form;
    if (!array->context)
        return allocate_elements(array);
    if (!core_succeeded(gpucl_array_create(array->context, form->type, form->shape, form->rank, &created)))
        return false;
    if (map_elements(array, created))
        return true;
    gpucl_array_release(created);
    return false;
}

bool host_array_open(host_array *array, gpucl_array *source)
{
    *array = (host_array){.form = form_of(source)};
    if (is_row_major((int)array->form.rank, array->form.shape, gpucl_array_strides(source)))
        return map_elements(array, source);
    return allocate_elements(array) &&
           core_succeeded(gpucl_array_read(source, array->elements, gpucl_array_size(source)));
}

bool host_array_close(host_array *array, bool ok)
{
    if (array->mapped)
        return core_succeeded(gpucl_array_unmap(array->mapped)) && ok;
    free(array->elements);
    return ok;
}

double element_value(gpucl_type type, const void *elements, int64_t index)
{
    switch (type) {
    case GPUCL_FLOAT16: return half_to_float(((const uint16_t *)elements)[index]);
    case GPUCL_FLOAT32: return ((const float *)elements)[index];
    case GPUCL_BOOL:
    case GPUCL_UINT8: return ((const uint8_t *)elements)[index];
    case GPUCL_INT8: return ((const int8_t *)elements)[index];
    case GPUCL_INT16: return ((const int16_t *)elements)[index];
    case GPUCL_UINT16: return ((const uint16_t *)elements)[index];
    case GPUCL_INT32: return ((const int32_t *)elements)[index];
    case GPUCL_UINT32: return ((const uint32_t *)elements)[index];
    case GPUCL_INT64: return (double)((const int64_t *)elements)[index];
    case GPUCL_UINT64: return (double)((const uint64_t *)elements)[index];
    default: return ((const double *)elements)[index];
    }
}

void set_real_element(gpucl_type type, void *elements, int64_t index, double value)
{
    if (type == GPUCL_FLOAT64)
        ((double *)elements)[index] = value;
    else
        ((float *)elements)[index] = (float)value;
}
