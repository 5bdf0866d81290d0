/* Times one rank's part of a pipeline that takes two float32 grids and a number of steps, for
 * bench/efficiency. It prints JSON. Times and counts are of one step; those of kernels need GPUCL_PROFILE=1.
 */
#include <err.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "os/clock.h"
#include "runtime/statistics/accounts.h"
#include "stand_in.h"

enum { MODE = 1, TEXT, RANKS, EDGES, STEPS, ROUNDS, LATENCY, BANDWIDTH, SHAPE };
enum { GRIDS = 2, MOST_REPEATED_ROUNDS = 20 };

typedef struct run {
    gpucl_context *context;
    stand_in others;
    cluster *cluster;
    gpucl_pipeline *pipeline;
    gpucl_value arguments[GRIDS + 1];
    region block;
    float *cells; /* the host's room for the block */
} run;

/* Of the work so far. */
typedef struct tally {
    double seconds, kernel_seconds, network_seconds, exchanges;
} tally;

static void check(gpucl_status status)
{
    if (status != GPUCL_OK)
        errx(EXIT_FAILURE, "%s", gpucl_last_error());
}

static size_t block_bytes(const run *run)
{
    return (size_t)region_cells(&run->block) * sizeof(float);
}

/* From 0.02 to 0.1, which keeps a wave stable. */
static float noise(int64_t index)
{
    uint32_t mixed = (uint32_t)index * 2654435761U;

    return 0.02F + 0.08F * (float)((mixed ^ mixed >> 15) * 2246822519U) / 0x1p32F;
}

static gpucl_value make_grid(const run *run, const int64_t *shape, int axis_count, int seed)
{
    gpucl_array *grid, *block;

    for (int64_t i = 0; i < region_cells(&run->block); i++)
        run->cells[i] = noise(GRIDS * i + seed);
    check(gpucl_cluster_create_array(run->cluster, GPUCL_FLOAT32, shape, (size_t)axis_count, NULL, &grid));
    check(gpucl_cluster_view_block(grid, true, &block));
    check(gpucl_array_write(block, run->cells, block_bytes(run)));
    gpucl_array_release(block);
    return gpucl_device_array(grid);
}

/* The weights make a misplaced cell count. */
static double weigh_result(const run *run)
{
    gpucl_array *result, *block;
    double sum = 0;

    check(gpucl_pipeline_output(run->pipeline, NULL, &result));
    check(gpucl_cluster_view_block(result, false, &block));
    check(gpucl_array_read(block, run->cells, block_bytes(run)));
    gpucl_array_release(block);
    gpucl_array_release(result);
    for (int64_t i = 0; i < region_cells(&run->block); i++)
        sum += (double)run->cells[i] * (double)noise(~i);
    return sum;
}

static tally take_tally(const run *run)
{
    double kernel_seconds = gpucl_context_statistic(run->context, GPUCL_DEVICE_SECONDS) -
                            open_account(run->context, "exchange")[GPUCL_DEVICE_SECONDS];

    return (tally){monotonic_seconds(), kernel_seconds, run->others.network_seconds,
                   (double)run->others.exchanges};
}

static tally time_run(const run *run)
{
    tally before = take_tally(run);

    check(gpucl_cluster_run_pipeline(run->cluster, run->pipeline, run->arguments, GRIDS + 1));
    tally after = take_tally(run);
    return (tally){after.seconds - before.seconds, after.kernel_seconds - before.kernel_seconds,
                   after.network_seconds - before.network_seconds, after.exchanges - before.exchanges};
}

/* A program is fused further as it goes on, so a round that builds anything is run again. */
static tally best_run(const run *run, const char *rounds)
{
    tally best = {.seconds = INFINITY};
    int repeats = 0;

    for (long left = strtol(rounds, NULL, 10); left > 0;) {
        double translations = gpucl_context_statistic(run->context, GPUCL_TRANSLATIONS);
        tally round = time_run(run);

        if (gpucl_context_statistic(run->context, GPUCL_TRANSLATIONS) == translations) {
            best = round.seconds < best.seconds ? round : best;
            left--;
        } else if (++repeats > MOST_REPEATED_ROUNDS) {
            errx(EXIT_FAILURE, "the program is translated again in every round");
        }
    }
    return best;
}

static void open_run(run *run, char **words, int axis_count)
{
    int64_t shape[WINDOW_AXES];
    gpucl_mode mode;

    for (int axis = 0; axis < axis_count; axis++)
        shape[axis] = strtoll(words[SHAPE + axis], NULL, 10);
    check(gpucl_mode_from_name(words[MODE], &mode));
    splitter splitter = {.rank_count = (int)strtol(words[RANKS], NULL, 10),
                         .has_gpus = mode == GPUCL_MODE_GPU};
    run->others = stand_in_create(splitter, (int)strtol(words[EDGES], NULL, 10), shape, axis_count,
                                  1e-6 * strtod(words[LATENCY], NULL), 1e9 * strtod(words[BANDWIDTH], NULL));
    run->block = split_block(&run->others.split, &run->others.whole, run->others.transport.rank);
    if (!(run->cells = malloc(block_bytes(run))))
        errx(EXIT_FAILURE, "there is no memory for the block");
    check(gpucl_context_create_with(mode, GPUCL_ANY_DEVICE, 0, 0, &run->context));
    check(gpucl_cluster_open(run->context, &run->others.transport, &run->cluster));
    check(gpucl_pipeline_create(run->context, words[TEXT], "stencil", 1, &run->pipeline));
    for (int i = 0; i < GRIDS; i++)
        run->arguments[i] = make_grid(run, shape, axis_count, i);
    run->arguments[GRIDS] = gpucl_number(strtod(words[STEPS], NULL));
}

int main(int argc, char **argv)
{
    const int axis_count = argc - SHAPE;
    run run;

    if (axis_count < 1 || axis_count > WINDOW_AXES)
        errx(EXIT_FAILURE, "usage: lone-rank MODE TEXT RANKS EDGES STEPS ROUNDS MICROSECONDS "
                           "GIGABYTES_A_SECOND LENGTH...");
    open_run(&run, argv, axis_count);
    run.others.echoes = true;
    time_run(&run);
    double weight = weigh_result(&run), steps = strtod(argv[STEPS], NULL);

    run.others.echoes = false;
    tally best = best_run(&run, argv[ROUNDS]);
    run.others.is_instant = true;
    tally instant = best_run(&run, argv[ROUNDS]);

    printf("{\"block\": [");
    for (int axis = 0; axis < axis_count; axis++)
        printf("%s%lld", axis ? ", " : "", (long long)run.block.axes[axis].count);
    printf("], \"weight\": %.17g, \"seconds\": %g, \"kernel_seconds\": %g, \"network_seconds\": %g, "
           "\"seconds_without_network\": %g, \"exchanges\": %g}\n",
           weight, best.seconds / steps, instant.kernel_seconds / steps, best.network_seconds / steps,
           instant.seconds / steps, best.exchanges / steps);

    gpucl_cluster_close(run.cluster);
    gpucl_context_destroy(run.context);
    free(run.cells);
    return EXIT_SUCCESS;
}
