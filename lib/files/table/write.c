/* Writes a table with no header, and with the separator that its name suggests. */
#include <strings.h>

#include "files/failure.h"
#include "files/table/table.h"

bool table_check(const char *path, const array_form *form)
{
    if (form->rank > 2 || type_is_complex(form->type))
        return FAIL(
            "cannot save a %s array of rank %zu as %s: a table holds real numbers, with at most 2 axes; "
            "save as .npy",
            gpucl_type_name(form->type), form->rank, path);
    return true;
}

bool table_write(const output *out, const host_array *array)
{
    const char *extension = strrchr(out->path, '.');
    int separator = strcasecmp(extension, ".csv") == 0   ? ','
                    : strcasecmp(extension, ".tsv") == 0 ? '\t'
                                                         : ' ';
    const array_form *form = &array->form;
    gpucl_type type = form->type == GPUCL_BOOL ? GPUCL_UINT8 : form->type;
    int64_t width = form->rank == 2 ? form->shape[1] : 1, count = form_count(form);
    const char *element = array->elements;

    for (int64_t i = 0; i < count && !ferror(out->stream); i++, element += gpucl_type_size(type)) {
        char text[GPUCL_ELEMENT_TEXT_SIZE];
        gpucl_file_element_text(type, element, text);
        fputs(text, out->stream);
        fputc((i + 1) % width ? separator : '\n', out->stream);
    }
    return true;
}
