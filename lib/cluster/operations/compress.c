/* Each rank keeps its own rows, and the counts of those before them say where they go. */
#include <gpucl/operations.h>
#include <stdlib.h>

#include "cluster/operations/axes.h"
#include "cluster/operations/views.h"
#include "operations/checks.h"

static gpucl_status fetch_mask(const gpucl_array *mask, const spread *rows, spread *out)
{
    spread beside;
    gpucl_status status = spread_open(rows->cluster, mask, out);

    if (status == GPUCL_OK)
        status = spread_begin(rows->cluster, &mask->layout, &beside);
    if (status != GPUCL_OK)
        return status;
    for (int rank = 0; rank < rank_count_of(rows->cluster); rank++)
        beside.boxes[rank].axes[0] = rows->boxes[rank].axes[0];
    status = spread_move(out, &beside);
    return status == GPUCL_OK ? check_ranks(rows->cluster) : status;
}

/* `counts` is by rank. `starts` has room for one more than the pieces, and is zeroed. */
static void place_kept_rows(spread *rows, const spread *pieces, const int64_t *counts, int64_t *starts)
{
    const int rank_count = rank_count_of(rows->cluster);

    for (int rank = 0; rank < rank_count; rank++)
        if (counts[rank] > 0)
            starts[range_end(pieces->boxes[rank].axes[0])] = counts[rank];
    for (int64_t piece = 0; piece < pieces->layout.shape[0]; piece++)
        starts[piece + 1] += starts[piece];
    for (int rank = 0; rank < rank_count; rank++)
        rows->boxes[rank].axes[0] = (axis_range){starts[pieces->boxes[rank].axes[0].first], counts[rank]};
    rows->layout.shape[0] = starts[pieces->layout.shape[0]];
}

static gpucl_status keep_rows(spread *rows, const gpucl_array *mask)
{
    const size_t rank_count = (size_t)rank_count_of(rows->cluster);
    int64_t *counts = calloc(2 * rank_count + 1, sizeof *counts);
    spread pieces = {0};
    gpucl_array *kept;
    gpucl_status status = counts ? begin_pieces(rows, 0, &pieces) : FAIL_NO_MEMORY();

    if (status == GPUCL_OK)
        status = gpucl_array_compress(mask, rows->local, &kept);
    if (status == GPUCL_OK) {
        spread_replace(rows, kept);
        status = share_among_ranks(rows->cluster, kept->layout.shape, sizeof *counts, counts);
    }
    if (status == GPUCL_OK)
        place_kept_rows(rows, &pieces, counts, counts + rank_count);
    spread_destroy(&pieces);
    free(counts);
    return status;
}

gpucl_status gpucl_cluster_compress(cluster *cluster, const gpucl_array *mask, const gpucl_array *array,
                                    gpucl_array **out)
{
    spread rows = {0}, beside = {0};
    gpucl_status status = check_mask(mask, array);

    if (status == GPUCL_OK)
        status = spread_open(cluster, array, &rows);
    /* If every rank has all the rows, each would need all of the mask. */
    if (status == GPUCL_OK && (!distribution_of(array) || layout_bytes(&array->layout) == 0))
        status = spread_deal(&rows, (int[]){0}, 1);
    if (status == GPUCL_OK)
        status = fetch_mask(mask, &rows, &beside);
    if (status == GPUCL_OK)
        status = keep_rows(&rows, beside.local);
    spread_destroy(&beside);
    return spread_end(&rows, status, out);
}
