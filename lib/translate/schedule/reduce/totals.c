/* Chooses where, and in which type, each reduced output is totalled. */
#include <math.h>

#include "translate/schedule/build.h"
#include "translate/schedule/reduce/reduce.h"

enum {
    MAX_REGISTER_SLOTS = 16,
    MOST_FINISHED_SLOTS = 4, /* by the last group, one after another */
    MOST_FINISHED_ROWS = 32, /* by each of its work-items */
    MAX_REPLICAS = 32,
    SCRATCH_BUDGET = 32 << 20, /* bytes, for all the rows of one output */
    USUAL_GPU_GROUP = 256,
    HEAVY_WAVES = 4,
    LIGHT_ACCESSES = 2,       /* as a dot product has */
    CPU_GROUPS_PER_UNIT = 64, /* more than a schedule has blocks, which would otherwise pair up unevenly */
    WORK_PER_SLOT = 512,      /* operations on cells, for each slot of a row */
    LARGEST_TILE = 1 << 16,
    LARGEST_WIDE_ROW = 256 << 10, /* bytes, of a scatter whose totals are wider than its elements */
    LARGEST_NEAR_GRID = 2 << 20,  /* bytes; in a larger one a core waits for each element */
    SPARE_BYTES = 96 << 20,
    SLOTS_PER_UPDATE = 16 /* so many can be cleared and merged in the time of one atomic update */
};

static const double operations_per_group = 2e8; /* so that a long run still has groups to split by */

typedef struct terms {
    size_t output;
    bool is_scatter, have_fixed_slots;
    int count;
    double largest_count; /* infinite unless every term is a whole number */
} terms;

static void note_term(ir_op *op, void *context)
{
    terms *found = context;

    if (op->code != IR_REDUCE || (size_t)op->integer != found->output)
        return;
    ir_range range = op->args[1]->range;
    /* A scatter's cell may add to one slot any number of times. */
    range.may_be_fractional |= found->is_scatter && op->block->loop_depth > 0;
    found->count++;
    found->have_fixed_slots &= op->args[0]->code == IR_CONST;
    found->largest_count = range.may_be_nan || range.may_be_fractional
                               ? INFINITY
                               : fmax(found->largest_count, fmax(fabs(range.low), fabs(range.high)));
}

static int64_t slot_bytes(const total *total)
{
    return (int64_t)element_size(ir_storage_type(total->type)) << total->is_paired;
}

static int64_t row_bytes(const total *total)
{
    return (total->slots + SPARE_SLOTS) * slot_bytes(total);
}

/* Each group leaves a row of 64-bit totals. */
static int64_t most_groups_with_tables(const reducer *reducer, const total *total)
{
    int64_t room = SPARE_BYTES / (int64_t)reducer->translation->request->output_count;

    return least(reducer->group_limit,
                 greatest(room / (greatest(total->slots, 1) * (int64_t)sizeof(double)), 1));
}

/* Local memory is shared out evenly, half of it left for the schedule. */
static void choose_atomic_placement(const reducer *reducer, const summary *summary, const terms *terms,
                                    total *total)
{
    const device_figures *device = summary->device;
    int64_t room = device->local_bytes / 2 / (int64_t)reducer->translation->request->output_count;
    double cells_per_group = 2 * summary->cells / (double)reducer->group_limit + LARGEST_TILE;
    struct total shared = *total;

    if (total->combine == IR_ADD && terms->largest_count * cells_per_group < INT32_MAX / 2 &&
        total->slots * (int64_t)sizeof(int32_t) <= room) {
        shared.type = IR_I32;
        shared.is_paired = false;
    } else if (!device->has_int64_atomics || total->type == IR_F32) {
        return;
    }
    int64_t replicas = room / greatest(total->slots * slot_bytes(&shared), 1);
    shared.placement = replicas ? TOTAL_IN_GROUP : TOTAL_IN_ONE_ROW;
    shared.replicas = power_of_two_within(least(replicas, MAX_REPLICAS));
    *total = shared;
}

