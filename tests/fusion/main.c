/* Runs random programs fused, and compares all that they can see with the same unfused in the C loop, bit for
 * bit. It needs no Criterion, so that it also runs on a bare GPU node.
 *
 *   fusion [--parts] fallback|cpu|gpu|native|TARGET FIRST COUNT [WORDS...]
 *
 * `cpu` and `gpu` give an OpenCL device the figures of a small one of that kind. The seed chooses which form
 * is forced. It fails too if no group is described by one of the WORDS. With --parts, launches are also
 * repeated in parts, as on a cluster. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "fusion/program.h"
#include "runtime/testing.h"

enum { RUBBISH = 230 };

static const char *const transforms[] = {"Fused",           "times over",      "tiles;",   "a core's cache",
                                         "in local memory", "registers",       "in place", "staggered",
                                         "to a total",      "through a relay", "given up"};
enum { TRANSFORM_COUNT = sizeof transforms / sizeof *transforms };

typedef struct tally {
    const char *role;
    int hits[TRANSFORM_COUNT], failed, failing_programs;
    bool checks_parts;
    parts_tally parts;
    text groups; /* of the latest program */
} tally;

static void note_group(const char *description, const char *source, void *user_data)
{
    tally *tally = user_data;

    if (strncmp(description, "Alone", strlen("Alone")) != 0)
        text_add(&tally->groups, "%s", description);
    if (source && strstr(source, "relay") && strstr(source, "CLK_GLOBAL_MEM_FENCE"))
        text_add(&tally->groups, "  overwrites through a relay\n");
}

static gpucl_context *open_context(gpucl_mode mode, int flags)
{
    gpucl_context *context;

    if (gpucl_context_create_with(mode, GPUCL_ANY_DEVICE, 0, flags, &context) != GPUCL_OK) {
        printf("cannot go on: %s\n", gpucl_last_error());
        exit(EXIT_FAILURE);
    }
    return context;
}

static gpucl_context *open_fused(tally *tally, uint64_t seed)
{
    bool is_c_loop = strcmp(tally->role, "fallback") == 0;
    gpucl_context *context = is_c_loop ? open_context(GPUCL_MODE_FALLBACK, GPUCL_FUSE)
                                       : open_context(GPUCL_MODE_AUTO, GPUCL_FUSE | GPUCL_REQUIRE_OPENCL);

    take_role(context, tally->role, seed);
    (void)gpucl_context_explain_fusion(context, note_group, tally);
    return context;
}

static void check_program(tally *tally, uint64_t seed, arena *arena)
{
    if (setjmp(arena->escape))
        exit(EXIT_FAILURE);
    program program = generate_program(arena, seed);
    gpucl_context *plain = open_context(GPUCL_MODE_FALLBACK, 0), *fused = open_fused(tally, seed);

    tally->groups = (text){.arena = arena};
    const char *expected = perform(&program, plain);
    tally->parts.differences = 0;
    check_parts_of(tally->checks_parts ? &program : NULL, &tally->parts);
    const char *got = perform(&program, fused);
    check_parts_of(NULL, NULL);
    if (strcmp(expected, got) != 0 || tally->parts.differences ||
        gpucl_context_statistic(fused, GPUCL_BUILD_FAILURES) > 0) {
        printf("FAIL seed %llu\n%s%sunfused:\n%sfused:\n%s\n", (unsigned long long)seed,
               describe_program(&program), text_string(&tally->groups), expected, got);
        tally->failed++;
    }
    tally->failing_programs += strstr(expected, "status") != NULL;
    for (int i = 0; i < TRANSFORM_COUNT; i++)
        tally->hits[i] += strstr(text_string(&tally->groups), transforms[i]) != NULL;
    gpucl_context_destroy(fused);
    gpucl_context_destroy(plain);
}

static bool was_hit(const tally *tally, const char *words)
{
    for (int i = 0; i < TRANSFORM_COUNT; i++)
        if (strstr(transforms[i], words) && tally->hits[i])
            return true;
    printf("FAIL no group is described by '%s'\n", words);
    return false;
}

int main(int argc, char **argv)
{
    bool checks_parts = argc > 1 && strcmp(argv[1], "--parts") == 0;

    argc -= checks_parts;
    argv += checks_parts;
    if (argc < 4) {
        printf("usage: fusion [--parts] fallback|cpu|gpu|native FIRST COUNT [WORDS...]\n");
        return EXIT_FAILURE;
    }
    tally tally = {.role = argv[1], .checks_parts = checks_parts};
    uint64_t first = strtoull(argv[2], NULL, 10), count = strtoull(argv[3], NULL, 10);

    (void)setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
#ifdef __GLIBC__
    /* New scratch memory then holds rubbish, as reused memory does. */
    (void)mallopt(M_PERTURB, RUBBISH);
#endif
    for (uint64_t seed = first; seed < first + count; seed++) {
        arena *arena = arena_create();

        if (!arena)
            return EXIT_FAILURE;
        check_program(&tally, seed, arena);
        arena_destroy(arena);
    }
    printf("%d of %s programs differ; %d meet an error", tally.failed, argv[3], tally.failing_programs);
    for (int i = 0; i < TRANSFORM_COUNT; i++)
        printf("; %s %d", transforms[i], tally.hits[i]);
    const int *parts = tally.parts.parts;
    if (checks_parts)
        printf("; parts alone %d, in cells %d, in rings %d, in registers %d", parts[FUSION_NONE],
               parts[FUSION_CELLS], parts[FUSION_RINGS], parts[FUSION_REGISTERS]);
    printf("\n");
    tally.failed += checks_parts && parts[FUSION_CELLS] + parts[FUSION_RINGS] + parts[FUSION_REGISTERS] == 0;
    for (int i = 4; i < argc; i++)
        tally.failed += !was_hit(&tally, argv[i]);
    return tally.failed > 0;
}
