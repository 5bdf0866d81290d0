#include "trial.h"

#include <math.h>
#include <string.h>

#include "base/element.h"
#include "runtime/testing.h"

/* One kernel on one schedule. The functions below return what went wrong, or NULL. */
typedef struct trial {
    arena *arena;
    const random_case *test;
    gpucl_kernel *kernel;
    gpucl_value *arguments;
    size_t argument_count;
} trial;

static const char *refusal(const trial *on, gpucl_status status)
{
    const char *message = gpucl_last_error();

    return arena_format(on->arena, "status %d: %.*s", (int)status, (int)strcspn(message, "\n"), message);
}

/* A complex element counts as two. */
static double number_at(gpucl_type type, const void *data, size_t i)
{
    switch (type) {
    case GPUCL_FLOAT16: return half_to_float(((const uint16_t *)data)[i]);
    case GPUCL_COMPLEX64:
    case GPUCL_FLOAT32: return ((const float *)data)[i];
    case GPUCL_COMPLEX128:
    case GPUCL_FLOAT64: return ((const double *)data)[i];
    case GPUCL_INT8: return ((const int8_t *)data)[i];
    case GPUCL_INT16: return ((const int16_t *)data)[i];
    case GPUCL_UINT16: return ((const uint16_t *)data)[i];
    case GPUCL_INT32: return ((const int32_t *)data)[i];
    case GPUCL_UINT32: return ((const uint32_t *)data)[i];
    case GPUCL_INT64: return (double)((const int64_t *)data)[i];
    case GPUCL_UINT64: return (double)((const uint64_t *)data)[i];
    default: return ((const uint8_t *)data)[i];
    }
}

static const char *compare(const trial *on, const gpucl_array *array, const case_answer *answer,
                           size_t output)
{
    byte_span expected = answer->numbers[output], is_decided = answer->is_decided[output];
    gpucl_type type = gpucl_array_type(array);
    size_t size = is_decided.size * gpucl_type_size(type) / (type >= GPUCL_COMPLEX64 ? 2 : 1);
    void *elements = arena_allocate(on->arena, size, 1);
    gpucl_status status = gpucl_array_read(array, elements, size);

    if (status != GPUCL_OK)
        return refusal(on, status);
    for (size_t i = 0; i < is_decided.size; i++) {
        double got = number_at(type, elements, i), want = number_at(GPUCL_FLOAT64, expected.bytes, i);

        if (is_decided.bytes[i] && got != want && !(isnan(got) && isnan(want)))
            return arena_format(on->arena, "wrong value [output %zu, element %zu: %.17g, not %.17g]", output,
                                i, got, want);
    }
    return NULL;
}

/* Sets the constants of run number `run`, and lists its arguments. */
static gpucl_status bind_inputs(trial *on, size_t run)
{
    gpucl_status status = GPUCL_OK;

    on->arguments = ARENA_ARRAY(on->arena, gpucl_value, on->test->input_count);
    on->argument_count = 0;
    for (size_t i = 0; i < on->test->input_count && status == GPUCL_OK; i++) {
        const case_input *input = &on->test->inputs[i];

        if (!input->is_constant)
            on->arguments[on->argument_count++] = input->values[run];
        else
            status = gpucl_kernel_set_constant(on->kernel, input->name, input->values[run]);
    }
    return status;
}

static gpucl_status start_run(trial *on, size_t run, gpucl_array **arrays)
{
    gpucl_array **outputs[MOST_OUTPUTS];
    gpucl_status status = bind_inputs(on, run);

    if (status != GPUCL_OK)
        return status;
    for (size_t i = 0; i < MOST_OUTPUTS; i++)
        outputs[i] = &arrays[i];
    return gpucl_kernel_run(on->kernel, on->arguments, on->argument_count, outputs,
                            gpucl_kernel_output_count(on->kernel));
}

static const char *check_run(trial *on, size_t run)
{
    const case_answer *answer = &on->test->answers[run];
    gpucl_array *arrays[MOST_OUTPUTS] = {0};
    gpucl_status status = start_run(on, run, arrays);
    const char *fault = NULL;

    if (status != GPUCL_OK)
        return status == GPUCL_ERROR_RUN && answer->ending != RUN_SUCCEEDS ? NULL : refusal(on, status);
    if (answer->ending == RUN_FAILS)
        fault = "the run should have failed";
    for (size_t i = 0; i < answer->output_count && !fault; i++)
        fault = compare(on, arrays[i], answer, i);
    for (size_t i = 0; i < MOST_OUTPUTS; i++)
        gpucl_array_release(arrays[i]);
    return fault;
}

static bool add_output(gpucl_kernel *kernel, const case_output *output)
{
    if (output->scatter_rank)
        return gpucl_kernel_add_scatter(kernel, output->key, output->scatter_extent, output->scatter_rank) ==
                   GPUCL_OK &&
               gpucl_kernel_set_type(kernel, output->key, output->type) == GPUCL_OK;
    if (output->is_sub_kernel && gpucl_kernel_add_map(kernel, output->key, output->key) != GPUCL_OK)
        return false;
    if (output->bin_count > 0)
        return gpucl_kernel_set_bins(kernel, output->key, output->bin_count) == GPUCL_OK;
    return gpucl_kernel_set_type(kernel, output->key, output->type) == GPUCL_OK &&
           gpucl_kernel_set_reduction(kernel, output->key, output->reduction) == GPUCL_OK;
}

