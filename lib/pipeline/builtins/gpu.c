/* The members of `gpu`. */
#include <string.h>

#include "pipeline/builtins/fft.h"
#include "pipeline/builtins/operations.h"
#include "pipeline/kernels/kernels.h"

enum { PROGRAM_BODY, PROGRAM_CONSTANTS };

static void require_closure(host *host, host_value function, const char *role)
{
    if (function.kind != HOST_CLOSURE)
        host_fail(host, "%s must be a function of the pipeline's own, not %s", role,
                  host_kind_name(function));
}

/* A list's keys are its positions. */
static host_value sub_kernels_by_key(host *host, host_value given)
{
    host_object *record = host_create(host, HOST_RECORD, 0);

    if (given.kind == HOST_RECORD)
        record_set_all(host, record, given.object);
    else if (given.kind != HOST_LIST)
        host_fail(host, "the sub-kernels must be an object or a list, not %s", host_kind_name(given));
    for (size_t i = 0; given.kind == HOST_LIST && i < given.object->count; i++)
        record_set(host, record, host_to_string(host, host_number((double)i)), given.object->items[i]);
    for (size_t i = 1; i < record->count; i += 2)
        require_closure(host, record->items[i], "a sub-kernel");
    return host_value_of(record);
}

/* With a code, the sub-kernels come first. */
static host_value create_kernel(host *host, host_call call)
{
    size_t first = (size_t)call.builtin->code;
    host_object *kernel = host_create(host, HOST_KERNEL, sizeof(kernel_options));
    host_value nothing = host_value_of(host_create(host, HOST_RECORD, 0));

    ((kernel_options *)kernel->data)->own = host->pipeline->defaults;
    require_closure(host, host_argument(host, call, first), "a kernel");
    host_append(host, kernel, host_argument(host, call, first));
    host_append(host, kernel, first ? sub_kernels_by_key(host, host_argument(host, call, 0)) : nothing);
    while (kernel->count < KERNEL_ITEM_COUNT)
        host_append(host, kernel, nothing);
    kernel_apply_settings(host, kernel, host_argument(host, call, first + 1));
    return host_value_of(kernel);
}

static host_object *create_program(host *host, host_value body)
{
    host_object *program = host_create(host, HOST_PROGRAM, 0);

    require_closure(host, body, "a pipeline");
    host_append(host, program, body);
    host_append(host, program, host_value_of(host_create(host, HOST_RECORD, 0)));
    return program;
}

static host_value create_pipeline(host *host, host_call call)
{
    host_object *program = create_program(host, host_argument(host, call, 0));
    host_value settings = host_argument(host, call, 1);

    if (settings.kind == HOST_UNDEFINED)
        return host_value_of(program);
    if (settings.kind != HOST_RECORD)
        host_fail(host, "a pipeline's settings must be an object, not %s", host_kind_name(settings));
    for (size_t i = 0; i < settings.object->count; i += 2) {
        if (strcmp(host_text(settings.object->items[i]), "constants") != 0)
            host_fail(host, "a pipeline has no setting '%s', only constants",
                      host_text(settings.object->items[i]));
        heap_replace(&host->heap, program, PROGRAM_CONSTANTS,
                     copy_constants(host, settings.object->items[i + 1]));
    }
    return host_value_of(program);
}

static host_value combine_kernels(host *host, host_call call)
{
    return host_value_of(create_program(host, host_argument(host, call, call.count - 1)));
}

static host_value set_constants(host *host, host_call call)
{
    if (call.receiver.kind != HOST_PROGRAM)
        host_fail(host, "setConstants() must be called on a kernel or a pipeline");
    heap_replace(&host->heap, call.receiver.object, PROGRAM_CONSTANTS,
                 copy_constants(host, host_argument(host, call, 0)));
    return call.receiver;
}

const host_builtin program_setters[] = {{.name = "setConstants", set_constants}, {0}};

host_object *program_body(const host_object *program)
{
    return program->items[PROGRAM_BODY].object;
}

/* The caller's constants win over the program's own. */
host_value program_call(host *host, host_object *program, host_call call)
{
    host_value outer = host_hold(host, host->self->items[SELF_CONSTANTS]);
    host_object *constants = host_create(host, HOST_RECORD, 0);

    record_set_all(host, constants, program->items[PROGRAM_CONSTANTS].object);
    record_set_all(host, constants, host->given_constants);
    heap_replace(&host->heap, host->self, SELF_CONSTANTS, host_value_of(constants));
    host_value result = host_call_closure(host, program_body(program), call);
    heap_replace(&host->heap, host->self, SELF_CONSTANTS, outer);
    return result;
}

static host_value add_function(host *host, host_call call)
{
    host_value function = host_argument(host, call, 0);

    require_named_function(host, function);
    record_set(host, host->added, host_string(host, function.object->function->name), function);
    return call.receiver;
}

/* Nothing is handed over while an earlier call may yet turn out to have failed. */
static host_value save(host *host, host_call call)
{
    const gpucl_pipeline *pipeline = host->pipeline;
    host_value name = host_argument(host, call, 0);

    if (name.kind != HOST_STRING)
        host_fail(host, "gpu.save() takes a name and then an array, but the name is %s",
                  host_kind_name(name));
    if (!pipeline->save)
        host_fail_as(host, GPUCL_ERROR_ARGUMENT,
                     "nothing would get this array: call gpucl_pipeline_set_save()");
    gpucl_array *array = host_export(host, host_argument(host, call, 1), "what is saved");
    host_finish_calls(host);
    host_check_callback(host, pipeline->save(host_text(name), array, pipeline->save_data));
    return host_undefined();
}

const host_builtin gpu_members[] = {{.name = "addFunction", add_function},
                                    {.name = "combineKernels", combine_kernels},
                                    {.name = "createKernel", create_kernel, false},
                                    {.name = "createKernelMap", create_kernel, true},
                                    {.name = "createPipeline", create_pipeline},
                                    {.name = "save", save},
                                    {.name = "argsort", call_along_axis, OPERATION_ARGSORT},
                                    {.name = "compress", call_compress},
                                    {.name = "cummax", call_along_axis, OPERATION_CUMMAX},
                                    {.name = "cummin", call_along_axis, OPERATION_CUMMIN},
                                    {.name = "cumsum", call_along_axis, OPERATION_CUMSUM},
                                    {.name = "fft", builtin_fft, false},
                                    {.name = "full", call_full},
                                    {.name = "ifft", builtin_fft, true},
                                    {.name = "reshape", call_reshape},
                                    {.name = "slice", call_slice},
                                    {.name = "sort", call_along_axis, OPERATION_SORT},
                                    {.name = "transpose", call_transpose},
                                    {0}};
