/* All that a translation depends on: source, settings, the arguments' types and shapes, and the device. */
#ifndef GPUCL_TRANSLATE_REQUEST_H
#define GPUCL_TRANSLATE_REQUEST_H

#include <stdint.h>

#include "base/element.h"
#include "base/reduction.h"
#include "translate/target/target.h"

enum {
    AXIS_X,
    AXIS_Y,
    AXIS_Z,
    AXIS_COUNT,
    MAX_RANK = 8,
    FULL_ALIGNMENT = 64 /* bytes; more than this makes no difference to a schedule */
};

/* The cells from `first` up to but not including `end`, indexed by AXIS_X, AXIS_Y and AXIS_Z. */
typedef struct cell_box {
    int64_t first[AXIS_COUNT], end[AXIS_COUNT];
} cell_box;

static inline int64_t box_extent(const cell_box *box, int axis)
{
    return box->end[axis] > box->first[axis] ? box->end[axis] - box->first[axis] : 0;
}

static inline double box_cell_count(const cell_box *box)
{
    return (double)box_extent(box, AXIS_X) * (double)box_extent(box, AXIS_Y) *
           (double)box_extent(box, AXIS_Z);
}

/* Shape and strides list the outermost axis first. Strides count elements, and may be zero or negative. */
typedef struct array_layout {
    element_type element;
    int rank;
    int64_t shape[MAX_RANK], strides[MAX_RANK];
    int alignment; /* of the first element, in bytes: a power of two up to FULL_ALIGNMENT */
    /* Its last axis, of length 2 and stride 1, holds a real and an imaginary part. Users never see that axis.
     */
    bool is_complex;
} array_layout;

enum { WINDOW_AXES = 3 };

/* Modulo the axis's length, so it may run past the last element and on into the first. A whole axis is
 * {0, length}. */
typedef struct axis_range {
    int64_t first, count;
} axis_range;

/* How a cluster divides the long axes of a grid of cells, outermost first. Along an axis of several parts,
 * the first `length` cells are shared out evenly, and the last part runs on to the grid's end. Any other axis
 * has a `length` of 0. */
typedef struct grid_split {
    int64_t parts[AXIS_COUNT], length[AXIS_COUNT];
} grid_split;

static inline double grid_split_blocks(const grid_split *split)
{
    double blocks = 1;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        blocks *= split->length[axis] ? (double)split->parts[axis] : 1;
    return blocks;
}

typedef struct source_text {
    const char *name, *text; /* UTF-8 */
    int first_line;
    bool is_pipeline; /* so statements may stand at its top level */
} source_text;

typedef struct function_alias {
    const char *name, *function;
} function_alias;

/* A function that the user wrote in OpenCL C. Its types are ELEMENT_F32, F64, I32, U32 or I64. */
typedef struct native_function {
    const char *name, *source;
    element_type result;
    size_t parameter_count;
    const element_type *parameters;
} native_function;

typedef enum input_kind { INPUT_REAL, INPUT_WHOLE, INPUT_BOOLEAN, INPUT_ARRAY } input_kind;

/* How far a plan may rely on a number's present value. */
typedef enum scalar_use {
    SCALAR_LITERAL, /* write it into the program */
    SCALAR_EXACT,   /* analyse a whole number or boolean with its value, but keep that out of the text */
    SCALAR_LOOSE,   /* it keeps changing, so serve a wide interval if the kernel allows */
    SCALAR_BETWEEN  /* the same, and the interval is from `low` to `high` */
} scalar_use;

/* An argument or a constant. */
typedef struct kernel_input {
    const char *constant_name; /* NULL for an argument */
    input_kind kind;

    double number, low, high;
    scalar_use use;

    array_layout layout; /* with the whole array's shape, even for a window */
    bool is_image;       /* [y][x][4], read as 0..1: uint8 over 255, uint16 over 65535, floats as they are */
    /* A window holds only a box of the first axes, outermost first; entries past the rank are ignored. The
     * layout's strides and alignment are of its memory, which starts with the box's first element. */
    bool is_window;
    axis_range window[WINDOW_AXES];
    /* This input has the memory and layout of output `overwritten_by`. */
    bool is_overwritten;
    size_t overwritten_by;
} kernel_input;

static inline int window_rank(const array_layout *layout)
{
    return layout->rank < WINDOW_AXES ? layout->rank : WINDOW_AXES;
}

/* The part of an axis that is in an array's memory. */
static inline axis_range held_range(const kernel_input *input, int axis)
{
    return input->is_window && axis < WINDOW_AXES ? input->window[axis]
                                                  : (axis_range){0, input->layout.shape[axis]};
}

/* The layout of that memory. */
static inline array_layout held_layout(const kernel_input *input)
{
    array_layout held = input->layout;

    for (int axis = 0; axis < held.rank; axis++)
        held.shape[axis] = held_range(input, axis).count;
    return held;
}

