#include "runtime/fusion/graph.h"

enum { MOST_VIEWS_COMPARED = 16, NONE = -1 };

typedef struct view {
    const gpucl_array *array;
    int next;  /* of the same storage */
    int value; /* the latest */
    int after; /* the last run that wrote any of the storage before that value began */
} view;

typedef struct shared_storage {
    const storage *storage;
    int first_view, view_count;
    bool is_tangled; /* two of its views may overlap */
    int last_writer;
} shared_storage;

typedef struct linker {
    shared_storage *storages;
    view *views;
    graph_value *values;
    backlog_graph *made;
    int storage_count, view_count, value_count;
} linker;

static shared_storage *find_storage(linker *linker, storage *storage)
{
    if (storage->graph_index >= linker->storage_count ||
        linker->storages[storage->graph_index].storage != storage) {
        storage->graph_index = linker->storage_count++;
        linker->storages[storage->graph_index] = (shared_storage){storage, NONE, 0, false, NO_RUN};
    }
    return &linker->storages[storage->graph_index];
}

static int find_view(linker *linker, const gpucl_array *array)
{
    shared_storage *shared = find_storage(linker, array->storage);
    int compared = 0;

    for (int i = shared->first_view; i != NONE && compared++ < MOST_VIEWS_COMPARED;
         i = linker->views[i].next) {
        const gpucl_array *other = linker->views[i].array;

        if (other->offset == array->offset && layouts_equal(&other->layout, &array->layout))
            return i;
        shared->is_tangled = shared->is_tangled || layouts_may_overlap(&other->layout, other->offset,
                                                                       &array->layout, array->offset);
    }
    shared->is_tangled |= ++shared->view_count > MOST_VIEWS_COMPARED;
    linker->views[linker->view_count] = (view){array, shared->first_view, NONE, NO_RUN};
    return shared->first_view = linker->view_count++;
}

static shared_storage *storage_of(const linker *linker, int view)
{
    return &linker->storages[linker->views[view].array->storage->graph_index];
}

/* Among ranks, only a split array's memory is worth moving. */
static bool can_move(const gpucl_array *array)
{
    const gpucl_context *context = array->context;
    struct distribution *distribution = array->storage->distribution;

    return !context->is_collective || (distribution && context->collective->is_movable(distribution));
}

/* What is written through a tangled view may be read through another, so it is always stored. */
static int add_value(linker *linker, int index, int writer, int output)
{
    view *view = &linker->views[index];
    const shared_storage *shared = storage_of(linker, index);
    bool owns_memory = shared->view_count == 1 && view->array->fills_storage;
    bool is_movable = owns_memory && can_move(view->array);

    linker->values[linker->value_count] =
        (graph_value){.writer = writer,
                      .output = output,
                      .last_reader = NO_RUN,
                      .view = index,
                      .region = shared->is_tangled ? shared->first_view : index,
                      .bytes = (int64_t)layout_bytes(&view->array->layout),
                      .is_kept = shared->is_tangled,
                      .is_movable = is_movable};
    linker->made->arrays[linker->value_count] = view->array;
    linker->made->owns_memory[linker->value_count] = owns_memory;
    linker->made->is_overwritten_first[linker->value_count] =
        is_movable && writer != NO_RUN && view->value == NONE;
    view->after = writer == NO_RUN ? shared->last_writer : writer;
    return view->value = linker->value_count++;
}

static int link_read(linker *linker, int index, int reader, graph_run *run)
{
    view *view = &linker->views[index];
    const shared_storage *shared = storage_of(linker, index);

    if (view->value == NONE || (shared->is_tangled && view->after != shared->last_writer))
        add_value(linker, index, NO_RUN, 0);
    if (shared->is_tangled && linker->values[view->value].writer == NO_RUN && run->after < view->after)
        run->after = view->after;
    linker->values[view->value].last_reader = reader;
    return view->value;
}

/* The lists of views become those of values. */
static graph_run link_run(linker *linker, const held_run *held, int index, int *views)
{
    const call *call = &held->call;
    graph_run run = {.digest = held->digest ? held->digest->plan : NULL,
                     .identity = held->digest ? held->digest->identity : 0,
                     .inputs = views,
                     .input_count = call->request.input_count,
                     .numbers = call->numbers,
                     .after = NO_RUN};

    for (size_t i = 0; i < call->request.input_count; i++)
        if (views[i] != NONE)
            views[i] = link_read(linker, views[i], index, &run);
    run.first_output = linker->value_count;
    for (size_t i = 0; i < call->request.output_count; i++) {
        add_value(linker, views[call->request.input_count + i], index, (int)i);
        storage_of(linker, views[call->request.input_count + i])->last_writer = index;
    }
    return run;
}

