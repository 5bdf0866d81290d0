/* A program's text: the definitions that its kernels need, then the kernels. */
#include <inttypes.h>

#include "translate/emit/printer.h"

enum { POINTER_BYTES = 8 };

static program *program_create(translation *translation)
{
    const translate_request *request = translation->request;
    arena *arena = translation->arena;
    program *result = ARENA_NEW(arena, program);

    result->translation = translation;
    result->prelude.arena = result->kernels.arena = arena;
    result->has_native = ARENA_ARRAY(arena, bool, request->native_count);
    result->table_names = name_table_create(arena);
    if (request->device.has_fp64)
        text_add(&result->prelude, "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n");
    text_add(&result->prelude, "#pragma OPENCL FP_CONTRACT OFF\n");
    result->templates = template_library_create(&result->prelude, request);
    return result;
}

/* One native function may call any that was added before it. */
void program_require_native(program *program, size_t index)
{
    for (size_t i = 0; i <= index; i++) {
        if (!program->has_native[i])
            text_add(&program->prelude, "\n%s\n", program->translation->request->natives[i].source);
        program->has_native[i] = true;
    }
}

static const char *program_source(program *program)
{
    return arena_format(program->translation->arena, "%s%s", text_string(&program->prelude),
                        text_string(&program->kernels));
}

static const char *program_build_options(const program *program)
{
    const translate_request *request = program->translation->request;
    bool is_rounded = request->device.rounds_divide_sqrt && request->math != MATH_FAST;

    return is_rounded ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
}

/* Every parameter starts at a multiple of its size. */
static int64_t parameter_bytes(const plan_launch *launch)
{
    size_t bytes = (launch->packs_in_memory ? 1 : launch->packed_count) * POINTER_BYTES;

    for (size_t i = 0; i < launch->parameter_count; i++) {
        const plan_parameter *parameter = &launch->parameters[i];
        bool is_number = parameter->kind == PARAMETER_SCALAR || parameter->kind == PARAMETER_SIZE;
        size_t size = is_number ? element_size(parameter->type) : POINTER_BYTES;

        if (!parameter->is_packed)
            bytes = (bytes + size - 1) / size * size + size;
    }
    return (int64_t)bytes;
}

/* Returns the most bytes of parameters that any of its kernels takes. */
static int64_t print_program(translation *translation, const scheduled_program *scheduled,
                             bool packs_in_memory, plan *plan)
{
    program *program = program_create(translation);
    plan_launch *launches = ARENA_ARRAY(translation->arena, plan_launch, scheduled->kernels.count);
    int64_t most = 0;

    program->packs_in_memory = packs_in_memory;
    for (size_t i = 0; i < scheduled->kernels.count; i++) {
        const scheduled_kernel *kernel = &scheduled->kernels.items[i];

        launches[i] = kernel->launch;
        program_add_kernel(program, kernel->function,
                           arena_format(translation->arena, "gpucl_%s_%zu", kernel->role, i), i,
                           &launches[i]);
        int64_t bytes = parameter_bytes(&launches[i]);
        most = bytes > most ? bytes : most;
    }
    plan->source = program_source(program);
    plan->build_options = program_build_options(program);
    plan->tables = global_table_bytes(program);
    plan->table_bytes = program->global_table_bytes;
    plan->launches = launches;
    plan->launch_count = scheduled->kernels.count;
    return most;
}

void emit_program(translation *translation, const scheduled_program *scheduled, plan *plan)
{
    const device_figures *device = &translation->request->device;

    if (print_program(translation, scheduled, false, plan) <= device->parameter_bytes)
        return;
    int64_t bytes = print_program(translation, scheduled, true, plan);
    bool may_pass_limit = (device->quirks & QUIRK_TAKES_MORE_ARGUMENTS) && !translation->is_fused;
    if (bytes > device->parameter_bytes && !may_pass_limit)
        arena_fail(translation->arena, ARENA_UNSUPPORTED,
                   "the kernel needs %" PRId64
                   " buffers, for its arrays, its outputs and gpucl's own, and this "
                   "device's %" PRId64 " bytes of arguments hold %" PRId64 "; join some arrays into one",
                   bytes / POINTER_BYTES, device->parameter_bytes, device->parameter_bytes / POINTER_BYTES);
}
