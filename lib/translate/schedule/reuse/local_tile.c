#include "translate/schedule/reuse/local_tile.h"

#include "translate/schedule/build.h"

static int length_of(const schedule *schedule, int dimension)
{
    return dimension == DIMENSION_LOOP ? schedule->chunk : tile_length(schedule->axes[dimension]);
}

/* Eight work-items read a vector each at once: two rows of four, or four runs of rows of two. */
static void lay_out_for_matrix(local_tile *out, const schedule *schedule, int axis, int vector)
{
    out->column = nearer_dimension(out->access, axis, DIMENSION_LOOP);
    out->row = axis + DIMENSION_LOOP - out->column;
    if (out->column == DIMENSION_LOOP) {
        out->padding = schedule->chunk % (8 * vector) ? 0 : 4 * vector;
    } else {
        out->padding = 2 * vector;
        out->padded_rows = vector;
    }
}

void local_tile_lay_out(local_tile *out, const schedule *schedule, const memory_access *access)
{
    const ir_buffer *source = access->op->buffer;
    int first = schedule->first, second = schedule->second;
    int axis = access->varies >> first & 1 ? first : second,
        vector = gpu_vector_lanes(ir_storage_type(source->type));

    *out = (local_tile){
        .access = access, .row = DIMENSION_LOOP, .column = axis, .padding = vector, .padded_rows = 1};
    if (!access->loop)
        *out = (local_tile){.access = access, .row = first, .column = second, .padding = 1, .padded_rows = 1};
    else if (schedule_treatment(schedule, access->loop) == LOOP_MATRIX)
        lay_out_for_matrix(out, schedule, axis, vector);
    out->slots = access->loop ? schedule->slots : 1;
    out->rows = length_of(schedule, out->row);
    out->columns = length_of(schedule, out->column);
    out->is_direct = target_has_async_copy(schedule->summary->device) && access->loop &&
                     source->element == ir_storage_type(source->type) && source->space != IR_SPACE_TABLE &&
                     nearer_dimension(access, out->column, out->row) == out->column;
}

static int64_t row_start(const local_tile *local_tile, int64_t row)
{
    return row * local_tile->columns + row / local_tile->padded_rows * local_tile->padding;
}

int64_t local_tile_length(const local_tile *local_tile)
{
    int64_t vector = gpu_vector_lanes(ELEMENT_F32);
    return divide_up(row_start(local_tile, local_tile->rows), vector) * vector;
}

/* The work-item's offset and the copy's can be padded apart and added, since their sum never crosses into
 * another padded run of rows. */
static ir_op *local_offset(const local_tile *local_tile, const lattice *lattice, ir_op *slot, position at)
{
    ir_builder *builder = lattice->builder;
    const dimension *rows = &lattice->dimensions[local_tile->row],
                    *columns = &lattice->dimensions[local_tile->column];
    ir_op *runs = rows->within_tile,
          *offset = build_scaled(builder, runs, local_tile->columns, columns->within_tile);

    build_digit(builder, &runs, ir_int(builder, IR_I32, local_tile->padded_rows));
    offset = build_scaled(builder, slot, local_tile_length(local_tile),
                          build_scaled(builder, runs, local_tile->padding, offset));
    return build_with(builder, IR_ADD, offset,
                      row_start(local_tile, dimension_offset(rows, at.copy[local_tile->row])) +
                          dimension_offset(columns, at.copy[local_tile->column]));
}

/* How many neighbouring copies one access to local memory moves. */
static int local_lanes(const local_tile *local_tile, const lattice *lattice)
{
    int widest = gpu_vector_lanes(local_tile->buffer->element);
    return common_alignment(common_alignment(widest, lattice->dimensions[local_tile->column].run),
                            local_tile->padding);
}

/* Starts `fetcher` at the tile and the chunk, and gives how many neighbours along `near` one load brings. */
static int start_fetcher(widener *fetcher, const memory_access *access, int near, ir_op *first_iteration)
{
    lattice *lattice = &fetcher->lattice;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        lattice->dimensions[axis] = fetcher->tile[axis];
    lattice->dimensions[DIMENSION_LOOP] = single_dimension(first_iteration);
    lattice->dimensions[DIMENSION_LOOP].alignment = fetcher->schedule->chunk ? fetcher->schedule->chunk : 1;
    lattice->loop = access->loop;

    address place = address_at(fetcher, access, (position){{0}});
    int widest =
        (int)least(gpu_vector_lanes(access->op->buffer->element), lattice->dimensions[near].alignment);
    /* Other rows must be aligned as the first is. */
    for (int d = 0; d < DIMENSION_COUNT; d++)
        widest = d == near ? widest : common_alignment(widest, access->stride[d]);
    return access_is_contiguous(access, near)
               ? common_alignment((int)least(widest, place.alignment), place.literal)
               : 1;
}

