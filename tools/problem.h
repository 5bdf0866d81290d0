/* How the command reports what went wrong. The message is written where the cause is known. */
#ifndef GPUCL_TOOLS_PROBLEM_H
#define GPUCL_TOOLS_PROBLEM_H

#include <stdbool.h>
#include <stdio.h>

#include <gpucl/gpucl.h>

/* Problems go to standard error, unless another stream is set. */
void set_problem_stream(FILE *stream);
FILE *problem_stream(void);

void print_problem(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints "gpucl: error: " and the message, and is false. */
#define FAIL(...) (print_problem(__VA_ARGS__), false)

/* Whether a call to the library succeeded. If not, its message is printed. */
bool succeeded(gpucl_status status);

/* Zeroed memory, or NULL after saying that there is none. */
void *allocate(size_t count, size_t size);

#endif
