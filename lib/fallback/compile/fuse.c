/* Joins operations into one loop over the tile, to save stores. The results do not change. */
#include "fallback/compile/compiler.h"

typedef struct usage {
    uint32_t reads, writes;
    size_t written_at, mentioned_at; /* the last so far, from 1 */
    uint32_t renamed;
    int chain_length; /* of the additions that end in it */
} usage;

typedef struct fuser {
    compiler *compiler;
    instruction *code;
    usage *usage;
    size_t position; /* from 1 */
} fuser;

static void count_read(uint32_t *reg, void *context)
{
    ((fuser *)context)->usage[*reg].reads++;
}

static void note_mention(uint32_t *reg, void *context)
{
    fuser *f = context;
    f->usage[*reg].mentioned_at = f->position;
}

static void apply_renaming(uint32_t *reg, void *context)
{
    const fuser *f = context;

    while (f->usage[*reg].renamed)
        *reg = f->usage[*reg].renamed;
}

/* What defines a register that is written once, by a loop over lanes, after position `after`. */
static instruction *definition(const fuser *f, uint32_t reg, size_t after)
{
    const usage *use = &f->usage[reg];

    if (use->writes != 1 || use->written_at <= after)
        return NULL;
    instruction *found = &f->code[use->written_at - 1];
    return found->opcode == OP_LANES ? found : NULL;
}

static void drop(instruction *instruction)
{
    *instruction = (struct instruction){OP_LABEL, .target = SIZE_MAX};
}

/* Whether it adds a row, or a scalar times a row, to a row. */
static bool is_link(const instruction *link)
{
    unsigned scalars = link->operands.scalars;

    if (link->opcode != OP_LANES || !(link->shape & SHAPE_ACROSS))
        return false;
    return link->code == IR_FMA ? scalars == 1 || scalars == 2 : link->code == IR_ADD && scalars == 0;
}

/* A chain is a sum of terms, and a link is one addition in it. Puts the link's running sum in the operand
 * that a chain reads it from, and gives the link before. */
static instruction *earlier_link(const fuser *f, instruction *link, size_t run_start)
{
    uint32_t *args = link->operands.args;

    if (link->code == IR_ADD && f->usage[args[1]].chain_length > f->usage[args[0]].chain_length) {
        uint32_t first = args[0];
        args[0] = args[1];
        args[1] = first;
    }
    uint32_t sum = args[link->code == IR_FMA ? 2 : 0];
    instruction *earlier = f->usage[sum].reads == 1 ? definition(f, sum, run_start) : NULL;
    return earlier && earlier->code == link->code && earlier->shape == link->shape && is_link(earlier)
               ? earlier
               : NULL;
}

static void merge_chain(fuser *f, instruction *last, size_t run_start)
{
    const loop_set *loops = f->compiler->options.loops;
    ir_type type = info_of(f->compiler, last->operands.result)->type;
    bool is_fma = last->code == IR_FMA;
    instruction merged = {OP_LANES, last->shape, IR_CODE_COUNT,
                          is_fma ? loops->fma_chain[type] : loops->add_chain[type],
                          .operands.result = last->operands.result};
    uint32_t *args = merged.operands.args;
    instruction *link = last;

    for (size_t k = CHAIN_LENGTH; k > 0; k--) {
        instruction *earlier = earlier_link(f, link, run_start);
        const operands *own = &link->operands;

        args[0] = own->args[is_fma ? 2 : 0];
        if (is_fma) {
            args[2 * k - 1] = own->args[own->scalars == 1 ? 0 : 1];
            args[2 * k] = own->args[own->scalars == 1 ? 1 : 0];
        } else {
            args[k] = own->args[1];
        }
        drop(link);
        link = earlier;
    }
    *last = merged;
}

/* Within a run of instructions that has no jump and overwrites nothing, a link may be put off to the last. */
static void fuse_chains(fuser *f, size_t count)
{
    size_t run_start = 0;

    for (f->position = 1; f->position <= count; f->position++) {
        instruction *now = &f->code[f->position - 1];
        usage *result = &f->usage[now->operands.result];

        if (now->opcode >= OP_LABEL || (now->operands.result && result->writes != 1)) {
            run_start = f->position;
        } else if (is_link(now)) {
            const instruction *earlier = earlier_link(f, now, run_start);
            result->chain_length = earlier ? f->usage[earlier->operands.result].chain_length + 1 : 1;
            if (result->chain_length == CHAIN_LENGTH) {
                merge_chain(f, now, run_start);
                result->chain_length = 0;
            }
        }
        result->written_at = f->position;
    }
}

/* A value that is copied to a carried register is computed there instead, if by then the old one is dead.
 * The copies stand just before a loop's OP_REPEAT. */
static void compute_in_place(fuser *f, const instruction *repeat, size_t loop_start, const size_t *free_since)
{
    for (size_t i = (size_t)(repeat - f->code); i-- > loop_start;) {
        instruction *copy = &f->code[i];
        if (copy->opcode != OP_LANES || copy->code != IR_CARRIED)
            return;

        uint32_t target = copy->operands.result, source = copy->operands.args[0];
        const instruction *made = definition(f, source, loop_start);
        if (made && made->code != IR_CARRIED && made->shape == copy->shape && !f->usage[source].renamed &&
            free_since[i] <= f->usage[source].written_at) {
            f->usage[source].renamed = target;
            drop(copy);
        }
    }
}

static void drop_copies(fuser *f, size_t count)
{
    arena *arena = f->compiler->arena;
    size_t *labels = ARENA_ARRAY(arena, size_t, f->compiler->label_count);
    size_t *free_since = ARENA_ARRAY(arena, size_t, count);

    for (f->position = 1; f->position <= count; f->position++) {
        instruction *now = &f->code[f->position - 1];

        if (now->opcode == OP_LABEL && now->target != SIZE_MAX)
            labels[now->target] = f->position;
        if (now->opcode == OP_REPEAT)
            compute_in_place(f, now, labels[now->target], free_since);
        free_since[f->position - 1] = f->usage[now->operands.result].mentioned_at;
        visit_reads(now, note_mention, f);
        note_mention(&now->operands.result, f);
    }
    for (size_t i = 0; i < count; i++) {
        visit_reads(&f->code[i], apply_renaming, f);
        apply_renaming(&f->code[i].operands.result, f);
    }
}

void fuse_instructions(compiler *c)
{
    size_t count = c->routine->code.count;
    fuser f = {c, c->routine->code.items, ARENA_ARRAY(c->arena, usage, c->routine->registers.count), 0};

    for (size_t i = 0; i < count; i++) {
        visit_reads(&f.code[i], count_read, &f);
        f.usage[f.code[i].operands.result].writes++;
    }
    fuse_chains(&f, count);
    drop_copies(&f, count);
}
