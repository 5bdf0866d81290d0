/* Forces each example's schedules and compares their outputs with the plain schedule's, byte for byte.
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

#include "base/element.h"
#include "runtime/testing.h"
#include "schedules/examples.h"

enum { MAX_OUTPUTS = 2, MAX_SEEN = 1024, MESSAGE_SIZE = 512, RUBBISH = 230 };

typedef struct outcome {
    gpucl_status status;
    char message[MESSAGE_SIZE];
    unsigned char *bytes;
    size_t size;
} outcome;

typedef struct trial {
    const example *example;
    gpucl_kernel *kernel;
    gpucl_array *arrays[MAX_EXAMPLE_ARGUMENTS];
    gpucl_value arguments[MAX_EXAMPLE_ARGUMENTS];
    size_t argument_count;
} trial;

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

static void fill(gpucl_array *array, uint32_t seed)
{
    void *data;
    gpucl_type type = gpucl_array_type(array);

    need(gpucl_array_map(array, &data) == GPUCL_OK);
    for (size_t i = 0; i < gpucl_array_size(array) / gpucl_type_size(type); i++) {
        seed = seed * 1664525 + 1013904223;
        uint8_t value = (uint8_t)(seed >> 29);
        switch (type) {
        case GPUCL_FLOAT32: ((float *)data)[i] = value; break;
        case GPUCL_FLOAT64: ((double *)data)[i] = value; break;
        case GPUCL_FLOAT16: ((uint16_t *)data)[i] = half_from_double(value); break;
        case GPUCL_INT32: ((int32_t *)data)[i] = value; break;
        default: memset((char *)data + i * gpucl_type_size(type), value, gpucl_type_size(type));
        }
    }
    need(gpucl_array_unmap(array) == GPUCL_OK);
}

static trial set_up(gpucl_context *context, const example *example)
{
    trial result = {.example = example};

    need(gpucl_kernel_create(context, example->source, example->name, 1, &result.kernel) == GPUCL_OK);
    testing_verify_ir(result.kernel);
    need(gpucl_kernel_set_output(result.kernel, example->extent, rank_of(example->extent)) == GPUCL_OK);
    need(gpucl_kernel_set_bounds(result.kernel, example->bounds) == GPUCL_OK);
    need(gpucl_kernel_set_math(result.kernel, example->math) == GPUCL_OK);
    need(gpucl_kernel_set_reduction(result.kernel, NULL, example->reduction) == GPUCL_OK);
    need(!example->grid[0] ||
         gpucl_kernel_add_scatter(result.kernel, "grid", example->grid, rank_of(example->grid)) == GPUCL_OK);
    need(example->type == GPUCL_FLOAT32 ||
         gpucl_kernel_set_type(result.kernel, example->grid[0] ? "grid" : NULL, example->type) == GPUCL_OK);
    need(!example->map || gpucl_kernel_add_map(result.kernel, NULL, example->map) == GPUCL_OK);
    need(!example->bins || (gpucl_kernel_add_map(result.kernel, "bin", "bin") == GPUCL_OK &&
                            gpucl_kernel_set_bins(result.kernel, "bin", example->bins) == GPUCL_OK));
    for (size_t i = 0; i < MAX_EXAMPLE_ARGUMENTS && example->arguments[i].shape[0]; i++) {
        const example_array *wanted = &example->arguments[i];
        need(gpucl_array_create(context, wanted->type, wanted->shape, rank_of(wanted->shape),
                                &result.arrays[i]) == GPUCL_OK);
        fill(result.arrays[i], (uint32_t)i + 1);
        result.arguments[result.argument_count++] = gpucl_device_array(result.arrays[i]);
    }
    return result;
}

static gpucl_plan *plan_of(const trial *trial, int candidate)
{
    gpucl_plan *made;

    testing_force_candidate(trial->kernel, candidate);
    need(gpucl_kernel_plan(trial->kernel, NULL, trial->arguments, trial->argument_count, &made) == GPUCL_OK);
    return made;
}

/* Outputs start with different rubbish each time, so that a cell left unwritten shows. */
static gpucl_array *create_output(const trial *trial, const gpucl_plan *plan, size_t index, int candidate)
{
    gpucl_array *array;
    gpucl_type type;
    int64_t shape[GPUCL_MAX_RANK];
    size_t rank;

    if (index == 0 && trial->example->is_in_place) {
        fill(trial->arrays[0], 1);
        return trial->arrays[0];
    }
    need(gpucl_plan_output(plan, index, &type, shape, &rank) == GPUCL_OK);
    need(gpucl_array_create(gpucl_kernel_context(trial->kernel), type, shape, rank, &array) == GPUCL_OK);
    fill(array, (uint32_t)candidate << 28);
    return array;
}

