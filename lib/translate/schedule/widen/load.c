/* Widens a load by its stride along the lanes: 0 is a broadcast, 1 a vector, a few a handful of vectors
 * pulled apart, and anything else a gather. A GPU has no lanes, but its scalars come from aligned vectors. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "translate/analysis/axes.h"
#include "translate/schedule/build.h"
#include "translate/schedule/widen/widen.h"
#include "translate/target/costs.h"

enum {
    MAX_INTERLEAVED = 7,
    PAGE_BYTES = 4096,
    PREFETCH_BYTES = 128,
    PREFETCH_ROW_BYTES = 1024,
    PREFETCH_BELOW_BYTES = 16 << 10,
    PREFETCH_ITERATIONS = 12
};

/* A load that is always in range is marked safe, so that the builder may hoist it out of the tile loops. */
static ir_op *load_at(const widener *widener, const memory_access *access, ir_op *offset, int lanes,
                      ir_access kind)
{
    ir_op load = {.code = IR_LOAD,
                  .type = access->op->type,
                  .lanes = lanes,
                  .safe = access_is_in_range(access),
                  .integer = kind,
                  .buffer = access->op->buffer,
                  .name = access->op->name,
                  .arg_count = 1,
                  .args = &offset};
    return ir_add(widener->builder, &load);
}

/* Whether the buffer holds `before` elements ahead of, and `after` beyond, any that is read. */
static bool has_margin(const memory_access *access, int64_t before, int64_t after)
{
    const ir_buffer *buffer = access->op->buffer;
    return access->is_bounded && access->low - (double)before >= (double)buffer->first &&
           access->high + (double)after < (double)(buffer->first + buffer->length);
}

/* Whether the buffer holds the whole of any aligned vector that holds an element that is read. */
static bool holds_vectors(const memory_access *access, int lanes)
{
    const ir_buffer *buffer = access->op->buffer;
    int64_t first = buffer->first, end = buffer->first + buffer->length;

    if (access_is_in_range(access)) {
        first = (int64_t)access->low;
        end = (int64_t)access->high + 1;
    }
    return first - modulo(first, lanes) >= buffer->first &&
           end + modulo(-end, lanes) <= buffer->first + buffer->length;
}

static ir_op *load_scalar(const widener *widener, const memory_access *access, address place)
{
    const ir_buffer *buffer = access->op->buffer;
    int lanes = (int)least(place.alignment, gpu_vector_lanes(buffer->element));

    /* A neighbour of an element that is overwritten in place may be another work-item's. */
    if (buffer->is_aliased)
        lanes = (int)least(lanes, widener->lattice.dimensions[widener->schedule->first].alignment);
    if (widener->summary->device->kind != DEVICE_GPU || lanes == 1 || !holds_vectors(access, lanes))
        return load_at(widener, access, address_offset(widener, place, 0), 1, IR_ACCESS_PLAIN);
    int lane = (int)modulo(place.literal, lanes);
    return build_lane(
        widener->builder,
        load_at(widener, access, address_offset(widener, place, -lane), lanes, IR_ACCESS_ALIGNED), lane);
}

static ir_op *load_vector(const widener *widener, const memory_access *access, address place, int64_t further,
                          int lanes)
{
    return load_at(widener, access, address_offset(widener, place, further), lanes, IR_ACCESS_PLAIN);
}

static ir_op *load_lane_by_lane(const widener *widener, const memory_access *access, position at, int d)
{
    struct widener stepped = *widener;
    int lanes = widener->lattice.dimensions[d].lanes;
    ir_op *scalars[MAX_LANES];

    for (int lane = 0; lane < lanes; lane++, stepped.lattice.dimensions[d].shift++)
        scalars[lane] = load_vector(widener, access, address_at(&stepped, access, at), 0, 1);
    return build_pack(widener->builder, scalars, lanes);
}

/* Bytes are picked out before they are widened, which takes far fewer shuffles than after. */
static bool can_pick_bytes(const memory_access *access, int64_t stride, int lanes)
{
    int64_t span = (lanes - 1) * stride + 1;
    return element_size(access->op->buffer->element) == 1 && span >= STRIDED_LOAD_BYTES &&
           span <= INT64_C(2) * STRIDED_LOAD_BYTES;
}

