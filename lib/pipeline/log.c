/* What kernels log arrives under the context's lock, where the pipeline's callback may not run. So it waits
 * here until the call returns. */
#include <stdlib.h>
#include <string.h>

#include "pipeline/pipeline.h"

typedef struct waiting_line {
    chain link;
    char text[];
} waiting_line;

gpucl_status pipeline_keep_line(const char *line, void *pipeline)
{
    waiting_line *made = malloc(sizeof *made + strlen(line) + 1);

    if (!made)
        return FAIL_NO_MEMORY();
    memcpy(made->text, line, strlen(line) + 1);
    chain_append(&((gpucl_pipeline *)pipeline)->waiting_lines, &made->link);
    return GPUCL_OK;
}

void pipeline_drop_lines(gpucl_pipeline *pipeline)
{
    CHAIN_EACH (node, &pipeline->waiting_lines)
        free(CHAIN_ITEM(node, waiting_line));
    chain_init(&pipeline->waiting_lines);
}

gpucl_status pipeline_give_lines(gpucl_pipeline *pipeline)
{
    gpucl_status status = GPUCL_OK;

    CHAIN_EACH (node, &pipeline->waiting_lines)
        if (status == GPUCL_OK)
            status = pipeline->log(CHAIN_ITEM(node, waiting_line)->text, pipeline->log_data);
    pipeline_drop_lines(pipeline);
    return status;
}
