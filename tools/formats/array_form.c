#include "formats/array_form.h"

array_form form_of(const gpucl_array *array)
{
    array_form form = {.type = gpucl_array_type(array), .rank = gpucl_array_rank(array)};

    for (size_t axis = 0; axis < form.rank; axis++)
        form.shape[axis] = gpucl_array_shape(array)[axis];
    return form;
}

int64_t form_count(const array_form *form)
{
    int64_t size = (int64_t)gpucl_type_size(form->type), bytes = size;
    bool is_empty = false;

    for (size_t axis = 0; axis < form->rank; axis++) {
        if (form->shape[axis] == 0)
            is_empty = true;
        else if (__builtin_mul_overflow(bytes, form->shape[axis], &bytes))
            return -1;
    }
    return is_empty ? 0 : bytes / size;
}
