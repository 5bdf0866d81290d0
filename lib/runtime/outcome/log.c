#include "runtime/outcome/log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

static gpucl_status say(log_sink sink, const char *line)
{
    gpucl_status status = sink.callback(line, sink.user_data);

    float_environment_reset();
    return status;
}

gpucl_status log_book_keep(log_book *book, int64_t cell, char *text)
{
    if (!book->lines)
        book->lines = malloc(MOST_LOG_LINES * sizeof *book->lines);
    if (!book->lines || !text) {
        free(text);
        return FAIL_NO_MEMORY();
    }
    book->lines[book->count] = (kept_line){cell, book->count, text};
    book->count++;
    return GPUCL_OK;
}

/* A cell takes its turns in order. */
static int compare_lines(const void *first, const void *second)
{
    const kept_line *a = first, *b = second;

    if (a->cell != b->cell)
        return a->cell < b->cell ? -1 : 1;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

gpucl_status log_book_say(log_book *book, log_sink sink)
{
    gpucl_status status = GPUCL_OK;
    uint64_t others = book->logged - book->count;
    char rest[64];

    if (book->count)
        qsort(book->lines, book->count, sizeof *book->lines, compare_lines);
    for (size_t i = 0; i < book->count && status == GPUCL_OK; i++)
        status = say(sink, book->lines[i].text);
    if (status != GPUCL_OK || others == 0)
        return status;
    snprintf(rest, sizeof rest, "... and %" PRIu64 " more line%s", others, others == 1 ? "" : "s");
    return say(sink, rest);
}

void log_book_clear(log_book *book)
{
    for (size_t i = 0; i < book->count; i++)
        free(book->lines[i].text);
    free(book->lines);
    *book = (log_book){0};
}

static gpucl_status read_lines(backend *backend, const variant *variant, size_t count, log_book *book)
{
    const plan *plan = variant->plan;
    size_t whole_bytes = (size_t)plan->scratch_bytes[plan->log.wholes],
           real_bytes = (size_t)plan->scratch_bytes[plan->log.reals];
    int64_t *wholes = malloc(whole_bytes);
    void *reals = malloc(real_bytes);
    gpucl_status status = wholes && reals ? GPUCL_OK : FAIL_NO_MEMORY();

    if (status == GPUCL_OK)
        status =
            backend->ops->read(backend, variant->scratch_memory[plan->log.wholes], 0, wholes, whole_bytes);
    if (status == GPUCL_OK)
        status = backend->ops->read(backend, variant->scratch_memory[plan->log.reals], 0, reals, real_bytes);
    for (size_t i = 0; i < count && status == GPUCL_OK; i++) {
        logged_line line = {plan, wholes, reals, i};

        status = log_book_keep(book, logged_cell(&line),
                               plan_describe_line(&line, variant->extent, variant->axis_count));
    }
    free(reals);
    free(wholes);
    return status;
}

gpucl_status log_begin(backend *backend, const variant *variant)
{
    size_t counts = variant->plan->log.counts;

    return backend->ops->zero(backend, variant->scratch_memory[counts],
                              (size_t)variant->plan->scratch_bytes[counts]);
}

gpucl_status log_lines(backend *backend, const variant *variant, log_sink sink)
{
    uint32_t counts[LOG_COUNTER_COUNT];
    log_book own = {0}, *book = sink.book ? sink.book : &own;
    gpucl_status status = backend->ops->read(backend, variant->scratch_memory[variant->plan->log.counts], 0,
                                             counts, sizeof counts);

    if (status != GPUCL_OK)
        return status;
    uint64_t all = (uint64_t)counts[1] << 32 | counts[0];
    size_t room = MOST_LOG_LINES - book->count, count = all < room ? (size_t)all : room;
    book->logged += all;
    if (count > 0)
        status = read_lines(backend, variant, count, book);
    if (status == GPUCL_OK && !sink.book)
        status = log_book_say(&own, sink);
    log_book_clear(&own);
    return status;
}

gpucl_status log_warning(library *given, const char *warning, log_sink sink)
{
    const struct kept_bytes *before = given->kept;

    if (!library_keep(given, warning))
        return FAIL_NO_MEMORY();
    return given->kept != before ? say(sink, warning) : GPUCL_OK;
}

gpucl_status log_warnings(library *given, const plan *plan, log_sink sink)
{
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; i < plan->warning_count && status == GPUCL_OK; i++)
        status = log_warning(given, plan->warnings[i], sink);
    return status;
}
