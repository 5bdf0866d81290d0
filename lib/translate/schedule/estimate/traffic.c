/* Counts the bytes that move into each cache. The cells are done in nested boxes: a tile, a row of tiles, and
 * so on. If one box's footprint fits a cache, then the next larger box reads each of its bytes into it once.
 */
#include <math.h>
#include <stdlib.h>

#include "translate/schedule/build.h"
#include "translate/schedule/estimate/estimate.h"

enum {
    MOST_STREAMS = 64,
    MOST_LEVELS = 8,
    MOST_STEPS = 40,
    CONFLICT_BYTES = 1024,
    PREFETCHED_RUN_BYTES = 512
};

/* Accesses of one array that differ only by a few steps. */
typedef struct stream {
    const memory_access *access;
    double constant;
    const ir_op *last_loop;
    int passes; /* loops that walk it */
    double low[AFFINE_MAX_TERMS + 1],
        high[AFFINE_MAX_TERMS + 1]; /* steps beyond the first's, by term; then elements */
} stream;

typedef struct streams {
    stream items[MOST_STREAMS];
    size_t count;
} streams;

typedef struct extent {
    double stride, count;
} extent;

static double constant_of(const memory_access *access)
{
    double constant = 0;

    for (size_t i = 0; i < access->offset.count; i++)
        constant += access->offset.terms[i].atom ? 0 : (double)affine_coefficient(&access->offset.terms[i]);
    return constant;
}

static bool has_term(const memory_access *access, const affine_term *term)
{
    for (size_t i = 0; i < access->offset.count; i++)
        if (access->offset.terms[i].atom == term->atom &&
            affine_coefficient(&access->offset.terms[i]) == affine_coefficient(term))
            return true;
    return false;
}

/* Two loops that walk an array alike find it in the cache or not by the same rule, so their counters count as
 * one. */
static bool is_like(const memory_access *a, const memory_access *b)
{
    if (a->op->buffer != b->op->buffer || a->gathered != b->gathered)
        return false;
    for (int d = 0; d < DIMENSION_COUNT; d++)
        if (a->stride[d] != b->stride[d])
            return false;
    for (size_t i = 0; i < a->offset.count && !a->is_simple && !a->gathered; i++)
        if (a->offset.terms[i].atom && !has_term(b, &a->offset.terms[i]))
            return false;
    return true;
}

/* Explains the distance from the stream's first access by steps along its terms, the longest first. False if
 * that takes many, as it does from one plane of an array to another. */
static bool join_stream(stream *joined, const memory_access *access)
{
    stream wider = *joined;
    const affine *offset = &wider.access->offset;
    double distance = constant_of(access) - wider.constant, longer = INFINITY;

    for (size_t next = 0; next != AFFINE_MAX_TERMS;) {
        double stride = 1;

        next = AFFINE_MAX_TERMS;
        for (size_t i = 0; i < offset->count; i++) {
            double own = fabs((double)affine_coefficient(&offset->terms[i]));
            if (offset->terms[i].atom && own < longer && own > stride) {
                next = i;
                stride = own;
            }
        }
        double steps = round(distance / stride);
        if (fabs(steps) > MOST_STEPS)
            return false;
        wider.low[next] = fmin(wider.low[next], steps);
        wider.high[next] = fmax(wider.high[next], steps);
        distance -= steps * stride;
        longer = stride;
    }
    *joined = wider;
    return true;
}

static void find_streams(const summary *summary, streams *out)
{
    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        stream *own = out->items, *end = out->items + out->count;

        if (access->is_seldom)
            continue;
        while (own < end && !(is_like(own->access, access) && join_stream(own, access)))
            own++;
        if (own == out->items + MOST_STREAMS)
            continue;
        if (own == end)
            out->items[out->count++] = (stream){.access = access, .constant = constant_of(access)};
        own->passes += access->loop != own->last_loop;
        own->last_loop = access->loop;
    }
}

static int compare_extents(const void *a, const void *b)
{
    double left = ((const extent *)a)->stride, right = ((const extent *)b)->stride;
    return (left > right) - (left < right);
}

typedef struct footprint {
    double bytes;    /* that move */
    double occupied; /* of a cache, which is more if they crowd into a few of its sets */
    double runs;
} footprint;