static void keep_last_values(linker *linker)
{
    for (int i = 0; i < linker->view_count; i++) {
        const storage *storage = linker->views[i].array->storage;

        linker->values[linker->views[i].value].is_kept |=
            storage->references > storage->held_uses && !storage->is_discarded;
    }
}

static bool is_movable_storage(const linker *linker, const shared_storage *shared)
{
    return linker->values[linker->views[shared->first_view].value].is_movable;
}

/* What is free if no value that can move takes any. */
static int64_t room_on_device(const gpucl_context *context, const linker *linker)
{
    int64_t room = (int64_t)context_fusion_budget(context) - (int64_t)context->pool.used_bytes;

    for (int i = 0; i < linker->storage_count; i++) {
        const storage *storage = linker->storages[i].storage;

        room += is_movable_storage(linker, &linker->storages[i]) ? (int64_t)storage->block.size
                : storage->block.memory                          ? 0
                                                                 : -(int64_t)storage->size;
    }
    return room;
}

/* The same for all ranks together, from what they all know. */
static int64_t room_on_cluster(const collective *collective, const linker *linker)
{
    size_t rank_count = (size_t)collective->rank_count;
    size_t budget = collective->most_array_bytes + rank_count * FUSION_SPARE_BYTES;
    size_t capacity = rank_count * collective->device_bytes;
    int64_t room = (int64_t)(budget < capacity ? budget : capacity) - (int64_t)collective->array_bytes;

    for (int i = 0; i < linker->storage_count; i++) {
        const storage *storage = linker->storages[i].storage;

        if (is_movable_storage(linker, &linker->storages[i]) && storage->references > storage->held_uses)
            room += (int64_t)storage->size;
    }
    return room;
}

/* A value that can move takes memory only from its writer to its last reader. */
static void find_room(const backlog *backlog, const linker *linker, graph_run *runs, arena *arena)
{
    const gpucl_context *context = backlog->context;
    int64_t *changes = ARENA_ARRAY(arena, int64_t, (size_t)backlog->count + 1);
    int64_t room = context->is_collective ? room_on_cluster(context->collective, linker)
                                          : room_on_device(context, linker);

    for (int i = 0; i < linker->value_count; i++) {
        const graph_value *value = &linker->values[i];

        if (value->is_movable && is_needed_after(value, 0)) {
            changes[value->writer + 1] -= value->bytes;
            changes[value->is_kept ? backlog->count : value->last_reader + 1] += value->bytes;
        }
    }
    for (int i = 0; i < backlog->count; i++) {
        room += changes[i];
        runs[i].room = room > 0 ? room : 0;
    }
}

static size_t count_operands(const backlog *backlog)
{
    size_t count = 0;

    for (int i = 0; i < backlog->count; i++)
        count += backlog->runs[i]->call.request.input_count + backlog->runs[i]->call.request.output_count;
    return count;
}

/* Lists the view of each run's inputs and then its outputs. */
static void find_views(const backlog *backlog, linker *linker, int *views)
{
    for (int i = 0; i < backlog->count; i++) {
        const call *call = &backlog->runs[i]->call;
        size_t inputs = call->request.input_count;

        for (size_t j = 0; j < inputs + call->request.output_count; j++) {
            const gpucl_array *array = j < inputs ? call->sources[j].array : call->output_arrays[j - inputs];

            *views++ = array ? find_view(linker, array) : NONE;
        }
    }
}

backlog_graph link_backlog(const backlog *backlog, bool is_open_ended, arena *arena)
{
    size_t operands = count_operands(backlog);
    backlog_graph made = {.arrays = ARENA_ARRAY(arena, const gpucl_array *, operands),
                          .owns_memory = ARENA_ARRAY(arena, bool, operands),
                          .is_overwritten_first = ARENA_ARRAY(arena, bool, operands)};
    linker linker = {.storages = ARENA_ARRAY(arena, shared_storage, operands),
                     .views = ARENA_ARRAY(arena, view, operands),
                     .values = ARENA_ARRAY(arena, graph_value, operands),
                     .made = &made};
    graph_run *runs = ARENA_ARRAY(arena, graph_run, (size_t)backlog->count);
    int *views = ARENA_ARRAY(arena, int, operands);

    find_views(backlog, &linker, views);
    for (int i = 0; i < backlog->count; i++) {
        runs[i] = link_run(&linker, backlog->runs[i], i, views);
        views += backlog->runs[i]->call.request.input_count + backlog->runs[i]->call.request.output_count;
    }
    keep_last_values(&linker);
    find_room(backlog, &linker, runs, arena);
    made.graph = (run_graph){runs, backlog->count, linker.values, linker.value_count, is_open_ended};
    return made;
}
