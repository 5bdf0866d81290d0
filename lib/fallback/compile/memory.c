/* Loads, stores and reductions. An offset that is affine in the lane is never computed lane by lane: its
 * form goes into the instruction. */
#include "fallback/compile/compiler.h"
#include "translate/analysis/affine.h"
#include "translate/ir/combiner.h"

static bool is_position(const ir_op *atom)
{
    return atom->code == IR_THREAD || atom->code == IR_COUNTER;
}

static shape access_shape(const compiler *c, const ir_op *access)
{
    return access->code == IR_STORE ? cell_shape(c) : shape_of(c, access);
}

/* What an instruction of this shape has along its lanes. */
static shape lanes_of(shape shape)
{
    return shape == SHAPE_DOWN ? SHAPE_DOWN : SHAPE_ACROSS;
}

/* The offset's form, with at most one atom that must be read lane by lane. */
static affine address_form(const compiler *c, const ir_op *access)
{
    affine form = affine_of(access->args[0]);
    size_t index_count = 0;
    bool is_usable = !c->options.is_plain;

    for (size_t i = 0; i < form.count; i++) {
        const ir_op *atom = form.terms[i].atom;
        if (atom && !is_position(atom)) {
            index_count += (shape_of(c, atom) & lanes_of(access_shape(c, access))) != 0;
            is_usable &= ir_is_integer(atom->type);
        }
    }
    return is_usable && index_count <= 1 ? form : (affine){1, {{.factor = 1, .atom = access->args[0]}}};
}

void mark_address(compiler *c, const ir_op *access)
{
    affine form = address_form(c, access);

    for (size_t i = 0; i < form.count; i++)
        if (form.terms[i].atom && !is_position(form.terms[i].atom))
            c->values[form.terms[i].atom->id].is_needed = true;
}

static void add_term(compiler *c, address *address, shape lanes, const ir_op *atom, uint64_t factor)
{
    const value_state *state = &c->values[atom->id];

    if (is_position(atom)) {
        uint32_t base = atom->code == IR_THREAD ? REGISTER_ORIGIN + (uint32_t)atom->integer : state->base;
        LIST_PUSH(c->arena, address->terms, (address_term){base, true, factor});
        address->constant += factor * (uint64_t)state->shift;
        if (shape_of(c, atom) & lanes)
            address->lane_step += factor;
        else if (shape_of(c, atom))
            address->row_step += factor;
    } else if (info_of(c, state->reg)->shape & lanes) {
        address->index = state->reg;
        address->index_scale = factor;
    } else {
        LIST_PUSH(c->arena, address->terms, (address_term){state->reg, atom->type == IR_I64, factor});
        address->has_row_terms |= info_of(c, state->reg)->shape != SHAPE_UNIFORM;
    }
}

static const void *table_elements(compiler *c, const ir_buffer *table)
{
    for (size_t i = c->addresses.count; i-- > 0;)
        if (c->addresses.items[i]->buffer == table)
            return c->addresses.items[i]->table;

    char *elements = arena_allocate(c->arena, (size_t)table->length, (size_t)register_size(table->type));
    view views[] = {{elements, 0}, {(char *)table->values, 0}};
    c->options.loops->convert[IR_F64][table->type](views, &(operands){0, {1}, 0}, 1, table->length);
    return elements;
}

static address *address_of(compiler *c, const ir_op *access)
{
    const ir_buffer *buffer = access->buffer;
    address *address = ARENA_NEW(c->arena, struct address);
    affine form = address_form(c, access);

    address->buffer = buffer;
    address->element = buffer->element;
    address->length = (uint64_t)buffer->length;
    address->constant = -(uint64_t)buffer->first;
    if (buffer->space == IR_SPACE_TABLE) {
        address->element = ir_storage_type(buffer->type == IR_BOOL ? IR_I32 : buffer->type);
        address->table = table_elements(c, buffer);
    }
    for (size_t i = 0; i < form.count; i++) {
        uint64_t factor = (uint64_t)affine_coefficient(&form.terms[i]);
        if (form.terms[i].atom)
            add_term(c, address, lanes_of(access_shape(c, access)), form.terms[i].atom, factor);
        else
            address->constant += factor;
    }
    address->size = (ptrdiff_t)element_size(address->element);
    LIST_PUSH(c->arena, c->addresses, address);
    return address;
}

