#include "cl/launch/program.h"

#include <stdlib.h>
#include <string.h>

#include "os/disk_cache.h"
#include "os/process.h"

enum { MAX_IDLE_PROGRAMS = 64, MAX_LOG_SHOWN = 4000 };

static cache_key key_of(const gpucl_device *device, const built_program *program)
{
    return (cache_key){
        {"program", device->platform, device->name, device->driver, program->options, program->source}};
}

static cl_int build(opencl_queue *queue, cl_program handle, const char *options)
{
    return cl.BuildProgram(handle, 1, &queue->device, options, NULL, NULL);
}

static cl_program load_saved(opencl_queue *queue, const built_program *program)
{
    cache_key key = key_of(&queue->base.device, program);
    size_t size;
    unsigned char *binary = disk_cache_load(queue->base.cache_directory, &key, &size);
    const unsigned char *binaries[] = {binary};
    cl_int error;

    if (!binary)
        return NULL;
    cl_program handle =
        cl.CreateProgramWithBinary(queue->context, 1, &queue->device, &size, binaries, NULL, &error);
    free(binary);
    if (error != CL_SUCCESS)
        return NULL;
    if (build(queue, handle, program->options) == CL_SUCCESS)
        return handle;
    cl.ReleaseProgram(handle);
    return NULL;
}

/* Asking POCL for a binary makes it compile every kernel a second time, for groups of any size. That is worth
 * it only when POCL's own cache is off. */
static bool is_worth_saving(const backend *backend)
{
    return backend->cache_directory &&
           (!is_pocl(&backend->device) || environment_index("POCL_KERNEL_CACHE") == 0);
}

