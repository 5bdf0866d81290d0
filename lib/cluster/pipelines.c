#include "cluster/pipelines.h"

#include "cluster/survey.h"
#include "runtime/fusion/hold.h"

static void swap_backlogs(cluster *cluster)
{
    gpucl_context *context = cluster->context;
    struct backlog *backlog = context->backlog;

    context->backlog = cluster->other_backlog;
    cluster->other_backlog = backlog;
    context->is_collective = !context->is_collective;
}

/* Between runs, a rank may have used or replaced the pipeline alone, or kept split arrays that others have
 * released. */
static gpucl_status agree_on_start(cluster *cluster, uint64_t pipeline_epoch)
{
    collective *collective = &cluster->collective;
    total found[] = {whole_total(REDUCE_SUM, pipeline_epoch == collective->epoch),
                     whole_total(REDUCE_MAX, (int64_t)collective->array_bytes),
                     whole_total(REDUCE_MAX, (int64_t)collective->most_array_bytes)};
    gpucl_status status = cluster_combine(cluster, found, sizeof found / sizeof *found);

    if (status != GPUCL_OK)
        return status;
    if (found[0].whole > 0 && found[0].whole < collective->rank_count)
        collective->epoch = ++cluster->context->last_revision;
    cluster->bytes_kept_by_others = (size_t)found[1].whole - collective->array_bytes;
    collective->array_bytes = (size_t)found[1].whole;
    collective->most_array_bytes = (size_t)found[2].whole;
    return GPUCL_OK;
}

gpucl_status cluster_begin_pipeline(cluster *cluster, uint64_t pipeline_epoch)
{
    gpucl_context *context = cluster->context;

    context_flush(context);
    gpucl_status status = cluster_survey(cluster);
    if (status == GPUCL_OK)
        status = agree_on_start(cluster, pipeline_epoch);
    if (status != GPUCL_OK)
        return status;
    swap_backlogs(cluster);
    cluster->other_fusing = context->fusing;
    context->fusing = cluster->can_fuse ? FUSING_PIPELINES : FUSING_NOTHING;
    if (!require_backlog(context)) {
        cluster_end_pipeline(cluster);
        return FAIL_NO_MEMORY();
    }
    if (cluster->other_backlog) {
        context->backlog->forced = cluster->other_backlog->forced;
        context->backlog->explain = cluster->other_backlog->explain;
        context->backlog->explain_data = cluster->other_backlog->explain_data;
    }
    return GPUCL_OK;
}

void cluster_end_pipeline(cluster *cluster)
{
    context_flush(cluster->context);
    cluster->context->fusing = cluster->other_fusing;
    cluster->collective.array_bytes -= cluster->bytes_kept_by_others;
    swap_backlogs(cluster);
}
