/* Only neighbouring runs can be a group. A program may compute something early and read it late, after a
 * reduction or after work on another grid. Such a run moves down to its reader, if what it reads is not much
 * more than what it would store. */
#include "translate/fusion/group.h"

#include <stdlib.h>

enum { MOST_FOLLOWERS = 4, MOST_SOURCES = 12 };

static const double most_growth = 1.5;

/* What lies ahead of a value, once the later runs have moved. */
typedef struct prospect {
    int place, reader; /* of its first reader */
    int reads;
} prospect;

typedef struct sinker {
    const run_graph *graph;
    prospect *prospects;
    int *next_writes; /* by view */
    int *divides;     /* by run: how many places before it would end any group */
    int64_t *rooms;
} sinker;

/* What a run reads, together with the producers that would follow it. */
typedef struct sources {
    int values[MOST_SOURCES], reads[MOST_SOURCES], count;
} sources;

static const digest *digest_of(const run_graph *graph, int run)
{
    const plan *plan = graph->runs[run].digest;

    return plan && !plan->digest->obstacle ? plan->digest : NULL;
}

static bool is_temporary_for(const run_graph *graph, int run, int reader)
{
    const digest *own = digest_of(graph, run), *readers = digest_of(graph, reader);
    const graph_value *output = &graph->values[graph->runs[run].first_output];

    return own && readers && !own->can_fail && !own->reduces && own->output_count == 1 &&
           output->is_movable && !output->is_kept && grids_are_alike(&own->grid, &readers->grid);
}

static bool add_sources(const run_graph *graph, int run, sources *found)
{
    for (size_t i = 0; i < graph->runs[run].input_count; i++) {
        int value = graph->runs[run].inputs[i], at = 0;

        while (at < found->count && found->values[at] != value)
            at++;
        if (value < 0)
            continue;
        if (at == MOST_SOURCES || !graph->values[value].is_movable)
            return false;
        if (at == found->count) {
            found->values[found->count] = value;
            found->reads[found->count++] = 0;
        }
        found->reads[at]++;
    }
    return true;
}

/* Replaces a source that nothing else reads by those of its producer. */
static bool add_follower(const sinker *sinker, int run, sources *found)
{
    for (int i = 0; i < found->count; i++) {
        int value = found->values[i], writer = sinker->graph->values[value].writer;

        if (writer != NO_RUN && found->reads[i] == sinker->prospects[value].reads &&
            is_temporary_for(sinker->graph, writer, run)) {
            found->values[i] = found->values[--found->count];
            found->reads[i] = found->reads[found->count];
            return add_sources(sinker->graph, writer, found);
        }
    }
    return false;
}

/* The fewest bytes from which the run's output can be made later; or infinity. */
static double source_bytes(const sinker *sinker, int run)
{
    sources found = {.count = 0};
    double fewest = INFINITY;
    bool has_more = add_sources(sinker->graph, run, &found);

    for (int followers = 0; has_more;
         has_more = followers++ < MOST_FOLLOWERS && add_follower(sinker, run, &found)) {
        double bytes = 0;

        for (int i = 0; i < found.count; i++)
            bytes += (double)sinker->graph->values[found.values[i]].bytes;
        fewest = fmin(fewest, bytes);
    }
    return fewest;
}

static bool take_room(sinker *sinker, int first, int end, int64_t bytes)
{
    for (int i = first; i < end; i++)
        if (sinker->rooms[i] < bytes)
            return false;
    for (int i = first; i < end; i++)
        sinker->rooms[i] -= bytes;
    return true;
}

static int choose_place(sinker *sinker, int run)
{
    const run_graph *graph = sinker->graph;
    int output = graph->runs[run].first_output;
    prospect ahead = sinker->prospects[output];
    bool reads_arrays = false;

    if (ahead.reader == NO_RUN || ahead.place == run + 1 || !is_temporary_for(graph, run, ahead.reader))
        return run;
    for (size_t i = 0; i < graph->runs[run].input_count; i++) {
        int value = graph->runs[run].inputs[i];

        if (value >= 0 && sinker->next_writes[graph->values[value].view] < ahead.place)
            return run;
        reads_arrays |= value >= 0;
    }
    if (reads_arrays && sinker->divides[ahead.place] == sinker->divides[run])
        return run;
    double bytes = source_bytes(sinker, run), stored = (double)graph->values[output].bytes;
    return bytes <= most_growth * stored &&
                   take_room(sinker, run, ahead.place, (int64_t)fmax(bytes - stored, 0))
               ? ahead.place
               : run;
}

static void note_place(sinker *sinker, int run, int place)
{
    const graph_run *placed = &sinker->graph->runs[run];

    for (size_t i = 0; i < placed->input_count; i++) {
        prospect *ahead = placed->inputs[i] < 0 ? NULL : &sinker->prospects[placed->inputs[i]];

        if (ahead && (ahead->reader == NO_RUN || place <= ahead->place))
            *ahead = (prospect){place, run, ahead->reads};
    }
    for (int value = placed->first_output;
         value < sinker->graph->value_count && sinker->graph->values[value].writer == run; value++)
        sinker->next_writes[sinker->graph->values[value].view] = place;
}

static sinker create_sinker(const run_graph *graph, arena *arena)
{
    size_t runs = (size_t)graph->run_count, values = (size_t)graph->value_count;
    sinker made = {graph, ARENA_ARRAY(arena, prospect, values), ARENA_ARRAY(arena, int, values),
                   ARENA_ARRAY(arena, int, runs), ARENA_ARRAY(arena, int64_t, runs)};

    for (size_t i = 0; i < values; i++) {
        made.prospects[i].reader = NO_RUN;
        made.next_writes[i] = graph->run_count;
    }
    for (int run = 0; run < graph->run_count; run++) {
        const digest *own = digest_of(graph, run), *last = run ? digest_of(graph, run - 1) : NULL;

        made.divides[run] = run ? made.divides[run - 1] + (!own || !last || last->reduces ||
                                                           !grids_are_alike(&own->grid, &last->grid))
                                : 0;
        made.rooms[run] = graph->runs[run].room;
        for (size_t i = 0; i < graph->runs[run].input_count; i++)
            if (graph->runs[run].inputs[i] >= 0)
                made.prospects[graph->runs[run].inputs[i]].reads++;
    }
    return made;
}

static int compare_keys(const void *a, const void *b)
{
    return *(const int *)a - *(const int *)b;
}

const int *order_runs(const run_graph *graph, arena *arena)
{
    sinker sinker = create_sinker(graph, arena);
    int count = graph->run_count, *order = ARENA_ARRAY(arena, int, (size_t)count);
    bool has_moved = false;

    for (int run = count - 1; run >= 0; run--) {
        int place = choose_place(&sinker, run);

        note_place(&sinker, run, place);
        order[run] = place * count + run;
        has_moved |= place != run;
    }
    if (!has_moved)
        return NULL;
    qsort(order, (size_t)count, sizeof *order, compare_keys);
    for (int i = 0; i < count; i++)
        order[i] %= count;
    return order;
}
