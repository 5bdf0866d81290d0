/* Which places a stream visits when it runs only a part of its grid. */
#include "translate/fusion/part.h"
#include "translate/fusion/stream/stream.h"
#include "translate/schedule/build.h"

/* A part that reaches the end of every output goes on to the grid's, as the whole does. */
void place_stream(stream *stream, const cell_box *part)
{
    grid stored = grid_of_outputs(stream->group, stream->grid.rank);

    stream->is_part = part != NULL;
    stream->part = grid_box(&stream->grid);
    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        if (part && axis < stream->grid.rank) {
            stream->part.first[axis] = part->first[axis];
            if (part->end[axis] < stored.extent[axis])
                stream->part.end[axis] = part->end[axis];
        }
        stream->size[axis] = box_extent(&stream->part, axis);
    }
}

cell_box box_in_stream(const stream *stream, const grid *grid)
{
    return grid->rank < stream->grid.rank ? (cell_box){{0}, {1, grid->extent[AXIS_X], grid->extent[AXIS_Y]}}
                                          : grid_box(grid);
}

/* The part with those margins. A staggered grid that ends before them keeps its last cell. */
static cell_box places_round(const stream *stream, const grid *grid, const int64_t *before,
                             const int64_t *after)
{
    cell_box cells = box_in_stream(stream, grid), places = cells;

    for (int axis = grid->rank < stream->grid.rank; axis < stream->grid.rank && axis < AXIS_COUNT; axis++) {
        places.first[axis] = stream->part.first[axis] - before[axis];
        places.end[axis] = stream->part.end[axis] + after[axis];
        if (!stream->is_periodic[axis]) {
            places.first[axis] = least(greatest(places.first[axis], 0), cells.end[axis] - 1);
            places.end[axis] = least(places.end[axis], cells.end[axis]);
        }
    }
    return places;
}

static int64_t stage_margin(const stream *stream, const skew *margin, int stage, int repeat)
{
    return margin->base[stage] + (stream->group->repeats - 1 - repeat) * margin->step;
}

cell_box stage_places(const stream *stream, int stage)
{
    int64_t before[AXIS_COUNT], after[AXIS_COUNT];

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        before[axis] = stage_margin(stream, &stream->before[axis], stage, 0);
        after[axis] = stage_margin(stream, &stream->after[axis], stage, 0);
    }
    return places_round(stream, &stream->stages[stage].grid, before, after);
}

void find_array_halo(const stream *stream, int array, int64_t *before, int64_t *after)
{
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        before[axis] = after[axis] = 0;
    for (const tap *tap = stream->taps; tap < stream->taps + stream->tap_count; tap++) {
        int repeat = tap->age - stream->group->arrays[array].age;

        if (repeat < 0 || !array_fills_field(stream, array, &stream->fields[tap->field]))
            continue;
        for (int axis = 0; axis < AXIS_COUNT; axis++) {
            before[axis] =
                greatest(before[axis], stage_margin(stream, &stream->before[axis], tap->stage, repeat) -
                                           tap->axes[axis].low);
            after[axis] =
                greatest(after[axis], stage_margin(stream, &stream->after[axis], tap->stage, repeat) +
                                          tap->axes[axis].high);
        }
    }
}

cell_box array_places(const stream *stream, int array)
{
    grid grid = grid_of_layout(array_layout_in(stream->group, array)).grid;
    int64_t before[AXIS_COUNT], after[AXIS_COUNT];

    find_array_halo(stream, array, before, after);
    return places_round(stream, &grid, before, after);
}

cell_box output_places(const stream *stream, int output)
{
    const int64_t none[AXIS_COUNT] = {0};

    return places_round(stream, grid_of_output(stream->group, output), none, none);
}

bool is_copied_in(const stream *stream, int array)
{
    for (const field *each = stream->fields; each < stream->fields + stream->field_count; each++)
        if (array_fills_field(stream, array, each) && each->most_age >= stream->group->arrays[array].age)
            return true;
    return is_overwritten(stream->group, array);
}

static cell_box on_own_axes(const stream *stream, const grid *grid, cell_box places)
{
    return grid->rank < stream->grid.rank ? (cell_box){{places.first[AXIS_Y], places.first[AXIS_Z], 0},
                                                       {places.end[AXIS_Y], places.end[AXIS_Z], 1}}
                                          : places;
}

void find_stream_footprints(translation *translation, const stream *stream)
{
    const group *group = stream->group;
    part_reads *reads = ARENA_NEW(translation->arena, part_reads);

    *reads = (part_reads){.translation = translation, .group = group, .is_loaded = stream->is_loaded};
    for (int i = 0; i < group->length; i++) {
        if (!group->members[i].is_needed)
            continue;
        cell_box cells =
            on_own_axes(stream, &member_digest(group, i)->grid, stage_places(stream, stream->stage_of[i]));
        note_computed(reads, i, &cells);
    }
    for (int i = 0; i < group->array_count; i++) {
        if (!is_copied_in(stream, i))
            continue;
        grid grid = grid_of_layout(array_layout_in(group, i)).grid;
        cell_box cells = on_own_axes(stream, &grid, array_places(stream, i));
        note_loaded(reads, i, &cells);
    }
    set_part_footprints(reads);
}
