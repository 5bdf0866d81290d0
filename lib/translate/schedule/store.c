/* Widens stores to outputs. Those that always happen wait until the cell's end, where neighbours can be
 * merged: a GPU's into aligned vectors, and a CPU's interleaved channels into whole vectors. */
#include "translate/schedule/build.h"
#include "translate/schedule/widen.h"

enum { MIN_STREAMED_BYTES = 16, MAX_INTERLEAVED = 8, MAX_PENDING = 256 };

void store_scattered(ir_builder *builder, ir_buffer *buffer, ir_op *offsets, ir_op *values, ir_op *mask)
{
    int lanes = values->lanes;

    if (lanes > 1) {
        ir_op *args[] = {build_splat(builder, offsets, lanes), values,
                         build_splat(builder, mask ? mask : ir_bool(builder, true), lanes)};
        ir_add(builder, &(ir_op){.code = IR_SCATTER, .buffer = buffer, .arg_count = 3, .args = args});
        return;
    }
    ir_op *when = mask ? ir_begin_if(builder, mask) : NULL;
    ir_store(builder, buffer, offsets, values);
    if (when)
        build_end_when(builder, when);
}

static void store_vector(const widener *widener, const memory_access *access, address place, int64_t further,
                         ir_op *value)
{
    ir_buffer *buffer = access->op->buffer;
    bool streams = widener->schedule->streams && buffer->space == IR_SPACE_OUTPUT && !buffer->is_aliased &&
                   (size_t)value->lanes * element_size(buffer->element) >= MIN_STREAMED_BYTES;

    build_store(widener->builder, buffer, address_offset(widener, place, further), value,
                streams ? IR_ACCESS_STREAMED : IR_ACCESS_PLAIN);
}

static void store_now(const widener *widener, const memory_access *access, position at, ir_op *value,
                      ir_op *mask)
{
    ir_builder *builder = widener->builder;
    const lattice *lattice = &widener->lattice;
    ir_op *offsets = wide_at(lattice, widened(widener, access->op->args[0]), at), *construct = NULL;

    if (value->lanes == 1 || !access_is_contiguous(access, lattice_lane_dimension(lattice))) {
        store_scattered(builder, access->op->buffer, offsets, value, mask);
        return;
    }
    if (mask) {
        construct = ir_begin_if(builder, build_fold_lanes(builder, IR_OR, ir_not(builder, mask)));
        store_scattered(builder, access->op->buffer, offsets, value, mask);
        ir_begin_else(builder, construct, NULL, 0);
    }
    store_vector(widener, access, address_at(widener, access, at), 0, value);
    if (construct)
        ir_end_if(builder, construct, NULL);
}

void widen_store(widener *widener, const memory_access *access)
{
    const lattice *lattice = &widener->lattice;
    const ir_op *op = access->op;
    /* Two work-items may both store a cell, but not one that either still reads. */
    bool must_be_once = op->buffer->is_aliased || widener->schedule->passes.items > 1;
    wide mask = must_be_once ? mask_and(lattice, widener->live, widener->keep) : widener->live;
    wide value =
        wide_spread(lattice, widened(widener, op->args[1]), lattice_along(lattice, op->varies) | mask.along);
    bool waits = !mask.copies && !op->block->owner && !access->gathered;

    for (size_t i = 0; i < lattice_count(lattice, value.along); i++) {
        position at = lattice_position(lattice, value.along, i);

        if (waits && widener->stores.count < MAX_PENDING)
            LIST_PUSH(widener->builder->arena, widener->stores,
                      (pending_store){access, at, address_at(widener, access, at), value.copies[i]});
        else
            store_now(widener, access, at, value.copies[i], mask.copies ? wide_at(lattice, mask, at) : NULL);
    }
}

/* Takes the values that wait for the `count` elements from `first`'s on, if they all do. */
static bool take_neighbours(widener *widener, const pending_store *first, int count, ir_op **values)
{
    pending_store *found[MAX_INTERLEAVED] = {0};
    int found_count = 0;

    for (size_t i = 0; i < widener->stores.count; i++) {
        pending_store *other = &widener->stores.items[i];
        int64_t distance = other->place.literal - first->place.literal;

        if (other->value && other->access->op->buffer == first->access->op->buffer &&
            other->place.base == first->place.base && distance >= 0 && distance < count && !found[distance]) {
            found[distance] = other;
            found_count++;
        }
    }
    for (int i = 0; i < count && found_count == count; i++) {
        values[i] = found[i]->value;
        found[i]->value = NULL;
    }
    return found_count == count;
}

static void merge_scalars(widener *widener, const pending_store *first)
{
    ir_buffer *buffer = first->access->op->buffer;
    int widest = gpu_vector_lanes(buffer->element);
    ir_op *values[MAX_INTERLEAVED];

    for (int lanes = common_alignment((int)least(widest, first->place.alignment), first->place.literal);
         lanes > 1; lanes /= 2) {
        if (take_neighbours(widener, first, lanes, values)) {
            build_store(widener->builder, buffer, address_offset(widener, first->place, 0),
                        build_pack(widener->builder, values, lanes), IR_ACCESS_ALIGNED);
            return;
        }
    }
}

static void merge_channels(widener *widener, const pending_store *first)
{
    int d = lattice_lane_dimension(&widener->lattice), lanes = first->value->lanes;
    int64_t stride = first->access->stride[d];
    ir_op *channels[MAX_INTERLEAVED];

    if ((first->access->sized >> d & 1) || stride < 2 || stride > MAX_INTERLEAVED ||
        !take_neighbours(widener, first, (int)stride, channels))
        return;
    for (int i = 0; i < stride; i++) {
        int picks[MAX_LANES];
        for (int lane = 0; lane < lanes; lane++)
            picks[lane] = (i * lanes + lane) % (int)stride * lanes + (i * lanes + lane) / (int)stride;
        store_vector(widener, first->access, first->place, (int64_t)i * lanes,
                     build_permutation(widener->builder, channels, (int)stride, picks));
    }
}

void flush_stores(widener *widener)
{
    for (size_t i = 0; i < widener->stores.count; i++) {
        const pending_store *store = &widener->stores.items[i];

        if (store->value && store->value->lanes > 1)
            merge_channels(widener, store);
        else if (store->value && widener->survey->device->kind == DEVICE_GPU)
            merge_scalars(widener, store);
    }
    for (size_t i = 0; i < widener->stores.count; i++) {
        const pending_store *store = &widener->stores.items[i];

        if (store->value && store->value->lanes == 1)
            ir_store(widener->builder, store->access->op->buffer, address_offset(widener, store->place, 0),
                     store->value);
        else if (store->value)
            store_now(widener, store->access, store->at, store->value, NULL);
    }
    widener->stores.count = 0;
}
