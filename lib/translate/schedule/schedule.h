/* A schedule says how a stage's cells are dealt to work-items. Choosing one changes no IR. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_SCHEDULE_H
#define GPUCL_TRANSLATE_SCHEDULE_SCHEDULE_H

#include "translate/schedule/accesses.h"

typedef enum schedule_kind {
    SCHEDULE_PLAIN,       /* one cell at a time, with every check */
    SCHEDULE_TILES,       /* several cells at a time, read straight from memory */
    SCHEDULE_PANELS,      /* and the main loop's loads that ignore `second` are packed, then swept over */
    SCHEDULE_LOCAL_TILES, /* and the group copies what the main loop reads to local memory, a chunk at a time
                           */
    SCHEDULE_MATRIX,      /* and the main loop runs on the matrix units */
    SCHEDULE_TRANSPOSED,  /* loads that run along `second` go through local memory */
    SCHEDULE_SPLIT_LOOP   /* reducing loops' iterations are dealt to lanes and work-items */
} schedule_kind;

/* How one axis, or a loop's counter, is cut. A tile is items * copies * lanes long. */
typedef struct tiling {
    int items;  /* work-items of a group */
    int copies; /* values that a work-item holds */
    int run;    /* copies that are neighbours; each run is followed by the other work-items' */
    int lanes;  /* more than 1 in at most one tiling */
} tiling;

typedef struct schedule {
    schedule_kind kind;
    int first, second; /* the axis that lanes or neighbouring work-items run along, and the next in use */
    tiling axes[AXIS_COUNT];
    int64_t block[AXIS_COUNT]; /* tiles that a group does in turn, or 0 if it is always one */
    tiling iterations;         /* SCHEDULE_SPLIT_LOOP */
    int chunk;                 /* iterations copied to local memory at a time */
    int slots;                 /* chunks in local memory at once */
    int unroll;                /* iterations of the main loop written out */
    bool has_serial_items; /* one work-item does the work of the first axis's `items`, one after another */
    bool aligns;           /* tiles start at multiples of the first axis's run; the border takes the rest */
    bool prefetches;       /* the furthest load of each array is asked for ahead of time */
    bool bypasses_cache;   /* its stores are non-temporal */
    const char *reason;
} schedule;

typedef LIST(schedule) schedule_list;

static inline int tile_length(tiling tiling)
{
    return tiling.items * tiling.copies * tiling.lanes;
}

/* A schedule of one cell for each work-item, for a chooser to fill in. */
schedule schedule_start(schedule_kind kind, const summary *summary, const char *reason);
int schedule_group_size(const schedule *schedule);
bool schedule_has_barriers(const schedule *schedule);
/* Adds `candidate` unless the cells are too few for its tiles, or the list has it. */
void schedule_offer(schedule_list *list, const summary *summary, schedule candidate);
/* Whether a tile that overhangs is moved back; if not, its cells go to the border. */
bool schedule_overlaps(const schedule *schedule, const summary *summary);
/* The cells of the summary's box that tiles cover. */
cell_box schedule_tiled_box(const schedule *schedule, const summary *summary);
/* Whether a tile that overhangs is moved back as a whole, rather than each work-item's part of it. */
bool schedule_shifts_groups(const schedule *schedule, int axis);
void schedule_describe(text *out, const schedule *schedule);

/* These add the schedules that are legal and worth trying, best first. */
void choose_for_cpu(schedule_list *list, const summary *summary);
void choose_for_gpu(schedule_list *list, const summary *summary);

#endif