void program_save(opencl_queue *queue, built_program *program)
{
    cache_key key = key_of(&queue->base.device, program);
    size_t size = 0;

    if (!program->is_unsaved || !is_worth_saving(&queue->base))
        return;
    program->is_unsaved = false;
    /* With room for one size, this fails in a shared cl_context of several devices, and nothing is saved. */
    if (cl.GetProgramInfo(program->handle, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS)
        return;

    unsigned char *binary = size ? malloc(size) : NULL;
    if (binary &&
        cl.GetProgramInfo(program->handle, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS)
        disk_cache_store(queue->base.cache_directory, &key, binary, size);
    free(binary);
}

static void set_log_message(opencl_queue *queue, cl_program handle)
{
    size_t size = 0;

    cl.GetProgramBuildInfo(handle, queue->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (log)
        cl.GetProgramBuildInfo(handle, queue->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    set_message("%.*s", MAX_LOG_SHOWN, log ? log : "");
    free(log);
}

/* GPUCL_ERROR_KERNEL means that the compiler refused the text, and the message is its log. */
static gpucl_status compile(opencl_queue *queue, const char **texts, size_t count, const char *options,
                            cl_program *out)
{
    cl_int error;
    cl_program handle = cl.CreateProgramWithSource(queue->context, (cl_uint)count, texts, NULL, &error);

    if (error != CL_SUCCESS)
        return opencl_status(error, "clCreateProgramWithSource");
    error = build(queue, handle, options);
    if (error == CL_BUILD_PROGRAM_FAILURE)
        set_log_message(queue, handle);
    if (error == CL_SUCCESS && out)
        *out = handle;
    else
        cl.ReleaseProgram(handle);
    return error == CL_BUILD_PROGRAM_FAILURE ? GPUCL_ERROR_KERNEL : opencl_status(error, "clBuildProgram");
}

static bool has_native(const program_text *text, const native_function *native)
{
    return strstr(text->source, native->source);
}

/* Builds a program that does nothing, then adds the native functions one by one, to see who is at fault. */
static gpucl_status blame_others(opencl_queue *queue, const program_text *text, const char **texts)
{
    size_t count = 0;

    texts[count++] = "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
                     "kernel void gpucl_nothing(void) {}";
    gpucl_status status = compile(queue, texts, count, text->options, NULL);
    if (status == GPUCL_ERROR_KERNEL) {
        char advice[512] = "";

        if (is_pocl(&queue->base.device))
            describe_pocl_cache(advice, sizeof advice);
        return FAIL(GPUCL_ERROR_DRIVER, "the OpenCL driver cannot build any program. %s\n%s", advice,
                    gpucl_last_error());
    }
    for (size_t i = 0; status == GPUCL_OK && i < text->native_count; i++) {
        const native_function *native = &text->natives[i];

        if (!has_native(text, native))
            continue;
        texts[count++] = "\n#line 1\n";
        texts[count++] = native->source;
        status = compile(queue, texts, count, text->options, NULL);
        if (status == GPUCL_ERROR_KERNEL)
            set_message("the native function '%s' does not compile:\n%s", native->name, gpucl_last_error());
    }
    return status;
}

static gpucl_status explain_failed_build(opencl_queue *queue, const program_text *text)
{
    bool has_natives = text->native_count && has_native(text, &text->natives[0]);
    char *log = strdup(gpucl_last_error());
    const char **texts = calloc(1 + 2 * text->native_count, sizeof *texts);
    gpucl_status status = log && texts ? blame_others(queue, text, texts) : FAIL_NO_MEMORY();

    if (status == GPUCL_OK && has_natives)
        status = FAIL(GPUCL_ERROR_INTERNAL,
                      "the program does not build. Unless a native function's name or types differ from its "
                      "source, this is a bug in gpucl:\n%s",
                      log);
    else if (status == GPUCL_OK)
        status = FAIL(GPUCL_ERROR_INTERNAL,
                      "the generated program does not build, which is a bug in gpucl:\n%s", log);
    free(texts);
    free(log);
    return status;
}

static gpucl_status obtain_handle(opencl_queue *queue, const program_text *text, double *statistics,
                                  built_program *program)
{
    const char *source = program->source;

    program->handle = load_saved(queue, program);
    if (program->handle) {
        statistics[GPUCL_PROGRAMS_LOADED]++;
        return GPUCL_OK;
    }
    gpucl_status status = compile(queue, &source, 1, program->options, &program->handle);
    if (status == GPUCL_ERROR_KERNEL)
        status = explain_failed_build(queue, text);
    statistics[GPUCL_BUILD_FAILURES] += status == GPUCL_ERROR_INTERNAL;
    if (status != GPUCL_OK)
        return status;
    statistics[GPUCL_PROGRAMS_BUILT]++;
    program->is_unsaved = true;
    return GPUCL_OK;
}

built_program *program_find(opencl_queue *queue, const program_text *text)
{
    CHAIN_EACH (node, &queue->programs) {
        built_program *program = CHAIN_ITEM(node, built_program);

        if (strcmp(program->options, text->options) == 0 && strcmp(program->source, text->source) == 0)
            return program;
    }
    return NULL;
}

gpucl_status program_acquire(opencl_queue *queue, const program_text *text, double *statistics,
                             built_program **out)
{
    built_program *program = program_find(queue, text);

    if (program) {
        chain_remove(&program->link);
    } else {
        size_t source_size = strlen(text->source) + 1, options_size = strlen(text->options) + 1;

        program = calloc(1, sizeof *program + source_size + options_size);
        if (!program)
            return FAIL_NO_MEMORY();
        chain_init(&program->kernels);
        memcpy(program->source, text->source, source_size);
        program->options = memcpy(program->source + source_size, text->options, options_size);

        gpucl_status status = obtain_handle(queue, text, statistics, program);
        if (status != GPUCL_OK) {
            free(program);
            return status;
        }
    }
    chain_prepend(&queue->programs, &program->link);
    program->users++;
    *out = program;
    return GPUCL_OK;
}

static void program_destroy(built_program *program)
{
    chain_remove(&program->link);
    CHAIN_EACH (node, &program->kernels) {
        cl.ReleaseKernel(CHAIN_ITEM(node, kept_kernel)->handle);
        free(CHAIN_ITEM(node, kept_kernel));
    }
    cl.ReleaseProgram(program->handle);
    free(program->warm_versions);
    free(program);
}

void program_release(opencl_queue *queue, built_program *program)
{
    size_t idle_count = 0;

    if (--program->users)
        return;
    CHAIN_EACH (node, &queue->programs) {
        built_program *each = CHAIN_ITEM(node, built_program);

        if (each->users == 0 && ++idle_count > MAX_IDLE_PROGRAMS)
            program_destroy(each);
    }
}

void programs_destroy(opencl_queue *queue)
{
    CHAIN_EACH (node, &queue->programs)
        program_destroy(CHAIN_ITEM(node, built_program));
}
