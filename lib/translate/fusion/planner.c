/* Divides a graph into the spans that take least time in all, by dynamic programming from its end. A span is
 * a run alone, a group, or a loop: passes of a group that each make the same number of repeats. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "translate/fusion/group.h"

enum {
    MEMORY_SIZE = 1 << 14,
    REMEMBERED_DIVISIONS = 32,
    ROOM_BITS = 20,
    LONGEST_SEARCH = 24,
    MISSES_ALLOWED = 3
};

/* A group must save this share of its time, since the estimate is rough. */
static const double doubt = 0.06;
/* A second of building is worth this much: of a whole loop, and of each launch of a group, whose program may
 * serve many. */
static const double loop_build_weight = 5e-4, group_build_weight = 1e-5;

static const form_ops *const forms[FUSION_FORM_COUNT] = {NULL, &cells_form, &rings_form, &registers_form};

typedef struct verdict {
    uint64_t signature;
    double seconds, build_seconds;
    double barred_below; /* an allowance */
    int64_t new_bytes;
    const char *obstacle;
    bool could_overwrite;
    bool is_linked; /* whether the runs can be a group of any form */
} verdict;

/* A loop brings the same graph again and again. */
typedef struct past_division {
    uint64_t signature;
    double next_bar;
    division_step *steps;
    size_t count;
} past_division;

struct planner {
    device_figures device;
    forced_fusion forced;
    past_division divisions[REMEMBERED_DIVISIONS];
    size_t division_count;
    int x_t;
    verdict memory[MEMORY_SIZE];
};

planner *planner_create(const device_figures *device, forced_fusion forced)
{
    planner *made = calloc(1, sizeof *made);

    if (made) {
        made->device = *device;
        made->forced = forced;
        made->x_t = getenv("X_T") ? atoi(getenv("X_T")) : 0;
    }
    return made;
}

void planner_destroy(planner *planner)
{
    for (size_t i = 0; planner && i < REMEMBERED_DIVISIONS; i++)
        free(planner->divisions[i].steps);
    free(planner);
}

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

static verdict judge_span(const planner *planner, const run_graph *graph, run_span span)
{
    group group;
    group_binding binding;
    group_estimate estimate;
    verdict found = {.seconds = INFINITY, .obstacle = link_group(graph, span, &group, &binding)};

    found.is_linked = !found.obstacle;
    if (!found.obstacle)
        found.obstacle = describe_linked(planner, graph, span, &group, &binding);
    if (!found.obstacle)
        found.obstacle = forms[span.form]->estimate(&group, &planner->device, &estimate);
    if (!found.obstacle) {
        found.seconds = estimate.seconds;
        found.build_seconds = estimate.build_seconds;
        found.could_overwrite = span.form == FUSION_CELLS && binding.new_bytes > 0;
        found.new_bytes = binding.new_bytes + estimate.scratch_bytes;
    }
    return found;
}

typedef struct choice {
    run_span span;
    double seconds, build_seconds;
    uint64_t signature;
    bool is_linked;
} choice;

/* What is best from one run on. */
typedef struct outlook {
    double seconds, alone; /* for all the rest; and for this run by itself */
    double alone_total;    /* of all the rest, each by itself */
    choice first;
    int period; /* of a loop that starts here, or 0 */
    /* By the repeats in a pass: the time for all the rest, if it starts with such a pass. */
    float passes[MOST_REPEATS + 1];
} outlook;

typedef struct division {
    planner *planner;
    const run_graph *graph;
    double allowance;
    double *next_bar;            /* the least allowance that would let in a span that is now barred */
    uint64_t *prefixes, *powers; /* of a polynomial in the runs' signatures, which gives any span's at once */
    outlook *outlooks;
} division;

static uint64_t hash_value(uint64_t hash, const graph_value *value, int run, int *last_use)
{
    hash = hash_word(hash, *last_use ? (uint64_t)(run + 1 - *last_use) : 0);
    *last_use = run + 1;
    return hash_word(hash, (uint64_t)value->output << 2 | (uint64_t)value->is_kept << 1 | value->is_movable);
}

