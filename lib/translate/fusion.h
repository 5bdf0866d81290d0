/* Fusion: divides a sequence of runs into groups, and translates a group into one plan.
 * It is as pure as the rest of the translator. */
#ifndef GPUCL_TRANSLATE_FUSION_H
#define GPUCL_TRANSLATE_FUSION_H

#include "translate/translate.h"

enum {
    NO_RUN = -1,
    MOST_MEMBERS = 32,
    MOST_REPEATS = 32,
    MOST_AGE = 3, /* repeats for which a value may be carried */
    MOST_LINKS = 192,
    MOST_GROUP_ARRAYS = 32,
    MOST_GROUP_NUMBERS = 64,
    MOST_GROUP_INPUTS =
        MOST_GROUP_ARRAYS + MOST_GROUP_NUMBERS + 8, /* a form may add some, which take no value */
    MOST_GROUP_OUTPUTS = 16
};

/* The contents of an array, from one write to the next. */
typedef struct graph_value {
    int writer, output; /* NO_RUN if it was there already */
    int last_reader;
    int view;   /* equal for the very same elements */
    int region; /* equal for views that may overlap */
    int64_t bytes;
    bool is_kept;    /* it must be in memory, whoever reads it */
    bool is_movable; /* its array may be given other memory */
} graph_value;

typedef struct graph_run {
    const plan *digest; /* made with request.wants_digest; or NULL */
    uint64_t identity;  /* of that digest, and never of another */
    const int *inputs;  /* the value of each that is an array, and else -1 */
    size_t input_count;
    const double *numbers;
    int first_output; /* its outputs' values follow one another */
    int after;        /* it reads part of what this run wrote, so it must come in a later group; or NO_RUN */
    int64_t room;     /* bytes of new memory that a group may take, if it starts here */
} graph_run;

typedef struct run_graph {
    const graph_run *runs;
    int run_count;
    const graph_value *values;
    int value_count;
    bool is_open_ended; /* more runs will follow, so the last of these will be divided again */
} run_graph;

/* The runs' numbers in an order that fuses better, or NULL if they have it. The arena unwinds if there is no
 * memory. */
const int *order_runs(const run_graph *graph, arena *arena);

typedef enum fusion_form {
    FUSION_NONE,
    FUSION_CELLS,     /* one function of a cell, with producers inlined, for the ordinary schedules */
    FUSION_RINGS,     /* tiles, whose stages pass rows through rings in a cache or in local memory */
    FUSION_REGISTERS, /* tiles, whose stages pass rows through a GPU's registers */
    FUSION_FORM_COUNT
} fusion_form;

/* `length` runs from `first` on, `repeats` times over. */
typedef struct run_span {
    int first, length, repeats;
    fusion_form form;
    bool is_frugal;   /* its outputs overwrite inputs wherever they can */
    bool keeps_state; /* it stores all that another repeat would need, so as to share the last pass's plan */
} run_span;

static inline int span_end(run_span span)
{
    return span.first + span.length * span.repeats;
}

typedef enum link_kind {
    LINK_UNUSED,
    LINK_NUMBER,  /* the group's number `slot` */
    LINK_NUMBERS, /* one for each repeat, from that one on */
    LINK_ARRAY,   /* the group's array `slot` */
    LINK_MEMBER   /* an output of a member, from `age` repeats ago */
} link_kind;

/* Where one input of a member comes from. */
typedef struct group_link {
    link_kind kind;
    int slot, member, output, age;
} group_link;

typedef struct member_kernel {
    const plan *digest;
    uint64_t identity;
    int first_link;
    int is_needed;
} member_kernel;

/* With an age, this is what that output would have held so many repeats before the first. Without one, it is
 * input `index` of the member. */
typedef struct group_array {
    int member, index, age;
} group_array;

typedef struct group_output {
    int member, output, age; /* counted from the last repeat */
    int overwrites;          /* the array whose memory it takes, or -1 */
} group_output;

