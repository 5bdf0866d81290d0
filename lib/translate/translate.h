/* The translator: a request in, a plan out. It is pure: no device, no file and no global. */
#ifndef GPUCL_TRANSLATE_TRANSLATE_H
#define GPUCL_TRANSLATE_TRANSLATE_H

#include "base/arena.h"
#include "translate/request.h"

/* What a plan assumes of one input and what it reads. */
typedef struct plan_input {
    /* A number: the plan holds for any value from `low` to `high`, or for any at all. */
    bool takes_any_value;
    double low, high;
    /* An array: the box reads at most `row_count` rows of the first axis, from `first_row` on, modulo the
     * array's length. This is of the whole array, whatever window was given. */
    int64_t first_row, row_count;
} plan_input;

/* A stored output has the box's extents and then its trailing axes; a reduced one, its bins and those. */
typedef struct plan_output {
    array_layout layout;
    reduction reduce; /* left to the last stage's IR_REDUCE; none if the stages store the totals themselves */
} plan_output;

/* A place where a run can fail. */
typedef enum site_kind {
    SITE_SUBSCRIPT, /* of `array_name`, on an axis of `limit` elements */
    SITE_LOOP,      /* went past `limit` iterations */
    SITE_WHOLE      /* a whole number that a device without fp64 cannot hold */
} site_kind;

typedef struct failure_site {
    site_kind kind;
    const char *place;   /* FILE:LINE:COLUMN */
    const char *excerpt; /* the source line, a caret and the chain of calls; each line ends in a newline */
    const char *array_name;
    int64_t limit;
} failure_site;

/* Starts zeroed. The first cell to fail claims it and fills it in. */
typedef enum failure_value { FAILURE_INTEGER, FAILURE_F32_BITS, FAILURE_F64_BITS } failure_value;
typedef struct failure_record {
    int32_t claimed;    /* 0, or one more than the number of the launch that failed */
    int32_t site;       /* in plan.sites */
    int32_t value_kind; /* a failure_value */
    int32_t unused;
    int64_t value;
    int64_t cell[AXIS_COUNT];
} failure_record;

/* One thing that an OpenCL kernel is given. */
typedef enum parameter_kind {
    PARAMETER_INPUT,          /* the buffer of input `index` */
    PARAMETER_INPUT_OFFSET,   /* long: where in that buffer its first element is, in elements */
    PARAMETER_OUTPUT,         /* the buffer of output `index` */
    PARAMETER_OUTPUT_OFFSET,  /* long */
    PARAMETER_SCRATCH,        /* scratch buffer `index`; it need keep nothing between runs */
    PARAMETER_FAILURE,        /* a buffer of failure_records */
    PARAMETER_FAILURE_OFFSET, /* long: where in that buffer this run's record is, in ints */
    PARAMETER_ARRIVALS,       /* a buffer of one int, which is 0 before and after each launch */
    PARAMETER_SCALAR,         /* the number of input `index`, as `type` (F32, F64, I32 or I64) */
    PARAMETER_SIZE,           /* `value`, as `type` */
    PARAMETER_SEED,           /* long: the key of Math.random */
    PARAMETER_RUN,            /* int: how many runs came before this one since the seed was set */
    PARAMETER_FIRST_GROUP,    /* long: see plan_launch */
    PARAMETER_GROUP_STEP      /* int: 1, or -1 to count down from that group */
} parameter_kind;

typedef struct plan_parameter {
    parameter_kind kind;
    size_t index;
    element_type type;
    double value;
    /* A driver's cost grows with the number of arguments, so every integer is a long at `position` in a
     * struct that is argument 0. Anything else is argument `position` itself. */
    bool is_packed;
    size_t position;
} plan_parameter;

/* A one-dimensional launch of `group_count` groups. It may be made in pieces of consecutive groups, each
 * with no global offset and with PARAMETER_FIRST_GROUP set to the piece's first. On a DEVICE_CPU, a negative
 * one makes the kernel return at once, which lets the runtime have it compiled without running it. */
typedef struct plan_launch {
    const char *kernel_name;
    int64_t group_count; /* at least 1 */
    int group_size;
    double group_cost;  /* roughly, scalar operations in one group */
    bool cost_is_guess; /* it has a loop whose length depends on data */
    const plan_parameter *parameters;
    size_t parameter_count, packed_count;
} plan_launch;

/* The stages may number their cells along other axes than the request does. The request's position on axis a
 * is the sum, over a stage's axes s, of factor[a][s] times the stage's position on s. */
typedef struct cell_map {
    int64_t factor[AXIS_COUNT][AXIS_COUNT];
} cell_map;

typedef struct digest digest;

typedef struct plan {
    arena *arena; /* holds the plan; nothing in it points into the request */
    bool is_double;
    const plan_input *inputs;
    const plan_output *outputs;
    const int64_t *scratch_bytes; /* each fully aligned */
    size_t scratch_count;
    const failure_site *sites;
    cell_map cells;
    bool can_fail;    /* false if no check survived */
    uint64_t ir_hash; /* of the kernel as lowered: the same for all sizes and candidates */
    const char *ir_text;
    bool is_generic; /* the run is small, so the program serves all small sizes */

    /* For fusion. A plan with a digest has no launches. */
    const digest *digest;
    double build_seconds;             /* of a digest's kernel alone, by estimate */
    const translate_request *request; /* that stands for a group */

    /* For the C loop: what to run, in order. */
    const struct stage *stages;
    size_t stage_count;

    /* For OpenCL. Equal text and options mean the same program. */
    const char *source, *build_options;
    const plan_launch *launches;
    size_t launch_count;
    const char *schedule; /* which was chosen and why, for a person */
    double estimated_seconds;
    size_t candidate_count; /* the last is the plain schedule, which every device takes */
} plan;

/* On failure these return its kind and set `*message`, which the caller frees. It is NULL if there was no
 * memory for it. */
arena_failure translate(const translate_request *request, plan **out, char **message);
arena_failure translate_check_syntax(const source_text *source, char **message);

void plan_destroy(plan *plan);

/* The diagnostic for a claimed record, which the caller frees; NULL if there is no memory. */
char *plan_describe_failure(const plan *plan, const failure_record *record);

#endif
