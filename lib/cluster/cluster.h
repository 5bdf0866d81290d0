/* What lib/mpi calls to split a context's work among ranks. These are exported for it alone, and may change
 * in any release.
 *
 * A split array is a gpucl_array with the whole's shape, of which each rank holds a block. The public API
 * gives its type and shape, makes views of it and releases it, and refuses to touch its elements. An ordinary
 * array serves wherever a split one does, if every rank has the same.
 *
 * Calls are collective unless they say otherwise. A rank that gets a failure from one must go straight to
 * gpucl_cluster_settle(), which gives all ranks the one that caused it. */
#ifndef GPUCL_CLUSTER_CLUSTER_H
#define GPUCL_CLUSTER_CLUSTER_H

#include <gpucl/gpucl.h>

#include "cluster/transport.h"

typedef struct cluster cluster;

/* A context has one cluster at most, and is destroyed just after that is closed. Closing is not collective.
 */
GPUCL_API gpucl_status gpucl_cluster_open(gpucl_context *context, transport *transport, cluster **out);
GPUCL_API void gpucl_cluster_close(cluster *cluster);

/* Waits for the device and for all ranks. Gives the first failure on any: a cell's, or else a `status`, whose
 * message is the last error. */
GPUCL_API gpucl_status gpucl_cluster_settle(cluster *cluster, gpucl_status status);

/* Of elements that this rank has sent for kernels on others to read. Not collective. */
GPUCL_API int64_t gpucl_cluster_bytes_sent(const cluster *cluster);

/* An array of zeros, cut into `parts` along its first three axes. Their product is the number of ranks, and
 * ranks take the blocks in row-major order. NULL splits it as a pipeline would. One of rank 0 is not split.
 */
GPUCL_API gpucl_status gpucl_cluster_create_array(cluster *cluster, gpucl_type type, const int64_t *shape,
                                                  size_t rank, const int64_t parts[3], gpucl_array **out);

/* The same, split as a pipeline splits a kernel's output. Its first `cell_rank` axes are the cells', and a
 * reduced or scatter output has none. */
GPUCL_API gpucl_status gpucl_cluster_create_output(cluster *cluster, gpucl_type type, const int64_t *shape,
                                                   size_t rank, size_t cell_rank, gpucl_array **out);

/* This rank's block along each axis. It is all of an ordinary array. Not collective. */
GPUCL_API void gpucl_cluster_block(const gpucl_array *array, int64_t first[GPUCL_MAX_RANK],
                                   int64_t count[GPUCL_MAX_RANK]);

/* An ordinary view of that block, which may have gaps. Release it before the next collective call. All ranks
 * must agree on `is_written`, which makes them forget the copies that they hold of each other's elements. */
GPUCL_API gpucl_status gpucl_cluster_view_block(gpucl_array *array, bool is_written, gpucl_array **view);

/* Reads all of an array, or of a view of one, to rank `root`, or to every rank if that is negative. */
GPUCL_API gpucl_status gpucl_cluster_read(cluster *cluster, const gpucl_array *array, int root, void *out);

typedef struct enqueue_outcome {
    bool has_written; /* the outputs may have changed, on this rank */
    bool is_checked;  /* all ranks know that no work so far has failed */
    int64_t turn;     /* a verdict with an earlier one is the failure of earlier work */
} enqueue_outcome;

/* As gpucl_kernel_enqueue(), with each rank computing its block. If the ranks have run such a call before,
 * and it has no reduced output, it waits only for the elements that it reads, and leaves any failure on the
 * device to the next settling. */
GPUCL_API gpucl_status gpucl_cluster_enqueue(cluster *cluster, gpucl_kernel *kernel,
                                             const gpucl_value *arguments, size_t argument_count,
                                             gpucl_array *const *outputs, size_t output_count,
                                             enqueue_outcome *out);

/* As gpucl_pipeline_run(), and it settles. Arguments and constants may be split arrays. The outputs, and what
 * the save callback is given, may be either kind, and are not views. */
GPUCL_API gpucl_status gpucl_cluster_run_pipeline(cluster *cluster, gpucl_pipeline *pipeline,
                                                  const gpucl_value *arguments, size_t argument_count);

#endif
