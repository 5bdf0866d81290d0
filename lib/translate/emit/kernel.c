/* Puts a function's statements inside an OpenCL kernel. */
#include <inttypes.h>

#include "translate/emit/math.h"
#include "translate/emit/outline.h"

static const char *packed_parameter(const printer *printer, const char *name)
{
    return printer->program->packs_in_memory
               ? arena_format(printer->arena, "__global const %s_integers *restrict integers", name)
               : arena_format(printer->arena, "%s_integers integers", name);
}

static void print_head(const printer *printer, const char *name, int group_size)
{
    text_add(&printer->program->kernels,
             "\n__kernel __attribute__((reqd_work_group_size(%d, 1, 1)))%s void %s(\n    %s%s)\n{\n%s",
             group_size, target_kernel_attribute(&printer->program->translation->request->device), name,
             packed_parameter(printer, name), text_string(&printer->signature),
             text_string(&printer->local_arrays));
}

static void print_whole(const printer *printer, const char *name, int group_size)
{
    print_head(printer, name, group_size);
    text_add(&printer->program->kernels,
             "    const long group = get_group_id(0), item = get_local_id(0);\n%s%s}\n",
             text_string(&printer->declarations), text_string(&printer->body));
}

/* POCL compiles a kernel three times over, but a function that the kernel calls only once. */
static void print_with_body_apart(const printer *printer, const char *name)
{
    text *out = &printer->program->kernels;

    text_add(out,
             "\nstatic __attribute__((noinline)) void %s_body(\n    long group, %s%s%s)\n"
             "{\n    const long item = 0;\n%s%s}\n",
             name, packed_parameter(printer, name), text_string(&printer->signature),
             text_string(&printer->local_parameters), text_string(&printer->declarations),
             text_string(&printer->body));
    if (printer->program->translation->request->device.quirks & QUIRK_VECTORISER_CRASHES)
        text_add(out, "\n__attribute__((intel_vec_len_hint(1)))");
    print_head(printer, name, 1);
    text_add(out, "    %s_body(get_group_id(0), integers%s%s);\n}\n", name, text_string(&printer->arguments),
             text_string(&printer->local_arguments));
}

static void check_private_bytes(const printer *printer)
{
    int64_t room = target_private_room(&printer->program->translation->request->device);

    if (printer->private_bytes > room)
        arena_fail(printer->program->translation->arena, ARENA_UNSUPPORTED,
                   "the kernel's local arrays take %" PRId64
                   " bytes for each cell, and this device has room for %" PRId64,
                   printer->private_bytes, room);
}

void program_add_kernel(program *program, const ir_function *function, const char *name, size_t number,
                        plan_launch *launch)
{
    arena *arena = function->arena;
    bool is_cpu = program->translation->request->device.kind == DEVICE_CPU;
    const text empty = {.arena = arena};
    printer kernel = {.program = program,
                      .arena = arena,
                      .names = name_table_create(arena),
                      .spelling = ARENA_ARRAY(arena, const char *, function->op_count),
                      .is_inlined = ARENA_ARRAY(arena, bool, function->op_count),
                      .is_out_of_line = ARENA_ARRAY(arena, bool, function->op_count),
                      .launch_number = number,
                      .depth = 1,
                      .has_quit_target = ir_contains(function->body, IR_QUIT_TARGET)};

    kernel.signature = kernel.arguments = kernel.declarations = kernel.body = empty;
    kernel.local_arrays = kernel.local_parameters = kernel.local_arguments = empty;
    choose_out_of_line(&kernel, function);
    const char *first_group = run_parameter_name(&kernel, PARAMETER_FIRST_GROUP);
    run_parameter_name(&kernel, PARAMETER_GROUP_STEP);
    if (is_cpu) /* see plan_launch */
        text_add(&kernel.declarations, "    if (%s < 0) return;\n", first_group);
    if (is_cpu && launch->group_size == 1)
        outline_prepare(&kernel, function);
    print_statements(&kernel, function);
    check_private_bytes(&kernel);
    text_add(&program->kernels, "\ntypedef struct { long at[%zu]; } %s_integers;\n", kernel.packed_count,
             name);
    if (is_cpu && launch->group_size == 1)
        print_with_body_apart(&kernel, name);
    else
        print_whole(&kernel, name, launch->group_size);

    launch->packed_count = kernel.packed_count;
    launch->packs_in_memory = program->packs_in_memory;
    launch->kernel_name = name;
    launch->parameters = kernel.parameters.items;
    launch->parameter_count = kernel.parameters.count;
}
