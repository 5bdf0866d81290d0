/* The helpers and native functions of a kernel or a context, and its other copied text. */
#ifndef GPUCL_RUNTIME_KERNEL_LIBRARY_H
#define GPUCL_RUNTIME_KERNEL_LIBRARY_H

#include <gpucl/gpucl.h>

#include "translate/request.h"

/* Starts zeroed. The lists have the latest first. */
typedef struct library {
    source_text *sources;
    size_t source_count;
    native_function *natives;
    size_t native_count;
    struct kept_bytes *kept;
} library;

void library_destroy(library *library);

/* A copy that lives as long as the library; NULL if there is no memory. Equal texts share one. */
const char *library_keep(library *library, const char *text);

/* Checks the syntax, and makes a copy that is in no list. */
gpucl_status library_keep_source(library *library, source_text source, source_text *out);

gpucl_status library_add_helpers(library *library, source_text source);
gpucl_status library_add_native(library *library, const char *function, const char *source, gpucl_type result,
                                const gpucl_type *parameters, size_t parameter_count);

/* Fills the empty `out` with lists in the order that the translator wants. It only borrows their text. */
gpucl_status library_combine(source_text first, const library *inner, const library *outer, library *out);

#endif
