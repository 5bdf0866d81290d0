/* The functions of a stream in rings: its stages, and those that copy rows in and out. */
#ifndef GPUCL_TRANSLATE_FUSION_STREAM_RING_FUNCTIONS_H
#define GPUCL_TRANSLATE_FUSION_STREAM_RING_FUNCTIONS_H

#include "translate/fusion/stream/rings.h"
#include "translate/fusion/stream/stages.h"

/* Keeps a row's number positive, so that its place in a ring is a plain remainder. */
enum { ROW_BIAS = 1 << 15 };

typedef struct ring_functions {
    stage_code stages[MOST_MEMBERS], stores[MOST_GROUP_OUTPUTS]; /* none for what a stage stores itself */
    /* With no summary for an array that fills no field, or has no saved halo. The cells of a saved halo are
     * counted from its first. */
    stage_code loads[MOST_GROUP_ARRAYS], halo_loads[MOST_GROUP_ARRAYS];
    int first_given; /* input */
} ring_functions;

ring_functions compose_ring_functions(translation *translation, const ring_layout *layout,
                                      kernel_buffers buffers, ir_buffer *const *halos);

#endif
