/* Messages that point into the source. */
#ifndef GPUCL_TRANSLATE_PARSE_DIAGNOSTIC_H
#define GPUCL_TRANSLATE_PARSE_DIAGNOSTIC_H

#include "base/text.h"
#include "translate/parse/token.h"

/* FILE:LINE:COLUMN */
const char *diagnostic_place(arena *arena, const token *at);

/* Adds the source line and a caret under the token, each with a newline. A long line is shortened. */
void diagnostic_add_excerpt(text *out, const token *at);

/* The place, the cause, the excerpt and then `notes`, which are whole lines. No newline ends it. */
const char *diagnostic_format(arena *arena, const token *at, const char *notes, const char *format,
                              va_list arguments) __attribute__((format(printf, 4, 0)));

/* Finds the known name nearest to a misspelt one. Start it as `{.wanted = name}`. */
typedef struct suggestion {
    const char *wanted, *best;
    size_t distance;
} suggestion;

void suggestion_consider(suggestion *suggestion, const char *candidate);

/* "; did you mean 'NAME'?", or "" if nothing came near. */
const char *suggestion_text(arena *arena, const suggestion *suggestion);

#endif
