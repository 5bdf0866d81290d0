/* Runs one case on a device and in the C loop, and judges it. A case that does not pass unwinds its arena:
 * with ARENA_UNSUPPORTED if it is skipped. */
#include <inttypes.h>
#include <string.h>

#include "base/error.h"
#include "check/cases.h"
#include "runtime/context.h"
#include "runtime/testing.h"

/* Where a device does not round them correctly, OpenCL allows this for division and roots. */
enum { DIVISION_ULPS = 3 };

typedef struct checker {
    arena *arena;
    gpucl_context *context, *reference;
    const device_figures *device;
    gpucl_log_callback *log;
    void *log_data;
    trial trial; /* on the device */
    outcome expected;
    text groups;
    bool is_reached;
} checker;

#define SKIP(checker, ...) arena_fail((checker)->arena, ARENA_UNSUPPORTED, __VA_ARGS__)
#define FAULT(checker, ...) arena_fail((checker)->arena, ARENA_INTERNAL, __VA_ARGS__)

static void say(const checker *checker, const char *label, const char *words, size_t length)
{
    if (checker->log &&
        checker->log(arena_format(checker->arena, "%s: %.*s", label, (int)length, words), checker->log_data))
        FAULT(checker, "%s", gpucl_last_error());
}

/* An indented line gives reasons and estimates. */
static void say_headlines(const checker *checker, const char *label, const char *lines)
{
    for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
        length = strcspn(lines, "\n");
        if (*lines != ' ')
            say(checker, label, lines, length);
    }
}

static void say_example(const checker *checker, const example *example)
{
    text shapes = {.arena = checker->arena};

    say(checker, "source", example->source, strlen(example->source));
    for (size_t i = 0; i < MAX_EXAMPLE_ARGUMENTS && example->arguments[i].shape[0]; i++) {
        text_add(&shapes, "%s%s", i ? ", " : "", gpucl_type_name(example->arguments[i].type));
        for (size_t axis = 0; axis < rank_of(example->arguments[i].shape); axis++)
            text_add(&shapes, "[%" PRId64 "]", example->arguments[i].shape[axis]);
    }
    if (shapes.length)
        say(checker, "arguments", shapes.bytes, shapes.length);
}

static void begin(checker *checker, const example *example)
{
    if (example_needs_fp64(example) && !checker->device->has_fp64)
        SKIP(checker, "the device has no double precision");
    say_example(checker, example);

    trial plain = trial_begin(checker->arena, checker->reference, example);
    if (plain.kernel)
        trial_choose(&plain, 0);
    checker->expected = trial_run(&plain);
    if (checker->expected.status != (example->fails ? GPUCL_ERROR_RUN : GPUCL_OK))
        FAULT(checker, "the C loop ended wrongly: %s", checker->expected.message);
    checker->trial = trial_begin(checker->arena, checker->context, example);
}

static bool headlines_have(const char *lines, const char *words)
{
    for (size_t length; *lines; lines += length + (lines[length] == '\n')) {
        const char *found = strstr(lines, words);

        length = strcspn(lines, "\n");
        if (*lines != ' ' && found && found < lines + length)
            return true;
    }
    return false;
}

typedef enum attempt { ATTEMPT_NOT_OFFERED, ATTEMPT_REFUSED, ATTEMPT_RAN } attempt;

/* Runs the best schedule that has the words. A device may refuse one that needs too much of it, and any run
 * then goes on to the next; but it must take the last. GPUCL_SCHEDULE overrules all that, so that it can be
 * seen to help. */
static attempt run_schedule(checker *checker, const char *words, tolerance allowed, difference *found)
{
    trial *trial = &checker->trial;
    int forced = checker->context->forced_candidate;
    attempt result = ATTEMPT_NOT_OFFERED;
    bool is_last = false;

    for (int candidate = forced > 0 ? forced : 0; !is_last; candidate++) {
        const char *schedule = trial_choose(trial, candidate);
        bool has_words = headlines_have(schedule, words);

        is_last = forced > 0 || candidate + 1 >= trial_candidate_count(trial);
        if (!has_words && forced <= 0 && !(is_last && result == ATTEMPT_REFUSED))
            continue;
        say_headlines(checker, "schedule", schedule);
        outcome got = trial_run(trial);
        if (got.status == GPUCL_ERROR_INTERNAL && !is_last &&
            gpucl_kernel_statistic(trial->kernel, GPUCL_BUILD_FAILURES) == 0) {
            say_headlines(checker, "refused", got.message);
            result = ATTEMPT_REFUSED;
            continue;
        }
        *found = compare_outcomes(checker->arena, &got, &checker->expected, allowed);
        checker->is_reached &= has_words || forced <= 0;
        return has_words || forced > 0 ? ATTEMPT_RAN : ATTEMPT_REFUSED;
    }
    return result;
}