/* How many places the looked-up part of an offset takes in a box. */
static double scatter_of(const summary *summary, const memory_access *access, const double *box)
{
    double places = 1;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        places *= access->gathered >> axis & 1 ? box[axis] : 1;
    if (access->gathered >> DIMENSION_LOOP & 1)
        places *= likely_trips(summary, access->loop);
    return places;
}

static footprint footprint_of(const schedule *schedule, const stream *stream, const double *box,
                              bool is_dense)
{
    const summary *summary = schedule->summary;
    const memory_access *access = stream->access;
    const ir_buffer *buffer = access->op->buffer;
    double size = (double)element_size(buffer->element),
           line = is_dense ? size : target_costs_of(summary->device)->line_bytes;
    extent extents[AFFINE_MAX_TERMS];
    size_t count = 0;

    for (size_t i = 0; i < access->offset.count; i++) {
        const affine_term *term = &access->offset.terms[i];
        const ir_op *atom = term->atom;
        double trips = !atom                      ? 0
                       : atom->code == IR_THREAD  ? box[atom->integer]
                       : atom->code == IR_COUNTER ? likely_trips(summary, atom->owner)
                                                  : 1;

        if (atom)
            extents[count++] = (extent){fabs((double)affine_coefficient(term)) * size,
                                        trips + stream->high[i] - stream->low[i]};
    }
    qsort(extents, count, sizeof *extents, compare_extents);

    double run = size * (1 + stream->high[AFFINE_MAX_TERMS] - stream->low[AFFINE_MAX_TERMS]),
           runs = scatter_of(summary, access, box);
    bool is_crowded = false;
    for (size_t i = 0; i < count; i++) {
        if (extents[i].stride <= fmax(run, line)) {
            run += extents[i].stride * (extents[i].count - 1);
        } else {
            runs *= extents[i].count;
            is_crowded |= !is_dense && extents[i].count > 8 && fmod(extents[i].stride, CONFLICT_BYTES) == 0;
        }
    }
    /* A run starts and ends within a line. A CPU also reads past its end, unless it is too short to prefetch
     * at all. */
    double waste = is_dense ? 0 : access->gathered ? line / 2 : target_costs_of(summary->device)->run_waste;
    double bytes = runs * (fmax(run, line / 2) + waste), all = (double)buffer->length * size;
    if (access->gathered)
        bytes = fmin(fmin(bytes, all), 8 * runs * run);
    return (footprint){
        bytes,
        bytes * (is_crowded && run < PREFETCHED_RUN_BYTES && summary->device->kind != DEVICE_GPU ? 4 : 1),
        is_dense           ? 1
        : access->gathered ? 0
                           : runs};
}

typedef struct nest {
    double boxes[MOST_LEVELS][AXIS_COUNT];
    size_t count;
} nest;

static void grow(nest *nest, int axis, double length)
{
    double *box = nest->boxes[nest->count];

    for (int i = 0; i < AXIS_COUNT; i++)
        box[i] = i == axis ? length : nest->boxes[nest->count - 1][i];
    nest->count += length > nest->boxes[nest->count - 1][axis];
}

/* Gives the level of one group. */
static size_t find_nest(const launch_layout *layout, nest *out)
{
    const schedule *schedule = layout->schedule;
    const int order[] = {schedule->first, schedule->second, third_axis(schedule)};

    out->count = 1;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        out->boxes[0][axis] = fmin(tile_length(schedule->axes[axis]), (double)layout->interior->extent[axis]);
    for (size_t i = 0; i < AXIS_COUNT; i++)
        grow(out, order[i],
             fmin(out->boxes[0][order[i]] * (double)schedule->block[order[i]],
                  (double)layout->interior->extent[order[i]]));
    size_t group_level = out->count - 1;
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        grow(out, axis, (double)layout->interior->extent[axis]);
    return group_level;
}

typedef struct model {
    const schedule *schedule;
    streams streams;
    nest nest;
} model;

static footprint level_footprint(const model *model, size_t level, bool has_panels)
{
    const target_costs *costs = target_costs_of(model->schedule->summary->device);
    footprint total = {0};

    for (size_t i = 0; i < model->streams.count; i++) {
        const stream *stream = &model->streams.items[i];
        bool is_store = stream->access->op->code == IR_STORE;
        footprint own =
            footprint_of(model->schedule, stream, model->nest.boxes[level],
                         has_panels && model->schedule->loads[stream->access->index] == LOAD_PANEL);

        /* A CPU reads a line before it writes it, unless the store goes past the caches. */
        total.bytes +=
            own.bytes * (is_store && !model->schedule->bypasses_cache ? costs->write_allocation : 1);
        total.runs += own.runs * (is_store && model->schedule->bypasses_cache ? 2 : 1);
        total.occupied += own.occupied;
    }
    return total;
}

