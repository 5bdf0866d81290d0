/* How the formats see arrays: a form, and row-major elements in the host's memory. */
#ifndef GPUCL_FILES_ARRAYS_H
#define GPUCL_FILES_ARRAYS_H

#include "base/type.h"

typedef struct array_form {
    gpucl_type type;
    size_t rank;
    int64_t shape[GPUCL_MAX_RANK];
} array_form;

/* `kind` is NumPy's letter for a type, which is the first of its name: f, c, i, u or b. */
bool find_type(char kind, size_t size, gpucl_type *type);

array_form form_of(const gpucl_array *array);

/* The number of elements, and of their bytes. Both are negative if 63 bits cannot count the bytes. */
int64_t form_count(const array_form *form);
int64_t form_size(const array_form *form);

/* An array that the host fills or reads. It is mapped where possible, so that a CPU holds it only once. */
typedef struct host_array {
    gpucl_context *context; /* in which to create it; with NULL, it is plain memory */
    gpucl_array *mapped;    /* NULL if `elements` is plain memory */
    array_form form;
    void *elements;
} host_array;

/* `array` starts zeroed but for its context, and is to be closed whatever happens. */
bool host_array_create(host_array *array, const array_form *form);

/* Waits for `source`, and gives its elements. `array` is to be closed whatever happens. */
bool host_array_open(host_array *array, gpucl_array *source);

/* Unmaps or frees the elements. Returns `ok`, unless that fails. */
bool host_array_close(host_array *array, bool ok);

/* Element `index` of an array that is not complex. */
double element_value(gpucl_type type, const void *elements, int64_t index);

/* For float32 and float64. */
void set_real_element(gpucl_type type, void *elements, int64_t index, double value);

#endif