static void require_opencl(const checker *checker)
{
    if (checker->device->kind == DEVICE_C_LOOP)
        SKIP(checker, "the C loop is what devices are compared with");
}

static void check_schedule(checker *checker, const schedule_case *wanted)
{
    bool is_gpu = checker->device->kind == DEVICE_GPU;
    const char *words = is_gpu ? wanted->on_gpu : wanted->on_cpu;
    const example *example = examples;

    require_opencl(checker);
    if (!words)
        SKIP(checker, "only for a %s", is_gpu ? "CPU" : "GPU");
    while (strcmp(example->name, wanted->example) != 0)
        if (++example == examples + example_count)
            FAULT(checker, "there is no example '%s'", wanted->example);
    begin(checker, example);

    difference found = {0};
    attempt result = run_schedule(checker, words, (tolerance){0}, &found);
    if (found.description)
        FAULT(checker, "%s", found.description);
    if (result == ATTEMPT_REFUSED)
        SKIP(checker, "the device refuses it, so runs take another");
    if (result == ATTEMPT_NOT_OFFERED)
        SKIP(checker, "gpucl does not use it on this device");
}

static size_t expression_count(const arithmetic_case *wanted)
{
    size_t count = 1;

    while (count < MAX_EXPRESSIONS && wanted->expressions[count])
        count++;
    return count;
}

static const example *arithmetic_example(arena *arena, const arithmetic_case *wanted)
{
    int64_t cells = (int64_t)(wanted->operand_count * wanted->operand_count);
    example *made = ARENA_NEW(arena, example);
    text source = {.arena = arena};

    text_add(&source, "%sfunction (p, q) { const a = p[this.thread.x], b = q[this.thread.x]; return [",
             wanted->helpers ? wanted->helpers : "");
    for (size_t i = 0; i < expression_count(wanted); i++)
        text_add(&source, "%s%s", i ? ", " : "", wanted->expressions[i]);
    text_add(&source, "]; }");
    *made = (example){.name = wanted->name,
                      .source = text_string(&source),
                      .arguments = {{wanted->operand_type, {cells}}, {wanted->operand_type, {cells}}},
                      .extent = {cells},
                      .operands = wanted->operands,
                      .operand_count = wanted->operand_count,
                      .math = GPUCL_MATH_STRICT,
                      .type = wanted->result_type};
    return made;
}

static _Noreturn void blame_expression(checker *checker, const arithmetic_case *wanted, difference found)
{
    size_t count = expression_count(wanted);
    text out = {.arena = checker->arena};

    text_add(&out, "%s", found.description);
    for (size_t i = 0; i < 2 && found.element != SIZE_MAX; i++) {
        double operand = example_operand(checker->trial.example, i, found.element / count);

        if (i == 0)
            text_add(&out, "\nthat is %s", wanted->expressions[found.element % count]);
        text_add(&out, "%s = ", i ? " and b" : " for a");
        add_signed_number(&out, operand, wanted->operand_type == GPUCL_FLOAT32);
    }
    FAULT(checker, "%s", text_string(&out));
}

static void check_arithmetic(checker *checker, const arithmetic_case *wanted)
{
    const device_figures *device = checker->device;
    const char *const schedules[] = {"plain", device->kind == DEVICE_GPU ? "tiles" : "lanes"};
    tolerance allowed = {
        .ulps = wanted->divides && !device->rounds_divide_sqrt ? DIVISION_ULPS : wanted->ulps,
        .may_flush = !(wanted->result_type == GPUCL_FLOAT64 ? device->fp64 : device->fp32).keeps_denormals};

    require_opencl(checker);
    begin(checker, arithmetic_example(checker->arena, wanted));
    for (size_t i = 0; i < sizeof schedules / sizeof *schedules; i++) {
        difference found = {0};

        if (run_schedule(checker, schedules[i], allowed, &found) == ATTEMPT_NOT_OFFERED)
            continue;
        if (found.description)
            blame_expression(checker, wanted, found);
        say_headlines(checker, "that schedule", "right");
    }
}

/* It is called with the context's lock held, so it must not unwind: its text has a fixed size. */
static void note_group(const char *description, const char *source, void *user_data)
{
    text *groups = user_data;
    size_t length = strlen(description);

    (void)source;
    if (strncmp(description, "Fused", strlen("Fused")) == 0 && groups->length + length < groups->capacity) {
        memcpy(groups->bytes + groups->length, description, length);
        groups->length += length;
    }
}

