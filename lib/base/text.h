/* A growing string in an arena. */
#ifndef GPUCL_BASE_TEXT_H
#define GPUCL_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>

#include "base/arena.h"

/* Start one as `text out = {.arena = arena}`. */
typedef struct text {
    arena *arena;
    char *bytes;
    size_t length, capacity;
} text;

/* Never format a floating-point number with these: the locale may print a comma. */
void text_add(text *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
void text_add_list(text *out, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

/* The shortest decimal that reads back as `number` (as a float, if `single`), whatever the locale. */
void text_add_number(text *out, double number, bool single);

const char *text_string(const text *out);

#endif