static int64_t slots_of(const array_layout *layout)
{
    int64_t slots = 1;

    for (int axis = 0; axis < layout->rank; axis++)
        slots *= layout->shape[axis];
    return slots;
}

bool has_few_slots(const array_layout *layout)
{
    return slots_of(layout) <= MAX_REGISTER_SLOTS;
}

static total total_in_registers(const translation *translation, size_t output)
{
    const plan_output *reduced = &translation->outputs[output];
    bool is_float = element_is_float(reduced->layout.element);
    total made = {.output = output,
                  .combine = reduction_code(reduced->reduce),
                  .slots = slots_of(&reduced->layout),
                  .placement = TOTAL_IN_REGISTERS,
                  .type = is_float ? ir_register_type(reduced->layout.element) : IR_I64,
                  .is_paired = is_float && reduced->reduce == REDUCE_SUM,
                  .replicas = 1};

    if (is_search(reduced->reduce))
        made.type = ir_register_type(reduced->key);
    return made;
}

static total in_own_type(const translation *translation, total total)
{
    total.type = ir_register_type(translation->outputs[total.output].layout.element);
    total.is_paired = false;
    total.replicas = 1;
    return total;
}

/* A sum of integers can be updated a half at a time. */
static bool can_share_row(const device_figures *device, element_type element, ir_code combine)
{
    return element_size(element) < sizeof(int64_t) || device->has_int64_atomics || combine == IR_STORE ||
           (combine == IR_ADD && !element_is_float(element));
}

/* A scatter takes at most its own size again and a share of SPARE_BYTES. */
static int64_t rows_that_fit(const translation *translation, const total *total)
{
    int64_t own_bytes =
        total->slots * (int64_t)element_size(translation->outputs[total->output].layout.element);

    return (own_bytes + SPARE_BYTES / (int64_t)translation->request->output_count) / row_bytes(total);
}

int64_t largest_group_for_totals(const summary *summary)
{
    const translation *translation = summary->translation;
    int64_t most = summary->device->max_group_size;

    for (size_t i = 0; summary->has_reductions && i < translation->request->output_count; i++) {
        if (!translation->outputs[i].is_scatter)
            continue;
        total own = in_own_type(translation, total_in_registers(translation, i));
        if (!can_share_row(summary->device, translation->outputs[i].layout.element, own.combine))
            most = least(most, greatest(rows_that_fit(translation, &own), 1));
    }
    return most;
}

/* A large scatter is totalled in its own type. A CPU's cores each take a row if that fits, and if there are
 * updates enough to repay it. */
static total choose_large_scatter(const reducer *reducer, const summary *summary, total total)
{
    const translation *translation = reducer->translation;
    element_type element = translation->outputs[total.output].layout.element;
    int64_t own_bytes = total.slots * (int64_t)element_size(element),
            units = target_unit_count(summary->device);
    bool needs_own_type = element == ELEMENT_F16 || element == ELEMENT_U64;
    bool has_atomics = can_share_row(summary->device, element, total.combine);

    total = in_own_type(translation, total);
    int64_t rows = rows_that_fit(translation, &total);
    bool takes_rows = reducer->group_size == 1 && rows >= units &&
                      summary->cells * SLOTS_PER_UPDATE >= (double)(total.slots * units);
    total.most_rows = takes_rows ? units : greatest(rows, 1);
    total.placement = total.combine == IR_STORE    ? TOTAL_IN_OUTPUT
                      : takes_rows || !has_atomics ? TOTAL_IN_OWN_ROW
                      : needs_own_type             ? TOTAL_IN_ONE_ROW
                                                   : TOTAL_IN_OUTPUT;
    total.is_delayed = reducer->group_size == 1 && summary->device->kind == DEVICE_CPU &&
                       total.combine != IR_STORE && own_bytes > LARGEST_NEAR_GRID;
    return total;
}