static outcome run(const trial *trial, const gpucl_plan *plan, int candidate)
{
    size_t count = gpucl_kernel_output_count(trial->kernel);
    gpucl_array *outputs[MAX_OUTPUTS];
    outcome result = {0};

    for (size_t i = 0; i < count; i++)
        outputs[i] = create_output(trial, plan, i, candidate);
    result.status =
        gpucl_kernel_enqueue(trial->kernel, trial->arguments, trial->argument_count, outputs, count);
    if (result.status == GPUCL_OK)
        result.status = gpucl_context_wait(gpucl_kernel_context(trial->kernel));
    if (result.status != GPUCL_OK)
        (void)snprintf(result.message, sizeof result.message, "%.*s", (int)strcspn(gpucl_last_error(), "\n"),
                       gpucl_last_error());

    for (size_t i = 0; i < count; i++) {
        size_t size = result.status == GPUCL_OK ? gpucl_array_size(outputs[i]) : 0;
        unsigned char *grown = realloc(result.bytes, result.size + size + 1);
        need(grown && (!size || gpucl_array_read(outputs[i], grown + result.size, size) == GPUCL_OK));
        result.bytes = grown;
        result.size += size;
        if (outputs[i] != trial->arrays[0])
            gpucl_array_release(outputs[i]);
    }
    return result;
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
    char kind[MESSAGE_SIZE];
    size_t length = 0;

    for (const char *at = schedule; *at && *at != '\n' && length + 1 < sizeof kind; at++)
        if (!isdigit((unsigned char)*at))
            kind[length++] = *at;
    kind[length] = '\0';
    return is_new(tally, kind);
}

static void compare(tally *tally, const trial *trial, const gpucl_plan *plan, int candidate,
                    const outcome *plain)
{
    outcome got = run(trial, plan, candidate);
    bool agrees = got.status == plain->status && strcmp(got.message, plain->message) == 0 &&
                  got.size == plain->size && (!got.size || memcmp(got.bytes, plain->bytes, got.size) == 0);

    record(tally, trial->example, agrees, gpucl_plan_schedule(plan), got.message);
    free(got.bytes);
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

static void check_example(tally *tally, gpucl_context *context, const example *example)
{
    const char *wanted = wanted_words(tally, example);
    trial trial = set_up(context, example);
    gpucl_plan *plan = plan_of(&trial, INT32_MAX);
    int last = (int)plan_behind(plan)->candidate_count - 1;
    outcome plain = run(&trial, plan, last);

    gpucl_plan_release(plan);
    record(tally, example, plain.status == (example->fails ? GPUCL_ERROR_RUN : GPUCL_OK) && last > 0,
           "the plain schedule ended wrongly, or is the only one", plain.message);
    for (int candidate = 0; candidate < last; candidate++) {
        plan = plan_of(&trial, candidate);
        bool is_wanted = wanted && strstr(gpucl_plan_schedule(plan), wanted);
        bool is_tried = tally->is_brief
                            ? is_wanted || (candidate == 0 && !wanted)
                            : is_new_kind(tally, gpucl_plan_schedule(plan)) || is_wanted || candidate == 0;
        if (is_tried || tally->tries_all)
            compare(tally, &trial, plan, candidate, &plain);
        wanted = is_wanted ? NULL : wanted;
        gpucl_plan_release(plan);
    }
    /* The examples were written for NVIDIA's family, and another may have no use for their schedule. */
    if (wanted && !target_named(tally->role))
        record(tally, example, false, "no candidate is described as", wanted);
    free(plain.bytes);
    gpucl_kernel_release(trial.kernel);
    for (size_t i = 0; i < trial.argument_count; i++)
        gpucl_array_release(trial.arrays[i]);
}

static void disguise(gpucl_context *context, const char *role)
{
    device_figures *device = testing_device_figures(context);

    if (strcmp(role, "cpu") == 0) {
        device->kind = DEVICE_CPU;
        device->compute_units = 2;
        device->vector_bytes = 32;
        device->cache_bytes = 4096;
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
