/* What a schedule may do with each of a summary's loops. */
#include "translate/schedule/subjects.h"

#include "translate/analysis/axes.h"
#include "translate/analysis/combiner.h"

static const double fair_share = 0.04, main_share = 0.25;

static bool is_harmless(const summary *summary, const ir_block *block)
{
    for (size_t i = 0; i < block->ops.count; i++) {
        const ir_op *op = block->ops.items[i];
        const memory_access *access = summary->access_of[op->id];

        if (op->code == IR_IF || (ir_is_loop(op) && fixed_trips(op) >= 0)) {
            if (!is_harmless(summary, op->bodies[0]) ||
                (op->bodies[1] && !is_harmless(summary, op->bodies[1])))
                return false;
        } else if (op->code == IR_LOAD
                       ? !access || !access_is_in_range(access)
                       : op->code == IR_CHECK || (!(ir_codes[op->code].flags & IR_PURE) && !op->safe)) {
            return false;
        }
    }
    return true;
}

/* The condition under which a slot changes, if it keeps its value otherwise. */
static const ir_op *changing_condition(const ir_block *body, size_t slot)
{
    const ir_op *next = body->yields[slot], *choice = next->owner;

    if (next->code == IR_SELECT)
        return next->args[2] == body->carried[slot] ? next->args[0] : NULL;
    return next->code == IR_RESULT && choice->code == IR_IF &&
                   choice->bodies[1]->yields[next->integer] == body->carried[slot]
               ? ir_control(choice)
               : NULL;
}

static const ir_op *find_guard(const ir_op *loop)
{
    const ir_block *body = loop->bodies[0];
    const ir_op *guard = changing_condition(body, 0);

    for (size_t i = 1; i < loop->result_count; i++)
        if (changing_condition(body, i) != guard)
            return NULL;
    if (!guard || (guard->code != IR_LT && guard->code != IR_LE))
        return NULL;
    for (size_t side = 0; side < 2; side++)
        if (guard->args[side] == body->counter && guard->args[1 - side]->block != body)
            return guard;
    return NULL;
}

static bool is_reached_by_all(const ir_op *op)
{
    for (const ir_op *outer = op->block->owner; outer; outer = outer->block->owner)
        if (outer->code != IR_FOR || fixed_trips(outer) < 0)
            return false;
    return true;
}

static void describe(const summary *summary, subject *subject)
{
    const ir_op *loop = subject->loop;
    const translation *translation = summary->translation;
    bool may_overrun = loop->code == IR_FOR && ir_control(loop)->range.high <= INT32_MAX / 2 &&
                       loop->result_count > 0 && is_harmless(summary, loop->bodies[0]);

    /* A cell's value is put back where it does not make an iteration, so it must have one of its own. */
    for (size_t i = 0; i < loop->result_count; i++)
        may_overrun &= !(loop->varies & VARIES_CELL & ~loop->bodies[0]->carried[i]->varies);
    subject->trips = likely_trips(summary, loop);
    subject->is_fixed = fixed_trips(loop) >= 0;
    subject->is_tileable = subject->is_fixed || may_overrun;
    subject->most_trips = subject->is_fixed ? fixed_trips(loop)
                          : may_overrun     ? (int64_t)ir_control(loop)->range.high
                                            : INT64_MAX;
    subject->guard = may_overrun ? find_guard(loop) : NULL;
    if (subject->guard)
        subject->trips /= 2;
    subject->is_reached_by_all = is_reached_by_all(loop);
    subject->why_ordered = "the kernel has a local array or a native function";
    if (!summary->private_bytes && !summary->has_natives)
        subject->combiner = find_combiner(translation->arena, summary->function, loop,
                                          translation->request->math == MATH_STRICT, &subject->why_ordered);
}

void describe_subjects(summary *summary)
{
    size_t count = 0;

    for (size_t i = 0; i < summary->subjects.count; i++) {
        if (summary->subjects.items[i].cost < fair_share * summary->cost)
            continue;
        subject *kept = &summary->subjects.items[count];

        *kept = summary->subjects.items[i];
        kept->index = count++;
        describe(summary, kept);
        if (kept->cost >= main_share * summary->cost && (!summary->main || kept->cost > summary->main->cost))
            summary->main = kept;
    }
    summary->subjects.count = count;
}
