/* Runs the random kernels on standard input, and prints a line for each: its seed, then "ok", "missed",
 * "limited" or what went wrong. Exits with 1 if any went wrong, and with 2 if it could not run them.
 *
 *   replay MODE [OPTION...] < CORPUS
 *
 *   --schedules best|one|all   which of a kernel's schedules to run; `one` goes by the seed (the default)
 *   --as cpu|gpu               schedule for that kind of device, whatever this one is
 *   --small                    claim few compute units and little cache, so that small kernels get the
 *                              schedules of large ones
 *   --skip N                   start after N kernels, as after one that crashed */
#include <getopt.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#ifdef _WIN32
#include <fcntl.h>
#endif

#include "runtime/testing.h"
#include "trial.h"

#ifdef _WIN32
#define alarm(seconds) (void)(seconds)
#endif

enum { SECONDS_FOR_A_KERNEL = 300 };

typedef struct replay {
    gpucl_context *context;
    const char *schedules;
    bool as_cpu, as_gpu, is_small;
    long skip;
} replay;

/* The stated limit on what a loop makes, changes and stores, which the generator does not foresee. */
static bool is_past_limit(const char *fault)
{
    return strstr(fault, "change it in place") || strstr(fault, "change them in place");
}

/* Returns false at the end of the corpus. */
static bool replay_next(replay *options, arena *arena, int *exit_status)
{
    if (setjmp(arena->escape) != 0) {
        fprintf(stderr, "replay: %s\n", arena->message ? arena->message : "out of memory");
        *exit_status = 2;
        return false;
    }
    const random_case *test = corpus_read(stdin, arena);
    if (!test || options->skip-- > 0)
        return test != NULL;

    /* The seed goes out first, so that a crash or a hang can be told from the output. */
    printf("%" PRId64 " ", test->seed);
    fflush(stdout);
    alarm(SECONDS_FOR_A_KERNEL);
    const char *fault = try_case(options->context, test, options->schedules, arena);
    alarm(0);
    puts(!fault ? "ok" : is_past_limit(fault) ? "limited" : fault);
    fflush(stdout);
    if (fault && fault != missed_aim && !is_past_limit(fault))
        *exit_status = 1;
    return true;
}

static void disguise_device(const replay *options)
{
    device_figures *figures = testing_device_figures(options->context);

    if (options->as_cpu) {
        figures->kind = DEVICE_CPU;
        figures->vector_bytes = 32;
    }
    if (options->as_gpu) {
        figures->kind = DEVICE_GPU;
        figures->family = FAMILY_NVIDIA;
        figures->vector_bytes = 4;
        figures->max_group_size = 1024;
        figures->local_bytes = 48 << 10;
        figures->matrix_units = MATRIX_UNITS_EMULATED;
        figures->quirks |= QUIRK_MISFUSES_MIN_MAX;
    }
    if (options->is_small) {
        figures->compute_units = 1;
        figures->cache_bytes = 32 << 10;
    }
}

static bool parse_options(int argc, char **argv, replay *options)
{
    static const struct option known[] = {{"schedules", required_argument, NULL, 'c'},
                                          {"as", required_argument, NULL, 'g'},
                                          {"small", no_argument, NULL, 's'},
                                          {"skip", required_argument, NULL, 'k'},
                                          {0}};

    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        switch (option) {
        case 'c': options->schedules = optarg; break;
        case 'g': *(strcmp(optarg, "gpu") == 0 ? &options->as_gpu : &options->as_cpu) = true; break;
        case 's': options->is_small = true; break;
        case 'k': options->skip = strtol(optarg, NULL, 10); break;
        default: return false;
        }
    }
    return optind == argc - 1;
}

int main(int argc, char **argv)
{
    replay options = {.schedules = "one"};
    gpucl_mode mode;
    int exit_status = 0;

#ifdef _WIN32
    _setmode(_fileno(stdin), _O_BINARY);
#endif
    if (!parse_options(argc, argv, &options)) {
        fputs("usage: replay MODE [--schedules best|one|all] [--as cpu|gpu] [--small] [--skip N] < CORPUS\n",
              stderr);
        return 2;
    }
    if (gpucl_mode_from_name(argv[optind], &mode) != GPUCL_OK ||
        gpucl_context_create_with(mode, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &options.context) !=
            GPUCL_OK) {
        fprintf(stderr, "replay: %s\n", gpucl_last_error());
        return 2;
    }
    disguise_device(&options);
    for (bool has_more = true; has_more;) {
        arena *arena = arena_create();

        exit_status = arena ? exit_status : 2;
        has_more = arena && replay_next(&options, arena, &exit_status);
        if (arena)
            arena_destroy(arena);
    }
    gpucl_context_destroy(options.context);
    return exit_status;
}
