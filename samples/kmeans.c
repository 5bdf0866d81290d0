/* Finds clusters by Lloyd's algorithm. A reduction with bins sums each cluster's points in one pass. */
#include "sample.h"

enum { POINTS = 100000, DIMENSIONS = 3, CLUSTERS = 5, ROUNDS = 10 };

static float points[POINTS][DIMENSIONS], centres[CLUSTERS][DIMENSIONS];

static void find_centres(gpucl_context *gpu)
{
    gpucl_kernel *assign, *average;
    check(gpucl_kernel_create(gpu, GPUCL_JS(
        function nearest(point, centres) {
            let best = 0, least = Infinity;
            for (let k = 0; k < centres.length; k++) {
                let distance = 0;
                for (let d = 0; d < point.length; d++) distance += (point[d] - centres[k][d]) ** 2;
                if (distance < least) { best = k; least = distance; }
            }
            return best;
        }
        function one() { return 1; }
        function (points, centres) {
            const point = points[this.thread.x];
            nearest(point, centres);
            one();
            return point;
        }
    ), &assign));
    check(gpucl_kernel_set_output(assign, GPUCL_EXTENT(POINTS)));
    check(gpucl_kernel_add_map(assign, "cluster", "nearest"));
    check(gpucl_kernel_add_map(assign, "count", "one"));
    check(gpucl_kernel_set_bins(assign, "cluster", CLUSTERS));
    check(gpucl_kernel_set_reduction(assign, "result", GPUCL_REDUCE_SUM));
    check(gpucl_kernel_set_reduction(assign, "count", GPUCL_REDUCE_SUM));

    check(gpucl_kernel_create(gpu, GPUCL_JS(function (centres, sums, counts) {
        const { x, y } = this.thread;
        return counts[y] > 0 ? sums[y][x] / counts[y] : centres[y][x];
    }), &average));
    check(gpucl_kernel_set_output(average, GPUCL_EXTENT(DIMENSIONS, CLUSTERS)));

    gpucl_array *data, *current, *sums, *counts;
    check(gpucl_array_upload(gpu, GPUCL_F32(points, POINTS, DIMENSIONS), &data));
    check(gpucl_array_upload(gpu, GPUCL_F32(points, CLUSTERS, DIMENSIONS), &current)); /* the first points */
    check(gpucl_array_create(gpu, GPUCL_FLOAT32, GPUCL_SHAPE(CLUSTERS, DIMENSIONS), &sums));
    check(gpucl_array_create(gpu, GPUCL_INT32, GPUCL_SHAPE(CLUSTERS), &counts));
    for (int round = 0; round < ROUNDS; round++) {
        check(gpucl_kernel_enqueue(assign, GPUCL_ARGS(GPUCL_ARRAY(data), GPUCL_ARRAY(current)),
                                   GPUCL_INTO(sums, counts)));
        check(gpucl_kernel_enqueue(average,
                                   GPUCL_ARGS(GPUCL_ARRAY(current), GPUCL_ARRAY(sums), GPUCL_ARRAY(counts)),
                                   GPUCL_INTO(current)));
    }
    check(gpucl_array_read(current, centres, sizeof centres));
}

int main(void)
{
    /* Point i lies in cube i % CLUSTERS. The cubes are far apart, so the answer is the mean of each. */
    double means[CLUSTERS][DIMENSIONS] = {{0}};
    uint64_t state = 1;
    for (int i = 0; i < POINTS; i++) {
        int cube = i % CLUSTERS;
        for (int d = 0; d < DIMENSIONS; d++) {
            points[i][d] = (float)(3 * (cube * (d + 1) % CLUSTERS) + next_uniform(&state));
            means[cube][d] += (double)points[i][d] * CLUSTERS / POINTS;
        }
    }

    gpucl_context *gpu = open_device();
    find_centres(gpu);
    gpucl_context_destroy(gpu);

    double error = 0;
    for (int k = 0; k < CLUSTERS; k++) {
        printf("centre %d: %7.4f %7.4f %7.4f\n", k, centres[k][0], centres[k][1], centres[k][2]);
        for (int d = 0; d < DIMENSIONS; d++)
            error = worst(error, centres[k][d], means[k][d]);
    }
    return verdict("largest error in a centre", error, 1e-4);
}
