/* Whether a span can be a group, and how long it would take. */
#include "translate/fusion/planner/planner.h"
#include "translate/fusion/split.h"

static const double verdict_effort = 8e-6; /* seconds */

static const form_ops *const forms[FUSION_FORM_COUNT] = {NULL, &cells_form, &rings_form, &registers_form};

static const char *describe_linked(const planner *planner, const run_graph *graph, run_span span,
                                   group *group, group_binding *binding)
{
    bool may_overwrite[MOST_GROUP_ARRAYS] = {0};

    group->has_small_tiles = planner->forced.form != FUSION_NONE;
    const char *obstacle = forms[span.form]->judge(group, &planner->device, may_overwrite);
    return obstacle ? obstacle : place_outputs(graph, span, may_overwrite, group, binding);
}

const char *describe_group(const planner *planner, const run_graph *graph, run_span span, group *group,
                           group_binding *binding)
{
    const char *obstacle = link_group(graph, span, group, binding);

    return obstacle ? obstacle : describe_linked(planner, graph, span, group, binding);
}

static uint64_t sign_program(const group *group, double build_seconds)
{
    uint64_t hash = hash_bytes(group->form, &build_seconds, sizeof build_seconds);

    for (int i = 0; i < group->length; i++)
        hash = hash_word(hash, (uint64_t)member_digest(group, i)->size);
    hash = hash_bytes(hash, group->links, (size_t)group->link_count * sizeof *group->links);
    return hash_bytes(hash, group->outputs, (size_t)group->output_count * sizeof *group->outputs);
}

verdict judge_span(const planner *planner, const run_graph *graph, run_span span)
{
    group group;
    group_binding binding;
    group_estimate estimate;
    verdict found = {.seconds = INFINITY, .obstacle = link_group(graph, span, &group, &binding)};

    found.is_linked = !found.obstacle;
    if (!found.obstacle)
        found.obstacle = judge_split(&group, planner->network, &found.exchange_seconds);
    if (!found.obstacle)
        found.obstacle = describe_linked(planner, graph, span, &group, &binding);
    if (!found.obstacle)
        found.obstacle = forms[span.form]->estimate(&group, &planner->device, &estimate);
    if (!found.obstacle) {
        found.seconds = estimate.seconds;
        found.build_seconds = estimate.build_seconds;
        found.program = sign_program(&group, estimate.build_seconds);
        found.could_overwrite = span.form == FUSION_CELLS && binding.new_bytes > 0;
        found.new_bytes = binding.new_bytes + estimate.scratch_bytes;
    }
    return found;
}

static uint64_t hash_value(uint64_t hash, const graph_value *value, int run, int *last_use)
{
    hash = hash_word(hash, *last_use ? (uint64_t)(run + 1 - *last_use) : 0);
    *last_use = run + 1;
    return hash_word(hash, (uint64_t)value->output << 2 | (uint64_t)value->is_kept << 1 | value->is_movable);
}

static uint64_t sign_run(const run_graph *graph, int index, int *last_uses)
{
    const graph_run *run = &graph->runs[index];
    uint64_t hash = hash_word(run->identity, run->after == NO_RUN ? 0 : (uint64_t)(index - run->after));
    const digest *digest = run->digest ? run->digest->digest : NULL;

    for (size_t i = 0; digest && i < digest->input_count; i++) {
        if (digest->inputs[i].described.kind != INPUT_ARRAY)
            continue;
        const graph_value *value = &graph->values[run->inputs[i]];
        hash = hash_word(hash_value(hash, value, index, &last_uses[run->inputs[i]]),
                         value->last_reader == index);
    }
    for (size_t i = 0; digest && i < digest->output_count; i++) {
        const graph_value *value = &graph->values[run->first_output + (int)i];
        hash = hash_word(hash_value(hash, value, index, &last_uses[run->first_output + (int)i]),
                         value->last_reader == NO_RUN ? 0 : (uint64_t)(value->last_reader - index));
    }
    return hash;
}

signed_graph sign_graph(planner *planner, const run_graph *graph, arena *arena)
{
    const uint64_t base = UINT64_C(0x9e3779b97f4a7c15);
    size_t count = (size_t)graph->run_count + 1;
    signed_graph made = {planner, graph, ARENA_ARRAY(arena, uint64_t, count),
                         ARENA_ARRAY(arena, uint64_t, count), ARENA_ARRAY(arena, uint64_t, count)};
    int *last_uses = ARENA_ARRAY(arena, int, (size_t)graph->value_count);

    made.powers[0] = 1;
    for (int i = 0; i < graph->run_count; i++) {
        made.signatures[i] = sign_run(graph, i, last_uses);
        made.prefixes[i + 1] = made.prefixes[i] * base + made.signatures[i];
        made.powers[i + 1] = made.powers[i] * base;
    }
    return made;
}

uint64_t sign_runs(const signed_graph *graph, int first, int end)
{
    return graph->prefixes[end] - graph->prefixes[first] * graph->powers[end - first];
}

verdict recall_verdict(const signed_graph *graph, run_span span)
{
    uint64_t signature = hash_word(sign_runs(graph, span.first, span_end(span)),
                                   (uint64_t)span.length << 16 | (uint64_t)span.form << 8 |
                                       (uint64_t)span.keeps_state << 1 | span.is_frugal);
    verdict *known = &graph->planner->verdicts[signature % REMEMBERED_VERDICTS];

    if (known->signature != signature) {
        if (!planner_spend(graph->planner, verdict_effort))
            return (verdict){.seconds = INFINITY, .obstacle = "planning has had its share of the time"};
        *known = judge_span(graph->planner, graph->graph, span);
        known->signature = signature;
        for (size_t i = 0; i < graph->planner->bar_count && i < REMEMBERED_BARS; i++)
            if (graph->planner->bars[i].signature == signature)
                known->barred_below = fmax(known->barred_below, graph->planner->bars[i].allowance);
    }
    return *known;
}