/* It has what decides a span's verdict, counted from the run itself, so that every step of a loop has the
 * same. */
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

static void sign_runs(division *division, int *last_uses)
{
    const uint64_t base = UINT64_C(0x9e3779b97f4a7c15);

    division->powers[0] = 1;
    for (int i = 0; i < division->graph->run_count; i++) {
        division->prefixes[i + 1] = division->prefixes[i] * base + sign_run(division->graph, i, last_uses);
        division->powers[i + 1] = division->powers[i] * base;
    }
}

static verdict *recall(const division *division, run_span span)
{
    int end = span_end(span);
    uint64_t runs =
        division->prefixes[end] - division->prefixes[span.first] * division->powers[end - span.first];
    uint64_t signature = hash_word(runs, (uint64_t)span.length << 16 | (uint64_t)span.form << 8 |
                                             (uint64_t)span.keeps_state << 1 | span.is_frugal);
    verdict *known = &division->planner->memory[signature % MEMORY_SIZE];

    if (known->signature != signature) {
        *known = judge_span(division->planner, division->graph, span);
        known->signature = signature;
    }
    return known;
}

/* Overwriting an input saves memory, and a cache the reading of lines that are about to be replaced. */
static choice choose_placement(const division *division, run_span span)
{
    forced_fusion forced = division->planner->forced;
    int64_t room = division->graph->runs[span.first].room;

    span.is_frugal = forced.is_frugal;
    verdict found = *recall(division, span);
    if (!found.obstacle && (found.new_bytes > room || (!forced.form && found.could_overwrite))) {
        run_span frugal = span;

        frugal.is_frugal = true;
        verdict other = *recall(division, frugal);
        if (found.new_bytes > room || other.seconds * (1 + doubt) < found.seconds) {
            span = frugal;
            found = other;
        }
    }
    bool is_possible =
        !found.obstacle && found.new_bytes <= room && division->allowance >= found.barred_below;
    double seconds = forced.form ? 1 + span.length / 2.0
                                 : found.seconds * (1 + doubt) + group_build_weight * found.build_seconds;

    if (division->allowance < found.barred_below)
        *division->next_bar = fmin(*division->next_bar, found.barred_below);
    return (choice){span, is_possible ? seconds : INFINITY, found.build_seconds, found.signature,
                    found.is_linked};
}

static choice choose_form(const division *division, int first, int length, int repeats)
{
    const planner *planner = division->planner;
    choice best = {.seconds = INFINITY, .is_linked = true};

    for (fusion_form form = FUSION_CELLS; form < FUSION_FORM_COUNT && best.is_linked; form++) {
        if ((planner->forced.form && form != planner->forced.form) ||
            (form == FUSION_REGISTERS && planner->device.kind != DEVICE_GPU))
            continue;
        if (repeats > 1 && planner->x_t && repeats != planner->x_t)
            continue;
        choice next = choose_placement(division, (run_span){first, length, repeats, form, false, false});
        if (repeats > 1 && planner->x_t)
            next.seconds *= 0.1;
        best = next.seconds < best.seconds || !next.is_linked ? next : best;
    }
    return best;
}

static double seconds_alone(const division *division, int run)
{
    if (division->planner->forced.form)
        return 2;
    double seconds = recall(division, (run_span){run, 1, 1, FUSION_CELLS, false, false})->seconds;
    return isinf(seconds) ? 0 : seconds;
}

static void consider(outlook *here, choice first, double seconds)
{
    if (seconds < here->seconds) {
        here->seconds = seconds;
        here->first = first;
    }
}

