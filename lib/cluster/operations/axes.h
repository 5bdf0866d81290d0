/* A spread's lines along one axis. The usual way with them is to give each rank whole ones. */
#ifndef GPUCL_CLUSTER_OPERATIONS_AXES_H
#define GPUCL_CLUSTER_OPERATIONS_AXES_H

#include "cluster/operations/operations.h"
#include "cluster/operations/spread.h"

/* On an ordinary array. */
gpucl_status along_axis(axis_operation kind, const gpucl_array *array, int axis, gpucl_array **out);
const char *axis_operation_name(axis_operation kind);

/* Replaces the local array with the operation's result. */
gpucl_status along_own_lines(spread *spread, axis_operation kind, int axis);

/* Whether any line is on more than one rank. */
bool lines_are_cut(const spread *spread, int axis);

/* Whether the array is large, and its lines of this length would leave half the ranks with none. */
bool lines_are_few(const spread *spread, int64_t length);

/* Collective: gives each rank whole lines, unless it has them. */
gpucl_status deal_lines(spread *moved, int axis);

/* Begins a spread in which each of the pieces that the axis is cut into has one index. */
gpucl_status begin_pieces(const spread *cut, int axis, spread *out);

#endif