static ir_op *pick_bytes(const widener *widener, const memory_access *access, address place, int64_t stride,
                         int lanes)
{
    ir_op *offset = address_offset(widener, place, 0);
    return ir_add(widener->builder, &(ir_op){.code = IR_STRIDED_LOAD,
                                             .type = access->op->type,
                                             .lanes = lanes,
                                             .safe = access_is_in_range(access),
                                             .integer = stride,
                                             .buffer = access->op->buffer,
                                             .arg_count = 1,
                                             .args = &offset});
}

/* Finds the run of `lanes` elements, among those that this cell's other loads read beside it, that holds this
 * one. Gives how far before it that starts, or -1 if too little of it would be used. */
static int64_t place_in_record(const summary *summary, const memory_access *access, int lanes)
{
    enum { MOST_COMPARED = 1024 };
    double first = access->low, last = access->low, reach = 4 * MAX_LANES;
    int used = 0;

    if (!access->is_bounded || !access_is_in_range(access) || summary->accesses.count > MOST_COMPARED)
        return -1;
    for (int round = 0; round < 2; round++) {
        double start = fmin(first + floor((access->low - first) / lanes) * lanes, last + 1 - lanes);
        for (size_t i = 0; i < summary->accesses.count; i++) {
            const memory_access *other = &summary->accesses.items[i];
            if (other->op->buffer != access->op->buffer || !access_is_in_range(other) ||
                other->high - other->low != access->high - access->low ||
                memcmp(other->stride, access->stride, sizeof other->stride) != 0 ||
                fabs(other->low - access->low) > reach)
                continue;
            first = fmin(first, other->low);
            last = fmax(last, other->low);
            used += round && other->low >= start && other->low < start + lanes;
        }
        if (round)
            return start >= first && 2 * used >= lanes ? (int64_t)(access->low - start) : -1;
    }
    return -1;
}

/* A run of each lane's record is one vector, and transposing those gives a vector for each field. */
static ir_op *load_from_records(const widener *widener, const memory_access *access, position at, int d,
                                int64_t field)
{
    struct widener stepped = *widener;
    int lanes = widener->lattice.dimensions[d].lanes;
    ir_op *square[MAX_LANES];

    for (int lane = 0; lane < lanes; lane++, stepped.lattice.dimensions[d].shift++)
        square[lane] = load_vector(widener, access, address_at(&stepped, access, at), -field, lanes);
    build_transposition(widener->builder, square, lanes);
    return square[field];
}

/* The channels of a pixel, or the coordinates of a point, all come from the same vectors. */
static ir_op *load_strided(const widener *widener, const memory_access *access, position at, int d)
{
    int lanes = widener->lattice.dimensions[d].lanes, picks[MAX_LANES];
    int64_t stride = access->sized >> d & 1 ? INT64_MAX : access->stride[d];
    address place = address_at(widener, access, at);
    ir_op *vectors[MAX_LANES];

    if (stride == 0 || stride == 1)
        return build_splat(widener->builder, load_vector(widener, access, place, 0, stride ? lanes : 1),
                           lanes);
    if (stride == -1) {
        for (int lane = 0; lane < lanes; lane++)
            picks[lane] = lanes - 1 - lane;
        vectors[0] = load_vector(widener, access, place, 1 - lanes, lanes);
        return build_permutation(widener->builder, vectors, 1, picks);
    }
    if (stride > 1 && stride < STRIDED_LOAD_BYTES && can_pick_bytes(access, stride, lanes))
        return pick_bytes(widener, access, place, stride, lanes);
    bool is_short = stride > 0 && stride <= greatest(MAX_INTERLEAVED, lanes - 1);
    int channel = is_short ? (int)modulo(place.literal, stride) : 0;
    if (!is_short || !has_margin(access, channel, stride - 1 - channel)) {
        int64_t field =
            access->op->buffer->is_aliased ? -1 : place_in_record(widener->summary, access, lanes);
        return field >= 0 ? load_from_records(widener, access, at, d, field)
                          : load_lane_by_lane(widener, access, at, d);
    }
    for (int i = 0; i < stride; i++)
        vectors[i] = load_vector(widener, access, place, i * lanes - channel, lanes);
    build_deinterleaving(widener->builder, vectors, (int)stride);
    return vectors[channel];
}

/* A dimension whose copies or unrolled iterations are contiguous in memory and fill whole vectors, or -1. */
static int find_transposable(const lattice *lattice, const memory_access *access, int lanes)
{
    for (int d = 0; d < DIMENSION_COUNT; d++) {
        const dimension *cut = &lattice->dimensions[d];
        int together = cut->unrolled && access_is_in_range(access) ? cut->unrolled : cut->run;
        if (cut->lanes == 1 && together % lanes == 0 && access_is_contiguous(access, d))
            return d;
    }
    return -1;
}