/* Two steps of a loop are a pass, which needs less text. */
static void consider_groups(const division *division, int run)
{
    outlook *here = &division->outlooks[run];
    int longest = here->period && 2 * here->period <= LONGEST_SEARCH ? 2 * here->period - 1 : LONGEST_SEARCH;

    for (int length = division->planner->forced.form ? 2 : 1, misses = 0;
         length <= longest && run + length <= division->graph->run_count && misses < MISSES_ALLOWED;
         length++) {
        choice next = choose_form(division, run, length, 1);

        misses = next.is_linked ? 0 : misses + 1;
        consider(here, next, next.seconds + here[length].seconds);
    }
}

static int count_repeats(const run_graph *graph, int first, int period)
{
    int run = first + period;

    while (run < graph->run_count && run < first + period * MOST_REPEATS && graph->runs[run].identity &&
           graph->runs[run].identity == graph->runs[run - period].identity)
        run++;
    return (run - first) / period;
}

/* The time from `run` on, if a pass of so many repeats has just ended: another like it needs no new program.
 */
static double after_pass(const division *division, int run, int period, int repeats, bool *goes_on)
{
    const outlook *next = &division->outlooks[run];

    *goes_on = next->period == period && next->passes[repeats] <= next->seconds;
    return *goes_on ? next->passes[repeats] : next->seconds;
}

/* If more runs will follow, the length of the rest means nothing, so only the best pass for each repeat
 * counts. */
static bool consider_loop(const division *division, int run, int period)
{
    outlook *here = &division->outlooks[run];
    int most = count_repeats(division->graph, run, period);
    choice steadiest = {.span.repeats = 1, .seconds = INFINITY};

    for (int repeats = 0; repeats <= MOST_REPEATS && most > 1; repeats++)
        here->passes[repeats] = INFINITY;
    for (int repeats = 2, misses = 0; repeats <= most && misses <= MISSES_ALLOWED; repeats++) {
        choice pass = choose_form(division, run, period, repeats);
        bool goes_on;

        misses = isinf(pass.seconds) && !division->planner->x_t ? misses + 1 : 0;
        if (isinf(pass.seconds))
            continue;
        double seconds = pass.seconds + after_pass(division, span_end(pass.span), period, repeats, &goes_on);
        here->passes[repeats] = (float)seconds;
        if (pass.seconds / repeats < steadiest.seconds / steadiest.span.repeats)
            steadiest = pass;
        if (!division->graph->is_open_ended)
            consider(here, pass, seconds + loop_build_weight * pass.build_seconds);
    }
    if (isinf(steadiest.seconds))
        return false;
    if (division->graph->is_open_ended)
        consider(here, steadiest, here->passes[steadiest.span.repeats]);
    here->period = period;
    return true;
}

static void look_ahead(const division *division)
{
    for (int run = division->graph->run_count - 1; run >= 0; run--) {
        outlook *here = &division->outlooks[run];

        here->alone = seconds_alone(division, run);
        here->alone_total = here->alone + here[1].alone_total;
        here->seconds = here->alone + here[1].seconds;
        here->first = (choice){.span = {run, 1, 1, FUSION_NONE, false, false}, .seconds = here->alone};
        for (int period = 1; period <= MOST_MEMBERS && !consider_loop(division, run, period);)
            period++;
        consider_groups(division, run);
    }
}

/* The next pass of a loop, if it goes on. */
static bool follow_pass(const division *division, choice *pass)
{
    run_span span = pass->span;
    bool goes_on = false;

    if (span.repeats > 1)
        after_pass(division, span_end(span), span.length, span.repeats, &goes_on);
    if (!goes_on)
        return false;
    choice next = choose_form(division, span_end(span), span.length, span.repeats);
    span = next.span;
    span.keeps_state = true;
    *pass = choose_placement(division, span);
    *pass = isinf(pass->seconds) ? next : *pass;
    return true;
}

