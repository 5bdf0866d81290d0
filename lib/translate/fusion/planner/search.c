/* Divides a graph into the spans that take least time in all, by dynamic programming from its end. A span is
 * a run alone, a group, or a loop: passes of a group that each make the same number of repeats. */
#include "translate/fusion/planner/planner.h"

enum { LONGEST_SEARCH = 24, MISSES_ALLOWED = 3, LEAST_PERIODS = 3 };

/* A group must save this share of its time, since the estimate is rough. */
static const double doubt = 0.06;
static const double longest_forced_seconds = 0.005;

typedef struct choice {
    run_span span;
    double seconds, build_seconds;
    uint64_t signature, program;
    bool is_linked;
} choice;

/* What is best from one run on. */
typedef struct outlook {
    double seconds;     /* for all the rest */
    double alone_total; /* of all the rest, each by itself */
    choice first;
    int likes;  /* how many runs have its signature */
    int period; /* of a loop that starts here, or 0 */
    /* By the repeats in a pass: the time for all the rest, if it starts with such a pass. */
    float passes[MOST_REPEATS + 1];
} outlook;

typedef struct division {
    const planner *planner;
    const run_graph *graph;
    const signed_graph *signed_graph;
    division_terms *terms;
    outlook *outlooks;
} division;

/* Overwriting an input saves memory, and a cache the reading of lines that are about to be replaced. */
static choice choose_placement(const division *division, run_span span)
{
    forced_fusion forced = division->planner->forced;
    int64_t room = division->graph->runs[span.first].room;

    span.is_frugal = forced.is_frugal;
    verdict found = recall_verdict(division->signed_graph, span);
    if (!found.obstacle && (found.new_bytes > room || (!forced.form && found.could_overwrite))) {
        run_span frugal = span;

        frugal.is_frugal = true;
        verdict other = recall_verdict(division->signed_graph, frugal);
        if (found.new_bytes > room || other.seconds * (1 + doubt) < found.seconds) {
            span = frugal;
            found = other;
        }
    }
    /* Inlining loops within loops multiplies their lengths, which not even a test can afford. */
    if (forced.form && found.seconds > longest_forced_seconds)
        found.obstacle = "it would take too long";
    bool is_possible =
        !found.obstacle && found.new_bytes <= room && division->terms->allowance >= found.barred_below;
    double seconds =
        forced.form ? 1 + span.length / 2.0 : found.seconds * (1 + doubt) + found.exchange_seconds;

    if (division->terms->allowance < found.barred_below)
        division->terms->next_bar = fmin(division->terms->next_bar, found.barred_below);
    return (choice){
        span,           is_possible ? seconds : INFINITY, found.build_seconds, found.signature, found.program,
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
        choice next = choose_placement(division, (run_span){first, length, repeats, form, false, false});
        best = next.seconds < best.seconds || !next.is_linked ? next : best;
    }
    return best;
}

static choice choose_alone(const division *division, int run)
{
    verdict found = recall_verdict(division->signed_graph, (run_span){run, 1, 1, FUSION_CELLS, false, false});
    double seconds = division->planner->forced.form ? 2
                     : found.obstacle               ? 0
                                                    : found.seconds + found.exchange_seconds;

    return (choice){
        {run, 1, 1, FUSION_NONE, false, false}, seconds, found.build_seconds, 0, found.program, true};
}

static double build_cost(const division *division, choice choice, double uses)
{
    return isinf(choice.seconds) || hash_set_has(division->terms->chosen, choice.program)
               ? 0
               : division->terms->build_price * (choice.span.form ? division->terms->group_markup : 1) *
                     choice.build_seconds / uses;
}

static void consider(outlook *here, choice first, double seconds)
{
    if (seconds < here->seconds) {
        here->seconds = seconds;
        here->first = first;
    }
}

/* More than one step of a steady loop is a pass, which needs less text and keeps in step with the loop. */
static int longest_group(const division *division, int run)
{
    const signed_graph *graph = division->signed_graph;
    int left = division->graph->run_count - run;

    for (int period = 1; period < LONGEST_SEARCH && LEAST_PERIODS * period <= left; period++)
        if (sign_runs(graph, run, run + (LEAST_PERIODS - 1) * period) ==
            sign_runs(graph, run + period, run + LEAST_PERIODS * period))
            return period;
    return left < LONGEST_SEARCH ? left : LONGEST_SEARCH;
}

/* A group comes at most as often as its rarest run. */
static void consider_groups(const division *division, int run)
{
    outlook *here = &division->outlooks[run];
    int longest = longest_group(division, run), uses = here->likes;

    for (int length = 1, misses = 0; length <= longest && misses < MISSES_ALLOWED; length++) {
        choice next = choose_form(division, run, length, 1);

        uses = here[length - 1].likes < uses ? here[length - 1].likes : uses;
        misses = next.is_linked ? 0 : misses + 1;
        if (length > 1 || (next.span.is_frugal && !division->planner->forced.form))
            consider(here, next, next.seconds + build_cost(division, next, uses) + here[length].seconds);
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
    choice steadiest = {.seconds = INFINITY};
    double least_each = INFINITY;

    for (int repeats = 0; repeats <= MOST_REPEATS && most > 1; repeats++)
        here->passes[repeats] = INFINITY;
    for (int repeats = 2, misses = 0; repeats <= most && misses <= MISSES_ALLOWED; repeats++) {
        choice pass = choose_form(division, run, period, repeats);
        bool goes_on;

        misses = isinf(pass.seconds) ? misses + 1 : 0;
        if (isinf(pass.seconds))
            continue;
        double seconds = pass.seconds + after_pass(division, span_end(pass.span), period, repeats, &goes_on);
        here->passes[repeats] = (float)seconds;
        double each = pass.seconds / repeats + build_cost(division, pass, here->likes);
        if (each < least_each) {
            least_each = each;
            steadiest = pass;
        }
        if (!division->graph->is_open_ended)
            consider(here, pass, seconds + build_cost(division, pass, 1));
    }
    if (isinf(steadiest.seconds))
        return false;
    if (division->graph->is_open_ended)
        consider(here, steadiest, here->passes[steadiest.span.repeats] + build_cost(division, steadiest, 1));
    here->period = period;
    return true;
}

static void look_ahead(const division *division)
{
    for (int run = division->graph->run_count - 1; run >= 0; run--) {
        outlook *here = &division->outlooks[run];

        here->first = choose_alone(division, run);
        here->alone_total = here->first.seconds + here[1].alone_total;
        here->likes = division->terms->likes[run];
        here->seconds =
            here->first.seconds + build_cost(division, here->first, here->likes) + here[1].seconds;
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

        steps[count++] = (division_step){next.span, alone - next.seconds, next.build_seconds, next.signature,
                                         next.program};
        run = end;
        if (!follow_pass(division, &next))
            next = division->outlooks[run].first;
    }
    return count;
}

size_t search_division(const signed_graph *graph, division_terms *terms, arena *arena, division_step *steps)
{
    division division = {graph->planner, graph->graph, graph, terms,
                         ARENA_ARRAY(arena, outlook, (size_t)graph->graph->run_count + 1)};

    look_ahead(&division);
    return list_steps(&division, steps);
}
