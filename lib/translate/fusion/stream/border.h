/* Which tile each group takes. A tile at the grid's edge takes about twice as long as the rest, so a launch
 * would end with most of the device waiting for a few of those. */
#ifndef GPUCL_TRANSLATE_FUSION_STREAM_BORDER_H
#define GPUCL_TRANSLATE_FUSION_STREAM_BORDER_H

#include "translate/fusion/stream/tiles.h"

/* For a plane on a GPU: such tiles get the first groups, and several share each one's rows. The shares matter
 * most, so a run that goes backwards is no slower. */
void put_border_first(stream_tiles *tiles, const stream *stream);

int64_t tile_group_count(const stream_tiles *tiles);

/* Gives the tile's index along each axis, and returns which share of its rows the group has, out of
 * `*share_count`; or NULL if it has all. */
ir_op *find_tile(const placed_tile *tile, ir_op **indices, ir_op **share_count);

#endif
