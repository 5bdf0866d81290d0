#include "problem.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *other_stream;

void set_problem_stream(FILE *stream)
{
    other_stream = stream;
}

FILE *problem_stream(void)
{
    return other_stream ? other_stream : stderr;
}

void print_problem(const char *format, ...)
{
    char message[2 * PATH_MAX];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(problem_stream(), "gpucl: error: %s\n", message);
}

bool succeeded(gpucl_status status)
{
    if (status == GPUCL_OK)
        return true;

    const char *message = gpucl_last_error();
    int length = (int)strlen(message);
    if (length > 0 && message[length - 1] == '\n')
        length--;
    /* A diagnostic keeps its place at the start of the line, where editors look for it. */
    if (strstr(message, ": error: "))
        fprintf(problem_stream(), "%.*s\n", length, message);
    else
        print_problem("%.*s", length, message);
    return false;
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count ? count : 1, size);

    if (!memory)
        print_problem("out of memory");
    return memory;
}
