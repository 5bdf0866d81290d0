#include "translate/schedule/estimate/sample.h"

#include <math.h>

/* A loaded integer is taken to be this times its offset, as the start of a sparse row is. */
enum { INVENTED_SLOPE = 19, MOST_OPERANDS = 3 };

void sample_set(sampler *sampler, const ir_op *op, int64_t value)
{
    sampler->samples[op->id] = (sample){SAMPLE_KNOWN, false, {(double)value, value}, NULL, NULL};
}

void sample_choice(sampler *sampler, const ir_op *result, const ir_op *chosen, sample_kind condition)
{
    sample *made = &sampler->samples[result->id];

    *made = sampler->samples[chosen->id];
    made->same_as = chosen;
    if (condition != SAMPLE_KNOWN && made->kind == SAMPLE_KNOWN)
        made->kind = SAMPLE_INVENTED;
}

static bool calculate(const ir_op *op, const ir_value *operands, ir_value *out)
{
    if (op->code != IR_LOAD)
        return ir_evaluate(op, operands, out);
    out->integer = operands[0].integer % (INT32_MAX / INVENTED_SLOPE) * INVENTED_SLOPE;
    out->number = (double)out->integer;
    return true;
}

void sample_op(sampler *sampler, const ir_op *op)
{
    sample *made = &sampler->samples[op->id];
    ir_value operands[MOST_OPERANDS] = {{0}};

    for (size_t i = 0; i < op->arg_count; i++)
        made->varies_by_item |= sampler->samples[op->args[i]->id].varies_by_item;
    if (op->lanes > 1 || (!ir_is_integer(op->type) && op->type != IR_BOOL) || op->arg_count > MOST_OPERANDS)
        return;
    switch (op->code) {
    case IR_CONST: sample_set(sampler, op, op->integer); return;
    case IR_SIZE: sample_set(sampler, op, (int64_t)op->number); return;
    case IR_GROUP_ID: sample_set(sampler, op, sampler->group); return;
    case IR_LOCAL_ID: *made = (sample){.kind = SAMPLE_KNOWN, .varies_by_item = true}; return;
    default: made->kind = op->code == IR_LOAD ? SAMPLE_INVENTED : SAMPLE_KNOWN;
    }
    for (size_t i = 0; i < op->arg_count; i++) {
        const sample *operand = &sampler->samples[op->args[i]->id];

        operands[i] = operand->value;
        made->kind = operand->kind < made->kind ? operand->kind : made->kind;
    }
    if (made->kind != SAMPLE_UNKNOWN && (op->arg_count == 0 || !calculate(op, operands, &made->value)))
        made->kind = SAMPLE_UNKNOWN;
}

/* What cannot be followed is taken to be the same for the whole warp, or else to have no pattern. */
static int64_t value_for(sampler *sampler, const ir_op *op, int item, int depth)
{
    enum { MOST_DEPTH = 64, SCATTER = 1009 };
    sample *own = &sampler->samples[op->id];

    if (op->code == IR_LOCAL_ID)
        return item;
    if (!own->varies_by_item || item == 0)
        return own->value.integer;
    if (own->kind == SAMPLE_UNKNOWN || depth == MOST_DEPTH)
        return (int64_t)item * SCATTER;
    if (own->same_as)
        return value_for(sampler, own->same_as, item, depth + 1);
    if (!own->in_warp) {
        own->in_warp = ARENA_ARRAY(sampler->arena, int64_t, (size_t)sampler->warp_size);
        for (int other = 1; other < sampler->warp_size; other++) {
            ir_value operands[MOST_OPERANDS] = {{0}}, result = {0};
            for (size_t i = 0; i < op->arg_count; i++) {
                operands[i].integer = value_for(sampler, op->args[i], other, depth + 1);
                operands[i].number = (double)operands[i].integer;
            }
            calculate(op, operands, &result);
            own->in_warp[other] = result.integer;
        }
    }
    return own->in_warp[item];
}

static int access_bytes(const ir_op *access)
{
    int lanes = access->code == IR_COPY   ? (int)access->integer
                : access->code == IR_LOAD ? access->lanes
                                          : access->args[1]->lanes;
    return lanes * (int)element_size(access->buffer->element);
}

/* Lists the distinct blocks of `block_bytes` in which the warp's accesses start. */
static int find_blocks(sampler *sampler, const ir_op *access, int block_bytes, int64_t *blocks)
{
    const ir_op *offset = access->args[0];
    int count = 0;

    if (offset->code == IR_ADD && offset->args[1]->code == IR_CONST)
        offset = offset->args[0];
    for (int item = 0; item < sampler->warp_size; item++) {
        uint64_t byte = (uint64_t)value_for(sampler, offset, item, 0) * element_size(access->buffer->element);
        int64_t block = (int64_t)(byte / (uint64_t)block_bytes);
        int known = count;

        while (known > 0 && blocks[known - 1] != block)
            known--;
        if (known == 0)
            blocks[count++] = block;
    }
    return count;
}

double sample_lines(sampler *sampler, const ir_op *access, int line_bytes)
{
    int64_t blocks[LARGEST_WARP];
    return find_blocks(sampler, access, line_bytes, blocks);
}

double sample_bank_rounds(sampler *sampler, const ir_op *access, int banks)
{
    int width = access_bytes(access) < BANK_BYTES ? BANK_BYTES : access_bytes(access),
        in_bank[MOST_BANKS] = {0}, most = 0;
    int64_t blocks[LARGEST_WARP];

    for (int i = find_blocks(sampler, access, width, blocks); i-- > 0;) {
        int *count = &in_bank[(uint64_t)blocks[i] % (uint64_t)(banks * BANK_BYTES / width)];
        most = ++*count > most ? *count : most;
    }
    /* Even a broadcast fills the warp's registers at a limited rate. */
    return fmax(most, width / 8.0);
}
