/* From a group to the launches of its plan. */
#ifndef GPUCL_TRANSLATE_FUSION_FUSE_H
#define GPUCL_TRANSLATE_FUSION_FUSE_H

#include "translate/fusion/group.h"

/* Sets up a translation as lowering would have, with a request that describes the group's inputs and outputs.
 */
void begin_group(translation *translation, arena *arena, const group *group, const group_part *part,
                 const device_figures *device);

/* For the forms that schedule themselves. */
scheduled_program schedule_stream(translation *translation, const group *group);

/* Refuses a plan that can fail, or that assumes more of a number, in a way that the members do not. */
void check_group_plan(const translation *translation, const group *group, const plan *plan);

#endif