static total choose_total(const reducer *reducer, const summary *summary, const terms *terms)
{
    const translate_request *request = reducer->translation->request;
    const plan_output *output = &reducer->translation->outputs[terms->output];
    total result = total_in_registers(reducer->translation, terms->output);

    if (result.combine == IR_STORE)
        return choose_large_scatter(reducer, summary, result);
    if (terms->have_fixed_slots && result.slots <= MAX_REGISTER_SLOTS)
        return result;
    result.placement = TOTAL_IN_OWN_ROW;
    if (is_search(output->reduce))
        return result;
    if (result.combine == IR_ADD && terms->largest_count * summary->cells < 0x1p53) {
        result.type = IR_I64;
        result.is_paired = false;
    }
    bool is_atomic = (request->bins_function || output->is_scatter) && reducer->group_size > 1;
    /* A double takes no more room than a pair of floats, and fewer steps. */
    if ((is_atomic || result.is_paired) && result.type == IR_F32 && request->device.has_fp64) {
        result.type = IR_F64;
        result.is_paired = false;
    }
    if (is_atomic)
        choose_atomic_placement(reducer, summary, terms, &result);
    bool is_large = is_atomic ? result.placement != TOTAL_IN_GROUP : row_bytes(&result) > LARGEST_WIDE_ROW;
    return output->is_scatter && is_large ? choose_large_scatter(reducer, summary, result) : result;
}

static void add_order(const translation *translation, total *search)
{
    total *order = ARENA_COPY(translation->arena, total, search, 1);

    order->type = order_type(&translation->outputs[search->output]);
    search->order = order;
}

static int64_t local_bytes_of(const total *total)
{
    return total->placement == TOTAL_IN_GROUP ? total->slots * slot_bytes(total) * total->replicas : 0;
}

/* Reals are added by retrying, so a collision costs them far more than it does a count. They take the local
 * memory that a schedule with none of its own leaves. */
static void add_replicas(reducer *reducer, const device_figures *device)
{
    int64_t room = device->local_bytes * 3 / 4;

    for (size_t i = 0; i < reducer->totals.count; i++)
        room -= local_bytes_of(&reducer->totals.items[i]);
    for (size_t i = 0; i < reducer->totals.count; i++) {
        total *each = &reducer->totals.items[i];

        while (ir_is_float(each->type) && each->replicas < MAX_REPLICAS && local_bytes_of(each) > 0 &&
               local_bytes_of(each) <= room) {
            room -= local_bytes_of(each);
            each->replicas *= 2;
        }
    }
}

/* Each row must be cleared and merged, which should take a small part of the work. */
static int64_t most_groups_with_rows(const reducer *reducer, const summary *whole, const total *total)
{
    int64_t units = target_unit_count(whole->device),
            by_memory = (total->most_rows ? total->most_rows : SCRATCH_BUDGET / row_bytes(total)) /
                        reducer->group_size;
    double by_work =
        whole->cells * whole->cost / (WORK_PER_SLOT * (double)(total->slots + SPARE_SLOTS) * (double)units);

    return greatest(least(by_memory, units * (int64_t)fmin(fmax(by_work, 1), 0x1p30)), 1);
}

static bool is_cheap_to_fold(const reducer *reducer)
{
    bool in_registers = true;
    int64_t slots = 0;

    for (size_t i = 0; i < reducer->totals.count; i++) {
        slots += reducer->totals.items[i].slots;
        in_registers &= reducer->totals.items[i].placement == TOTAL_IN_REGISTERS;
    }
    return in_registers && slots <= MOST_FINISHED_SLOTS;
}

/* OpenCL has no fence between groups, but NVIDIA's assembly does. */
static bool can_finish_itself(const reducer *reducer)
{
    return target_has_warp_exchange(&reducer->translation->request->device) && is_cheap_to_fold(reducer);
}

