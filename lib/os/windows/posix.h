/* The small parts of POSIX that MinGW lacks. The build includes this at the top of every C file. */
#ifndef GPUCL_OS_WINDOWS_POSIX_H
#define GPUCL_OS_WINDOWS_POSIX_H

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Windows counts characters, and each may take several bytes of UTF-8. */
#undef PATH_MAX
#define PATH_MAX 4096

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

#define strndup windows_strndup
#define stpcpy windows_stpcpy

static inline char *strndup(const char *text, size_t most)
{
    size_t length = 0;

    while (length < most && text[length])
        length++;
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

static inline char *stpcpy(char *to, const char *from)
{
    return strcpy(to, from) + strlen(from);
}

static inline char *strsep(char **rest, const char *separators)
{
    char *start = *rest, *end = start ? strpbrk(start, separators) : NULL;

    if (end)
        *end++ = '\0';
    *rest = end;
    return start;
}

static inline int setenv(const char *name, const char *value, int overwrites)
{
    return (overwrites || !getenv(name)) && _putenv_s(name, value) != 0 ? -1 : 0;
}

static inline double lgamma_r(double number, int *sign)
{
    *sign = number < 0 && fmod(floor(number), 2) != 0 ? -1 : 1;
    return lgamma(number);
}

#endif
