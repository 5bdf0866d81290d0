#ifndef GPUCL_RUNTIME_ARRAY_VALUE_H
#define GPUCL_RUNTIME_ARRAY_VALUE_H

#include "runtime/array/layout.h"

enum { VALUE_IS_IMAGE = 1, VALUE_IS_WINDOW = 2, VALUE_IS_LIST = 4 };

/* Checks a host array. Without `needs_data`, it may be a mere shape. */
gpucl_status host_array_layout(const gpucl_value *value, bool needs_data, array_layout *out);

#endif
