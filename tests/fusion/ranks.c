/* Runs random pipelines on all ranks together, fused, and compares all that they give with one process's
 * unfused in the C loop, bit for bit.
 *
 *   mpirun fusion_ranks fallback|cpu|gpu|native FIRST COUNT [WORDS...]
 *
 * The seed also chooses how many axes are split, and whether interiors overlap the exchange. It fails too if
 * no group is described by one of the WORDS. */
#include <gpucl/mpi.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "fusion/program.h"
#include "runtime/context.h"

static void require(gpucl_status status)
{
    if (status != GPUCL_OK) {
        printf("cannot go on: %s\n", gpucl_last_error());
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
        abort();
    }
}

static gpucl_status note_line(const char *line, void *seen)
{
    if (!strstr(line, "warning: "))
        text_add(seen, "%s\n", line);
    return GPUCL_OK;
}

static void note_group(const char *description, const char *source, void *groups)
{
    (void)source;
    if (strncmp(description, "Alone", strlen("Alone")) != 0)
        text_add(groups, "%s", description);
}

static void note_output(text *seen, gpucl_mpi_context *cluster, gpucl_pipeline *pipeline, const char *key)
{
    gpucl_mpi_array *split = NULL;
    gpucl_array *whole = NULL;

    require(cluster ? gpucl_mpi_pipeline_output(cluster, pipeline, key, &split)
                    : gpucl_pipeline_output(pipeline, key, &whole));
    gpucl_type type = split ? gpucl_mpi_array_type(split) : gpucl_array_type(whole);
    size_t size = split ? gpucl_type_size(type) : gpucl_array_size(whole);
    for (size_t axis = 0; split && axis < gpucl_mpi_array_rank(split); axis++)
        size *= (size_t)gpucl_mpi_array_shape(split)[axis];

    char *bytes = ARENA_ARRAY(seen->arena, char, size);
    require(split ? gpucl_mpi_array_read(split, bytes, size) : gpucl_array_read(whole, bytes, size));
    clear_nans(type_element(type), bytes, size);
    text_add(seen, "%s: %016" PRIx64 "\n", key, hash_bytes(0, bytes, size));
}

/* The cluster may be NULL. */
static const char *run(const char *source, gpucl_context *context, gpucl_mpi_context *cluster, arena *arena)
{
    text seen = {.arena = arena};
    gpucl_pipeline *pipeline;

    require(gpucl_pipeline_create(context, source, "random.js", 1, &pipeline));
    require(gpucl_pipeline_set_math(pipeline, GPUCL_MATH_STRICT));
    require(gpucl_pipeline_set_log(pipeline, note_line, &seen));
    gpucl_status status = cluster ? gpucl_mpi_pipeline_run(cluster, pipeline, NULL, 0, NULL, NULL)
                                  : gpucl_pipeline_run(pipeline, NULL, 0);
    if (status != GPUCL_OK)
        text_add(&seen, "status %d: %s\n", status, gpucl_last_error());
    for (size_t i = 0; i < gpucl_pipeline_output_count(pipeline); i++)
        note_output(&seen, cluster, pipeline, gpucl_pipeline_output_key(pipeline, i));
    return text_string(&seen);
}

static gpucl_mpi_context *open_cluster(const char *role, uint64_t seed)
{
    bool is_c_loop = strcmp(role, "fallback") == 0;
    gpucl_mpi_context *cluster;

    setenv("GPUCL_SPLIT", (const char *[]){"1", "2", "3", "2", "0"}[seed % 5], true);
    setenv("GPUCL_OVERLAP", seed % 3 ? "0" : "1", true);
    require(gpucl_mpi_context_create_with(MPI_COMM_WORLD, is_c_loop ? GPUCL_MODE_FALLBACK : GPUCL_MODE_AUTO,
                                          GPUCL_ANY_DEVICE, 0, is_c_loop ? 0 : GPUCL_REQUIRE_OPENCL,
                                          &cluster));
    take_role(gpucl_mpi_context_local(cluster), role, seed);
    return cluster;
}

typedef struct tally {
    int differing, failing, refused;
    bool *is_hit;
} tally;

static void check_program(char **arguments, uint64_t seed, tally *tally, arena *arena)
{
    gpucl_context *plain;
    int rank;

    if (setjmp(arena->escape))
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    program program = generate_program(arena, seed);
    const char *source = write_pipeline(&program);
    text groups = {.arena = arena};
    gpucl_mpi_context *cluster = open_cluster(arguments[1], seed);

    require(gpucl_context_explain_fusion(gpucl_mpi_context_local(cluster), note_group, &groups));
    const char *got = run(source, gpucl_mpi_context_local(cluster), cluster, arena);
    gpucl_mpi_context_destroy(cluster);
    for (int i = 4; arguments[i]; i++)
        tally->is_hit[i] |= strstr(text_string(&groups), arguments[i]) != NULL;

    /* All ranks get the same, so they take turns to judge it. */
    int rank_count;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    if (seed / 2 % (uint64_t)rank_count != (uint64_t)rank)
        return;
    require(gpucl_context_create(GPUCL_MODE_FALLBACK, &plain));
    plain->fusing = FUSING_NOTHING;
    const char *expected = run(source, plain, NULL, arena);
    gpucl_context_destroy(plain);

    tally->failing += strstr(expected, "status 3") != NULL;
    tally->refused += strstr(expected, "status") && !strstr(expected, "status 3");
    if (strcmp(expected, got) != 0) {
        printf("FAIL seed %" PRIu64 "\n%s%sone process:\n%sranks:\n%s\n", seed, source, text_string(&groups),
               expected, got);
        tally->differing++;
    }
}

int main(int argc, char **argv)
{
    int thread_level, rank;

    if (argc < 4) {
        printf("usage: mpirun fusion_ranks fallback|cpu|gpu|native FIRST COUNT [WORDS...]\n");
        return EXIT_FAILURE;
    }
    uint64_t first = strtoull(argv[2], NULL, 10), count = strtoull(argv[3], NULL, 10);
    tally tally = {.is_hit = calloc((size_t)argc, sizeof(bool))};

    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &thread_level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    require(tally.is_hit ? GPUCL_OK : GPUCL_ERROR_MEMORY);
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    for (uint64_t seed = first; seed < first + count; seed++) {
        arena *arena = arena_create();

        require(arena ? GPUCL_OK : GPUCL_ERROR_MEMORY);
        check_program(argv, seed, &tally, arena);
        arena_destroy(arena);
    }
    int counts[] = {tally.differing, tally.failing, tally.refused}, missing = 0;
    MPI_Allreduce(MPI_IN_PLACE, counts, 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0)
        printf("%d of %s programs differ; %d fail in a cell; %d are refused\n", counts[0], argv[3], counts[1],
               counts[2]);
    for (int i = 4; i < argc && rank == 0; i++) {
        if (!tally.is_hit[i])
            printf("FAIL no group is described by '%s'\n", argv[i]);
        missing += !tally.is_hit[i];
    }
    free(tally.is_hit);
    MPI_Finalize();
    return counts[0] + counts[2] + missing > 0;
}
