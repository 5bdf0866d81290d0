#include "translate/emit/outline.h"

/* In operations. A construct counts for more, since LLVM's passes over control flow are the slowest. */
enum { LONG_BLOCK = 5000, PIECE_SIZE = 1500, BRANCH_SIZE = 8, LOOP_SIZE = 40 };

typedef struct variable {
    const char *type, *name;
} variable;

typedef LIST(variable) variable_list;

typedef struct piece {
    const char *before; /* the statements between the last piece and this one */
    const char *body;
    variable_list inputs, outputs;
} piece;

struct outliner {
    size_t *size;     /* by id, with all that is within it */
    piece **piece_of; /* by id: where it is defined, or NULL in the kernel itself */
};

static size_t measure(outliner *outliner, const ir_block *block)
{
    size_t total = 0;

    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];
        size_t size = ir_is_loop(op) ? LOOP_SIZE : op->code == IR_IF ? BRANCH_SIZE : op->arg_count > 0;

        for (size_t side = 0; side < 2 && op->bodies[side]; side++)
            size += measure(outliner, op->bodies[side]);
        total += outliner->size[op->id] = size;
    }
    return total;
}

void outline_prepare(printer *printer, const ir_function *function)
{
    printer->outliner = ARENA_NEW(printer->arena, outliner);
    printer->outliner->size = ARENA_ARRAY(printer->arena, size_t, function->op_count);
    printer->outliner->piece_of = ARENA_ARRAY(printer->arena, piece *, function->op_count);
    measure(printer->outliner, function->body);
}

/* A long construct stays where it is, and its own blocks are outlined. */
static bool can_be_in_piece(const printer *printer, const ir_op *op)
{
    return printer->outliner->size[op->id] <= LONG_BLOCK && op->code != IR_BREAK &&
           op->code != IR_QUIT_TARGET;
}

bool should_outline(const printer *printer, const ir_block *block)
{
    size_t size = 0;

    for (size_t i = 0; printer->outliner && !printer->piece && i < block->ops.count; i++)
        if (can_be_in_piece(printer, block->ops.items[i]))
            size += printer->outliner->size[block->ops.items[i]->id];
    return size > LONG_BLOCK;
}

static void add_variable(arena *arena, variable_list *list, variable added)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i].name == added.name)
            return;
    LIST_PUSH(arena, *list, added);
}

void outline_use(printer *printer, const char *type, const char *name)
{
    if (printer->piece)
        add_variable(printer->arena, &printer->piece->inputs, (variable){type, name});
}

void outline_use_value(printer *printer, const ir_op *value)
{
    piece *source = printer->outliner ? printer->outliner->piece_of[value->id] : NULL;

    if (source == printer->piece)
        return;
    variable used = {type_name(printer, value->type, value->lanes), printer->spelling[value->id]};
    if (source)
        add_variable(printer->arena, &source->outputs, used);
    outline_use(printer, used.type, used.name);
}

static void mark_as_inside(ir_op *op, void *context)
{
    const printer *printer = context;
    piece **piece_of = printer->outliner->piece_of;

    piece_of[op->id] = printer->piece;
    if (ir_is_loop(op))
        piece_of[op->bodies[0]->counter->id] = printer->piece;
    for (size_t i = 0; i < op->result_count; i++) {
        piece_of[op->results[i]->id] = printer->piece;
        if (ir_is_loop(op))
            piece_of[op->bodies[0]->carried[i]->id] = printer->piece;
    }
}

/* Gives what has been printed since the last call. */
static const char *take_text(printer *printer)
{
    const char *taken = text_string(&printer->body);

    printer->body = (text){.arena = printer->arena};
    return taken;
}

/* Prints operations from `*next` on, and leaves `*next` at the first that is not in the piece. */
static piece *print_piece(printer *printer, const ir_block *block, size_t *next)
{
    piece *made = printer->piece = ARENA_NEW(printer->arena, piece);
    int depth = printer->depth;

    made->before = take_text(printer);
    printer->depth = 1;
    for (size_t size = 0; *next < block->ops.count && size < PIECE_SIZE; ++*next) {
        ir_op *op = block->ops.items[*next];

        if (!can_be_in_piece(printer, op))
            break;
        size += printer->outliner->size[op->id];
        ir_walk(&(ir_block){.ops = {&op, 1, 1}}, mark_as_inside, printer);
        print_op(printer, op);
    }
    made->body = take_text(printer);
    printer->depth = depth;
    printer->piece = NULL;
    return made;
}

/* A piece returns whether its cell has failed. */
static void define_piece(printer *printer, const piece *piece, const char *name)
{
    text *out = &printer->program->kernels;

    text_add(out, "\nstatic __attribute__((noinline)) bool %s(long group", name);
    for (size_t i = 0; i < piece->inputs.count; i++)
        text_add(out, ",\n    %s %s", piece->inputs.items[i].type, piece->inputs.items[i].name);
    for (size_t i = 0; i < piece->outputs.count; i++)
        text_add(out, ",\n    %s *%s_out", piece->outputs.items[i].type, piece->outputs.items[i].name);
    text_add(out, ")\n{\n    const long item = 0;\n%s", piece->body);
    for (size_t i = 0; i < piece->outputs.count; i++)
        text_add(out, "    *%s_out = %s;\n", piece->outputs.items[i].name, piece->outputs.items[i].name);
    text_add(out, "    return false;\n}\n");
}

static void call_piece(printer *printer, const piece *piece, const char *name)
{
    text *out = &printer->body;
    int indent = 4 * printer->depth;

    for (size_t i = 0; i < piece->outputs.count; i++)
        text_add(out, "%*s%s %s;\n", indent, "", piece->outputs.items[i].type, piece->outputs.items[i].name);
    text_add(out, "%*sif (%s(group", indent, "", name);
    for (size_t i = 0; i < piece->inputs.count; i++)
        text_add(out, ", %s", piece->inputs.items[i].name);
    for (size_t i = 0; i < piece->outputs.count; i++)
        text_add(out, ", &%s", piece->outputs.items[i].name);
    text_add(out, ")) %s\n", quit_statement(printer));
}

/* A piece's outputs are known only once all that follows it is printed, so the calls are put in last. */
void print_outlined(printer *printer, const ir_block *block,
                    void (*finish)(struct printer *, const ir_block *))
{
    LIST(piece *) pieces = {0};

    for (size_t next = 0; next < block->ops.count;) {
        if (can_be_in_piece(printer, block->ops.items[next])) {
            piece *made = print_piece(printer, block, &next);
            LIST_PUSH(printer->arena, pieces, made);
        } else {
            print_op(printer, block->ops.items[next++]);
        }
    }
    finish(printer, block);

    const char *rest = take_text(printer);
    for (size_t i = 0; i < pieces.count; i++) {
        const char *name = arena_format(printer->arena, "gpucl_piece%d", printer->program->piece_count++);

        text_add(&printer->body, "%s", pieces.items[i]->before);
        define_piece(printer, pieces.items[i], name);
        call_piece(printer, pieces.items[i], name);
    }
    text_add(&printer->body, "%s", rest);
}
