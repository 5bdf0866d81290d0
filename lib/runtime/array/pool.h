/* Device memory, kept for reuse: a kernel runs several times faster into pages that are mapped already. */
#ifndef GPUCL_RUNTIME_ARRAY_POOL_H
#define GPUCL_RUNTIME_ARRAY_POOL_H

#include "backend.h"

enum { POOL_CAPACITY = 64 };

typedef struct memory_block {
    device_memory *memory;
    size_t size;
} memory_block;

typedef struct memory_pool {
    backend *backend;
    memory_block idle[POOL_CAPACITY]; /* the oldest first */
    size_t idle_count, idle_bytes;
    size_t used_bytes, most_used_bytes, most_held_bytes;
} memory_pool;

/* The block may be a little larger than `size`, and holds anything. */
gpucl_status pool_take(memory_pool *pool, size_t size, memory_block *out);

/* The queue is in order, so a block can be given again while queued work still uses it. */
void pool_put(memory_pool *pool, memory_block block);
void pool_discard(memory_pool *pool, memory_block block);
void pool_trim(memory_pool *pool);

/* Refuses blocks of these sizes if the device is too small for them and those in use. */
gpucl_status pool_check_room(const memory_pool *pool, const int64_t *sizes, size_t count);

/* Refuses a buffer that the device could never address. */
gpucl_status check_buffer_size(const gpucl_device *device, size_t size);

#endif
