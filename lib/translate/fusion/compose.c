#include "translate/fusion/compose.h"

#include "translate/optimise/rewrite.h"

typedef struct copied_buffer {
    const ir_buffer *original;
    ir_buffer *copy;
} copied_buffer;

typedef struct member_copier {
    rewriter rewriter;
    composer *composer;
    int member;
    const digest *digest;
    ir_op *const *cell;
    bool is_own_cell;
    ir_op **components;
    int term_count;
    LIST(copied_buffer) privates;
} member_copier;

/* What a read gives, from what a write was given: a narrow integer keeps only its low bits. */
static ir_op *as_read(ir_builder *builder, element_type element, ir_op *stored)
{
    int spare_bits = 32 - 8 * (int)element_size(element);

    if (!ir_is_integer(stored->type))
        return stored;
    if (element == ELEMENT_U8 || element == ELEMENT_U16) {
        stored = ir_binary(builder, IR_AND, stored, ir_int(builder, IR_I32, UINT32_MAX >> spare_bits));
    } else if (spare_bits > 0) {
        ir_op *shift = ir_int(builder, IR_I32, spare_bits);
        stored = ir_binary(builder, IR_SHR, ir_binary(builder, IR_SHL, stored, shift), shift);
    } else if (element == ELEMENT_U32) {
        return ir_unary(builder, IR_UNSIGNED, IR_WHOLE, ir_unary(builder, IR_TO_INT, IR_I32, stored));
    }
    return ir_convert(builder, IR_WHOLE, stored);
}

ir_op *compose_array_read(composer *composer, int array, ir_op *const *cell, int component)
{
    ir_builder *builder = composer->builder;
    const array_layout *layout = array_layout_in(composer->group, array);
    gridding axes = grid_of_layout(layout);
    ir_type type = ir_register_type(layout->element);
    ir_op *subscripts[MAX_RANK];

    for (int i = 0; i < layout->rank; i++)
        subscripts[i] = axes.axis[i] != NOT_IN_GRID
                            ? cell[axes.axis[i]]
                            : ir_int(builder, IR_WHOLE, component / axes.weight[i] % layout->shape[i]);
    ir_op *read = ir_add(builder, &(ir_op){.code = IR_READ,
                                           .type = ir_is_integer(type) ? IR_WHOLE : type,
                                           .integer = array,
                                           .arg_count = (size_t)layout->rank,
                                           .args = subscripts});
    return ir_is_integer(type) ? ir_unary(builder, IR_TO_INT, type, read) : read;
}

void compose_write(composer *composer, int output, int component, ir_op *value)
{
    ir_op *args[] = {ir_int(composer->builder, IR_WHOLE, component), value};

    ir_add(composer->builder, &(ir_op){.code = IR_WRITE, .integer = output, .arg_count = 2, .args = args});
}

/* A component that is not known until the kernel runs is selected from all of them. */
static ir_op *read_any_component(member_copier *copier, member_read *read, const ir_op *op)
{
    composer *composer = copier->composer;
    ir_builder *builder = composer->builder;
    const gridding *axes = &read->input->axes;
    ir_op *wanted = ir_int(builder, IR_WHOLE, 0), *value = NULL;

    for (size_t i = 0; i < op->arg_count; i++)
        if (axes->axis[i] == NOT_IN_GRID)
            wanted = ir_binary(builder, IR_ADD, wanted,
                               ir_binary(builder, IR_MUL, copy_of(&copier->rewriter, op->args[i]),
                                         ir_int(builder, IR_WHOLE, axes->weight[i])));
    for (read->component = 0; read->component < axes->components; read->component++) {
        ir_op *next = composer->read(composer, read);
        ir_op *is_wanted = ir_binary(builder, IR_EQ, wanted, ir_int(builder, IR_WHOLE, read->component));

        value = value ? ir_select(builder, is_wanted, next, value) : next;
    }
    return value;
}

/* What was safe for the member's own cells may not be for those that another member asks for. */
static ir_op *copy_as(member_copier *copier, const ir_op *op, int64_t integer, ir_buffer *buffer)
{
    ir_op changed = *op;

    changed.integer = integer;
    changed.buffer = buffer;
    changed.safe = false;
    return rewrite_copy(&copier->rewriter, &changed);
}