/* All that a fused plan depends on. Its inputs are the arrays and then the numbers. */
typedef struct group {
    fusion_form form;
    int length, repeats;
    int link_count, array_count, number_count, output_count;
    int fallible, drawing; /* the one member that can fail, and the one that calls Math.random; or -1 */
    int has_small_tiles;   /* for tests */
    member_kernel members[MOST_MEMBERS];
    group_link links[MOST_LINKS];
    group_array arrays[MOST_GROUP_ARRAYS];
    group_output outputs[MOST_GROUP_OUTPUTS];
} group;

/* What one launch of a group is given. */
typedef struct group_binding {
    int arrays[MOST_GROUP_ARRAYS], outputs[MOST_GROUP_OUTPUTS]; /* values */
    double numbers[MOST_GROUP_NUMBERS];
    int64_t new_bytes;
} group_binding;

/* Remembers the estimates of the spans that it has seen. */
typedef struct planner planner;

/* Tests make the longest groups of one form that are legal, whatever they cost, and with small tiles. */
typedef struct forced_fusion {
    fusion_form form; /* FUSION_NONE to let the estimate choose */
    bool is_frugal;
} forced_fusion;

/* NULL if there is no memory. */
planner *planner_create(const device_figures *device, forced_fusion forced);
void planner_destroy(planner *planner);

typedef struct network_figures {
    double latency;          /* the fixed cost of a whole exchange, in seconds */
    double bytes_per_second; /* of halos, with their packing */
} network_figures;

/* What a split run or group pays to read past its block. Until this is called, it pays nothing. */
void planner_set_network(planner *planner, network_figures network);

/* Planning and translating take time too, so they draw on an account. One that is empty refuses. */
void planner_fund(planner *planner, double seconds);
bool planner_spend(planner *planner, double seconds);

typedef struct division_step {
    run_span span;
    double saving, build_seconds; /* by estimate */
    uint64_t signature;           /* tells the span from unlike ones */
    uint64_t program;             /* equal for those that are likely to share one, whatever their sizes */
} division_step;

/* `allowance` is how many seconds may still go on building. The steps last until the next division. The arena
 * unwinds if there is no memory. */
const division_step *planner_divide(planner *planner, const run_graph *graph, double allowance, arena *arena,
                                    size_t *count);
void planner_note_built(planner *planner, const division_step *step);
/* Leaves such spans out until the allowance reaches `seconds`, which may be infinite. */
void planner_bar(planner *planner, const division_step *step, double seconds);
/* Why the run after a step is not part of it, for a person. NULL if there is none. */
const char *planner_explain(planner *planner, const run_graph *graph, run_span span);

/* Returns NULL, or why the span cannot be a group. */
const char *describe_group(const planner *planner, const run_graph *graph, run_span span, group *group,
                           group_binding *binding);
bool groups_equal(const group *a, const group *b);

/* That of the members whose outputs it stores or reduces. */
grid_split group_split(const group *group);

/* A box of a group's cells, and the memory that it runs on. */
typedef struct group_part {
    /* Along the grid's axes, outermost first. Each output is clipped to its own extents, and a reduced one is
     * left in the form of translate/partial.h. */
    int64_t first[AXIS_COUNT], end[AXIS_COUNT];
    const kernel_input
        *arrays; /* their strides, alignment and windows; or NULL if they are whole and dense */
    /* The strides and alignment of memory that starts at the part's first cell; or NULL if it is dense. An
     * output that overwrites an array lies in that array's window, so its part must be a single launch. */
    const array_layout *outputs;
} group_part;

/* As translate(), for a part or with NULL for the whole. The plan does not point into the digests. Its
 * request has the part's box and windows, and the outputs' strides with their whole shapes. Fails with
 * ARENA_UNSUPPORTED if the group turns out not to suit its form. */
arena_failure translate_group(const group *group, const group_part *part, const device_figures *device,
                              plan **out, char **message);

#endif
