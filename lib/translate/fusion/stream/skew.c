/* How far each stage trails the others, and how far past its tile it must compute. Both are longest paths in
 * the graph of taps, where a tap of an earlier repeat is shorter by that repeat's step. */
#include "translate/fusion/stream/stream.h"
#include "translate/schedule/build.h"

/* base[to] >= base[from] + weight - age * step */
typedef struct constraint {
    int from, to, age;
    int64_t weight;
} constraint;

typedef struct constraints {
    constraint items[MOST_TAPS];
    int count;
} constraints;

static void add_constraint(constraints *list, constraint added)
{
    constraint *last = list->count ? &list->items[list->count - 1] : NULL;

    if (last && last->from == added.from && last->to == added.to && last->age == added.age)
        last->weight = greatest(last->weight, added.weight);
    else if (added.from != NO_STAGE && added.to != NO_STAGE)
        list->items[list->count++] = added;
}

/* Fails if a cycle keeps raising the bases. */
static bool settle(const constraints *list, int stage_count, skew *skew)
{
    bool has_changed = true;

    for (int i = 0; i < stage_count; i++)
        skew->base[i] = 0;
    for (int round = 0; round <= stage_count && has_changed; round++) {
        has_changed = false;
        for (int i = 0; i < list->count; i++) {
            constraint each = list->items[i];
            int64_t wanted = skew->base[each.from] + each.weight - each.age * skew->step;

            has_changed |= wanted > skew->base[each.to];
            skew->base[each.to] = greatest(skew->base[each.to], wanted);
        }
    }
    return !has_changed;
}

/* Every cycle goes through an earlier repeat, so a large enough step breaks them all. */
static skew solve(const constraints *list, int stage_count)
{
    skew found = {.step = 0};
    int64_t too_small = -1;

    for (; !settle(list, stage_count, &found); found.step = 2 * found.step + 1)
        too_small = found.step;
    for (int64_t enough = found.step; found.step != too_small + 1 || enough != found.step;) {
        found.step = (too_small + enough + 1) / 2;
        *(settle(list, stage_count, &found) ? &enough : &too_small) = found.step;
    }
    return found;
}

static int64_t rows_ahead(const stream *stream, const tap *tap, stream_rules rules)
{
    bool is_delayed = false;

    for (int axis = 0; axis < stream->along && stream->grid.rank > 1; axis++)
        is_delayed |= rules.delays[axis] && (tap->axes[axis].low || tap->axes[axis].high);
    return tap->axes[stream->along].high + is_delayed;
}

/* `side` is -1 for the margin before the tile, and 1 for that after it. Gives the halo. */
static int64_t find_margin(const stream *stream, int axis, int side, skew *margin)
{
    constraints list;
    int64_t halo = 0;

    list.count = 0;
    for (int i = 0; i < stream->tap_count; i++) {
        const tap *tap = &stream->taps[i];

        add_constraint(&list, (constraint){tap->stage, stream->fields[tap->field].stage, tap->age,
                                           side < 0 ? -tap->axes[axis].low : tap->axes[axis].high});
    }
    *margin = solve(&list, stream->stage_count);
    for (int i = 0; i < stream->stage_count; i++)
        halo = greatest(halo, margin->base[i]);
    for (int i = 0; i < stream->tap_count; i++) {
        const tap *tap = &stream->taps[i];

        halo = greatest(halo,
                        margin->base[tap->stage] + (side < 0 ? -tap->axes[axis].low : tap->axes[axis].high));
    }
    return halo + (stream->group->repeats - 1) * margin->step;
}

void find_skews(stream *stream, stream_rules rules)
{
    constraints list;

    list.count = 0;
    for (int i = 0; i < stream->tap_count; i++) {
        const tap *tap = &stream->taps[i];

        add_constraint(&list, (constraint){stream->fields[tap->field].stage, tap->stage, tap->age,
                                           rows_ahead(stream, tap, rules)});
    }
    stream->lag = solve(&list, stream->stage_count);
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        stream->halo_before[axis] = find_margin(stream, axis, -1, &stream->before[axis]);
        stream->halo_after[axis] = find_margin(stream, axis, 1, &stream->after[axis]);
    }
}

int64_t stage_lag(const stream *stream, int stage, int repeat)
{
    return stream->lag.base[stage] + repeat * stream->lag.step;
}

int64_t load_lag(const stream *stream, int array)
{
    group_array held = stream->group->arrays[array];
    int64_t lag = 0;

    if (held.age)
        return stage_lag(stream, stream->stage_of[held.member], -held.age);
    for (int i = 0; i < stream->tap_count; i++) {
        const tap *tap = &stream->taps[i];

        if (array_fills_field(stream, array, &stream->fields[tap->field]))
            lag = least(lag, stage_lag(stream, tap->stage, 0) - tap->axes[stream->along].high);
    }
    return lag;
}

int64_t store_lag(const stream *stream, int output)
{
    group_output stored = stream->group->outputs[output];

    return stage_lag(stream, stream->stage_of[stored.member], stream->group->repeats - 1 - stored.age);
}

int64_t field_history(const stream *stream, int field)
{
    const struct field *kept = &stream->fields[field];
    bool is_array = kept->member == NO_MEMBER;
    int64_t made = is_array ? load_lag(stream, kept->index) : stage_lag(stream, kept->stage, 0), rows = 0;

    for (int i = 0; i < stream->tap_count; i++) {
        const tap *tap = &stream->taps[i];

        if (tap->field == field)
            rows = greatest(rows,
                            stage_lag(stream, tap->stage, is_array ? stream->group->repeats - 1 : tap->age) -
                                tap->axes[stream->along].low - made);
    }
    return rows;
}
