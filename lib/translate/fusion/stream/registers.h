/* A stream whose fields stay in a GPU's registers. A work-item has a few columns of the tile, and the latest
 * rows of those for every repeat. It gets its neighbours' from within the warp, or through local memory. */
#ifndef GPUCL_TRANSLATE_FUSION_STREAM_REGISTERS_H
#define GPUCL_TRANSLATE_FUSION_STREAM_REGISTERS_H

#include "translate/fusion/stream/tiles.h"

/* Across the tile: along x and, for a grid of three axes, y. */
enum { CROSS_AXES = 2, MOST_COPIES = 16 };

typedef struct register_shape {
    int items[CROSS_AXES], copies[CROSS_AXES];
} register_shape;

typedef struct register_layout {
    stream stream;
    stream_tiles tiles;
    register_shape shape;
    bool shifts_in_warp; /* along x */
    int prefetch;        /* rows by which loads run ahead */
    int unroll;          /* rows at once, in a tile away from the edges, so that fewer registers are moved */
    double seconds, text_operations;
} register_layout;

/* Returns NULL, or why the group cannot have this form. */
const char *lay_out_registers(const group *group, const cell_box *part, const device_figures *device,
                              register_layout *layout);

scheduled_program schedule_registers(translation *translation, const register_layout *layout);

#endif