void compile_load(compiler *c, const ir_op *op)
{
    address *address = address_of(c, op);
    shape shape = access_shape(c, op);
    uint32_t result = new_register(c, ir_register_type(address->element), shape);
    bool is_stable = !op->buffer->is_aliased && op->buffer->space != IR_SPACE_PRIVATE;
    bool is_dense = !address->index && (address->lane_step == 1 || shape == SHAPE_UNIFORM);

    address->may_be_in_place = is_stable && is_dense &&
                               address->size == register_size(info_of(c, result)->type) &&
                               !c->options.is_plain;
    append_instruction(c, (instruction){OP_LOAD, shape, .operands.result = result, .address = address});
    c->values[op->id].reg = converted(c, result, op->type);
}

static uint32_t mask_for(compiler *c, shape shape)
{
    return c->mask ? broadcast(c, c->mask, shape) : NO_REGISTER;
}

static bool should_stream(const compiler *c, const address *address)
{
    const ir_buffer *buffer = address->buffer;
    bool is_copy = address->size == register_size(ir_register_type(address->element));

    return is_copy && address->lane_step == 1 && buffer->space == IR_SPACE_OUTPUT && !buffer->is_aliased &&
           buffer->length >= c->options.streaming_bytes / address->size;
}

void compile_store(compiler *c, const ir_op *op)
{
    shape shape = access_shape(c, op);
    instruction store = {OP_STORE, shape, .address = address_of(c, op)};
    uint32_t value = converted(c, register_of(c, op->args[1]), ir_register_type(store.address->element));

    store.address->streams = should_stream(c, store.address);
    store.operands.args[0] = broadcast(c, value, shape);
    store.operands.args[1] = mask_for(c, shape);
    append_instruction(c, store);
}

/* What an element of an integer type would hold, as an i64. */
static uint32_t stored_integer(compiler *c, uint32_t value, element_type element)
{
    int64_t bits = 8 * (int64_t)element_size(element);
    ir_type type = info_of(c, value)->type;

    if (element == ELEMENT_U8 || element == ELEMENT_U16 || element == ELEMENT_U32) {
        value = compute(c, IR_AND, type, value, integer_register(c, type, (INT64_C(1) << bits) - 1), 0);
    } else if (element == ELEMENT_I8 || element == ELEMENT_I16) {
        uint32_t spare = integer_register(c, type, 32 - bits);
        value = compute(c, IR_SHR, type, compute(c, IR_SHL, type, value, spare, 0), spare, 0);
    }
    return converted(c, value, IR_I64);
}

static uint32_t in_every_cell(compiler *c, uint32_t value)
{
    if (info_of(c, value)->shape == cell_shape(c))
        return value;
    uint32_t result = new_register(c, info_of(c, value)->type, cell_shape(c));
    assign(c, result, value);
    return result;
}

void compile_take_turn(compiler *c, const ir_op *op)
{
    shape shape = cell_shape(c);

    c->values[op->id].reg = new_register(c, IR_I32, shape);
    append_instruction(
        c, (instruction){OP_TAKE_TURN, shape, .operands = {c->values[op->id].reg, {mask_for(c, shape)}, 0},
                         .target = (size_t)op->args[0]->integer, .integer = (int64_t)op->buffer->index});
}

void compile_reduce(compiler *c, const ir_op *op)
{
    const bytecode_output *output = &c->outputs[op->integer];
    element_type element = output->layout.element;
    ir_code code = reduction_code(output->reduce);
    uint32_t slot = register_of(c, op->args[0]), mask = c->mask, value = register_of(c, op->args[1]);
    uint32_t order = op->arg_count > 2 ? converted(c, register_of(c, op->args[2]), IR_I64) : NO_REGISTER;
    shape shape = cell_shape(c);

    if (!order && !element_is_float(element))
        value = stored_integer(c, converted(c, value, ir_register_type(element)), element);
    value = converted(c, value, ir_register_type(output->term));
    /* A uint64 is ordered as an int64 is once its top bit is flipped. */
    if (element == ELEMENT_U64 && (code == IR_MIN || code == IR_MAX))
        value = compute(c, IR_XOR, IR_I64, value, integer_register(c, IR_I64, INT64_MIN), 0);
    /* When a row's cells share a slot, they are combined first, and only its total goes there. */
    if (!(info_of(c, slot)->shape & SHAPE_ACROSS) && !c->options.is_plain && !order && code != IR_STORE) {
        ir_type type = info_of(c, value)->type;
        if (mask) {
            value = compute(c, IR_SELECT, type, mask, value, neutral_register(c, code, type));
            mask = fold_rows(c, IR_OR, mask);
        }
        value = fold_rows(c, code, in_every_cell(c, value));
        shape &= SHAPE_DOWN;
    }
    append_instruction(c, (instruction){OP_REDUCE, shape, .operands.args = {slot, value, mask, order},
                                        .integer = op->integer});
}
