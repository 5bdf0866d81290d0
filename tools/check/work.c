/* A worker's side of the check. */
#include "check/work.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "steps.h"

size_t next_case(const command_options *options, size_t index)
{
    while (options->case_words && gpucl_check_name(index) &&
           !strstr(gpucl_check_name(index), options->case_words))
        index++;
    return index;
}

/* Each line leaves at once, since the driver may end the process. */
static gpucl_status print_line(const char *line, void *unused)
{
    (void)unused;
    puts(line);
    fflush(stdout);
    return GPUCL_OK;
}

static bool give_verdict(verdict verdict)
{
    if (verdict == VERDICT_SKIPPED || verdict == VERDICT_FAILED)
        puts(gpucl_last_error());
    print_line((const char[]){VERDICT_MARK, (char)verdict, '\0'}, NULL);
    return verdict != VERDICT_FAILED;
}

/* A site must not get a pass from the C loop by accident, nor from programs that another driver built. */
static bool open_device(const command_options *options, gpucl_context **context)
{
    if (gpucl_context_create_with(options->mode, (int)options->device, 0, GPUCL_REQUIRE_OPENCL, context) !=
            GPUCL_OK ||
        gpucl_context_set_cache(*context, NULL) != GPUCL_OK)
        return give_verdict(VERDICT_FAILED);

    const gpucl_device *device = gpucl_context_device(*context);
    if (gpucl_device_get_kind(device) == GPUCL_DEVICE_C_LOOP) {
        puts("device: the C loop");
    } else {
        fputs("device ", stdout);
        print_device(device);
    }
    return give_verdict(VERDICT_PASSED);
}

static bool run_case(gpucl_context *context, size_t index)
{
    bool is_reached;
    gpucl_status status = gpucl_context_check(context, index, print_line, NULL, &is_reached);

    if (status == GPUCL_OK)
        return give_verdict(is_reached ? VERDICT_PASSED : VERDICT_AVOIDED);
    return give_verdict(status == GPUCL_ERROR_UNSUPPORTED ? VERDICT_SKIPPED : VERDICT_FAILED);
}

bool work_through_cases(const command_options *options, const char *range)
{
    char *rest;
    size_t index = (size_t)strtoull(range, &rest, 10), end = (size_t)strtoull(rest, NULL, 10);
    gpucl_context *context = NULL;
    bool ok = open_device(options, &context);

    for (; ok && index < end && gpucl_check_name(index); index = next_case(options, index + 1))
        ok = run_case(context, index);
    gpucl_context_destroy(context);
    return ok;
}