/* For reading a little of many rows, which no hardware prefetcher follows. */
static void prefetch(const widener *widener, const memory_access *access, ir_op *offset)
{
    ir_add(widener->builder,
           &(ir_op){.code = IR_PREFETCH, .buffer = access->op->buffer, .arg_count = 1, .args = &offset});
}

static bool is_furthest(const summary *summary, const memory_access *access)
{
    for (size_t i = 0; i < summary->accesses.count; i++)
        if (summary->accesses.items[i].op->buffer == access->op->buffer &&
            summary->accesses.items[i].high > access->high)
            return false;
    return true;
}

/* Prefetches `distance` elements past each cache line that the lattice reads. */
static void prefetch_lines(const widener *widener, const memory_access *access, unsigned along,
                           ir_op *distance)
{
    const lattice *lattice = &widener->lattice;
    int64_t line = CACHE_LINE_BYTES / (int64_t)element_size(access->op->buffer->element);
    address last = {0};

    for (size_t i = 0; i < lattice_count(lattice, along); i++) {
        address place = address_at(widener, access, lattice_position(lattice, along, i));
        if (place.base == last.base && llabs(place.literal - last.literal) < line)
            continue;
        prefetch(widener, access, build_add(widener->builder, address_offset(widener, place, 0), distance));
        last = place;
    }
}

/* Along a long row; or in the next rows of tiles, if several short rows go side by side. */
static ir_op *distance_to_later_tile(const widener *widener, const memory_access *access)
{
    ir_builder *builder = widener->builder;
    const ir_buffer *buffer = access->op->buffer;
    int second = widener->schedule->second, rows = widener->schedule->axes[second].copies;
    int64_t size = (int64_t)element_size(buffer->element), below = rows * access->stride[second];

    if (rows > 1 && below > 0 && below * size <= PREFETCH_BELOW_BYTES)
        return ir_size(builder, IR_I64, arena_format(builder->arena, "%s_below", buffer->name), below);
    return ir_int(builder, IR_I64, PREFETCH_ROW_BYTES / size);
}

/* Several streams in one page look like none to a hardware prefetcher. */
static bool reads_short_rows_at_once(const widener *widener, const memory_access *access)
{
    int first = widener->schedule->first;
    int64_t row_bytes = access->stride[first] * (int64_t)element_size(access->op->buffer->element);

    return access->loop && access_is_contiguous(access, DIMENSION_LOOP) &&
           widener->lattice.dimensions[DIMENSION_LOOP].lanes > 1 &&
           widener->schedule->axes[first].copies > 1 && row_bytes > 0 && row_bytes <= PAGE_BYTES / 2;
}

static void prefetch_ahead(const widener *widener, const memory_access *access, unsigned along)
{
    ir_builder *builder = widener->builder;
    const ir_buffer *buffer = access->op->buffer;

    if (widener->summary->device->kind != DEVICE_CPU || !access->is_simple ||
        !(access->varies & VARIES_CELL) ||
        (double)buffer->length * (double)element_size(buffer->element) <=
            target_costs_of(widener->summary->device)->second_cache_bytes)
        return;
    if ((access->sized >> DIMENSION_LOOP & 1) && fixed_trips(access->loop) / 4 >= PREFETCH_ITERATIONS)
        prefetch_lines(widener, access, along,
                       ir_size(builder, IR_I64, arena_format(builder->arena, "%s_ahead", buffer->name),
                               PREFETCH_ITERATIONS * access->stride[DIMENSION_LOOP]));
    else if (reads_short_rows_at_once(widener, access))
        prefetch_lines(widener, access, along,
                       ir_int(builder, IR_I64, PAGE_BYTES / (int64_t)element_size(buffer->element)));
    else if (widener->schedule->prefetches && (access->sized >> DIMENSION_LOOP & 1) &&
             access_is_contiguous(access, widener->schedule->first))
        prefetch_lines(
            widener, access, along,
            ir_int(builder, IR_I64, INT64_C(2) * PREFETCH_BYTES / (int64_t)element_size(buffer->element)));
    else if (widener->schedule->prefetches && !access->loop && access->stride[widener->schedule->first] > 0 &&
             !(access->sized >> widener->schedule->first & 1) && is_furthest(widener->summary, access))
        prefetch_lines(widener, access, along, distance_to_later_tile(widener, access));
}

/* Loads a square along `transposed` and transposes it in registers. The builder shares it among the copies.
 */