static void copy_directly(const local_tile *local_tile, const widener *fetcher, ir_op *slot)
{
    const lattice *lattice = &fetcher->lattice;
    unsigned along = lattice_along(lattice, local_tile->access->op->varies);
    int lanes = local_lanes(local_tile, lattice);

    for (size_t i = 0; i < lattice_count(lattice, along); i++) {
        position at = lattice_position(lattice, along, i);
        if (at.copy[local_tile->column] % lanes)
            continue;
        ir_op *offset = address_offset(fetcher, address_at(fetcher, local_tile->access, at), 0);
        ir_op source = {.code = IR_ADDRESS,
                        .type = IR_I64,
                        .buffer = local_tile->access->op->buffer,
                        .arg_count = 1,
                        .args = &offset};
        ir_op *args[2] = {local_offset(local_tile, lattice, slot, at)};

        args[1] = ir_add(fetcher->builder, &source);
        ir_add(fetcher->builder, &(ir_op){.code = IR_COPY,
                                          .integer = lanes,
                                          .buffer = local_tile->buffer,
                                          .arg_count = 2,
                                          .args = args});
    }
}

/* If the tile has fewer elements than the group has work-items, several work-items copy the same elements. */
void local_tile_fetch(local_tile *local_tile, const widener *widener, ir_op *first_iteration, ir_op *slot)
{
    ir_builder *builder = widener->builder;
    struct widener fetcher = *widener;
    int near = nearer_dimension(local_tile->access, local_tile->column, local_tile->row);
    const int order[] = {near, local_tile->row + local_tile->column - near};
    const int runs[] = {start_fetcher(&fetcher, local_tile->access, near, first_iteration), 1};
    int group = schedule_group_size(widener->schedule);
    ir_op *item = ir_leaf(builder, IR_LOCAL_ID, IR_I32, 0);

    for (size_t i = 0; i < 2; i++) {
        dimension *cut = &fetcher.lattice.dimensions[order[i]];
        int length = length_of(widener->schedule, order[i]), items = (int)least(group, length / runs[i]);

        cut->within_tile =
            build_with(builder, IR_MUL, build_digit(builder, &item, ir_int(builder, IR_I32, items)), runs[i]);
        cut->origin =
            build_add(builder, cut->origin, ir_convert(builder, cut->origin->type, cut->within_tile));
        cut->alignment = cut->run = runs[i];
        cut->step = items * runs[i];
        cut->copies = length / items;
        group /= items;
    }
    local_tile->fetching = fetcher.lattice;
    if (local_tile->is_direct)
        copy_directly(local_tile, &fetcher, slot);
    else
        local_tile->fetched = widen_load(&fetcher, local_tile->access);
}

void local_tile_put(const local_tile *local_tile, ir_op *slot)
{
    const lattice *lattice = &local_tile->fetching;
    ir_op *values[MAX_LANES];
    int lanes = local_lanes(local_tile, lattice);

    for (size_t i = 0; !local_tile->is_direct && i < local_tile->fetched.count; i++) {
        position at = lattice_position(lattice, local_tile->fetched.along, i);
        if (at.copy[local_tile->column] % lanes)
            continue;
        ir_op *offset = local_offset(local_tile, lattice, slot, at);
        for (int lane = 0; lane < lanes; lane++, at.copy[local_tile->column]++)
            values[lane] = wide_at(lattice, local_tile->fetched, at);
        build_store(lattice->builder, local_tile->buffer, offset, build_pack(lattice->builder, values, lanes),
                    IR_ACCESS_ALIGNED);
    }
}

wide local_tile_get(const local_tile *local_tile, const lattice *lattice, ir_op *slot)
{
    wide result = wide_create(lattice, lattice_along(lattice, local_tile->access->op->varies));
    int lanes = local_lanes(local_tile, lattice);

    for (size_t i = 0; i < result.count; i++) {
        position at = lattice_position(lattice, result.along, i);
        if (at.copy[local_tile->column] % lanes)
            continue;
        ir_op *vector = build_load(lattice->builder, local_tile->buffer,
                                   local_offset(local_tile, lattice, slot, at), lanes, IR_ACCESS_ALIGNED);
        for (int lane = 0; lane < lanes; lane++, at.copy[local_tile->column]++)
            result.copies[lattice_index(lattice, result.along, at)] =
                build_lane(lattice->builder, vector, lane);
    }
    return result;
}
