#include "runtime/array/pool.h"

#include <string.h>

#include "base/error.h"
#include "os/hardware.h"

/* The pool holds at most this much more than the most that was ever in use at once. */
#define SPARE_BYTES (32 * MEBIBYTE)

enum { SMALLEST_BLOCK = 8, OVERSIZE_DIVISOR = 32 };

static double mebibytes(size_t bytes)
{
    return (double)bytes / (double)MEBIBYTE;
}

static memory_block remove_idle(memory_pool *pool, size_t index)
{
    memory_block block = pool->idle[index];

    memmove(&pool->idle[index], &pool->idle[index + 1], (--pool->idle_count - index) * sizeof block);
    pool->idle_bytes -= block.size;
    return block;
}

static void free_oldest(memory_pool *pool)
{
    pool->backend->ops->release(pool->backend, remove_idle(pool, 0).memory);
}

void pool_trim(memory_pool *pool)
{
    while (pool->idle_count)
        free_oldest(pool);
}

gpucl_status check_buffer_size(const gpucl_device *device, size_t size)
{
    if (size <= (size_t)device->largest_buffer)
        return GPUCL_OK;
    return FAIL(GPUCL_ERROR_MEMORY,
                "an array of %.0f MiB is too large for the memory of %s: it takes %.0f MiB", mebibytes(size),
                device->name, mebibytes((size_t)device->largest_buffer));
}

gpucl_status pool_check_room(const memory_pool *pool, const int64_t *sizes, size_t count)
{
    const gpucl_device *device = &pool->backend->device;
    size_t capacity = (size_t)device->memory_bytes, total = 0;

    for (size_t i = 0; i < count; i++) {
        gpucl_status status = check_buffer_size(device, (size_t)sizes[i]);
        if (status != GPUCL_OK)
            return status;
        total += (size_t)sizes[i];
    }
    if (total && pool->used_bytes + total > capacity)
        return FAIL(GPUCL_ERROR_MEMORY, "out of memory on %s: %.0f MiB more, with %.0f of %.0f MiB in use",
                    device->name, mebibytes(total), mebibytes(pool->used_bytes), mebibytes(capacity));
    return GPUCL_OK;
}

static gpucl_status allocate_block(memory_pool *pool, size_t size, memory_block *out)
{
    backend *backend = pool->backend;
    size_t capacity = (size_t)backend->device.memory_bytes, needed = pool->used_bytes + size;
    gpucl_status status = pool_check_room(pool, &(int64_t){(int64_t)size}, 1);

    if (status != GPUCL_OK)
        return status;

    size_t allowed = (needed > pool->most_used_bytes ? needed : pool->most_used_bytes) + SPARE_BYTES;
    while (needed + pool->idle_bytes > (allowed < capacity ? allowed : capacity))
        free_oldest(pool);

    out->size = size;
    status = backend->ops->allocate(backend, size, &out->memory);
    if (status == GPUCL_ERROR_MEMORY && pool->idle_count) {
        pool_trim(pool);
        status = backend->ops->allocate(backend, size, &out->memory);
    }
    return status;
}

/* Prefers the block that was freed last. It may still be in a cache, and still be set as a kernel's argument.
 */
static bool reuse_block(memory_pool *pool, size_t size, memory_block *out)
{
    for (size_t i = pool->idle_count; i-- > 0;) {
        if (pool->idle[i].size >= size && pool->idle[i].size - size <= size / OVERSIZE_DIVISOR) {
            *out = remove_idle(pool, i);
            return true;
        }
    }
    return false;
}

gpucl_status pool_take(memory_pool *pool, size_t size, memory_block *out)
{
    memory_block block;

    /* A scatter updates a narrow element as part of its word. */
    size = size < SMALLEST_BLOCK ? SMALLEST_BLOCK : size + -size % sizeof(uint32_t);
    if (!reuse_block(pool, size, &block)) {
        gpucl_status status = allocate_block(pool, size, &block);
        if (status != GPUCL_OK)
            return status;
    }
    pool->used_bytes += block.size;
    if (pool->most_used_bytes < pool->used_bytes)
        pool->most_used_bytes = pool->used_bytes;
    if (pool->most_held_bytes < pool->used_bytes + pool->idle_bytes)
        pool->most_held_bytes = pool->used_bytes + pool->idle_bytes;
    *out = block;
    return GPUCL_OK;
}

void pool_put(memory_pool *pool, memory_block block)
{
    if (pool->idle_count == POOL_CAPACITY)
        free_oldest(pool);
    pool->idle[pool->idle_count++] = block;
    pool->idle_bytes += block.size;
    pool->used_bytes -= block.size;
}

void pool_discard(memory_pool *pool, memory_block block)
{
    pool->backend->ops->release(pool->backend, block.memory);
    pool->used_bytes -= block.size;
}
