#include "pipeline/values/heap.h"

#include <stdlib.h>

enum { LEAST_SEARCH_BYTES = 8 << 20, BYTES_BEHIND_AN_ARRAY = 1024 };

void heap_init(heap *heap)
{
    *heap = (struct heap){.next_search = LEAST_SEARCH_BYTES};
    chain_init(&heap->objects);
    chain_init(&heap->pending);
}

static void move_to(chain *list, host_object *object)
{
    chain_remove(&object->link);
    chain_append(list, &object->link);
}

static void drop_array(heap *heap, host_object *object)
{
    if (!object->array)
        return;
    gpucl_array_release(object->array);
    heap->host_bytes -= BYTES_BEHIND_AN_ARRAY;
    heap->array_bytes -= object->array_bytes;
    heap->pending_count -= object->kind == HOST_PENDING;
    object->array = NULL;
}

void heap_set_array(heap *heap, host_object *object, gpucl_array *array, bool is_view)
{
    drop_array(heap, object);
    object->array = array;
    if (array) {
        object->array_bytes = is_view ? 0 : gpucl_array_size(array);
        heap->host_bytes += BYTES_BEHIND_AN_ARRAY;
        heap->array_bytes += object->array_bytes;
        heap->pending_count += object->kind == HOST_PENDING;
    }
    if (object->kind == HOST_PENDING)
        move_to(array ? &heap->pending : &heap->objects, object);
}

static void free_object(heap *heap, host_object *object)
{
    drop_array(heap, object);
    heap->host_bytes -= sizeof *object + object->data_bytes + object->capacity * sizeof *object->items;
    chain_remove(&object->link);
    free(object->items);
    free(object->data);
    free(object);
}

static void free_all(heap *heap, chain *list)
{
    CHAIN_EACH (node, list)
        free_object(heap, CHAIN_ITEM(node, host_object));
}

void heap_destroy(heap *heap)
{
    free_all(heap, &heap->objects);
    free_all(heap, &heap->pending);
    free(heap->stack.items);
}

static void drop_reference(chain *dying, host_value value)
{
    if (is_object(value) && --value.object->references == 0)
        move_to(dying, value.object);
}

/* In a loop, since a chain of lists may be a million long. */
static void release(heap *heap, host_value value)
{
    chain dying;

    chain_init(&dying);
    drop_reference(&dying, value);
    for (chain *node = dying.next; node != &dying; node = node->next)
        for (size_t i = 0; i < CHAIN_ITEM(node, host_object)->count; i++)
            drop_reference(&dying, CHAIN_ITEM(node, host_object)->items[i]);
    free_all(heap, &dying);
}

static void mark_items(chain *reached, const host_object *holder)
{
    for (size_t i = 0; i < holder->count; i++) {
        host_object *item = is_object(holder->items[i]) ? holder->items[i].object : NULL;

        if (!item || item->is_reached)
            continue;
        item->is_reached = true;
        if (item->kind != HOST_PENDING || !item->array)
            move_to(reached, item);
    }
}

/* What the stack does not reach lets go of its items, and then counting frees it. */
static void free_cycles(heap *heap)
{
    chain reached, lost;

    chain_init(&reached);
    chain_init(&lost);
    mark_items(&reached, &heap->stack);
    for (chain *node = reached.next; node != &reached; node = node->next)
        mark_items(&reached, CHAIN_ITEM(node, host_object));
    CHAIN_EACH (node, &heap->objects) {
        CHAIN_ITEM(node, host_object)->references++;
        move_to(&lost, CHAIN_ITEM(node, host_object));
    }
    CHAIN_EACH (node, &reached) {
        CHAIN_ITEM(node, host_object)->is_reached = false;
        move_to(&heap->objects, CHAIN_ITEM(node, host_object));
    }
    CHAIN_EACH (node, &heap->pending)
        CHAIN_ITEM(node, host_object)->is_reached = false;
    CHAIN_EACH (node, &lost)
        heap_truncate(heap, CHAIN_ITEM(node, host_object), 0);
    free_all(heap, &lost);
    heap->next_search = (heap->host_bytes + heap->array_bytes) / 2 * 3 + LEAST_SEARCH_BYTES;
}

static bool has_room(heap *heap, size_t bytes)
{
    const size_t most = (size_t)MOST_HEAP_MEBIBYTES << 20;

    if (heap->host_bytes + heap->array_bytes > heap->next_search || heap->host_bytes + bytes > most)
        free_cycles(heap);
    return heap->host_bytes + bytes <= most;
}

host_object *heap_create(heap *heap, host_kind kind, size_t data_bytes)
{
    if (!heap_reserve(heap, &heap->stack, heap->stack.count + 1) ||
        !has_room(heap, sizeof(host_object) + data_bytes))
        return NULL;
    host_object *made = malloc(sizeof *made);
    void *data = data_bytes ? calloc(1, data_bytes) : NULL;

    if (!made || (data_bytes && !data)) {
        free(made);
        free(data);
        return NULL;
    }
    *made = (host_object){.kind = kind, .version = ++heap->clock, .data = data, .data_bytes = data_bytes};
    heap->host_bytes += sizeof *made + data_bytes;
    chain_append(&heap->objects, &made->link);
    heap_append(heap, &heap->stack, host_value_of(made));
    return made;
}

/* It does not search for cycles, so an item that is about to be appended is safe. */
bool heap_reserve(heap *heap, host_object *object, size_t count)
{
    if (count <= object->capacity)
        return true;
    size_t capacity = count > 2 * object->capacity ? count : 2 * object->capacity;
    size_t more = (capacity - object->capacity) * sizeof *object->items;
    host_value *items = heap->host_bytes + more <= (size_t)MOST_HEAP_MEBIBYTES << 20
                            ? realloc(object->items, capacity * sizeof *items)
                            : NULL;

    if (!items)
        return false;
    heap->host_bytes += more;
    object->items = items;
    object->capacity = capacity;
    return true;
}

bool heap_append(heap *heap, host_object *object, host_value item)
{
    if (!heap_reserve(heap, object, object->count + 1))
        return false;
    if (is_object(item))
        item.object->references++;
    object->items[object->count++] = item;
    object->version = ++heap->clock;
    return true;
}

void heap_replace(heap *heap, host_object *object, size_t index, host_value item)
{
    host_value old = object->items[index];

    if (is_object(item))
        item.object->references++;
    object->items[index] = item;
    object->version = ++heap->clock;
    if (is_object(old))
        release(heap, old);
}

void heap_truncate(heap *heap, host_object *object, size_t count)
{
    object->version = ++heap->clock;
    while (object->count > count)
        if (is_object(object->items[--object->count]))
            release(heap, object->items[object->count]);
}
