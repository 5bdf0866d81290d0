/* The cases in this folder's .js files. A case is a block of comments and then its source:
 *
 *     // case: a name
 *     // output: 2
 *     // argument: int32 [3, 4]
 *     // expect: result [6, 8]
 *     function (a) { return 2 * a[this.thread.x]; }
 *
 * Add one to any file, or to a new one. Expected values are those that node gives, rounded to the output's
 * type. A comment that starts with more spaces continues the one before it. The other comments are:
 *
 *     constant: NAME VALUE     alias: NAME FUNCTION    map: KEY FUNCTION    type: KEY TYPE
 *     reduce: KEY REDUCTION    bins: KEY COUNT         kernel: FUNCTION     graphical: true
 *     precision: single|double bounds: MODE...         max-iterations: N    tolerance: RELATIVE
 *     bounds-of: NAME MODE...  scatter: KEY EXTENT...  trap-nan: true
 *     log: TEXT                is in the lines and warnings, each followed by " | "; or there are `none`
 *     error: TEXT              the kernel is refused, or its run fails, with TEXT in the message
 *
 * A VALUE is a number, true, false, or an array of float32 or of the type or `image` before it. A complex
 * number is written as a pair. */
#ifndef GPUCL_TESTS_DIALECT_CASES_H
#define GPUCL_TESTS_DIALECT_CASES_H

#include <gpucl/gpucl.h>

/* Runs a file's first case and every `stride`th after it. Prints what fails, and says if all passed. */
bool run_cases(gpucl_context *context, const char *path, int stride);

#endif