static void force_fusion(checker *checker, const program_case *wanted)
{
    if (wanted->fusion.form != FUSION_CELLS)
        require_opencl(checker);
    if (wanted->fusion.form == FUSION_REGISTERS && checker->device->kind != DEVICE_GPU)
        SKIP(checker, "only for a GPU");
    checker->groups =
        (text){.bytes = ARENA_ARRAY(checker->arena, char, MESSAGE_SIZE), .capacity = MESSAGE_SIZE};
    testing_force_fusion(checker->context, wanted->fusion);
    if (gpucl_context_explain_fusion(checker->context, note_group, &checker->groups) != GPUCL_OK)
        FAULT(checker, "%s", gpucl_last_error());
}

static void check_program(checker *checker, const program_case *wanted)
{
    gpucl_context *context = checker->context;

    if (wanted->fusion.form)
        force_fusion(checker, wanted);
    else
        require_opencl(checker);
    begin(checker, &wanted->example);

    double refused = gpucl_context_statistic(context, GPUCL_BUILD_FAILURES);
    double launches = gpucl_context_statistic(context, GPUCL_LAUNCHES);
    outcome got = trial_run(&checker->trial);
    difference found = compare_outcomes(checker->arena, &got, &checker->expected,
                                        (tolerance){.ulps_of_largest = wanted->ulps_of_largest});

    if (wanted->fusion.form)
        say_headlines(checker, "group", checker->groups.bytes);
    if (found.description)
        FAULT(checker, "%s", found.description);
    if (gpucl_context_statistic(context, GPUCL_BUILD_FAILURES) > refused)
        FAULT(checker, "the driver would not build one of its programs");

    if (!wanted->fusion.form) {
        if (checker->device->kind == DEVICE_GPU &&
            gpucl_context_statistic(context, GPUCL_LAUNCHES) == launches)
            FAULT(checker, "nothing was launched on the device");
    } else if (!strstr(checker->groups.bytes, wanted->words)) {
        if (context->fusing != FUSING_NOTHING && context->forced_candidate <= 0)
            SKIP(checker, "gpucl does not use it on this device");
        checker->is_reached = false;
    }
}

const char *gpucl_check_name(size_t index)
{
    size_t schedule = index - arithmetic_case_count, program = schedule - schedule_case_count;

    if (index < arithmetic_case_count)
        return arithmetic_cases[index].name;
    if (schedule < schedule_case_count)
        return schedule_cases[schedule].name;
    return program < program_case_count ? program_cases[program].example.name : NULL;
}

static gpucl_status check_case(checker *checker, size_t index)
{
    size_t schedule = index - arithmetic_case_count, program = schedule - schedule_case_count;

    if (setjmp(checker->arena->escape)) {
        arena_failure failure = checker->arena->failure;
        return FAIL(failure == ARENA_UNSUPPORTED ? GPUCL_ERROR_UNSUPPORTED
                    : failure == ARENA_NO_MEMORY ? GPUCL_ERROR_MEMORY
                                                 : GPUCL_ERROR_DRIVER,
                    "%s", checker->arena->message);
    }
    if (index < arithmetic_case_count)
        check_arithmetic(checker, &arithmetic_cases[index]);
    else if (schedule < schedule_case_count)
        check_schedule(checker, &schedule_cases[schedule]);
    else
        check_program(checker, &program_cases[program]);
    return GPUCL_OK;
}

static gpucl_status check_with_small_figures(checker *checker, size_t index)
{
    device_figures *device = testing_device_figures(checker->context), reported = *device;

    checker->device = device;
    checker->reference->fusing = FUSING_NOTHING;
    shrink_figures(device);
    gpucl_status status = check_case(checker, index);
    trial_end(&checker->trial);
    testing_force_fusion(checker->context, (forced_fusion){FUSION_NONE, false});
    *device = reported;
    return status;
}

gpucl_status gpucl_context_check(gpucl_context *context, size_t index, gpucl_log_callback *log,
                                 void *user_data, bool *is_reached)
{
    checker checker = {.context = context, .log = log, .log_data = user_data, .is_reached = true};

    if (!context)
        return FAIL_NULL("the context");
    if (!gpucl_check_name(index))
        return FAIL(GPUCL_ERROR_ARGUMENT, "there is no case %zu to check", index);
    gpucl_status status = gpucl_context_create(GPUCL_MODE_FALLBACK, &checker.reference);
    if (status == GPUCL_OK && !(checker.arena = arena_create()))
        status = FAIL_NO_MEMORY();
    if (status == GPUCL_OK)
        status = check_with_small_figures(&checker, index);
    if (is_reached)
        *is_reached = status == GPUCL_OK && checker.is_reached;
    arena_destroy(checker.arena);
    gpucl_context_destroy(checker.reference);
    return status;
}
