/* What kernels log arrives under the context's lock, where the pipeline's callback may not run. So it waits
 * here until the call returns. */
#include <stdlib.h>
#include <string.h>

#include "pipeline/pipeline.h"

typedef struct kept_line {
    chain link;
    char text[];
} kept_line;

static bool is_warning(const char *line)
{
    return strncmp(line, "[x=", strlen("[x=")) != 0 && strstr(line, ": warning: ");
}

static bool has_line(const chain *lines, const char *line)
{
    CHAIN_EACH (node, lines)
        if (strcmp(CHAIN_ITEM(node, kept_line)->text, line) == 0)
            return true;
    return false;
}

static gpucl_status add_line(chain *lines, const char *line)
{
    kept_line *made = malloc(sizeof *made + strlen(line) + 1);

    if (!made)
        return FAIL_NO_MEMORY();
    memcpy(made->text, line, strlen(line) + 1);
    chain_append(lines, &made->link);
    return GPUCL_OK;
}

static void clear_lines(chain *lines)
{
    CHAIN_EACH (node, lines)
        free(CHAIN_ITEM(node, kept_line));
    chain_init(lines);
}

void kernel_log_init(kernel_log *log)
{
    chain_init(&log->waiting);
    chain_init(&log->warnings);
}

void kernel_log_destroy(kernel_log *log)
{
    clear_lines(&log->waiting);
    clear_lines(&log->warnings);
}

gpucl_status kernel_log_keep(const char *line, void *log)
{
    kernel_log *kept = log;

    if (!is_warning(line))
        return add_line(&kept->waiting, line);
    if (has_line(&kept->warnings, line))
        return GPUCL_OK;
    gpucl_status status = add_line(&kept->warnings, line);
    return status == GPUCL_OK ? add_line(&kept->waiting, line) : status;
}

bool kernel_log_is_empty(const kernel_log *log)
{
    return log->waiting.next == &log->waiting;
}

gpucl_status kernel_log_deliver(kernel_log *log, gpucl_log_callback *callback, void *user_data)
{
    gpucl_status status = GPUCL_OK;

    CHAIN_EACH (node, &log->waiting)
        if (status == GPUCL_OK)
            status = callback(CHAIN_ITEM(node, kept_line)->text, user_data);
    clear_lines(&log->waiting);
    return status;
}
