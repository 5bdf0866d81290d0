/* Prints a kernel's statements. A value used once, nearby, is printed where it is used; any other gets a
 * variable. A loop's carried values and its results share variables. */
#include <inttypes.h>

#include "translate/emit/outline.h"
#include "translate/ir/evaluate.h"

#define FORMAT(...) arena_format(printer->arena, __VA_ARGS__)

enum {
    MAX_INLINED_DEPTH = 4,
    MAX_BRACE_DEPTH = 64 /* compilers stop at 256, which a long chain of `else if` would pass */
};

typedef struct use_count {
    uint32_t count;
    bool needs_variable;
    int depth; /* of its expression, if it is inlined */
} use_count;

static void count_use(use_count *uses, const ir_op *value, const ir_block *where, bool needs_variable)
{
    uses[value->id].count++;
    uses[value->id].needs_variable |= needs_variable || value->block != where;
}

/* These spell an operand more than once, or after they have assigned to what it may read. */
static bool needs_named_operands(const ir_op *op)
{
    return op->code == IR_GATHER || op->code == IR_SCATTER || op->code == IR_FOR ||
           (op->code == IR_ABS && ir_is_integer(op->type)) || (op->code == IR_PACK && op->type == IR_BOOL);
}

static void count_uses(ir_op *op, void *context)
{
    for (size_t i = 0; i < op->arg_count; i++) {
        bool is_one_of_several = op->code == IR_BREAK && op->arg_count > 2 && i + 1 < op->arg_count;
        count_use(context, op->args[i], op->block, needs_named_operands(op) || is_one_of_several);
    }
    for (size_t j = 0; j < 2 && op->bodies[j]; j++)
        for (size_t i = 0; i < op->result_count; i++)
            count_use(context, op->bodies[j]->yields[i], op->bodies[j],
                      ir_is_loop(op) && op->result_count > 1);
}

static bool is_always_inlined(const ir_op *op)
{
    if (op->code == IR_PACK)
        return op->arg_count == 1 && op->args[0]->code == IR_CONST;
    return op->code == IR_CONST || op->code == IR_SIZE || op->code == IR_SCALAR;
}

/* A slow step inside a store's value would keep a GPU from merging that store with the last. */
static void choose_inlined(printer *printer, use_count *uses, const ir_block *block)
{
    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];
        use_count *use = &uses[op->id];
        int depth = 0;

        for (size_t j = 0; j < op->arg_count; j++)
            if (uses[op->args[j]->id].depth > depth)
                depth = uses[op->args[j]->id].depth;
        if (is_always_inlined(op)) {
            printer->is_inlined[op->id] = true;
        } else if (use->count == 1 && !use->needs_variable && !op->name && depth < MAX_INLINED_DEPTH &&
                   (ir_codes[op->code].flags & IR_PURE) && !ir_is_slow(op->code)) {
            printer->is_inlined[op->id] = true;
            use->depth = depth + 1;
        }
        for (size_t j = 0; j < 2 && op->bodies[j]; j++)
            choose_inlined(printer, uses, op->bodies[j]);
    }
}

__attribute__((format(printf, 2, 3))) static void line(printer *printer, const char *format, ...)
{
    va_list arguments;

    text_add(&printer->body, "%*s", 4 * printer->depth, "");
    va_start(arguments, format);
    text_add_list(&printer->body, format, arguments);
    va_end(arguments);
    text_add(&printer->body, "\n");
}

static const char *declare(printer *printer, const ir_op *op, const char *value)
{
    const char *wanted = op->name ? op->name : op->buffer ? op->buffer->name : NULL;
    const char *name = name_table_add(printer->names, wanted);

    line(printer, "%s %s%s%s;", type_name(printer, op->type, op->lanes), name, value ? " = " : "",
         value ? value : "");
    return name;
}

/* Assigns all at once: one carried value may be the next value of another. */
static void assign(printer *printer, ir_op *const *targets, ir_op *const *values, size_t count)
{
    const char **spelled = ARENA_ARRAY(printer->arena, const char *, count);

    for (size_t i = 0; i < count; i++) {
        spelled[i] = value_of(printer, values[i]);
        if (values[i] != targets[i] && values[i]->owner == targets[i]->owner && values[i]->code == IR_CARRIED)
            spelled[i] = declare(printer, values[i], spelled[i]);
    }
    for (size_t i = 0; i < count; i++)
        if (values[i] != targets[i])
            line(printer, "%s = %s;", printer->spelling[targets[i]->id], spelled[i]);
}

static void print_yields(printer *printer, const ir_block *block)
{
    const ir_op *construct = block->owner;

    if (construct)
        assign(printer, ir_is_loop(construct) ? block->carried : construct->results, block->yields,
               construct->result_count);
}

static void print_block(printer *printer, const ir_block *block)
{
    if (should_outline(printer, block)) {
        print_outlined(printer, block, print_yields);
        return;
    }
    for (size_t i = 0; i < block->ops.count; i++)
        print_op(printer, block->ops.items[i]);
    print_yields(printer, block);
}

static void print_body(printer *printer, const ir_op *construct, size_t index, int indent)
{
    printer->depth += indent;
    print_block(printer, construct->bodies[index]);
    printer->depth -= indent;
}

