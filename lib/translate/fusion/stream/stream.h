/* A stream runs a group tile by tile. A tile walks along the grid's outermost axis, and at each row every
 * stage of every repeat does one row, a fixed number of rows behind the last. So only a few rows of each
 * field are alive at once. Tiles overlap by as much as the stages reach, and share nothing.
 *
 * The grid is taken as a torus. A tile's places may lie past an edge, and then stand for the cells across it.
 */
#ifndef GPUCL_TRANSLATE_FUSION_STREAM_STREAM_H
#define GPUCL_TRANSLATE_FUSION_STREAM_STREAM_H

#include "translate/fusion/group.h"

enum { MOST_FIELDS = 96, MOST_TAPS = 384, NO_STAGE = -1, NO_MEMBER = -1 };

/* One component of a member's output, or with NO_MEMBER of the group's array `index`. For a reduced output it
 * is one of the member's terms, and storing it adds it to the total. */
typedef struct field {
    int member, index, component;
    int stage; /* that makes it */
    element_type element;
    bool is_row;  /* it has one value for each row */
    int most_age; /* at which it is read or stored */
} field;

/* A stage's read of a field, by the grid's axes. */
typedef struct tap {
    int stage, field, age;
    offsets axes[AXIS_COUNT];
} tap;

/* For each stage, a figure that goes by `step` from one repeat to the next. */
typedef struct skew {
    int64_t base[MOST_MEMBERS], step;
} skew;

/* Members on one grid that read one another only at the cell. */
typedef struct stream_stage {
    grid grid;
    bool is_row; /* it has one cell for each row */
    double operations, size, text_operations, edge_share;
} stream_stage;

typedef struct stream {
    const group *group;
    /* The grids of the stages and loaded arrays start at one corner, but may be staggered at the other. */
    grid grid, least_grid;
    int64_t common_width; /* divides every one's extent along x, and is a power of two */
    int along;            /* the axis that tiles walk; for a grid of one axis, AXIS_Y */
    bool is_periodic[AXIS_COUNT];
    bool needs_whole_rows, has_long_loops;
    bool has_computed_taps; /* too many offsets to select among */
    bool is_part;
    cell_box part;            /* that the tiles cover: all of the grid, unless `is_part` */
    int64_t size[AXIS_COUNT]; /* of that box */

    int stage_count, field_count, tap_count;
    int stage_of[MOST_MEMBERS];
    stream_stage stages[MOST_MEMBERS];
    field fields[MOST_FIELDS];
    tap taps[MOST_TAPS];
    bool is_loaded[MOST_GROUP_ARRAYS]; /* it is read only through fields */

    skew lag;                                   /* in rows; it grows with the repeat */
    skew before[AXIS_COUNT], after[AXIS_COUNT]; /* margins round the tile; they shrink with the repeat */
    int64_t halo_before[AXIS_COUNT], halo_after[AXIS_COUNT];
} stream;

typedef struct stream_rules {
    bool loads_all;          /* every array that can be is read through fields, not just the overwritten */
    bool interleaves;        /* cells that have long chains of steps gain by taking turns */
    bool delays[AXIS_COUNT]; /* a tap that crosses this axis waits a row, so that one barrier serves many */
} stream_rules;

/* Returns NULL, or why the group is no stream. `part` is NULL for the whole grid, and is never empty. */
const char *find_stream(const group *group, const cell_box *part, stream_rules rules, stream *stream);

/* -1 if there is none. */
int find_field(const stream *stream, int member, int index, int component);
/* Whether a load of that array fills the field, at the repeat -age. */
bool array_fills_field(const stream *stream, int array, const field *field);
bool is_stored_field(const stream *stream, int output, const field *field);
/* Whether a read takes one of a few offsets that can be written out. */
bool is_selected_tap(const reach *reach, int rank, bool is_in_loop);

int64_t stage_lag(const stream *stream, int stage, int repeat);
int64_t load_lag(const stream *stream, int array);
int64_t store_lag(const stream *stream, int output);
/* How many rows before its latest a field is still wanted: in any repeat, or the last if it is an array's. */
int64_t field_history(const stream *stream, int field);

/* Returns NULL, or why the lags do not let the outputs overwrite their arrays. */
const char *check_overwriting(const stream *stream);

/* skew.c: sets the lags, margins and halos. */
void find_skews(stream *stream, stream_rules rules);

/* places.c */
void place_stream(stream *stream, const cell_box *part);
/* Of a stage, an array or an output, on the stream's axes. */
cell_box box_in_stream(const stream *stream, const grid *grid);
/* Where the tiles compute, load or store. These are never empty, and pass an edge only if it is periodic. */
cell_box stage_places(const stream *stream, int stage);
cell_box array_places(const stream *stream, int array);
cell_box output_places(const stream *stream, int output);
/* How far round a tile an array is wanted, by axis. */
void find_array_halo(const stream *stream, int array, int64_t *before, int64_t *after);
/* Whether it fills a field or has its halo saved. */
bool is_copied_in(const stream *stream, int array);
void find_stream_footprints(translation *translation, const stream *stream);

static inline bool is_cut(const stream *stream, int axis)
{
    return stream->size[axis] < stream->grid.extent[axis];
}

static inline double stream_cells(const stream *stream)
{
    return box_cell_count(&stream->part);
}

static inline double stream_share(const stream *stream)
{
    return stream_cells(stream) / grid_cells(&stream->grid);
}

#endif
