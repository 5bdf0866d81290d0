/* A program's text: the definitions that its kernels need, then the kernels. */
#include "translate/emit/printer.h"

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

void emit_program(translation *translation, const scheduled_program *scheduled, plan *plan)
{
    program *program = program_create(translation);
    plan_launch *launches = ARENA_ARRAY(translation->arena, plan_launch, scheduled->kernels.count);

    for (size_t i = 0; i < scheduled->kernels.count; i++) {
        const scheduled_kernel *kernel = &scheduled->kernels.items[i];

        launches[i] = kernel->launch;
        program_add_kernel(program, kernel->function,
                           arena_format(translation->arena, "gpucl_%s_%zu", kernel->role, i), i,
                           &launches[i]);
    }
    plan->source = program_source(program);
    plan->build_options = program_build_options(program);
    plan->launches = launches;
    plan->launch_count = scheduled->kernels.count;
}