static void print_if(printer *printer, const ir_op *op)
{
    for (size_t i = 0; i < op->result_count; i++)
        printer->spelling[op->results[i]->id] = declare(printer, op->results[i], NULL);

    if (printer->depth >= MAX_BRACE_DEPTH) {
        int label = printer->label_count++;
        line(printer, "if (!%s) goto else_%d;", operand(printer, op->args[0]), label);
        print_body(printer, op, 0, 0);
        line(printer, "goto end_if_%d;\nelse_%d:;", label, label);
        print_body(printer, op, 1, 0);
        line(printer, "end_if_%d:;", label);
        return;
    }
    line(printer, "if (%s) {", value_of(printer, op->args[0]));
    print_body(printer, op, 0, 1);
    if (op->result_count || op->bodies[1]->ops.count) {
        line(printer, "} else {");
        print_body(printer, op, 1, 1);
    }
    line(printer, "}");
}

/* A loop's `integer` is how many iterations to unroll, or 0 to leave that to the compiler. */
static void print_loop(printer *printer, const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];

    for (size_t i = 0; i < loop->result_count; i++)
        printer->spelling[loop->results[i]->id] = printer->spelling[body->carried[i]->id] =
            declare(printer, body->carried[i], value_of(printer, loop->args[i]));

    const char *counter = name_table_add(printer->names, body->counter->name ? body->counter->name : "i");
    const char *test =
        loop->code == IR_FOR ? FORMAT(" %s < %s", counter, operand(printer, ir_control(loop))) : "";
    printer->spelling[body->counter->id] = counter;
    if (printer->program->translation->request->device.quirks & QUIRK_VECTORISER_CRASHES)
        line(printer, "#pragma clang loop vectorize(disable)");
    if (loop->integer)
        line(printer, "#pragma unroll %" PRId64, loop->integer);
    line(printer, "for (%s %s = 0;%s; %s++) {", type_name(printer, body->counter->type, 1), counter, test,
         counter);
    print_body(printer, loop, 0, 1);
    line(printer, "}");
}

static void print_break(printer *printer, const ir_op *op)
{
    line(printer, "if (%s) {", value_of(printer, ir_control(op)));
    printer->depth++;
    assign(printer, op->block->carried, op->args, op->arg_count - 1);
    line(printer, "break;");
    printer->depth--;
    line(printer, "}");
}

const char *quit_statement(const printer *printer)
{
    return printer->piece ? "return true;" : printer->has_quit_target ? "goto quit;" : "return;";
}

static const char *failure_record_address(printer *printer)
{
    const char *records = run_parameter_name(printer, PARAMETER_FAILURE);

    return arena_format(printer->arena, "%s + %s", records,
                        run_parameter_name(printer, PARAMETER_FAILURE_OFFSET));
}

static void print_failure(printer *printer, const ir_op *op)
{
    template_library *templates = printer->program->templates;
    const char *record = failure_record_address(printer);
    int lanes = op->args[FAIL_LANES]->lanes;
    unsigned kinds = 0;
    text out = {.arena = printer->arena};

    for (size_t i = op->arg_count; i-- > FAIL_FIRST_VALUE;)
        kinds = kinds << FAILURE_VALUE_BITS | failure_value_of(op->args[i]->type);
    text_add(&out, "const int lane = %s(%s, %zu, %" PRId64 ", %u",
             template_require(templates, (template_key){.name = "fail", .type = IR_I32, .lanes = lanes}),
             record, printer->launch_number, op->integer, kinds);
    for (size_t i = 0; i < FAIL_FIRST_VALUE; i++)
        text_add(&out, ", %s", value_of(printer, op->args[i]));
    line(printer, "{");
    line(printer, "    %s);", out.bytes);
    for (size_t i = FAIL_FIRST_VALUE; i < op->arg_count; i++)
        line(printer, "    %s(%s, %zu, %s, lane);",
             template_require(templates,
                              (template_key){.name = "report", .type = op->args[i]->type, .lanes = lanes}),
             record, i - FAIL_FIRST_VALUE, value_of(printer, op->args[i]));
    line(printer, "}");
}

void print_op(printer *printer, const ir_op *op)
{
    switch (op->code) {
    case IR_IF: print_if(printer, op); break;
    case IR_FOR:
    case IR_LOOP: print_loop(printer, op); break;
    case IR_BREAK: print_break(printer, op); break;
    case IR_FAIL: print_failure(printer, op); break;
    case IR_QUIT: line(printer, "%s", quit_statement(printer)); break;
    case IR_HAS_FAILED:
        printer->spelling[op->id] = declare(
            printer, op, FORMAT("(uint)*(%s) - 1 < %du", failure_record_address(printer), (int)op->integer));
        break;
    case IR_ARRIVE:
        printer->spelling[op->id] =
            declare(printer, op,
                    FORMAT("%s(%s, %s)",
                           template_require(printer->program->templates, (template_key){.name = "arrive"}),
                           run_parameter_name(printer, PARAMETER_ARRIVALS), value_of(printer, op->args[0])));
        break;
    case IR_TAKE_TURN:
        printer->spelling[op->id] = declare(
            printer, op,
            FORMAT("atomic_inc(%s + %s)", buffer_name(printer, op->buffer), operand(printer, op->args[0])));
        break;
    case IR_QUIT_TARGET: line(printer, "quit:;"); break;
    case IR_BARRIER:
        line(printer, "barrier(CLK_LOCAL_MEM_FENCE%s);", op->integer ? " | CLK_GLOBAL_MEM_FENCE" : "");
        break;
    default:
        if (op->type == IR_VOID)
            line(printer, "%s", memory_statement(printer, op));
        else if (!printer->is_inlined[op->id])
            printer->spelling[op->id] = declare(printer, op, definition(printer, op));
    }
}

void print_statements(printer *printer, const ir_function *function)
{
    use_count *uses = ARENA_ARRAY(printer->arena, use_count, function->op_count);

    ir_walk(function->body, count_uses, uses);
    choose_inlined(printer, uses, function->body);
    print_block(printer, function->body);
}
