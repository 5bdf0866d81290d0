/* What the parts of the emitter share. */
#ifndef GPUCL_TRANSLATE_EMIT_PRINTER_H
#define GPUCL_TRANSLATE_EMIT_PRINTER_H

#include "translate/emit/names.h"
#include "translate/emit/templates.h"
#include "translate/translation.h"

typedef struct program program;
typedef struct outliner outliner;

typedef struct global_table {
    const ir_buffer *buffer;
    size_t offset; /* in the plan's `tables` */
} global_table;

struct program {
    translation *translation;
    text prelude, kernels;
    template_library *templates;
    bool *has_native;
    name_table *table_names;
    int64_t constant_bytes;
    LIST(global_table) global_tables;
    size_t global_table_bytes;
    bool packs_in_memory;
    int piece_count;
};

typedef struct named_buffer {
    const ir_buffer *buffer;
    const char *name;
    bool is_constant; /* a table in constant memory, which every function can see */
} named_buffer;

/* Prints one kernel. Parameters and arrays are declared as its statements first need them. */
typedef struct printer {
    program *program;
    arena *arena;
    name_table *names;
    const char **spelling;     /* by id: the variable that holds the value, once there is one */
    bool *is_inlined;          /* by id: printed where it is used */
    bool *is_out_of_line;      /* by id: a call of a Math function that the compiler must not inline */
    text signature, arguments; /* the parameters after the first: declared, and passed on */
    text local_arrays, local_parameters, local_arguments; /* local memory: defined, declared, and passed on */
    text declarations, body;
    LIST(plan_parameter) parameters;
    size_t packed_count;
    LIST(named_buffer) buffers;
    int constant_count;
    int64_t private_bytes;
    size_t launch_number;
    int depth, label_count;
    bool has_quit_target;
    outliner *outliner;  /* or NULL; see outline.h */
    struct piece *piece; /* being printed, or NULL */
} printer;

/* The name of a template that serves every type, after adding it to the program. */
static inline const char *untyped_template(const printer *printer, const char *name)
{
    return template_require(printer->program->templates, (template_key){.name = name});
}

void program_require_native(program *program, size_t index);

/* Adds a kernel, and sets the name and parameters of `launch`, whose group size is already set. */
void program_add_kernel(program *program, const ir_function *function, const char *name, size_t number,
                        plan_launch *launch);

void print_statements(printer *printer, const ir_function *function);
void print_op(printer *printer, const ir_op *op);
/* What a work-item does once it has failed. */
const char *quit_statement(const printer *printer);

const char *type_name(const printer *printer, ir_type type, int lanes);
const char *vector_name(const printer *printer, const char *scalar, int lanes);

/* Gives a table a place in constant memory and names it, or returns NULL if the device has no room. */
const char *define_constant_table(printer *printer, const ir_buffer *table);
/* Or else a place in the plan's `tables`, whose offset in bytes this returns. */
size_t place_global_table(program *program, const ir_buffer *table);
const void *global_table_bytes(const program *program);

/* These declare what they name on first use. */
const char *address_space(printer *printer, const ir_buffer *buffer);
const char *buffer_name(printer *printer, const ir_buffer *buffer);
const char *parameter_name(printer *printer, const ir_op *size_or_scalar);
const char *run_parameter_name(printer *printer, parameter_kind kind);

const char *literal(const printer *printer, ir_type type, double number, int64_t integer);
/* The expression that computes `op`. */
const char *definition(printer *printer, const ir_op *op);
/* Its variable or expression; as an operand, in brackets if it needs them. */
const char *value_of(printer *printer, const ir_op *op);
const char *operand(printer *printer, const ir_op *op);

/* The expression for a load or gather, and the statement for any other access to memory. */
const char *memory_read(printer *printer, const ir_op *op);
const char *memory_statement(printer *printer, const ir_op *op);

#endif