/* A sub-kernel's output, a scatter, or else the result or one key of it. */
typedef struct kernel_output {
    const char *key;
    const char *function; /* the sub-kernel, or an alias of it; or NULL */
    int scatter_rank;     /* or 0 */
    int64_t scatter_shape[AXIS_COUNT];
    bool has_type, is_complex;
    element_type type;
    reduction reduce;
    /* The caller's array, whose first element is the box's first cell. A wrong shape is refused. Without
     * one the output is dense and fully aligned. */
    bool has_layout;
    array_layout layout;
    /* A reduced output is left in the form of translate/partial.h, in an array of the plan's layout. `layout`
     * then gives only the whole's type and shape. */
    bool is_partial;
} kernel_output;

/* Whether an integer min or max may go to a float64 array, so that it can be infinite where no cell counts.
 * Not so a uint64: the IR holds its bits as an int64, which converts as a negative number from 2^63. */
static inline bool can_widen_extreme(const kernel_output *output, element_type held)
{
    return (output->reduce == REDUCE_MIN || output->reduce == REDUCE_MAX) && output->has_type &&
           !element_is_float(output->type) && output->type != ELEMENT_U64 && held == ELEMENT_F64;
}

static inline bool is_result_output(const kernel_output *output)
{
    return !output->function && !output->scatter_rank;
}

typedef enum seen_kind {
    SEEN_UNDEFINED,
    SEEN_NUMBER, /* of the top level, or in a table */
    SEEN_BOOLEAN,
    SEEN_INPUT,
    SEEN_LIST,
    SEEN_RECORD,   /* its parts' names are its keys */
    SEEN_FUNCTION, /* its parts are the values of its free names */
    SEEN_GLOBAL,   /* `builtin` is its name, such as Math */
    SEEN_MATH,     /* `builtin` is the name of a member of Math, or such as Complex.mul */
    SEEN_HOST_ONLY /* such as a string or a kernel */
} seen_kind;

/* A value of a pipeline, as one of its kernels sees it. The parts of a value come after it in one list, but a
 * function that is met twice has the same parts both times. */
typedef struct seen_value {
    seen_kind kind;
    const char *name; /* of its variable or key; may be NULL */
    const char *builtin;
    size_t first_part, part_count;
    size_t index; /* of an input, or among the source's functions */
    double number;
} seen_value;

/* The start of that list. The sub-kernels go by their keys, and the added functions by their names. */
enum { SEEN_KERNEL, SEEN_ARGUMENTS, SEEN_CONSTANTS, SEEN_SUB_KERNELS, SEEN_ADDED, SEEN_ROOT_COUNT };

typedef enum precision { PRECISION_AUTO, PRECISION_SINGLE, PRECISION_DOUBLE } precision;
typedef enum math_setting { MATH_STANDARD, MATH_STRICT, MATH_FAST } math_setting;
typedef enum bounds_setting {
    BOUNDS_ERROR,
    BOUNDS_ZERO,
    BOUNDS_CLAMP,
    BOUNDS_WRAP,
    BOUNDS_MIRROR
} bounds_setting;

/* A mode for each axis, innermost first. */
typedef struct axis_bounds {
    bounds_setting modes[MAX_RANK];
} axis_bounds;

typedef struct named_bounds {
    const char *name; /* of a parameter, a constant or a scatter */
    axis_bounds bounds;
    bool is_optional; /* the kernel may have nothing of that name */
} named_bounds;

typedef struct translate_request {
    /* sources[0] holds the kernel. The rest hold helpers, and an earlier name hides a later one. */
    const source_text *sources;
    size_t source_count;
    const char *kernel_name; /* or NULL to find it */
    /* For a pipeline's kernel, and else NULL. Its inputs are then named and placed by these. */
    const seen_value *seen;
    size_t seen_count;
    const function_alias *aliases;
    size_t alias_count;
    const native_function *natives;
    size_t native_count;

    const kernel_input *inputs; /* the arguments in order, then the constants */
    size_t input_count;
    const kernel_output *outputs; /* the result's, then the others; never the bins */
    size_t output_count;
    const char *bins_function; /* or NULL */
    int64_t bin_count;

    int axis_count;
    int64_t extent[AXIS_COUNT]; /* 1 for an unused axis */
    cell_box box;               /* the cells to run; may be empty */

    precision precision;
    math_setting math;
    axis_bounds bounds;
    const named_bounds *own_bounds;
    size_t own_bounds_count;
    bool graphical, traps_nan, keeps_log;
    bool has_max_iterations;
    int64_t max_iterations;

    device_figures device;
    size_t candidate;  /* which schedule, best first; see plan.candidate_count */
    bool wants_digest; /* for fusion, in place of launches */
    bool is_generic;   /* of that digest: it is to serve all small sizes */
    grid_split split;  /* of that digest's cells */
    bool verify_ir;    /* between passes, as the tests do */
    bool print_ir;     /* into plan.ir_text */
} translate_request;

/* Whether a cell may choose which total it adds to. */
static inline bool request_has_bins(const translate_request *request)
{
    for (size_t i = 0; i < request->output_count; i++)
        if (request->outputs[i].scatter_rank)
            return true;
    return request->bins_function != NULL;
}

static inline int64_t request_cell_count(const translate_request *request)
{
    return request->extent[AXIS_X] * request->extent[AXIS_Y] * request->extent[AXIS_Z];
}

#endif
