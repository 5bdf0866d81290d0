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
    /* An array: the least box of its first axes, outermost first, that holds all that the request's box may
     * read. This is of the whole array, whatever window was given. The counts are 0 if nothing is read. */
    axis_range read[WINDOW_AXES];
} plan_input;

/* A stored output has the box's extents and then its trailing axes; a reduced one, its bins and those. */
typedef struct plan_output {
    array_layout layout;
    reduction reduce; /* left to the last stage's IR_REDUCE; none if the stages store the totals themselves */
    bool is_scatter;  /* an element that gets nothing then holds its type's identity */
    /* Of a search: what it compares, which is F32, F64, I32 or I64, and the cells of the whole output. */
    element_type key;
    int64_t cell_count;
    /* What `reduce` and the layout's element are before a schedule or a partial form changes them. */
    reduction kind;
    element_type element;
    bool is_marked; /* see translate/partial.h */
} plan_output;

typedef enum piece_kind { PIECE_TEXT, PIECE_REAL, PIECE_WHOLE, PIECE_BOOLEAN, PIECE_CONDITION } piece_kind;

/* All but text stand for the next of the numbers that the cell gives. A false condition hides so many of the
 * pieces that follow it. */
typedef struct message_piece {
    piece_kind kind;
    const char *text;
    size_t hides;
} message_piece;

/* Of console.log(), console.assert() or `throw`. */
typedef struct message {
    const message_piece *pieces;
    size_t piece_count;
} message;

/* A cell takes a turn at counts[0], which carries into counts[1]. Number i of the line that has turn t is at
 * i * MOST_LOG_LINES + t, both in `wholes` (i64) and in `reals` (of the precision). Each line starts with its
 * message and its cell. */
enum { MOST_LOG_LINES = 1000, LOG_COUNTER_COUNT = 2, LOG_MESSAGE = 0, LOG_CELL = 1, LOG_FIRST_NUMBER = 2 };
typedef struct plan_log {
    const message *messages;      /* NULL if the kernel logs nothing */
    size_t counts, wholes, reals; /* scratch buffers */
} plan_log;

/* A place where a run can fail. */
typedef enum site_kind {
    SITE_SUBSCRIPT, /* of `array_name`, on an axis of `limit` elements */
    SITE_LOOP,      /* went past `limit` iterations */
    SITE_MESSAGE,   /* says `message` */
    SITE_WHOLE      /* a whole number too large for a device without fp64 */
} site_kind;

typedef struct failure_site {
    site_kind kind;
    const char *place;   /* FILE:LINE:COLUMN */
    const char *excerpt; /* the source line, a caret and the chain of calls; each line ends in a newline */
    const char *array_name;
    int64_t limit;
    message message;
    bool reports_longs; /* so an integer may be one of the three below */
} failure_site;

/* How a device without fp64 holds whole numbers that are not finite. A double holds these exactly. */
#define LONG_INFINITY (INT64_MAX - 1023)
#define LONG_NAN INT64_MIN

/* Starts zeroed. The first cell to fail claims it and fills it in. */
typedef enum failure_value { FAILURE_INTEGER, FAILURE_F32_BITS, FAILURE_F64_BITS } failure_value;
enum { MOST_REPORTED = 11, FAILURE_VALUE_BITS = 2 };
typedef struct failure_record {
    int32_t claimed;      /* 0, or one more than the number of the launch that failed */
    int32_t site;         /* in plan.sites */
    uint32_t value_kinds; /* a failure_value for each, the first in the lowest bits */
    int32_t unused;
    int64_t cell[AXIS_COUNT];
    int64_t values[MOST_REPORTED];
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
    PARAMETER_TABLES,         /* a buffer that holds the plan's `tables` */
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
     * struct that is argument 0. Anything else is argument `position` itself. See too `packs_in_memory`. */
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
    /* The device takes too few arguments, so the struct is in a buffer, and holds the floats' bits too. */
    bool packs_in_memory;
} plan_launch;

/* The stages may number their cells along other axes than the request does. The request's position on axis a
 * is the sum, over a stage's axes s, of factor[a][s] times the stage's position on s. */
typedef struct cell_map {
    int64_t factor[AXIS_COUNT][AXIS_COUNT];
} cell_map;

typedef struct digest digest;

typedef struct plan {
    arena *arena; /* holds the plan; nothing in it points into the request */
    /* If not NULL, the kernel returns these keys and not the request's, and the rest of the plan is empty. */
    const char *const *result_keys;
    size_t result_key_count;
    const char *const *warnings;
    size_t warning_count;
    plan_log log;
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
    const void *tables; /* those that the device's constant memory has no room for */
    size_t table_bytes;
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

/* One line of a log, whose buffers have been read back. */
typedef struct logged_line {
    const plan *plan;
    const int64_t *wholes;
    const void *reals;
    size_t turn;
} logged_line;

static inline int64_t logged_cell(const logged_line *line)
{
    return line->wholes[(size_t)LOG_CELL * MOST_LOG_LINES + line->turn];
}

/* Its text, which the caller frees; NULL if there is no memory. */
char *plan_describe_line(const logged_line *line, const int64_t *extent, int axis_count);

/* The diagnostic for a claimed record, which the caller frees; NULL if there is no memory. */
char *plan_describe_failure(const plan *plan, const failure_record *record);

#endif
