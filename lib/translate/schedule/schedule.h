/* A schedule says how a stage's cells are dealt to work-items. It is a set of independent choices: a tiling
 * of the cells, a treatment for each loop, and a placement for each load. Choosing one changes no IR. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_SCHEDULE_H
#define GPUCL_TRANSLATE_SCHEDULE_SCHEDULE_H

#include "translate/schedule/accesses.h"

typedef enum loop_treatment {
    LOOP_SERIAL,   /* as written, under a mask if cells differ */
    LOOP_UNROLLED, /* `unroll` iterations at a time, with no mask where all the tile's cells make them */
    LOOP_CHUNKED,  /* the group copies what `chunk` iterations read to local tiles, while it uses the last
                      chunk */
    LOOP_MATRIX,   /* the same, on the matrix units */
    LOOP_SPLIT     /* its iterations are dealt to lanes and work-items, as `iterations` says */
} loop_treatment;

typedef enum placement {
    LOAD_DIRECT,
    LOAD_PANEL,      /* packed once for the many tiles of a CPU's block */
    LOAD_LOCAL_TILE, /* of a chunked loop; or outside a loop, to transpose it */
    LOAD_HALO_TILE   /* a stencil's whole reach is copied to local memory once */
} placement;

/* How one axis, or a loop's counter, is cut. A tile is items * copies * lanes long. */
typedef struct tiling {
    int items;  /* work-items of a group */
    int copies; /* values that a work-item holds */
    int run;    /* copies that are neighbours; each run is followed by the other work-items' */
    int lanes;  /* more than 1 in at most one tiling */
} tiling;

enum { NO_WINDOW = -1 };

typedef struct schedule {
    const summary *summary; /* of the function for the tiles; the lists below follow its order */
    bool is_plain;          /* no tiles: every cell is a border cell */

    int first, second; /* the axis that lanes or neighbouring work-items run along, and the next in use */
    tiling axes[AXIS_COUNT];
    int64_t block[AXIS_COUNT]; /* tiles that a group does in turn, or 0 if it is always one */
    int window_axis;       /* along its block, values that the next cell needs too slide through registers */
    bool has_serial_items; /* one work-item does the work of the first axis's `items`, one after another */
    bool aligns;           /* tiles start at multiples of the first axis's run; the border takes the rest */
    bool prefetches;       /* the furthest load of each array is asked for ahead of time */
    bool bypasses_cache;   /* its stores are non-temporal */

    loop_treatment *loops; /* for each subject */
    tiling iterations;
    int unroll, chunk;
    int slots; /* chunks in local memory at once */

    placement *loads; /* for each access */
} schedule;

typedef LIST(schedule) schedule_list;

static inline int tile_length(tiling tiling)
{
    return tiling.items * tiling.copies * tiling.lanes;
}

static inline int third_axis(const schedule *schedule)
{
    return AXIS_X + AXIS_Y + AXIS_Z - schedule->first - schedule->second;
}

/* One cell for each work-item, serial loops and direct loads, for a chooser to change. */
schedule schedule_start(const summary *summary);
/* Makes this the first axis, and picks the second to suit it. */
void schedule_set_first(schedule *schedule, int first);

loop_treatment schedule_treatment(const schedule *schedule, const ir_op *loop);
bool schedule_treats(const schedule *schedule, loop_treatment treatment);
bool schedule_places(const schedule *schedule, placement placement);
int schedule_group_size(const schedule *schedule);
bool schedule_has_barriers(const schedule *schedule);
/* Whether one work-item's copies are the whole axis, so that their places are constants. */
bool schedule_covers(const schedule *schedule, int axis);
/* Whether a tile that overhangs is moved back; if not, its cells go to the border. */
bool schedule_overlaps(const schedule *schedule);
/* The cells of the summary's box that tiles cover. */
cell_box schedule_tiled_box(const schedule *schedule);
/* Whether a tile that overhangs is moved back as a whole, rather than each work-item's part of it. */
bool schedule_shifts_groups(const schedule *schedule, int axis);

/* Adds `candidate` unless it is illegal, or the list has it. */
void schedule_offer(schedule_list *list, schedule candidate);

#endif
