/* Running totals. An axis that is too long for one worker is cut into chunks. Their totals are found, and are
 * themselves scanned, and then each chunk is scanned from the total of those before it. */
#ifndef GPUCL_OPERATIONS_SCAN_SCAN_H
#define GPUCL_OPERATIONS_SCAN_SCAN_H

#include "operations/keys.h"
#include "operations/operation.h"

/* Both arrays are row-major, and are seen as [outer][length][inner]. Neither is empty. */
typedef struct scan {
    reduction kind;
    const gpucl_array *to, *from;
    int64_t outer, length, inner;
} scan;

gpucl_status scan_on_host(operation *op, const scan *job);
gpucl_status scan_on_device(operation *op, const scan *job);

/* A minimum or maximum is the greatest of the keys in this order. */
static inline key_order scan_order(const scan *job)
{
    return job->kind == REDUCE_MIN ? ORDER_DESCENDING : ORDER_ASCENDING;
}

/* The scan of the chunks' totals, in place. */
static inline scan scan_of_totals(const scan *job, const gpucl_array *totals, int64_t chunk_count)
{
    return (scan){job->kind == REDUCE_SUM ? REDUCE_SUM : REDUCE_MAX,
                  totals,
                  totals,
                  job->outer,
                  chunk_count,
                  job->inner};
}

#endif
