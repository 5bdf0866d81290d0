/* Passes a kernel's logged lines and warnings to the caller. These functions need the context's lock. */
#ifndef GPUCL_RUNTIME_OUTCOME_LOG_H
#define GPUCL_RUNTIME_OUTCOME_LOG_H

#include "runtime/kernel/library.h"
#include "runtime/kernel/variant.h"

/* The lines of one run's launches. It starts zeroed. */
typedef struct log_book {
    uint64_t logged; /* these include the lines that are not kept */
    size_t count;
    struct kept_line *lines; /* room for MOST_LOG_LINES, once there is one */
} log_book;

typedef struct kept_line {
    int64_t cell;
    size_t turn; /* in the book */
    char *text;
} kept_line;

/* Takes over `text`, which is NULL if there was no memory for it. The book must not be full. */
gpucl_status log_book_keep(log_book *book, int64_t cell, char *text);
/* Gives the callback the lines in cell order, and then the count of the rest. */
gpucl_status log_book_say(log_book *book, log_sink sink);
void log_book_clear(log_book *book);

/* Before and after a run is queued, while the variant holds its scratch memory. The second waits for it. */
gpucl_status log_begin(backend *backend, const variant *variant);
gpucl_status log_lines(backend *backend, const variant *variant, log_sink sink);

/* These give the warnings that `given` has not kept yet. */
gpucl_status log_warning(library *given, const char *warning, log_sink sink);
gpucl_status log_warnings(library *given, const plan *plan, log_sink sink);

#endif
