/* Forces each example's schedules and compares their outputs with the plain schedule's, exactly.
 * It needs no Criterion, so that it also runs on a bare GPU node.
 *
 *   schedules cpu|gpu|native|TARGET [brief|all] [NAME]
 *
 * `cpu` and `gpu` give the device the figures of a small one of that kind, and a target's name those of its
 * family. Without `all`, a kind of schedule that an earlier example has passed is tried again only if it is
 * the first choice. `brief` takes only the first example of each kind, and only the schedule that it was
 * written for. */
#include <ctype.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check/trial.h"
#include "runtime/testing.h"

enum { MAX_SEEN = 1024, KIND_SIZE = 512, RUBBISH = 230 };

typedef struct tally {
    const char *role;
    bool is_brief, tries_all;
    char *seen[MAX_SEEN];
    size_t seen_count;
    int passed, failed;
} tally;

static void need(bool condition)
{
    if (!condition) {
        (void)fprintf(stderr, "cannot go on: %s\n", gpucl_last_error());
        exit(EXIT_FAILURE);
    }
}

static void record(tally *tally, const example *example, bool passed, const char *what, const char *detail)
{
    *(passed ? &tally->passed : &tally->failed) += 1;
    if (!passed)
        printf("FAIL %s: %s\n%s\n", example->name, what, detail);
}

static bool is_new(tally *tally, const char *schedule)
{
    for (size_t i = 0; i < tally->seen_count; i++)
        if (strcmp(tally->seen[i], schedule) == 0)
            return false;
    need(tally->seen_count < MAX_SEEN && (tally->seen[tally->seen_count++] = strdup(schedule)));
    return true;
}

/* Schedules are of one kind if only their figures and their reasons differ. */
static bool is_new_kind(tally *tally, const char *schedule)
{
    char kind[KIND_SIZE];
    size_t length = 0;

    for (const char *at = schedule; *at && *at != '\n' && length + 1 < sizeof kind; at++)
        if (!isdigit((unsigned char)*at))
            kind[length++] = *at;
    kind[length] = '\0';
    return is_new(tally, kind);
}

static void compare(tally *tally, trial *trial, const char *schedule, const outcome *plain)
{
    outcome got = trial_run(trial);
    const char *fault = compare_outcomes(trial->arena, &got, plain, (tolerance){0}).description;

    record(tally, trial->example, !fault, schedule, fault);
}

static const char *wanted_words(const tally *tally, const example *example)
{
    if (strcmp(tally->role, "native") == 0)
        return NULL;
    return strcmp(tally->role, "cpu") == 0 ? example->on_cpu : example->on_gpu;
}

/* The kinds are those with bins, a scatter, a search or another reduction, and one for each wanted
 * description. */
static bool is_first_of_its_kind(tally *tally, const example *example)
{
    const char *kind = example->bins                               ? "bins"
                       : example->grid[0]                          ? "scatter"
                       : example->reduction >= GPUCL_REDUCE_ARGMIN ? "search"
                       : example->reduction                        ? "reduction"
                                                                   : wanted_words(tally, example);

    return kind && is_new(tally, kind);
}

static void check_schedules(tally *tally, trial *trial)
{
    const example *example = trial->example;
    const char *wanted = wanted_words(tally, example);

    trial_choose(trial, PLAIN_CANDIDATE);
    int last = trial_candidate_count(trial) - 1;
    outcome plain = trial_run(trial);

    record(tally, example, plain.status == (example->fails ? GPUCL_ERROR_RUN : GPUCL_OK) && last > 0,
           "the plain schedule ended wrongly, or is the only one", plain.message);
    for (int candidate = 0; candidate < last; candidate++) {
        const char *schedule = trial_choose(trial, candidate);
        bool is_wanted = wanted && strstr(schedule, wanted);
        bool is_tried = tally->is_brief ? is_wanted || (candidate == 0 && !wanted)
                                        : is_new_kind(tally, schedule) || is_wanted || candidate == 0;
        if (is_tried || tally->tries_all)
            compare(tally, trial, schedule, &plain);
        wanted = is_wanted ? NULL : wanted;
    }
    /* The examples were written for NVIDIA's family, and another may have no use for their schedule. */
    if (wanted && !target_named(tally->role))
        record(tally, example, false, "no candidate is described as", wanted);
}

static void check_example(tally *tally, gpucl_context *context, const example *example)
{
    arena *arena = arena_create();

    need(arena);
    if (setjmp(arena->escape))
        need(false);
    trial trial = trial_begin(arena, context, example);
    check_schedules(tally, &trial);
    trial_end(&trial);
    arena_destroy(arena);
}

static void disguise(gpucl_context *context, const char *role)
{
    device_figures *device = testing_device_figures(context);

    if (strcmp(role, "cpu") == 0) {
        device->kind = DEVICE_CPU;
        device->vector_bytes = 32;
        shrink_figures(device);
    } else if (strcmp(role, "native") != 0) {
        need(testing_imitate(context, strcmp(role, "gpu") == 0 ? "nvidia" : role));
    }
}

int main(int argc, char **argv)
{
    tally tally = {.role = argc > 1 ? argv[1] : "native",
                   .is_brief = argc > 2 && strcmp(argv[2], "brief") == 0,
                   .tries_all = argc > 2 && strcmp(argv[2], "all") == 0};
    int name_index = tally.is_brief || tally.tries_all ? 3 : 2;
    const char *only = argc > name_index ? argv[name_index] : "";
    gpucl_context *context;

    /* New scratch memory then holds rubbish, as reused memory does. */
    (void)mallopt(M_PERTURB, RUBBISH);
    need(gpucl_context_create_with(GPUCL_MODE_AUTO, GPUCL_ANY_DEVICE, 0, GPUCL_REQUIRE_OPENCL, &context) ==
         GPUCL_OK);
    disguise(context, tally.role);
    const char *device = gpucl_device_name(gpucl_context_device(context));
    printf("on %s\n", device);
    for (size_t i = 0; i < example_count; i++) {
        if (!strstr(examples[i].name, only) || (examples[i].is_large && strstr(device, "Oclgrind")))
            continue;
        if (!tally.is_brief || is_first_of_its_kind(&tally, &examples[i]))
            check_example(&tally, context, &examples[i]);
        (void)fflush(stdout);
    }
    gpucl_context_destroy(context);
    while (tally.seen_count)
        free(tally.seen[--tally.seen_count]);
    printf("%d passed, %d failed\n", tally.passed, tally.failed);
    return tally.failed || !tally.passed;
}
