/* A stream whose fields are rings of rows: in scratch memory that stays in a core's cache, or in a GPU
 * group's local memory. The repeats are a loop, so their number is not part of the program's text. */
#ifndef GPUCL_TRANSLATE_FUSION_STREAM_RINGS_H
#define GPUCL_TRANSLATE_FUSION_STREAM_RINGS_H

#include "translate/fusion/stream/tiles.h"

/* Fields share a buffer if they have the same type, and are all rows of cells or all single values. */
enum { RING_BUFFER_COUNT = 2 * IR_WHOLE };

/* On a grid of three axes, a greater share of cells than this at the edges is done in vectors. */
#define FEW_EDGE_CELLS 0.01

/* A field's planes. A plane is one row of a tile, or for a grid of three axes all its rows at one z. */
typedef struct ring {
    int output; /* if not -1, the field goes straight there, and has no planes */
    int buffer;
    int64_t depth;
    int copies;    /* that the repeats take in turn; or 0 if each has its own */
    int64_t first; /* plane; with its own copies, counted from the start of the repeat's */
} ring;

typedef struct ring_layout {
    stream stream;
    stream_tiles tiles;
    ring rings[MOST_FIELDS];
    int64_t shared_planes[RING_BUFFER_COUNT], repeat_planes[RING_BUFFER_COUNT];
    int most_age;
    int64_t group_count;
    int group_size;
    int run; /* cells side by side that a GPU's work-item takes, from aligned vectors */
    double seconds;
} ring_layout;

/* The inputs that follow the group's own. They say which row of which tile a function is working on. */
typedef enum ring_given {
    GIVEN_GROUP,
    GIVEN_REPEAT,
    GIVEN_ROW,     /* counted from ROW_BIAS before the tile's halo */
    GIVEN_SHIFT_X, /* from a cell to its place in a plane */
    GIVEN_SHIFT_Y,
    GIVEN_SAVED, /* from a place in a row to that in a saved halo */
    GIVEN_COUNT
} ring_given;

/* Returns NULL, or why the group cannot have this form. */
const char *lay_out_rings(const group *group, const cell_box *part, const device_figures *device,
                          ring_layout *layout);

/* In elements. */
int64_t ring_pitch(const ring_layout *layout, int buffer);
int64_t ring_plane(const ring_layout *layout, int buffer);
int64_t ring_length(const ring_layout *layout, int buffer); /* for one group */
int64_t ring_margin(const ring_layout *layout);             /* before a tile's first cell along x */

static inline ir_type ring_type(int buffer)
{
    return (ir_type)(buffer / 2);
}

/* The translation has GIVEN_COUNT inputs more than the group. */
scheduled_program schedule_rings(translation *translation, const ring_layout *layout);

#endif
