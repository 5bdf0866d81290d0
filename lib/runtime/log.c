#include "runtime/log.h"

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

/* A cell takes its turns in order. */
static int compare_lines(const void *first, const void *second)
{
    const logged_line *a = first, *b = second;

    if (logged_cell(a) != logged_cell(b))
        return logged_cell(a) < logged_cell(b) ? -1 : 1;
    return (a->turn > b->turn) - (a->turn < b->turn);
}

static gpucl_status say_lines(const variant *variant, logged_line *lines, size_t count, log_sink sink)
{
    gpucl_status status = GPUCL_OK;

    qsort(lines, count, sizeof *lines, compare_lines);
    for (size_t i = 0; i < count && status == GPUCL_OK; i++) {
        char *text = plan_describe_line(&lines[i], variant->extent, variant->axis_count);

        status = text ? say(sink, text) : FAIL_NO_MEMORY();
        free(text);
    }
    return status;
}

static gpucl_status read_lines(backend *backend, const variant *variant, size_t count, log_sink sink)
{
    const plan *plan = variant->plan;
    size_t whole_bytes = (size_t)plan->scratch_bytes[plan->log.wholes],
           real_bytes = (size_t)plan->scratch_bytes[plan->log.reals];
    int64_t *wholes = malloc(whole_bytes);
    void *reals = malloc(real_bytes);
    logged_line *lines = malloc(count * sizeof *lines);
    gpucl_status status = wholes && reals && lines ? GPUCL_OK : FAIL_NO_MEMORY();

    if (status == GPUCL_OK)
        status =
            backend->ops->read(backend, variant->scratch_memory[plan->log.wholes], 0, wholes, whole_bytes);
    if (status == GPUCL_OK)
        status = backend->ops->read(backend, variant->scratch_memory[plan->log.reals], 0, reals, real_bytes);
    for (size_t i = 0; i < count && status == GPUCL_OK; i++)
        lines[i] = (logged_line){plan, wholes, reals, i};
    if (status == GPUCL_OK)
        status = say_lines(variant, lines, count, sink);
    free(lines);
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
    char rest[64];
    gpucl_status status = backend->ops->read(backend, variant->scratch_memory[variant->plan->log.counts], 0,
                                             counts, sizeof counts);

    if (status != GPUCL_OK)
        return status;
    uint64_t all = (uint64_t)counts[1] << 32 | counts[0];
    if (all > 0)
        status = read_lines(backend, variant, all < MOST_LOG_LINES ? (size_t)all : MOST_LOG_LINES, sink);
    if (status != GPUCL_OK || all <= MOST_LOG_LINES)
        return status;
    snprintf(rest, sizeof rest, "... and %" PRIu64 " more line%s", all - MOST_LOG_LINES,
             all - MOST_LOG_LINES == 1 ? "" : "s");
    return say(sink, rest);
}

gpucl_status log_warnings(library *given, const plan *plan, log_sink sink)
{
    gpucl_status status = GPUCL_OK;

    for (size_t i = 0; i < plan->warning_count && status == GPUCL_OK; i++) {
        const struct kept_bytes *before = given->kept;

        if (!library_keep(given, plan->warnings[i]))
            status = FAIL_NO_MEMORY();
        else if (given->kept != before)
            status = say(sink, plan->warnings[i]);
    }
    return status;
}