static ir_op *load_transposed(const widener *widener, const memory_access *access, position at, int d,
                              int transposed)
{
    struct widener stepped = *widener;
    dimension *along = &stepped.lattice.dimensions[transposed];
    int *place_along = along->unrolled ? &along->shift : &at.copy[transposed];
    int lanes = widener->lattice.dimensions[d].lanes, wanted = *place_along % lanes;
    ir_op *square[MAX_LANES];

    *place_along -= wanted;
    for (int lane = 0; lane < lanes; lane++, stepped.lattice.dimensions[d].shift++) {
        address place = address_at(&stepped, access, at);
        square[lane] = load_vector(widener, access, place, 0, lanes);
        if (wanted == 0 && *place_along == 0)
            prefetch(widener, access,
                     address_offset(widener, place,
                                    PREFETCH_BYTES / (int64_t)element_size(access->op->buffer->element)));
    }
    build_transposition(widener->builder, square, lanes);
    return square[wanted];
}

static ir_op *gather(const widener *widener, const memory_access *access, ir_op *offsets)
{
    const ir_op *op = access->op;
    return ir_add(widener->builder, &(ir_op){.code = offsets->lanes > 1 ? IR_GATHER : IR_LOAD,
                                             .type = op->type,
                                             .buffer = op->buffer,
                                             .name = op->name,
                                             .arg_count = 1,
                                             .args = &offsets});
}

static ir_op *load_gathered(const widener *widener, const memory_access *access, position at, int lanes,
                            ir_op *mask)
{
    ir_builder *builder = widener->builder;
    ir_op *offsets =
        build_splat(builder, wide_at(&widener->lattice, widened(widener, access->op->args[0]), at), lanes);

    /* Offset 0 is the array's first element, which exists since some cell reads one. */
    if (mask)
        offsets =
            ir_select(builder, mask, offsets, build_splat(builder, ir_int(builder, offsets->type, 0), lanes));
    return gather(widener, access, offsets);
}

/* Whether a value moves by 0 or by `step`, which is 1 or -1, from each cell to the next along `axis`. `x >>
 * 1` and a clamped `x + 1` do so with 1. */
static bool moves_slowly(const ir_op *value, int axis, int step, int depth)
{
    enum { MOST_DEPTH = 10 };

    if (!(value->varies >> axis & 1))
        return true;
    if (value->code == IR_THREAD)
        return step == 1;
    if (depth++ == MOST_DEPTH || !ir_is_integer(value->type) || value->arg_count == 0)
        return false;
    const ir_op *first = value->args[0], *last = value->args[value->arg_count - 1];
    bool is_first = first->varies >> axis & 1, is_last = last->varies >> axis & 1;
    switch (value->code) {
    case IR_CONVERT: return moves_slowly(first, axis, step, depth);
    case IR_NEG: return moves_slowly(first, axis, -step, depth);
    case IR_ADD: return is_first != is_last && moves_slowly(is_first ? first : last, axis, step, depth);
    case IR_SUB:
        return is_first != is_last &&
               moves_slowly(is_first ? first : last, axis, is_first ? step : -step, depth);
    case IR_MIN:
    case IR_MAX: return moves_slowly(first, axis, step, depth) && moves_slowly(last, axis, step, depth);
    case IR_SHR_UNSIGNED:
    case IR_INT_DIV:
        return !is_last && first->range.low >= 0 && last->range.low >= 1 &&
               moves_slowly(first, axis, step, depth);
    case IR_SHR: return !is_last && moves_slowly(first, axis, step, depth);
    default: return false;
    }
}

/* The lanes' elements then all lie in one vector, which starts at the first lane's or ends with the array. */
static ir_op *load_close_together(const widener *widener, const memory_access *access, position at, int lanes)
{
    ir_builder *builder = widener->builder;
    const ir_buffer *buffer = access->op->buffer;
    ir_op *offsets = wide_at(&widener->lattice, widened(widener, access->op->args[0]), at);
    ir_op *last =
        ir_size(builder, offsets->type, arena_format(builder->arena, "%s_last_vector", buffer->name),
                buffer->first + buffer->length - lanes);
    ir_op *start = ir_binary(builder, IR_MIN, build_lane(builder, offsets, 0), last);
    ir_op *operands[] = {load_at(widener, access, start, lanes, IR_ACCESS_PLAIN), NULL};

    operands[1] =
        ir_convert(builder, IR_I32, ir_binary(builder, IR_SUB, offsets, build_splat(builder, start, lanes)));
    return ir_add(builder,
                  &(ir_op){.code = IR_PERMUTE, .type = access->op->type, .arg_count = 2, .args = operands});
}

