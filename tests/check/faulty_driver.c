/* Makes the driver misbehave on each program that has the text $FAULT_IN. $FAULT is `crash`, `hang`, `refuse`
 * for a kernel too large for any group, or else text of the same length to put in its place. */
#include <CL/cl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names. */
void *__real_dlsym(void *library, const char *name);
void *__wrap_dlsym(void *library, const char *name);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

typedef union entry {
    void *address;
    __typeof__(clCreateProgramWithSource) *create;
    __typeof__(clGetKernelWorkGroupInfo) *ask;
} entry;

static entry real_create, real_ask;
static bool refuses;

static cl_program create(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                         cl_int *error)
{
    const char *fault = getenv("FAULT"), *marker = getenv("FAULT_IN");
    char *source = strdup(texts[0]), *found = source && fault && marker ? strstr(source, marker) : NULL;

    if (found && strcmp(fault, "crash") == 0)
        (void)raise(SIGKILL);
    while (found && strcmp(fault, "hang") == 0)
        pause();
    refuses = found && strcmp(fault, "refuse") == 0;
    for (; found && !refuses; found = strstr(found + 1, marker))
        memcpy(found, fault, strnlen(fault, strlen(marker)));

    cl_program program = real_create.create(context, count, (const char **)&source, lengths, error);
    free(source);
    return program;
}

static cl_int ask(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what, size_t size,
                  void *out, size_t *needed)
{
    cl_int error = real_ask.ask(kernel, device, what, size, out, needed);

    if (refuses && what == CL_KERNEL_WORK_GROUP_SIZE)
        *(size_t *)out = 0;
    return error;
}

void *__wrap_dlsym(void *library, const char *name) /* NOLINT(bugprone-reserved-identifier) */
{
    void *address = __real_dlsym(library, name);

    if (address && strcmp(name, "clCreateProgramWithSource") == 0) {
        real_create.address = address;
        return (entry){.create = create}.address;
    }
    if (address && strcmp(name, "clGetKernelWorkGroupInfo") == 0) {
        real_ask.address = address;
        return (entry){.ask = ask}.address;
    }
    return address;
}