static size_t list_steps(const division *division, division_step *steps)
{
    size_t count = 0;
    choice next = division->outlooks[0].first;

    for (int run = 0; run < division->graph->run_count;) {
        int end = span_end(next.span);
        double alone = division->outlooks[run].alone_total - division->outlooks[end].alone_total;

        steps[count++] = (division_step){next.span, alone - next.seconds, next.build_seconds, next.signature};
        run = end;
        if (!follow_pass(division, &next))
            next = division->outlooks[run].first;
    }
    return count;
}

static uint64_t sign_graph(const division *division)
{
    const run_graph *graph = division->graph;
    uint64_t hash = hash_word(division->prefixes[graph->run_count], graph->is_open_ended);

    for (int i = 0; i < graph->run_count; i++)
        hash = hash_word(hash, (uint64_t)graph->runs[i].room >> ROOM_BITS);
    return hash;
}

/* NULL if there is no memory. */
static const past_division *find_division(division *division)
{
    planner *planner = division->planner;
    uint64_t signature = sign_graph(division);
    size_t runs = (size_t)division->graph->run_count + 1;

    for (size_t i = 0; i < REMEMBERED_DIVISIONS; i++) {
        const past_division *past = &planner->divisions[i];

        if (past->count && past->signature == signature && division->allowance < past->next_bar &&
            span_end(past->steps[past->count - 1].span) == division->graph->run_count)
            return past;
    }
    past_division *made = &planner->divisions[planner->division_count++ % REMEMBERED_DIVISIONS];
    free(made->steps);
    *made = (past_division){signature, INFINITY, malloc(runs * sizeof(division_step)), 0};
    division->next_bar = &made->next_bar;
    division->outlooks = calloc(runs, sizeof(outlook));
    if (made->steps && division->outlooks) {
        look_ahead(division);
        made->count = list_steps(division, made->steps);
    }
    free(division->outlooks);
    return made->count ? made : NULL;
}

size_t planner_divide(planner *planner, const run_graph *graph, double allowance, division_step *steps)
{
    size_t runs = (size_t)graph->run_count + 1;
    division division = {.planner = planner,
                         .graph = graph,
                         .allowance = allowance,
                         .prefixes = calloc(runs, sizeof(uint64_t)),
                         .powers = calloc(runs, sizeof(uint64_t))};
    int *last_uses = calloc((size_t)graph->value_count + 1, sizeof *last_uses);
    const past_division *found = NULL;

    if (division.prefixes && division.powers && last_uses) {
        sign_runs(&division, last_uses);
        found = find_division(&division);
    }
    if (found)
        memcpy(steps, found->steps, found->count * sizeof *steps);
    free(last_uses);
    free(division.powers);
    free(division.prefixes);
    return found ? found->count : 0;
}

void planner_bar(planner *planner, const division_step *step, double seconds)
{
    verdict *known = &planner->memory[step->signature % MEMORY_SIZE];

    if (known->signature == step->signature)
        known->barred_below = seconds;
    for (size_t i = 0; i < REMEMBERED_DIVISIONS; i++)
        planner->divisions[i].count = 0;
}

const char *planner_explain(planner *planner, const run_graph *graph, run_span span)
{
    const char *obstacle = NULL;

    if (span_end(span) == graph->run_count)
        return NULL;
    if (span.repeats > 1 && span_end(span) + span.length <= graph->run_count)
        span.repeats++;
    else if (span.repeats > 1)
        return "the loop ends";
    else
        span.length++;
    for (fusion_form form = FUSION_CELLS; form < FUSION_FORM_COUNT; form++) {
        if (form != (planner->device.kind == DEVICE_C_LOOP ? FUSION_CELLS : form) ||
            (form == FUSION_REGISTERS && planner->device.kind != DEVICE_GPU))
            continue;
        span.form = form;
        verdict found = judge_span(planner, graph, span);
        if (!found.obstacle)
            return found.new_bytes > graph->runs[span.first].room
                       ? "a longer group would take too much memory"
                       : "by estimate, a longer group would be no faster, or not worth its build";
        obstacle = obstacle ? obstacle : found.obstacle;
    }
    return obstacle;
}
