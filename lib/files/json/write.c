#include "files/json/json.h"

/* Writes item number `item`, counting all those that are `axis` subscripts deep. */
static void write_item(FILE *stream, const host_array *array, size_t axis, int64_t item)
{
    const array_form *form = &array->form;

    if (axis == form->rank) {
        char text[GPUCL_ELEMENT_TEXT_SIZE];
        gpucl_file_element_text(form->type,
                                (char *)array->elements + (size_t)item * gpucl_type_size(form->type), text);
        fputs(text, stream);
        return;
    }
    fputc('[', stream);
    for (int64_t i = 0; i < form->shape[axis] && !ferror(stream); i++) {
        if (i > 0)
            fputs(axis + 1 < form->rank ? ",\n" : ", ", stream);
        write_item(stream, array, axis + 1, item * form->shape[axis] + i);
    }
    fputc(']', stream);
}

bool json_write(const output *out, const host_array *array)
{
    write_item(out->stream, array, 0, 0);
    fputc('\n', out->stream);
    return true;
}
