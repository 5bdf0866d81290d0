/* Finds the best division whose programs the allowance can pay for, and remembers it. */
#include "translate/fusion/planner/planner.h"

#include <stdlib.h>
#include <string.h>

enum { ROOM_BITS = 20, MOST_PRICES = 7, PRICE_RATIO = 4, USES_RATIO = 32 };

/* It is as if every graph would be run two thousand times as often as it has been. */
static const double first_build_price = 5e-4;

/* Seconds of planning: that are always allowed, and that a search takes for each run. */
static const double first_effort = 0.05, search_effort = 3e-6;

planner *planner_create(const device_figures *device, forced_fusion forced)
{
    planner *made = calloc(1, sizeof *made);

    if (made) {
        made->device = *device;
        made->forced = forced;
        made->effort = first_effort;
    }
    return made;
}

void planner_destroy(planner *planner)
{
    for (size_t i = 0; planner && i < REMEMBERED_DIVISIONS; i++)
        free(planner->divisions[i].steps);
    free(planner);
}

static void forget_divisions(planner *planner)
{
    for (size_t i = 0; i < REMEMBERED_DIVISIONS; i++)
        planner->divisions[i].next_bar = 0;
}

void planner_set_network(planner *planner, network_figures network)
{
    planner->network = network;
    if (planner->division_count > 0)
        memset(planner->verdicts, 0, sizeof planner->verdicts);
    forget_divisions(planner);
}

void planner_fund(planner *planner, double seconds)
{
    planner->effort += seconds;
}

bool planner_spend(planner *planner, double seconds)
{
    if (planner->effort <= 0 && !planner->forced.form)
        return false;
    planner->effort -= seconds;
    return true;
}

static uint64_t sign_whole(const signed_graph *graph)
{
    uint64_t hash = hash_word(sign_runs(graph, 0, graph->graph->run_count), graph->graph->is_open_ended);

    for (int i = 0; i < graph->graph->run_count; i++)
        hash = hash_word(hash, (uint64_t)graph->graph->runs[i].room >> ROOM_BITS);
    return hash;
}

/* Adds the programs to `chosen`, and gives the seconds that its groups' new ones would take to build. */
static double add_programs(const past_division *division, hash_set *chosen)
{
    double seconds = 0;

    for (size_t i = 0; i < division->count; i++) {
        const division_step *step = &division->steps[i];

        if (hash_set_add(chosen, step->program) && step->span.form)
            seconds += step->build_seconds;
    }
    return seconds;
}

static const int *count_likes(const signed_graph *graph, arena *arena)
{
    int *likes = ARENA_ARRAY(arena, int, (size_t)graph->graph->run_count);

    for (int run = 0; run < graph->graph->run_count; run++)
        for (int other = 0; other < graph->graph->run_count; other++)
            likes[run] += graph->signatures[other] == graph->signatures[run];
    return likes;
}

/* A first search spreads each build over the spans that look alike. A second lets the rest use those
 * programs. The price of building rises until the allowance is enough. */
static void divide_anew(const signed_graph *graph, double allowance, past_division *made, arena *arena)
{
    planner *planner = graph->planner;
    hash_set chosen;
    division_terms terms = {
        allowance, planner->forced.form ? 0 : first_build_price / made->uses, 1, &chosen, INFINITY, NULL};

    for (int i = 0; i < MOST_PRICES && planner_spend(planner, 2 * search_effort * graph->graph->run_count);
         i++) {
        terms.likes = terms.likes ? terms.likes : count_likes(graph, arena);
        chosen = planner->built;
        made->count = search_division(graph, &terms, arena, made->steps);
        if (planner->forced.form)
            break;
        add_programs(made, &chosen);
        made->count = search_division(graph, &terms, arena, made->steps);
        chosen = planner->built;
        double need = add_programs(made, &chosen);
        if (need <= allowance)
            break;
        terms.next_bar = fmin(terms.next_bar, need);
        terms.group_markup *= PRICE_RATIO;
    }
    made->next_bar = planner->effort > 0 || planner->forced.form ? terms.next_bar : 0;
}

static past_division *find_past(planner *planner, uint64_t signature, int run_count)
{
    for (size_t i = 0; i < REMEMBERED_DIVISIONS; i++) {
        past_division *past = &planner->divisions[i];

        if (past->count && past->signature == signature &&
            span_end(past->steps[past->count - 1].span) == run_count)
            return past;
    }
    past_division *made = &planner->divisions[planner->division_count++ % REMEMBERED_DIVISIONS];
    free(made->steps);
    *made = (past_division){.signature = signature, .steps = malloc((size_t)run_count * sizeof *made->steps)};
    /* Every run stays alone until a search can be afforded. */
    for (int run = 0; made->steps && run < run_count; run++)
        made->steps[made->count++] = (division_step){.span = {.first = run, .length = 1, .repeats = 1}};
    return made;
}

const division_step *planner_divide(planner *planner, const run_graph *graph, double allowance, arena *arena,
                                    size_t *count)
{
    signed_graph signed_graph = sign_graph(planner, graph, arena);
    past_division *past = find_past(planner, sign_whole(&signed_graph), graph->run_count);

    if (!past->steps)
        arena_fail(arena, ARENA_NO_MEMORY, "out of host memory");
    past->uses++;
    if (allowance >= past->next_bar || past->uses >= past->next_uses) {
        past->next_bar = 0;
        past->next_uses = USES_RATIO * past->uses;
        divide_anew(&signed_graph, allowance, past, arena);
    }
    *count = past->count;
    return past->steps;
}

void planner_note_built(planner *planner, const division_step *step)
{
    hash_set_add(&planner->built, step->program);
}

void planner_bar(planner *planner, const division_step *step, double seconds)
{
    verdict *known = &planner->verdicts[step->signature % REMEMBERED_VERDICTS];

    known->signature = 0;
    planner->bars[planner->bar_count++ % REMEMBERED_BARS] = (bar){step->signature, seconds};
    forget_divisions(planner);
}

static bool device_has_form(const device_figures *device, fusion_form form)
{
    return form == FUSION_CELLS ||
           (form == FUSION_RINGS ? device->kind != DEVICE_C_LOOP : device->kind == DEVICE_GPU);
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
        if (!device_has_form(&planner->device, form))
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
