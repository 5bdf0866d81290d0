/* The table of where a context's time went. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "runtime/kernel/kernel.h"
#include "runtime/statistics/accounts.h"

typedef struct profile_row {
    const char *name;
    double statistics[STATISTIC_COUNT];
} profile_row;

static void add_statistics(double *total, const double *statistics)
{
    for (size_t i = 0; i < STATISTIC_COUNT; i++)
        total[i] += statistics[i];
}

/* Kernels of one name share a row. Gives the new count. */
static size_t add_row(profile_row *rows, size_t count, const char *name, const double *statistics)
{
    size_t i = 0;

    while (i < count && strcmp(rows[i].name, name) != 0)
        i++;
    rows[i].name = name;
    add_statistics(rows[i].statistics, statistics);
    return count + (i == count);
}

static int compare_rows(const void *left, const void *right)
{
    double a = ((const profile_row *)left)->statistics[GPUCL_DEVICE_SECONDS];
    double b = ((const profile_row *)right)->statistics[GPUCL_DEVICE_SECONDS];

    return (a < b) - (a > b);
}

static void write_row(text *out, const char *name, const double *statistics, double all_seconds)
{
    double seconds = statistics[GPUCL_DEVICE_SECONDS],
           bytes = statistics[GPUCL_BYTES_READ] + statistics[GPUCL_BYTES_WRITTEN];

    text_add(out, "%10.3f %4.0f%% %9.0f %10.1f %8.1f %7.0f %9.1f  %s\n", 1e3 * seconds,
             all_seconds > 0 ? 100 * seconds / all_seconds : 0, statistics[GPUCL_LAUNCHES], 1e-6 * bytes,
             seconds > 0 ? 1e-9 * bytes / seconds : 0, statistics[GPUCL_PROGRAMS_BUILT],
             1e3 * (statistics[GPUCL_TRANSLATE_SECONDS] + statistics[GPUCL_BUILD_SECONDS]), name);
}

static void write_table(text *out, const gpucl_context *context, size_t most_rows)
{
    profile_row *rows = ARENA_ARRAY(out->arena, profile_row, most_rows);
    double total[STATISTIC_COUNT];
    size_t count = 0;

    memcpy(total, context->statistics, sizeof total);
    CHAIN_EACH (node, &context->kernels)
        count = add_row(rows, count, CHAIN_ITEM(node, gpucl_kernel)->name,
                        CHAIN_ITEM(node, gpucl_kernel)->statistics);
    CHAIN_EACH (node, &context->accounts)
        count = add_row(rows, count, CHAIN_ITEM(node, account)->name, CHAIN_ITEM(node, account)->statistics);
    qsort(rows, count, sizeof *rows, compare_rows);
    for (size_t i = 0; i < count; i++)
        add_statistics(total, rows[i].statistics);

    text_add(out, "%10s %5s %9s %10s %8s %7s %9s  %s\n", "device ms", "share", "launches", "MB", "GB/s",
             "builds", "build ms", "kernel or fused group");
    for (size_t i = 0; i < count; i++)
        if (rows[i].statistics[GPUCL_LAUNCHES] > 0 || rows[i].statistics[GPUCL_BUILD_SECONDS] > 0)
            write_row(out, rows[i].name, rows[i].statistics, total[GPUCL_DEVICE_SECONDS]);
    write_row(out, "total", total, total[GPUCL_DEVICE_SECONDS]);
    text_add(out, "%s: %.1f MB uploaded, %.1f MB downloaded, at most %.1f MB held\n",
             context->backend->device.name, 1e-6 * total[GPUCL_BYTES_UPLOADED],
             1e-6 * total[GPUCL_BYTES_DOWNLOADED], 1e-6 * (double)context->pool.most_held_bytes);
}

/* The caller frees it. NULL if there is no memory. */
static char *make_table(arena *arena, const gpucl_context *context, size_t most_rows)
{
    text out = {.arena = arena};

    if (setjmp(arena->escape))
        return NULL;
    write_table(&out, context, most_rows);
    return strdup(out.bytes);
}

static gpucl_status make_profile(gpucl_context *context)
{
    size_t count = 1;

    if (!context->backend->is_profiling)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the context was made without GPUCL_PROFILE");
    context_flush(context);
    context->backend->ops->collect(context->backend);
    CHAIN_EACH (node, &context->kernels)
        count++;
    CHAIN_EACH (node, &context->accounts)
        count++;
    free(context->profile);

    arena *arena = arena_create();
    context->profile = arena ? make_table(arena, context, count) : NULL;
    arena_destroy(arena);
    return context->profile ? GPUCL_OK : FAIL_NO_MEMORY();
}

gpucl_status gpucl_context_profile(gpucl_context *context, const char **table)
{
    if (!table)
        return FAIL_NULL("the place for the table");
    *table = NULL;
    gpucl_status status = context_enter(context);
    if (status != GPUCL_OK)
        return status;
    status = make_profile(context);
    *table = status == GPUCL_OK ? context->profile : NULL;
    return context_leave(context, status);
}
