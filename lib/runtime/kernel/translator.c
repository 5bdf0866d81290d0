#include "runtime/kernel/translator.h"

#include <stdlib.h>

#include "base/error.h"
#include "os/stack.h"

gpucl_status status_of_failure(arena_failure failure)
{
    static const gpucl_status statuses[] = {[ARENA_NO_MEMORY] = GPUCL_ERROR_MEMORY,
                                            [ARENA_BAD_KERNEL] = GPUCL_ERROR_KERNEL,
                                            [ARENA_BAD_ARGUMENT] = GPUCL_ERROR_ARGUMENT,
                                            [ARENA_UNSUPPORTED] = GPUCL_ERROR_UNSUPPORTED,
                                            [ARENA_INTERNAL] = GPUCL_ERROR_INTERNAL};
    return statuses[failure];
}

/* Frees `message`. */
static gpucl_status status_of(arena_failure failure, char *message)
{
    if (failure == ARENA_OK)
        return GPUCL_OK;
    if (!message)
        return FAIL_NO_MEMORY();
    set_message("%s", message);
    free(message);
    return status_of_failure(failure);
}

typedef struct plan_job {
    const translate_request *request;
    plan **out;
} plan_job;

static gpucl_status make_plan(void *argument)
{
    const plan_job *job = argument;
    char *message;
    arena_failure failure = translate(job->request, job->out, &message);

    return status_of(failure, message);
}

gpucl_status translator_make_plan(const translate_request *request, plan **out)
{
    return call_with_large_stack(make_plan, &(plan_job){request, out});
}

typedef struct group_job {
    const group *group;
    const group_part *part;
    const device_figures *device;
    plan **out;
} group_job;

static gpucl_status make_group_plan(void *argument)
{
    const group_job *job = argument;
    char *message;
    arena_failure failure = translate_group(job->group, job->part, job->device, job->out, &message);

    return status_of(failure, message);
}

gpucl_status translator_make_group_plan(const group *group, const group_part *part,
                                        const device_figures *device, plan **out)
{
    return call_with_large_stack(make_group_plan, &(group_job){group, part, device, out});
}

static gpucl_status check_syntax(void *source)
{
    char *message;
    arena_failure failure = translate_check_syntax(source, &message);

    return status_of(failure, message);
}

gpucl_status translator_check_syntax(source_text source)
{
    return call_with_large_stack(check_syntax, &source);
}
