/* Declares a kernel's parameters and arrays as they are first used. */
#include <inttypes.h>
#include <math.h>

#include "translate/emit/outline.h"

enum { TABLE_ROW = 8 };

static void add_parameter(printer *printer, plan_parameter parameter, const char *type, const char *name)
{
    bool is_buffer = parameter.kind == PARAMETER_INPUT || parameter.kind == PARAMETER_OUTPUT ||
                     parameter.kind == PARAMETER_SCRATCH || parameter.kind == PARAMETER_FAILURE ||
                     parameter.kind == PARAMETER_ARRIVALS;

    parameter.is_packed = !is_buffer && !element_is_float(parameter.type);
    if (parameter.is_packed) {
        parameter.position = printer->packed_count++;
        text_add(&printer->declarations, "    const %s %s = integers.at[%zu];\n", type, name,
                 parameter.position);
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

const char *address_space(const ir_buffer *buffer)
{
    switch (buffer->space) {
    case IR_SPACE_TABLE: return "__constant";
    case IR_SPACE_PRIVATE: return "__private";
    case IR_SPACE_SHARED: return "__local";
    default: return "__global";
    }
}

static const char *pointer_type(const printer *printer, const ir_buffer *buffer)
{
    return arena_format(printer->arena, "%s %s%s *%s", address_space(buffer),
                        buffer->space == IR_SPACE_INPUT ? "const " : "", element_opencl_name(buffer->element),
                        buffer->is_aliased ? "" : "restrict");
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

static const char *declare_table(printer *printer, const ir_buffer *buffer)
{
    text *out = &printer->program->prelude;
    const char *name =
        arena_format(printer->arena, "%s_table", name_table_add(printer->program->table_names, buffer->name));

    text_add(out, "\n__constant %s %s[%" PRId64 "] = {", element_opencl_name(buffer->element), name,
             buffer->length);
    for (int64_t i = 0; i < buffer->length; i++) {
        double value = buffer->values[i];
        int64_t integer = ir_is_float(buffer->type) ? 0 : (int64_t)value;

        /* To some drivers NAN and INFINITY are no constant expressions. */
        const char *quotient = isnan(value) ? "0.0f / 0.0f" : value < 0 ? "-1.0f / 0.0f" : "1.0f / 0.0f";
        text_add(out, "%s%s,", i % TABLE_ROW ? " " : "\n    ",
                 isfinite(value) ? literal(printer, buffer->type, value, integer) : quotient);
    }
    text_add(out, "\n};\n");
    return name;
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

static const char *declare_buffer(printer *printer, const ir_buffer *buffer)
{
    if (buffer->space == IR_SPACE_TABLE)
        return declare_table(printer, buffer);

    const char *name = name_table_add(printer->names, buffer->name);
    if (buffer->space == IR_SPACE_PRIVATE)
        define_array(&printer->declarations, "", buffer, name);
    else if (buffer->space == IR_SPACE_SHARED)
        declare_local(printer, buffer, name);
    else
        declare_global(printer, buffer, name);
    return name;
}

static const char *find_or_declare(printer *printer, const ir_buffer *buffer)
{
    for (size_t i = printer->buffers.count; i-- > 0;)
        if (printer->buffers.items[i].buffer == buffer)
            return printer->buffers.items[i].name;

    named_buffer named = {buffer, declare_buffer(printer, buffer)};
    LIST_PUSH(printer->arena, printer->buffers, named);
    return named.name;
}

const char *buffer_name(printer *printer, const ir_buffer *buffer)
{
    const char *name = find_or_declare(printer, buffer);

    if (printer->piece && buffer->space != IR_SPACE_TABLE)
        outline_use(printer, pointer_type(printer, buffer), name);
    return name;
}
