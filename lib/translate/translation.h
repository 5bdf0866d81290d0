/* The state that the steps of one translation share, and their entry points in order. */
#ifndef GPUCL_TRANSLATE_TRANSLATION_H
#define GPUCL_TRANSLATE_TRANSLATION_H

#include "base/text.h"
#include "translate/ir/ir.h"
#include "translate/translate.h"

typedef struct translation {
    arena *arena;
    const translate_request *request;
    bool is_generic;          /* one program is to serve all small sizes, so none is written into its text */
    bool is_fused;            /* a group, whose footprints its planner has checked */
    bool is_part;             /* of a group: where it and its windows lie is kept out of the text */
    bool keeps_reads_guarded; /* for a digest, which notes how far each read lies from its cell */
    double build_budget;      /* seconds that a driver may take over the program, by estimate */
    ir_type real;             /* IR_F32 or IR_F64; set by lowering */
    plan_input *inputs;       /* lowering sets the intervals, and the passes the footprints */
    plan_output *outputs;     /* set by lowering */
    const char **input_names; /* as the user wrote them; set by lowering */
    cell_map cells;
    LIST(failure_site) sites;
    LIST(const char *) warnings;
    const char **result_keys; /* as in the plan */
    size_t result_key_count;
    plan_log log;
    LIST(ir_buffer *) scratch;
    LIST(const char *) rewrites; /* that a person who reads the schedule should know of */
    text ir_text;
} translation;

/* One sweep over a box of cells. Its functions are final: narrowed, addressed, with no dead value, and
 * with `range` and `varies` set. They read IR_THREAD as the cell's global position. */
typedef struct stage {
    cell_box box;
    ir_function *general; /* right for every cell of the box */
    /* Where checks, clamps, wraps and edge tests fold away: never empty unless the box is. If it is the
     * whole box, `interior` is `general`. */
    cell_box inner;
    ir_function *interior;
} stage;

typedef LIST(stage) stage_list;

/* One OpenCL kernel, still as IR: a function of a work-item, and the groups to launch it on. */
typedef struct scheduled_kernel {
    const char *role; /* part of its name */
    const ir_function *function;
    plan_launch launch; /* without its name and parameters, which printing sets */
} scheduled_kernel;

typedef struct scheduled_program {
    LIST(scheduled_kernel) kernels; /* in the order they must run */
    const char *description;
    double estimated_seconds; /* 0 for the plain schedule */
    size_t candidate_count;
} scheduled_program;

static inline failure_value failure_value_of(ir_type type)
{
    return type == IR_F32 ? FAILURE_F32_BITS : type == IR_F64 ? FAILURE_F64_BITS : FAILURE_INTEGER;
}

/* Of a search's third operand, once it is narrowed. */
static inline ir_type order_type(const plan_output *output)
{
    return 2 * output->cell_count < INT32_MAX ? IR_I32 : IR_I64;
}

/* Refuses a source that does not parse. */
void parse_check_syntax(arena *arena, const source_text *source);

/* Parses the sources and gives the kernel as one function of a cell, with every call inlined. Refuses what
 * is not in the dialect, and arguments and outputs that do not suit it. */
ir_function *lower_kernel(translation *translation);

/* Gives the stages that compute the request's box, in the order they must run. */
stage_list optimise_kernel(translation *translation, ir_function *kernel);

/* Deals each stage's cells to work-items, by schedule number `candidate`, best first. Any number past the
 * last gives the plain one. */
scheduled_program schedule_stages(translation *translation, stage_list stages, size_t candidate);

/* Whether the stages are so little work that the launch costs more than any schedule could save. */
bool is_small_run(translation *translation, stage_list stages);

/* Prints the kernels as OpenCL C, and fills in the plan's source, options and launches. */
void emit_program(translation *translation, const scheduled_program *scheduled, plan *plan);

/* Prints and verifies `function` if the request asks for that. Called after each pass. */
void translation_trace(translation *translation, const char *pass, const ir_function *function);

void translation_note_rewrite(translation *translation, const char *words);

/* Drops the function's dead values, and adds it unless the launch has no group. */
void add_scheduled_kernel(translation *translation, scheduled_program *program, const char *role,
                          ir_function *function, plan_launch launch);

/* A buffer of `length` elements that lives from stage to stage. */
ir_buffer *translation_add_scratch(translation *translation, const char *name, ir_type type, int64_t length);

#endif