static bool lie_close_together(const widener *widener, const memory_access *access, int d, int lanes)
{
    const ir_op *load = access->op;
    return d < AXIS_COUNT && load->buffer->length >= lanes && !load->buffer->is_aliased &&
           load->type != IR_BOOL &&
           lanes * (int)element_size(ir_storage_type(load->type)) <= widener->summary->device->vector_bytes &&
           moves_slowly(load->args[0], d, 1, 0);
}

static ir_op *load_masked(const widener *widener, const memory_access *access, position at, int lanes,
                          ir_op *mask)
{
    ir_builder *builder = widener->builder;
    int d = lattice_lane_dimension(&widener->lattice);

    if (mask->lanes == 1 || !access_is_contiguous(access, d))
        return load_gathered(widener, access, at, lanes, mask);
    ir_op *construct = ir_begin_if(builder, build_fold_lanes(builder, IR_OR, ir_not(builder, mask)));
    ir_begin_else(builder, construct, (ir_op *[]){load_gathered(widener, access, at, lanes, mask)}, 1);
    ir_end_if(builder, construct,
              (ir_op *[]){load_vector(widener, access, address_at(widener, access, at), 0, lanes)});
    return construct->results[0];
}

static ir_op *load_unmasked(const widener *widener, const memory_access *access, position at, unsigned along)
{
    const lattice *lattice = &widener->lattice;
    int lanes = lattice_lanes(lattice, along), d = lattice_lane_dimension(lattice);

    if (lanes == 1)
        return load_scalar(widener, access, address_at(widener, access, at));
    if ((access->gathered >> d & 1) && lie_close_together(widener, access, d, lanes))
        return load_close_together(widener, access, at, lanes);
    if (access->gathered >> d & 1)
        return load_gathered(widener, access, at, lanes, NULL);
    int transposed = access_is_contiguous(access, d) ? -1 : find_transposable(lattice, access, lanes);
    return transposed >= 0 ? load_transposed(widener, access, at, d, transposed)
                           : load_strided(widener, access, at, d);
}

/* Another work-item may be overwriting the cells that are not kept. Kept lanes are the last ones. */
static ir_op *load_own(const widener *widener, const memory_access *access, position at, int lanes,
                       ir_op *kept)
{
    ir_builder *builder = widener->builder;
    ir_op *construct = ir_begin_if(builder, build_fold_lanes(builder, IR_OR, kept));
    ir_op *offsets = wide_at(&widener->lattice, widened(widener, access->op->args[0]), at);
    ir_op *value = gather(widener, access,
                          ir_select(builder, kept, offsets,
                                    build_splat(builder, build_lane(builder, offsets, lanes - 1), lanes)));

    ir_begin_else(builder, construct, &value, 1);
    ir_end_if(builder, construct, (ir_op *[]){build_splat(builder, ir_int(builder, value->type, 0), lanes)});
    return construct->results[0];
}

static wide widen_overwritten_load(const widener *widener, const memory_access *access, unsigned along)
{
    const lattice *lattice = &widener->lattice;
    wide kept = wide_fold(lattice, widener->keep, IR_OR, along), result = wide_create(lattice, along);

    for (size_t i = 0; i < lattice_count(lattice, along); i++) {
        position at = lattice_position(lattice, along, i);
        result.copies[i] =
            load_own(widener, access, at, lattice_lanes(lattice, along), wide_at(lattice, kept, at));
    }
    return result;
}

wide widen_load(widener *widener, const memory_access *access)
{
    const lattice *lattice = &widener->lattice;
    wide result = wide_create(lattice, lattice_along(lattice, access->op->varies)), needed = {0};

    if (access->op->buffer->is_aliased && access->op->buffer->space == IR_SPACE_INPUT && widener->keep.copies)
        return widen_overwritten_load(widener, access, result.along);
    prefetch_ahead(widener, access, result.along);
    if ((widener->live.along & result.along) && !access_is_in_range(access))
        needed = wide_fold(lattice, widener->live, IR_OR, result.along);
    for (size_t i = 0; i < result.count; i++) {
        position at = lattice_position(lattice, result.along, i);
        result.copies[i] = needed.copies
                               ? load_masked(widener, access, at, lattice_lanes(lattice, result.along),
                                             wide_at(lattice, needed, at))
                               : load_unmasked(widener, access, at, result.along);
    }
    return result;
}
