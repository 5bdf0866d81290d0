/* Widens stores to outputs. Those that always happen wait until the cell's end, where neighbours can be
 * merged: a GPU's into aligned vectors, and a CPU's interleaved channels into whole vectors. */
#include <stdlib.h>

#include "translate/schedule/build.h"
#include "translate/schedule/widen/widen.h"

enum { LEAST_NONTEMPORAL_BYTES = 16, MAX_INTERLEAVED = 8, MAX_PENDING = 256 };

typedef LIST(pending_store) vector_list;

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
    ir_store(builder, access->op->buffer, address_offset(widener, address_at(widener, access, at), 0), value);
    if (construct)
        ir_end_if(builder, construct, NULL);
}

void widen_store(widener *widener, const memory_access *access)
{
    const lattice *lattice = &widener->lattice;
    const ir_op *op = access->op;
    /* Two work-items may both store a cell, but not one that either still reads. */
    bool must_be_once = op->buffer->is_aliased || widener->schedule->iterations.items > 1;
    wide mask = must_be_once ? own_cells(widener) : widener->live;
    wide value = wide_broadcast(lattice, widened(widener, op->args[1]),
                                lattice_along(lattice, op->varies) | mask.along);
    bool waits = !mask.copies && !op->block->owner && !access->gathered;

    /* Wait until all the work-items that share a split loop have read the cell that is to be overwritten. */
    if (op->buffer->is_aliased && widener->schedule->iterations.items > 1 && !op->block->owner)
        ir_leaf(widener->builder, IR_BARRIER, IR_VOID, true);
    for (size_t i = 0; i < value.count; i++) {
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

static void store_with_neighbours(widener *widener, const pending_store *first)
{
    ir_buffer *buffer = first->access->op->buffer;
    int widest = widener->summary->device->kind == DEVICE_GPU ? gpu_vector_lanes(buffer->element) : 1;
    ir_op *values[MAX_INTERLEAVED];

    for (int lanes = common_alignment((int)least(widest, first->place.alignment), first->place.literal);
         lanes > 1; lanes /= 2) {
        if (take_neighbours(widener, first, lanes, values)) {
            build_store(widener->builder, buffer, address_offset(widener, first->place, 0),
                        build_pack(widener->builder, values, lanes), IR_ACCESS_ALIGNED);
            return;
        }
    }
    ir_store(widener->builder, buffer, address_offset(widener, first->place, 0), first->value);
}

static void add_vector(widener *widener, vector_list *vectors, const pending_store *first, int64_t further,
                       ir_op *value)
{
    pending_store vector = *first;

    vector.place.literal += further;
    vector.value = value;
    LIST_PUSH(widener->builder->arena, *vectors, vector);
}

/* Takes `first`, and any other channels beside it, into `vectors` if they make whole vectors. */
static void collect_vectors(widener *widener, vector_list *vectors, const pending_store *first)
{
    int d = lattice_lane_dimension(&widener->lattice), lanes = first->value->lanes;
    int64_t stride = first->access->stride[d];
    ir_op *channels[MAX_INTERLEAVED];

    if ((first->access->sized >> d & 1) || stride < 1 || stride > MAX_INTERLEAVED ||
        !take_neighbours(widener, first, (int)stride, channels))
        return;
    build_interleaving(widener->builder, channels, (int)stride);
    for (int i = 0; i < stride; i++)
        add_vector(widener, vectors, first, (int64_t)i * lanes, channels[i]);
}

static int64_t bytes_of(const pending_store *vector)
{
    return vector->value->lanes * (int64_t)element_size(vector->access->op->buffer->element);
}

static bool may_bypass_cache(const widener *widener, const pending_store *vector)
{
    const ir_buffer *buffer = vector->access->op->buffer;
    return widener->schedule->bypasses_cache && buffer->space == IR_SPACE_OUTPUT && !buffer->is_aliased &&
           bytes_of(vector) >= LEAST_NONTEMPORAL_BYTES && bytes_of(vector) <= buffer->alignment;
}

static void store_vectors(const widener *widener, vector_list vectors, bool are_aligned)
{
    for (size_t i = 0; i < vectors.count; i++) {
        const pending_store *vector = &vectors.items[i];
        build_store(widener->builder, vector->access->op->buffer, address_offset(widener, vector->place, 0),
                    vector->value,
                    are_aligned && may_bypass_cache(widener, vector) ? IR_ACCESS_STREAMED : IR_ACCESS_PLAIN);
    }
}

/* Tests alignment once for the whole tile. With a test for each store, the compiler would move each vector's
 * arithmetic into its own branch, where it could not share loads with the others. */
static void bypass_cache_if_aligned(const widener *widener, vector_list vectors)
{
    ir_builder *builder = widener->builder;
    ir_op *stray = NULL, *last = NULL;

    for (size_t i = 0; i < vectors.count; i++) {
        const pending_store *vector = &vectors.items[i];
        int lanes = vector->value->lanes;
        if (!may_bypass_cache(widener, vector))
            continue;
        ir_op *start = build_with(builder, IR_ADD, vector->place.base, modulo(vector->place.literal, lanes));
        ir_op *excess = build_with(builder, IR_AND, start, lanes - 1);
        stray = !stray ? excess : excess == last ? stray : ir_binary(builder, IR_OR, stray, excess);
        last = excess;
    }
    if (!stray) {
        store_vectors(widener, vectors, false);
        return;
    }
    ir_op *construct = ir_begin_if(builder, build_with(builder, IR_EQ, stray, 0));
    store_vectors(widener, vectors, true);
    ir_begin_else(builder, construct, NULL, 0);
    store_vectors(widener, vectors, false);
    ir_end_if(builder, construct, NULL);
}

static int compare_places(const void *a, const void *b)
{
    const pending_store *left = a, *right = b;
    int64_t order = (int64_t)left->access->op->buffer->index - (int64_t)right->access->op->buffer->index;

    order = order ? order : (int64_t)left->place.base->id - right->place.base->id;
    order = order ? order : left->place.literal - right->place.literal;
    order = order ? order : (int64_t)left->access->op->id - right->access->op->id;
    return (order > 0) - (order < 0);
}

/* In the order of their addresses, since hardware merges stores to one line only if they come together. */
void flush_stores(widener *widener)
{
    vector_list vectors = {0};

    if (widener->stores.count)
        qsort(widener->stores.items, widener->stores.count, sizeof *widener->stores.items, compare_places);
    for (size_t i = 0; i < widener->stores.count; i++) {
        const pending_store *store = &widener->stores.items[i];

        if (store->value && store->value->lanes > 1)
            collect_vectors(widener, &vectors, store);
    }
    bypass_cache_if_aligned(widener, vectors);
    for (size_t i = 0; i < widener->stores.count; i++) {
        const pending_store *store = &widener->stores.items[i];

        if (store->value && store->value->lanes == 1)
            store_with_neighbours(widener, store);
        else if (store->value)
            store_now(widener, store->access, store->at, store->value, NULL);
    }
    widener->stores.count = 0;
}