static ir_op *copy_read(member_copier *copier, const ir_op *op)
{
    composer *composer = copier->composer;
    const digest_input *input = &copier->digest->inputs[op->integer];
    member_read read = {.link = link_of(composer->group, copier->member, (size_t)op->integer),
                        .input = input,
                        .reach = copier->digest->reach_of[op->id],
                        .is_in_loop = op->block->loop_depth > 0,
                        .reader = copier->cell,
                        .reader_rank = copier->digest->grid.rank};
    ir_op *stored = NULL;

    for (size_t i = 0; i < op->arg_count; i++)
        if (input->axes.axis[i] != NOT_IN_GRID)
            read.cell[input->axes.axis[i]] = copy_of(&copier->rewriter, op->args[i]);
    read.component = read.reach->component;
    if (read.component != ANY_COMPONENT)
        stored = composer->read(composer, &read);
    else if (read.link->kind == LINK_MEMBER)
        stored = read_any_component(copier, &read, op);
    return stored ? as_read(composer->builder, input->described.layout.element, stored)
                  : copy_as(copier, op, read.link->slot, NULL);
}

static ir_buffer *find_copy(const copied_buffer *copies, size_t count, const ir_buffer *original)
{
    for (size_t i = 0; i < count; i++)
        if (copies[i].original == original)
            return copies[i].copy;
    return NULL;
}

/* Each copy of a member has its own local arrays, and all share its tables. */
static ir_buffer *copy_buffer(member_copier *copier, const ir_buffer *original)
{
    composer *composer = copier->composer;
    arena *arena = composer->translation->arena;
    ir_buffer *copy = original->values ? find_copy(composer->tables.items, composer->tables.count, original)
                                       : find_copy(copier->privates.items, copier->privates.count, original);

    if (copy)
        return copy;
    copy = ARENA_COPY(arena, ir_buffer, original, 1);
    if (original->values) {
        copy->values = ARENA_COPY(arena, double, original->values, (size_t)original->length);
        LIST_PUSH(arena, composer->tables, (copied_buffer){original, copy});
    } else {
        LIST_PUSH(arena, copier->privates, (copied_buffer){original, copy});
    }
    return copy;
}

static void copy_reduction(member_copier *copier, const ir_op *op)
{
    const group *group = copier->composer->group;

    if (is_term(op))
        copier->components[copier->digest->component_count + copier->term_count++] =
            copy_of(&copier->rewriter, op->args[1]);
    for (int i = 0; i < group->output_count && copier->is_own_cell; i++)
        if (group->outputs[i].member == copier->member && group->outputs[i].output == op->integer)
            copy_as(copier, op, i, NULL);
}

static ir_op *copy_scalar(member_copier *copier, const ir_op *op)
{
    const composer *composer = copier->composer;
    const group_link *link = link_of(composer->group, copier->member, (size_t)op->integer);

    return copy_as(copier, op,
                   composer->group->array_count + link->slot +
                       (link->kind == LINK_NUMBERS ? composer->repeat : 0),
                   NULL);
}

static ir_op *copy_op(rewriter *rewriter, ir_op *op)
{
    member_copier *copier = (member_copier *)rewriter;

    switch (op->code) {
    case IR_THREAD: return copier->cell[op->integer];
    case IR_SCALAR: return copy_scalar(copier, op);
    case IR_READ: return copy_read(copier, op);
    case IR_REDUCE: copy_reduction(copier, op); return NULL;
    case IR_WRITE:
        copier->components[copier->digest->outputs[op->integer].first_component + (int)op->args[0]->number] =
            copy_of(rewriter, op->args[1]);
        return NULL;
    default:
        return op->buffer || op->safe
                   ? copy_as(copier, op, op->integer, op->buffer ? copy_buffer(copier, op->buffer) : NULL)
                   : rewrite_copy(rewriter, op);
    }
}

ir_op **compose_member(composer *composer, int member, ir_op *const *cell, bool is_own_cell)
{
    arena *arena = composer->translation->arena;
    const digest *digest = member_digest(composer->group, member);
    member_copier copier = {
        .rewriter = {.replace = copy_op,
                     .arena = arena,
                     .builder = composer->builder,
                     .copies = ARENA_ARRAY(arena, ir_op *, digest->function->op_count)},
        .composer = composer,
        .member = member,
        .digest = digest,
        .cell = cell,
        .is_own_cell = is_own_cell,
        .components = ARENA_ARRAY(arena, ir_op *, (size_t)digest->component_count + digest->terms.count)};

    rewrite_body(&copier.rewriter, digest->function->body);
    return copier.components;
}
