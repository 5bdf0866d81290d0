/* Constant tables go in the program's text while the device's constant memory lasts, and then in one buffer.
 */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "translate/emit/printer.h"

enum { TABLE_ROW = 8, WIDEST_VECTOR_BYTES = 128 };

static size_t table_size(const ir_buffer *table)
{
    return (size_t)table->length * element_size(table->element);
}

const char *define_constant_table(printer *printer, const ir_buffer *table)
{
    program *program = printer->program;
    const device_figures *device = &program->translation->request->device;
    /* Each may be padded to the alignment of the next. */
    int64_t bytes = (int64_t)(table_size(table) + sizeof(int64_t) - 1) & -(int64_t)sizeof(int64_t);

    if (printer->constant_count >= device->constant_count ||
        program->constant_bytes + bytes > device->constant_bytes)
        return NULL;
    printer->constant_count++;
    program->constant_bytes += bytes;

    text *out = &program->prelude;
    const char *name =
        arena_format(printer->arena, "%s_table", name_table_add(program->table_names, table->name));
    text_add(out, "\n__constant %s %s[%" PRId64 "] = {", element_opencl_name(table->element), name,
             table->length);
    for (int64_t i = 0; i < table->length; i++) {
        double value = table->values[i];
        int64_t integer = ir_is_float(table->type) ? 0 : (int64_t)value;

        /* To some drivers NAN and INFINITY are no constant expressions. */
        const char *quotient = isnan(value) ? "0.0f / 0.0f" : value < 0 ? "-1.0f / 0.0f" : "1.0f / 0.0f";
        text_add(out, "%s%s,", i % TABLE_ROW ? " " : "\n    ",
                 isfinite(value) ? literal(printer, table->type, value, integer) : quotient);
    }
    text_add(out, "\n};\n");
    return name;
}

size_t place_global_table(program *program, const ir_buffer *table)
{
    for (size_t i = 0; i < program->global_tables.count; i++) {
        const ir_buffer *other = program->global_tables.items[i].buffer;

        if (other->element == table->element && other->length == table->length &&
            memcmp(other->values, table->values, (size_t)table->length * sizeof *table->values) == 0)
            return program->global_tables.items[i].offset;
    }
    size_t offset =
        (program->global_table_bytes + WIDEST_VECTOR_BYTES - 1) / WIDEST_VECTOR_BYTES * WIDEST_VECTOR_BYTES;

    LIST_PUSH(program->translation->arena, program->global_tables, (global_table){table, offset});
    program->global_table_bytes = offset + table_size(table);
    return offset;
}

static void store_table(const ir_buffer *table, void *out)
{
    for (int64_t i = 0; i < table->length; i++) {
        double value = table->values[i];

        switch (table->element) {
        case ELEMENT_F32: ((float *)out)[i] = (float)value; break;
        case ELEMENT_F64: ((double *)out)[i] = value; break;
        case ELEMENT_I32: ((int32_t *)out)[i] = (int32_t)value; break;
        case ELEMENT_I64: ((int64_t *)out)[i] = (int64_t)value; break;
        default: ((uint8_t *)out)[i] = value != 0;
        }
    }
}

const void *global_table_bytes(const program *program)
{
    char *bytes = ARENA_ARRAY(program->translation->arena, char, program->global_table_bytes);

    for (size_t i = 0; i < program->global_tables.count; i++)
        store_table(program->global_tables.items[i].buffer, bytes + program->global_tables.items[i].offset);
    return bytes;
}
