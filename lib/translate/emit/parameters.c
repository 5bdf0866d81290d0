/* Declares a kernel's parameters and arrays as they are first used. */
#include <inttypes.h>

#include "translate/emit/outline.h"

static const char *packed_value(const printer *printer, const plan_parameter *parameter)
{
    const char *form = !printer->program->packs_in_memory ? "integers.at"
                       : parameter->type == ELEMENT_F32   ? "as_float((int)integers->at"
                       : parameter->type == ELEMENT_F64   ? "as_double(integers->at"
                                                          : "integers->at";

    return arena_format(printer->arena, "%s[%zu]%s", form, parameter->position,
                        element_is_float(parameter->type) ? ")" : "");
}

static void add_parameter(printer *printer, plan_parameter parameter, const char *type, const char *name)
{
    bool is_buffer = parameter.kind == PARAMETER_INPUT || parameter.kind == PARAMETER_OUTPUT ||
                     parameter.kind == PARAMETER_SCRATCH || parameter.kind == PARAMETER_FAILURE ||
                     parameter.kind == PARAMETER_ARRIVALS || parameter.kind == PARAMETER_TABLES;

    parameter.is_packed =
        !is_buffer && (printer->program->packs_in_memory || !element_is_float(parameter.type));
    if (parameter.is_packed) {
        parameter.position = printer->packed_count++;
        text_add(&printer->declarations, "    const %s %s = %s;\n", type, name,
                 packed_value(printer, &parameter));
    } else {
        parameter.position = 1 + printer->parameters.count - printer->packed_count;
        text_add(&printer->signature, ",\n    %s %s", type, name);
        text_add(&printer->arguments, ", %s", name);
    }
    LIST_PUSH(printer->arena, printer->parameters, parameter);
}

const char *parameter_name(printer *printer, const ir_op *size_or_scalar)
{
    const ir_op *op = size_or_scalar;

    if (!printer->spelling[op->id]) {
        plan_parameter parameter = {.kind = op->code == IR_SIZE ? PARAMETER_SIZE : PARAMETER_SCALAR,
                                    .index = (size_t)op->integer,
                                    .type = ir_storage_type(op->type),
                                    .value = op->number};
        printer->spelling[op->id] = name_table_add(printer->names, op->name);
        add_parameter(printer, parameter, type_name(printer, op->type, 1), printer->spelling[op->id]);
    }
    outline_use(printer, type_name(printer, op->type, 1), printer->spelling[op->id]);
    return printer->spelling[op->id];
}

const char *run_parameter_name(printer *printer, parameter_kind kind)
{
    static const struct {
        const char *declared, *name;
        element_type type;
    } known[] = {[PARAMETER_FAILURE] = {.declared = "volatile __global int *", .name = "failure"},
                 [PARAMETER_FAILURE_OFFSET] = {"long", "failure_offset", ELEMENT_I64},
                 [PARAMETER_ARRIVALS] = {.declared = "volatile __global int *", .name = "arrivals"},
                 [PARAMETER_TABLES] = {.declared = "__global const uchar *", .name = "tables"},
                 [PARAMETER_SEED] = {"long", "seed", ELEMENT_I64},
                 [PARAMETER_RUN] = {"int", "run", ELEMENT_I32},
                 [PARAMETER_FIRST_GROUP] = {"long", "first_group", ELEMENT_I64},
                 [PARAMETER_GROUP_STEP] = {"int", "group_step", ELEMENT_I32}};

    outline_use(printer, known[kind].declared, known[kind].name);
    for (size_t i = 0; i < printer->parameters.count; i++)
        if (printer->parameters.items[i].kind == kind)
            return known[kind].name;
    add_parameter(printer, (plan_parameter){.kind = kind, .type = known[kind].type}, known[kind].declared,
                  known[kind].name);
    return known[kind].name;
}

static const char *pointer_space(const ir_buffer *buffer)
{
    switch (buffer->space) {
    case IR_SPACE_PRIVATE: return "__private";
    case IR_SPACE_SHARED: return "__local";
    default: return "__global";
    }
}

