/* What the forms of fusion share: questions about a group, and the figures that rank them. */
#ifndef GPUCL_TRANSLATE_FUSION_GROUP_H
#define GPUCL_TRANSLATE_FUSION_GROUP_H

#include "translate/fusion.h"
#include "translate/fusion/digest.h"

static inline const digest *member_digest(const group *group, int member)
{
    return group->members[member].digest->digest;
}

static inline const group_link *link_of(const group *group, int member, size_t input)
{
    return &group->links[(size_t)group->members[member].first_link + input];
}

static inline const digest_output *stored_output(const group *group, int output)
{
    return &member_digest(group, group->outputs[output].member)->outputs[group->outputs[output].output];
}

static inline const grid *grid_of_output(const group *group, int output)
{
    return &member_digest(group, group->outputs[output].member)->grid;
}

const array_layout *array_layout_in(const group *group, int array);
/* The array that holds that output from `age` repeats before the first; -1 if the group has no use for it. */
int initial_array(const group *group, int member, int output, int age);
bool group_has_link(const group *group, link_kind kind);
bool is_overwritten(const group *group, int array);
/* The least grid of `rank` axes that holds the cells of every output, and of a member that can fail. Its
 * extent along x is 0 if they all have one cell for each row. */
grid grid_of_outputs(const group *group, int rank);

/* Fills in the links, arrays and outputs, none of which overwrites anything yet. */
const char *link_group(const run_graph *graph, run_span span, group *group, group_binding *binding);
/* Decides which outputs overwrite which arrays, of those that the form allows, and counts the new bytes. */
const char *place_outputs(const run_graph *graph, run_span span, const bool *may_overwrite, group *group,
                          group_binding *binding);

typedef struct group_estimate {
    double seconds, build_seconds;
    int64_t scratch_bytes;
} group_estimate;

/* estimate.c. Seconds for all the device's units together. */
double operation_seconds(const device_figures *device, double operations);
double edge_seconds(const device_figures *device, double operations);
/* For that share of the cells. */
double memory_seconds(const group *group, const device_figures *device, double share);
double launch_seconds(const group *group, const device_figures *device);
/* A launch that copies so many bytes, if there are any. */
double copying_seconds(const device_figures *device, int64_t bytes);
/* Two bottlenecks overlap, but never quite. */
double overlapped_seconds(double a, double b);
double program_build_seconds(const device_figures *device, double operations);

/* A form of fusion. */
typedef struct form_ops {
    /* Returns NULL, or why the group cannot have this form. `may_overwrite` is by array. */
    const char *(*judge)(const group *group, const device_figures *device, bool *may_overwrite);
    const char *(*estimate)(const group *group, const device_figures *device, group_estimate *estimate);
} form_ops;

extern const form_ops cells_form, rings_form, registers_form;

#endif