static bool set_bounds(gpucl_kernel *kernel, const char *name, const case_bounds *bounds)
{
    return !bounds->count ||
           gpucl_kernel_set_bounds_of(kernel, name, bounds->modes, bounds->count) == GPUCL_OK;
}

/* Without a callback, console.log() would leave no code to disturb the values. */
static gpucl_status drop_line(const char *line, void *user_data)
{
    (void)line;
    (void)user_data;
    return GPUCL_OK;
}

static bool set_up(gpucl_kernel *kernel, const random_case *test)
{
    for (size_t i = 0; i < test->input_count; i++)
        if (!set_bounds(kernel, test->inputs[i].name, &test->inputs[i].bounds))
            return false;
    for (size_t i = 0; i < test->output_count; i++)
        if (!add_output(kernel, &test->outputs[i]))
            return false;
    return gpucl_kernel_set_output(kernel, test->extent, test->axis_count) == GPUCL_OK &&
           gpucl_kernel_set_precision(kernel, test->precision) == GPUCL_OK &&
           gpucl_kernel_set_math(kernel, test->math) == GPUCL_OK && set_bounds(kernel, NULL, &test->bounds) &&
           gpucl_kernel_set_log(kernel, drop_line, NULL) == GPUCL_OK &&
           gpucl_kernel_set_max_iterations(kernel, test->max_iterations) == GPUCL_OK;
}

static gpucl_status plan_first_run(trial *on, gpucl_plan **plan)
{
    gpucl_status status = bind_inputs(on, 0);

    return status == GPUCL_OK ? gpucl_kernel_plan(on->kernel, NULL, on->arguments, on->argument_count, plan)
                              : status;
}

static const char *with_schedule(trial *on, const char *fault, int candidate, size_t run)
{
    gpucl_plan *plan = NULL;
    const char *schedule = plan_first_run(on, &plan) == GPUCL_OK ? gpucl_plan_schedule(plan) : NULL;

    schedule = schedule ? schedule : "";
    fault = arena_format(on->arena, "%s [run %zu, schedule %d %.*s]", fault, run, candidate,
                         (int)strcspn(schedule, "\n"), schedule);
    gpucl_plan_release(plan);
    return fault;
}

static const char *check_schedule(trial *on, int candidate)
{
    testing_force_candidate(on->kernel, candidate);
    for (size_t run = 0; run < on->test->run_count; run++) {
        const char *fault = check_run(on, run);

        if (fault)
            return with_schedule(on, fault, candidate, run);
    }
    return NULL;
}

static const char aim_start[] = "// aim: ";
const char missed_aim[] = "missed";

static bool has_mark(trial *on, int candidate, const char *mark)
{
    gpucl_plan *plan = NULL;

    testing_force_candidate(on->kernel, candidate);
    bool has = plan_first_run(on, &plan) == GPUCL_OK && gpucl_plan_schedule(plan) &&
               !strstr(gpucl_plan_schedule(plan), "the run is small") &&
               strstr(gpucl_plan_schedule(plan), mark);
    gpucl_plan_release(plan);
    return has;
}

/* The seed says where to start looking among the candidates. */
static const char *check_marked_schedule(trial *on, const char *line, int64_t count)
{
    const char *mark = arena_format(on->arena, "%.*s", (int)strcspn(line, "\n"), line);

    for (int64_t i = 0; i < count; i++) {
        int candidate = (int)((on->test->seed * 7 + i) % count);
        if (has_mark(on, candidate, mark))
            return check_schedule(on, candidate);
    }
    return missed_aim;
}

static const char *check_schedules(trial *on, const char *which)
{
    gpucl_plan *plan;

    if (!set_up(on->kernel, on->test))
        return refusal(on, GPUCL_ERROR_ARGUMENT);
    testing_verify_ir(on->kernel);
    gpucl_status status = plan_first_run(on, &plan);
    if (status != GPUCL_OK)
        return refusal(on, status);
    int64_t count = (int64_t)plan_behind(plan)->candidate_count, seed = on->test->seed;
    gpucl_plan_release(plan);

    if (strncmp(on->test->source, aim_start, strlen(aim_start)) == 0 && count > 1 &&
        strcmp(which, "all") != 0)
        return check_marked_schedule(on, on->test->source + strlen(aim_start), count);
    if (count <= 1 || strcmp(which, "best") == 0)
        return check_schedule(on, 0);
    /* Users mostly get the best, so it has half of the turns. */
    if (strcmp(which, "one") == 0)
        return check_schedule(on, seed % 2 == 0 ? 0 : (int)(seed / 2 % count));

    const char *fault = NULL;
    for (int candidate = 0; candidate < count && !fault; candidate++)
        fault = check_schedule(on, candidate);
    return fault;
}

const char *try_case(gpucl_context *context, const random_case *test, const char *schedules, arena *arena)
{
    trial on = {.arena = arena, .test = test};
    gpucl_status status = gpucl_kernel_create(context, test->source, "random.js", 1, &on.kernel);
    const char *fault = status == GPUCL_OK ? check_schedules(&on, schedules) : refusal(&on, status);

    gpucl_kernel_release(on.kernel);
    return fault;
}