reducer *reducer_in_registers(translation *translation, plan_launch launch, int lanes)
{
    reducer made = {.translation = translation, .group_size = launch.group_size, .lanes = lanes};

    for (size_t i = 0; i < translation->request->output_count; i++)
        if (translation->outputs[i].reduce != REDUCE_NONE)
            LIST_PUSH(translation->arena, made.totals, total_in_registers(translation, i));
    made.finishes_itself =
        can_finish_itself(&made) && launch.group_count <= (int64_t)MOST_FINISHED_ROWS * launch.group_size;
    return made.totals.count ? ARENA_COPY(translation->arena, reducer, &made, 1) : NULL;
}

static void choose_totals(reducer *reducer, const summary *whole, const schedule *schedule)
{
    translation *translation = reducer->translation;

    reducer->totals.count = 0;
    for (size_t i = 0; i < translation->request->output_count; i++) {
        if (translation->outputs[i].reduce == REDUCE_NONE)
            continue;
        terms found = {
            .output = i, .is_scatter = translation->outputs[i].is_scatter, .have_fixed_slots = true};
        ir_walk(whole->function->body, note_term, &found);
        ir_walk(schedule->summary->function->body, note_term, &found);
        found.largest_count *= found.is_scatter ? found.count : 1;
        LIST_PUSH(translation->arena, reducer->totals, choose_total(reducer, whole, &found));
        if (is_search(translation->outputs[i].reduce))
            add_order(translation, &reducer->totals.items[reducer->totals.count - 1]);
    }
    for (size_t i = 0; i < reducer->totals.count; i++) {
        const total *chosen = &reducer->totals.items[i];

        if (chosen->placement == TOTAL_IN_OWN_ROW)
            reducer->group_limit = least(reducer->group_limit, most_groups_with_rows(reducer, whole, chosen));
        else if (chosen->placement == TOTAL_IN_GROUP)
            reducer->group_limit = most_groups_with_tables(reducer, chosen);
    }
}

reducer *reducer_create(const summary *whole, const schedule *schedule, bool follows_checks)
{
    translation *translation = whole->translation;
    reducer *result = ARENA_NEW(translation->arena, reducer);
    /* A GPU's are all resident at once. */
    int groups_per_unit = whole->device->kind == DEVICE_GPU
                              ? (int)target_groups_held(whole->device, USUAL_GPU_GROUP, 1, 0)
                              : CPU_GROUPS_PER_UNIT;
    double groups = fmax(groups_per_unit * target_unit_count(whole->device),
                         whole->cells * whole->cost / operations_per_group);

    result->translation = translation;
    result->group_size = schedule_group_size(schedule);
    result->lanes = schedule->axes[schedule->first].lanes;
    size_t most_groups = SCRATCH_BUDGET / (MAX_REGISTER_SLOTS * sizeof(double));
    result->group_limit = (int64_t)fmin(groups, (double)most_groups);
    /* A narrow total is right only for so many cells a group, so a lower limit means choosing again. */
    for (int64_t assumed = INT64_MAX; result->group_limit < assumed;) {
        assumed = result->group_limit;
        choose_totals(result, whole, schedule);
    }
    /* Fewer of a heavy kernel's groups are resident, and short ones leave less of the last wave idle. */
    if (whole->device->kind == DEVICE_GPU && is_cheap_to_fold(result) &&
        (whole->main || whole->accesses.count > LIGHT_ACCESSES))
        result->group_limit = greatest(result->group_limit, (int64_t)HEAVY_WAVES * groups_per_unit *
                                                                target_unit_count(whole->device));
    if (!schedule_has_barriers(schedule))
        add_replicas(result, whole->device);
    /* A failure may leave groups uncounted. */
    result->finishes_itself = can_finish_itself(result) && !whole->has_checks && !follows_checks;
    return result->totals.count ? result : NULL;
}
