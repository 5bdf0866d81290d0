#include "translate/fusion/part.h"

#include "translate/optimise/rewrite.h"

static axis_range range_of_box(const cell_box *box, int axis)
{
    return (axis_range){box->first[axis], box_extent(box, axis)};
}

void note_computed(part_reads *reads, int member, const cell_box *box)
{
    for (int axis = 0; axis < member_digest(reads->group, member)->grid.rank; axis++)
        LIST_PUSH(reads->translation->arena, reads->cells[member][axis], range_of_box(box, axis));
}

void note_loaded(part_reads *reads, int array, const cell_box *box)
{
    const array_layout *layout = array_layout_in(reads->group, array);
    gridding axes = grid_of_layout(layout);

    for (int i = 0; i < layout->rank; i++)
        LIST_PUSH(reads->translation->arena, reads->arrays[array].axes[i],
                  axes.axis[i] == NOT_IN_GRID ? (axis_range){0, layout->shape[i]}
                                              : range_of_box(box, axes.axis[i]));
}

/* Analysis writes in a function, and digests are shared. So it gets a copy, with the member's own inputs. */
static sweep copy_member(const part_reads *reads, int member)
{
    arena *arena = reads->translation->arena;
    const digest *digest = member_digest(reads->group, member);
    translation *own = ARENA_COPY(arena, translation, reads->translation, 1);
    translate_request *request = ARENA_COPY(arena, translate_request, own->request, 1);
    kernel_input *inputs = ARENA_ARRAY(arena, kernel_input, digest->input_count);
    rewriter copier = {.replace = rewrite_copy,
                       .arena = arena,
                       .builder = ir_builder_create(arena),
                       .copies = ARENA_ARRAY(arena, ir_op *, digest->function->op_count)};

    for (size_t i = 0; i < digest->input_count; i++)
        inputs[i] = digest->inputs[i].described;
    request->inputs = inputs;
    request->input_count = digest->input_count;
    request->has_max_iterations = digest->has_max_iterations;
    own->request = request;
    own->inputs =
        ARENA_COPY(arena, plan_input, reads->group->members[member].digest->inputs, digest->input_count);
    own->sites.items = ARENA_COPY(arena, failure_site, digest->sites, digest->site_count);
    own->sites.count = digest->site_count;
    rewrite_body(&copier, digest->function->body);
    return (sweep){own, grid_box(&digest->grid), copier.builder->function};
}

/* Takes each run of the member's cells on the axes from `axis` on. */
static void trace_boxes(const range_list *cells, sweep sweep, int axis, array_reads *found)
{
    if (axis < 0) {
        add_reads(&sweep, found);
        return;
    }
    for (size_t i = 0; i < cells[axis].count; i++) {
        sweep.box.first[axis] = cells[axis].items[i].first;
        sweep.box.end[axis] = cells[axis].items[i].first + cells[axis].items[i].count;
        trace_boxes(cells, sweep, axis - 1, found);
    }
}

/* Where a member's reads along one axis of an input are to be listed; or NULL. */
static range_list *list_for(part_reads *reads, const group_link *link, const digest_input *input, int axis)
{
    if (link->kind == LINK_ARRAY && !(reads->is_loaded && reads->is_loaded[link->slot]))
        return &reads->arrays[link->slot].axes[axis];
    if (link->kind == LINK_MEMBER && reads->inlines && !link->age && input->axes.axis[axis] != NOT_IN_GRID)
        return &reads->cells[link->member][input->axes.axis[axis]];
    return NULL;
}

static void trace_member(part_reads *reads, int member)
{
    arena *arena = reads->translation->arena;
    const digest *digest = member_digest(reads->group, member);
    array_reads *found = ARENA_ARRAY(arena, array_reads, digest->input_count);
    range_list *cells = reads->cells[member];

    for (int axis = 0; axis < digest->grid.rank; axis++)
        cells[axis] = united_ranges(arena, cells[axis], digest->grid.extent[axis]);
    trace_boxes(cells, copy_member(reads, member), digest->grid.rank - 1, found);
    for (size_t i = 0; i < digest->input_count; i++) {
        for (int axis = 0; axis < digest->inputs[i].described.layout.rank; axis++) {
            range_list *list = list_for(reads, link_of(reads->group, member, i), &digest->inputs[i], axis);

            for (size_t j = 0; list && j < found[i].axes[axis].count; j++)
                LIST_PUSH(arena, *list, found[i].axes[axis].items[j]);
        }
    }
}

void set_part_footprints(part_reads *reads)
{
    for (int member = reads->group->length - 1; member >= 0; member--)
        if (reads->group->members[member].is_needed)
            trace_member(reads, member);
    for (int i = 0; i < reads->group->array_count; i++)
        set_footprint(reads->translation, (size_t)i, &reads->arrays[i]);
}
