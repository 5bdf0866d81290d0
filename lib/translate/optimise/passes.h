/* The passes between lowering and the schedules; optimise.c has their order. Each takes a function with no
 * dead value and gives one, which is the same function if there was nothing to do. */
#ifndef GPUCL_PASSES_H
#define GPUCL_PASSES_H

#include "translate/analysis/ranges/facts.h"
#include "translate/ir/builder.h"
#include "translate/translation.h"

/* A function, and the cells for which it has to be right. A pass that replaces the function releases its
 * arena, unless that is the translation's own. */
typedef struct sweep {
    translation *translation;
    cell_box box;
    ir_function *function;
} sweep;

typedef LIST(sweep) sweep_list;

/* Sets every `range`, and gives the facts at the top of the function. */
facts *find_ranges(const sweep *sweep);
/* Also relies on the default limit of loops, so no loop may be counted, and lose that limit, afterwards. */
facts *find_ranges_within_limits(const sweep *sweep);
/* Sets ranges that would hold even if every operation ran, whatever the conditions around it. */
void find_unconditional_ranges(const sweep *sweep);

/* Sets `safe` on reads, loads and divisions, and leaves unconditional ranges. Returns whether a safe one
 * could now leave its loop. */
bool mark_safe(const sweep *sweep);

/* Those that return a bool say whether they changed anything. */
void simplify(sweep *sweep);
bool speculate(sweep *sweep);
bool count_loops(sweep *sweep);
void write_out_counts(sweep *sweep);
void guard_wide_loops(sweep *sweep);
bool check_before_loops(sweep *sweep);
bool unroll_loops(sweep *sweep, bool generously);
bool promote_arrays(sweep *sweep, bool with_selects);

/* Moves loops that ignore an axis into sweeps of their own, which it gives in the order they must run. */
sweep_list hoist_loops(sweep *sweep);
/* The sweep's box, less the cells that need their edge tests, as far as those are a thin frame of `whole`. */
cell_box find_inner_box(const sweep *sweep, cell_box whole);

/* Fills in each input's rows, and refuses a window or an overwritten input that the reads do not suit. */
void survey_reads(const sweep *sweep);
/* Whether the rows in `rows` are all in the input's memory. */
bool holds_rows(const kernel_input *input, ir_range rows);
/* How many elements a read's first subscript counts for each row. */
int64_t elements_per_row(const array_layout *layout, size_t subscript_count);

void narrow_types(sweep *sweep);

/* The buffers of the inputs and outputs, which all of a translation's functions share. */
typedef struct kernel_buffers {
    ir_buffer *inputs, *outputs;
} kernel_buffers;

kernel_buffers describe_buffers(translation *translation);
void address_arrays(sweep *sweep, kernel_buffers buffers);

/* An IR_THREAD value, counted from the box's first cell. */
ir_op *position_in_box(ir_builder *builder, ir_op *position, const cell_box *box);

static inline ir_type position_type(const translate_request *request, int axis)
{
    return request->extent[axis] <= INT32_MAX ? IR_I32 : IR_I64;
}

void multiply_by_reciprocals(sweep *sweep);
void contract_arithmetic(sweep *sweep);

static inline int64_t box_extent(const cell_box *box, int axis)
{
    return box->end[axis] > box->first[axis] ? box->end[axis] - box->first[axis] : 0;
}

static inline double box_cell_count(const cell_box *box)
{
    return (double)box_extent(box, AXIS_X) * (double)box_extent(box, AXIS_Y) *
           (double)box_extent(box, AXIS_Z);
}

#endif