static const char *pointer_type(const printer *printer, const ir_buffer *buffer)
{
    return arena_format(printer->arena, "%s %s%s *%s", pointer_space(buffer),
                        buffer->space == IR_SPACE_INPUT || buffer->space == IR_SPACE_TABLE ? "const " : "",
                        element_opencl_name(buffer->element), buffer->is_aliased ? "" : "restrict");
}

static void declare_global(printer *printer, const ir_buffer *buffer, const char *name)
{
    bool is_input = buffer->space == IR_SPACE_INPUT;
    const char *type = pointer_type(printer, buffer);

    if (buffer->space == IR_SPACE_SCRATCH) {
        add_parameter(printer, (plan_parameter){.kind = PARAMETER_SCRATCH, .index = buffer->index}, type,
                      name);
        return;
    }
    const char *offset = arena_format(printer->arena, "%s_offset", name);
    plan_parameter parameter = {.kind = is_input ? PARAMETER_INPUT : PARAMETER_OUTPUT,
                                .index = buffer->index};
    add_parameter(printer, parameter, type, name);
    parameter.kind = is_input ? PARAMETER_INPUT_OFFSET : PARAMETER_OUTPUT_OFFSET;
    parameter.type = ELEMENT_I64;
    add_parameter(printer, parameter, "long", offset);
    text_add(&printer->declarations, "    %s += %s;\n", name, offset);
}

static void define_array(text *out, const char *space, const ir_buffer *buffer, const char *name)
{
    text_add(out, "    %s%s %s[%" PRId64 "] __attribute__((aligned(%d)));\n", space,
             element_opencl_name(buffer->element), name, buffer->length ? buffer->length : 1,
             buffer->alignment);
}

/* If a compiler saw which array a function is given, it might name the array there. POCL makes a copy for
 * each group only of what the kernel itself names, so the groups would race. A volatile pointer hides it. */
static void declare_local(printer *printer, const ir_buffer *buffer, const char *name)
{
    define_array(&printer->local_arrays, "__local ", buffer, name);
    text_add(&printer->local_parameters, ",\n    __local %s *restrict %s",
             element_opencl_name(buffer->element), name);
    text_add(&printer->local_arguments, ", (__local %s *volatile){%s}", element_opencl_name(buffer->element),
             name);
}

static named_buffer declare_table(printer *printer, const ir_buffer *table)
{
    const char *name = define_constant_table(printer, table);

    if (name)
        return (named_buffer){table, name, .is_constant = true};
    const char *tables = run_parameter_name(printer, PARAMETER_TABLES), *type = pointer_type(printer, table);
    name = name_table_add(printer->names, table->name);
    text_add(&printer->declarations, "    %s %s = (__global const %s *)(%s + %zu);\n", type, name,
             element_opencl_name(table->element), tables, place_global_table(printer->program, table));
    return (named_buffer){table, name, false};
}

static named_buffer declare_buffer(printer *printer, const ir_buffer *buffer)
{
    if (buffer->space == IR_SPACE_TABLE)
        return declare_table(printer, buffer);

    const char *name = name_table_add(printer->names, buffer->name);
    if (buffer->space == IR_SPACE_PRIVATE) {
        define_array(&printer->declarations, "", buffer, name);
        printer->private_bytes += buffer->length * (int64_t)element_size(buffer->element);
    } else if (buffer->space == IR_SPACE_SHARED) {
        declare_local(printer, buffer, name);
    } else {
        declare_global(printer, buffer, name);
    }
    return (named_buffer){buffer, name, false};
}

static named_buffer find_or_declare(printer *printer, const ir_buffer *buffer)
{
    for (size_t i = printer->buffers.count; i-- > 0;)
        if (printer->buffers.items[i].buffer == buffer)
            return printer->buffers.items[i];

    named_buffer named = declare_buffer(printer, buffer);
    LIST_PUSH(printer->arena, printer->buffers, named);
    return named;
}

const char *address_space(printer *printer, const ir_buffer *buffer)
{
    return find_or_declare(printer, buffer).is_constant ? "__constant" : pointer_space(buffer);
}

const char *buffer_name(printer *printer, const ir_buffer *buffer)
{
    named_buffer named = find_or_declare(printer, buffer);

    if (printer->piece && !named.is_constant)
        outline_use(printer, pointer_type(printer, buffer), named.name);
    return named.name;
}