static double bytes_at_level(const model *model, size_t level, bool has_panels)
{
    double count = 1;

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        count *= (double)model->schedule->summary->extent[axis] / model->nest.boxes[level][axis];
    return count * level_footprint(model, level, has_panels).bytes;
}

static double bytes_into(const model *model, double capacity, size_t last_level, bool has_panels)
{
    size_t level = 0;

    while (level < last_level && level_footprint(model, level, has_panels).occupied <= capacity)
        level++;
    return bytes_at_level(model, level, has_panels);
}

/* What later loops read again, for the whole stage, less what the cache still holds for all resident groups.
 */
static double bytes_read_again(const model *model, size_t level, double capacity)
{
    const summary *summary = model->schedule->summary;
    double again = 0, groups = summary->cells;

    for (size_t i = 0; i < model->streams.count; i++) {
        const stream *stream = &model->streams.items[i];
        if (stream->passes > 1)
            again += (stream->passes - 1) *
                     footprint_of(model->schedule, stream, model->nest.boxes[level], false).bytes;
    }
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        groups /= model->nest.boxes[level][axis];
    return again * groups * again / (again + capacity);
}

/* A table that fits a GPU's first cache is read once by each unit, not by each group. */
static double bytes_of_tables(const model *model, size_t level, double capacity)
{
    const summary *summary = model->schedule->summary;
    double bytes = 0, groups = summary->cells;

    for (size_t i = 0; i < model->streams.count; i++) {
        const stream *stream = &model->streams.items[i];
        const ir_buffer *buffer = stream->access->op->buffer;
        if ((double)buffer->length * (double)element_size(buffer->element) <= capacity)
            bytes += footprint_of(model->schedule, stream, model->nest.boxes[level], false).bytes;
    }
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        groups /= model->nest.boxes[level][axis];
    return bytes * fmax(groups - target_unit_count(summary->device), 0);
}

traffic find_traffic(const launch_layout *layout)
{
    const summary *summary = layout->interior;
    const target_costs *costs = target_costs_of(summary->device);
    model model = {.schedule = layout->schedule};
    size_t group_level = find_nest(layout, &model.nest), last = model.nest.count - 1;
    traffic found = {0};

    find_streams(summary, &model.streams);
    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        found.requested +=
            summary->cells * access->weight * (double)element_size(access->op->buffer->element);
    }
    found.runs = level_footprint(&model, 0, true).runs;
    if (summary->device->kind == DEVICE_GPU) {
        const gpu_unit *unit = target_unit(summary->device);
        double resident = unit->most_warps / 2.0 * unit->warp_size / schedule_group_size(layout->schedule);

        found.into_first_cache = bytes_at_level(&model, group_level, false) -
                                 bytes_of_tables(&model, group_level, costs->first_cache_bytes / 2) +
                                 bytes_read_again(&model, group_level, costs->first_cache_bytes / resident);
        if ((double)summary->bytes_touched > costs->second_cache_bytes)
            found.with_memory =
                bytes_into(&model, costs->second_cache_bytes, last, false) +
                bytes_read_again(&model, group_level,
                                 costs->second_cache_bytes / (resident * target_unit_count(summary->device)));
        return found;
    }
    if (layout->schedule->axes[layout->schedule->second].copies > 1 && !summary->main)
        found.restarts = 1 / (double)(summary->extent[layout->schedule->first] * (int64_t)sizeof(float));
    double third_cache = (double)target_cache_bytes(summary->device);
    found.into_first_cache = bytes_into(&model, costs->first_cache_bytes, group_level, true);
    found.into_second_cache = fmax(bytes_into(&model, costs->second_cache_bytes, group_level, true),
                                   bytes_at_level(&model, group_level, false));
    found.with_memory =
        (double)summary->bytes_touched <= third_cache
            ? 0
            : bytes_into(&model, third_cache / target_unit_count(summary->device), last, false);
    return found;
}
