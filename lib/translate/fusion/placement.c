/* Where a group's outputs go. One that is movable gets new memory, which makes it safe to write while the old
 * contents are still being read. Any other must not overlap an input, unless it overwrites that in place. */
#include <string.h>

#include "translate/fusion/group.h"

typedef struct placer {
    const run_graph *graph;
    int end;
    group *group;
    const group_binding *binding;
    bool is_free[MOST_GROUP_ARRAYS]; /* to be overwritten */
} placer;

static const graph_value *array_value(const placer *placer, int array)
{
    return &placer->graph->values[placer->binding->arrays[array]];
}

static const graph_value *output_value(const placer *placer, int output)
{
    return &placer->graph->values[placer->binding->outputs[output]];
}

static bool is_alone_in_region(const placer *placer, int array)
{
    for (int i = 0; i < placer->group->array_count; i++)
        if (i != array && array_value(placer, i)->region == array_value(placer, array)->region)
            return false;
    return true;
}

static bool can_overwrite(const placer *placer, int output, int array)
{
    const digest_output *written = stored_output(placer->group, output);
    const array_layout *a = &written->layout, *b = array_layout_in(placer->group, array);

    return placer->is_free[array] && written->reduce == REDUCE_NONE && a->element == b->element &&
           a->rank == b->rank && a->alignment == b->alignment &&
           memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0 &&
           memcmp(a->strides, b->strides, (size_t)a->rank * sizeof *a->strides) == 0;
}

static void overwrite(placer *placer, int output, int array)
{
    placer->group->outputs[output].overwrites = array;
    placer->is_free[array] = false;
}

static const char *place_fixed(placer *placer, int output)
{
    static const char overlaps[] = "an output is a view that overlaps another array of the group";
    const graph_value *written = output_value(placer, output);

    for (int i = 0; i < placer->group->array_count; i++) {
        if (array_value(placer, i)->region != written->region)
            continue;
        if (array_value(placer, i)->view != written->view || !can_overwrite(placer, output, i))
            return overlaps;
        overwrite(placer, output, i);
    }
    return NULL;
}

/* A carried output takes its own predecessor if it can, so that every pass of a loop is the same. */
static void place_frugally(placer *placer, int output, bool only_predecessor)
{
    const group *group = placer->group;
    group_output written = group->outputs[output];
    int predecessor = initial_array(group, written.member, written.output, written.age + 1);

    for (int i = 0; i < group->array_count && group->outputs[output].overwrites < 0; i++) {
        const graph_value *read = array_value(placer, i);

        if ((i == predecessor || !only_predecessor) && read->is_movable && !read->is_kept &&
            read->last_reader < placer->end && can_overwrite(placer, output, i))
            overwrite(placer, output, i);
    }
}

const char *place_outputs(const run_graph *graph, run_span span, const bool *may_overwrite, group *group,
                          group_binding *binding)
{
    placer placer = {graph, span_end(span), group, binding, {0}};
    const char *obstacle = NULL;

    for (int i = 0; i < group->array_count; i++)
        placer.is_free[i] = may_overwrite[i] && is_alone_in_region(&placer, i);
    for (int i = 0; i < group->output_count && !obstacle; i++) {
        for (int j = 0; j < i; j++)
            if (output_value(&placer, i)->region == output_value(&placer, j)->region)
                return "two outputs overlap";
        if (!output_value(&placer, i)->is_movable)
            obstacle = place_fixed(&placer, i);
    }
    for (int round = 0; round < 2 && span.is_frugal; round++)
        for (int i = 0; i < group->output_count; i++)
            if (output_value(&placer, i)->is_movable)
                place_frugally(&placer, i, round == 0);
    binding->new_bytes = 0;
    for (int i = 0; i < group->output_count; i++)
        if (output_value(&placer, i)->is_movable && group->outputs[i].overwrites < 0)
            binding->new_bytes += output_value(&placer, i)->bytes;
    return obstacle;
}
