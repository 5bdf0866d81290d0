/* The definitions in the .cl files, which a program gets as it first needs them.
 *
 * A template runs from a line `//: NAME TRAIT...` to the next such line, and defines the function or macro
 * gpucl_NAME. Of those with one name, the first whose traits all hold is used. In its text:
 *
 *   TYPE              is the instance's type, with its lanes;
 *   REAL, INT, UINT   are the float and integer types as wide as TYPE, with the lanes;
 *   _N                is the count of lanes, as in `uint_N`;
 *   SPACE             is the instance's address space;
 *   PICK(a, b)        is a in single precision and b in double;
 *   EACH(f(x.LANE))   is a REAL whose lanes are computed one at a time;
 *   INLINE, NOINLINE  start a function that is always, or never, copied into its callers;
 *   gpucl_OTHER       is another template for the same type, or else OpenCL's built-in OTHER;
 *   gpucl_OTHER<f>    is a template that wraps a function: in it, FUNCTION is f. */
#ifndef GPUCL_TRANSLATE_EMIT_TEMPLATES_H
#define GPUCL_TRANSLATE_EMIT_TEMPLATES_H

#include "translate/ir/ir.h"

/* Names an instance of a template. What a template does not depend on is left 0. */
typedef struct template_key {
    const char *name;
    const char *function; /* the one that it wraps */
    const char *space;    /* "local" or "global" */
    ir_type type;
    int lanes;
} template_key;

typedef struct template_library template_library;

/* Definitions are added to `prelude`. The request's device and math setting decide which traits hold. */
template_library *template_library_create(text *prelude, const translate_request *request);

/* Adds the instance and all that it uses, once, and returns its name. With no such template, that is the
 * key's name, for a built-in. */
const char *template_require(template_library *library, template_key key);

/* Roughly how many operations each use adds to its caller, or 0 with no such template. Adds nothing. */
size_t template_size(template_library *library, template_key key);

#endif
