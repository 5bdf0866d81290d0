#include "operations/fft/cache.h"

#include <stdlib.h>

#include "os/aligned_memory.h"
#include "os/hardware.h"

enum {
    MOST_PLANS = 32,
    TABLE_SHARE = 16 /* older plans go once the tables pass one part in so many of the device's memory */
};

typedef struct fft_cache {
    dependent base;
    backend *backend;
    chain plans; /* the latest used first */
    void *workspace;
    size_t workspace_size;
} fft_cache;

static void drop_plan(fft_cache *cache, fft_plan *plan)
{
    chain_remove(&plan->link);
    fft_plan_destroy(cache->backend, plan);
}

static void destroy_cache(dependent *base)
{
    fft_cache *cache = (fft_cache *)base;

    CHAIN_EACH (node, &cache->plans)
        drop_plan(cache, CHAIN_ITEM(node, fft_plan));
    chain_remove(&base->link);
    aligned_free(cache->workspace);
    free(cache);
}

/* NULL if there is no memory. */
static fft_cache *cache_of(gpucl_context *context)
{
    CHAIN_EACH (node, &context->dependents)
        if (CHAIN_ITEM(node, dependent)->destroy == destroy_cache)
            return (fft_cache *)CHAIN_ITEM(node, dependent);

    fft_cache *cache = calloc(1, sizeof *cache);
    if (cache) {
        cache->base.destroy = destroy_cache;
        cache->backend = context->backend;
        chain_init(&cache->plans);
        chain_append(&context->dependents, &cache->base.link);
    }
    return cache;
}

static void drop_old_plans(fft_cache *cache)
{
    size_t count = 0, bytes = 0, most_bytes = (size_t)(cache->backend->device.memory_bytes / TABLE_SHARE);

    CHAIN_EACH (node, &cache->plans) {
        fft_plan *plan = CHAIN_ITEM(node, fft_plan);

        bytes += plan->table_bytes;
        if (++count >= MOST_PLANS || bytes > most_bytes)
            drop_plan(cache, plan);
    }
}

static gpucl_status add_plan(operation *op, fft_cache *cache, const fft_request *request, int largest_group,
                             fft_plan **out)
{
    drop_old_plans(cache);

    gpucl_status status = fft_plan_create(op, request, largest_group, out);
    if (status == GPUCL_OK)
        chain_prepend(&cache->plans, &(*out)->link);
    return status;
}

gpucl_status fft_cached_plan(operation *op, const fft_request *request, fft_plan **out)
{
    fft_cache *cache = cache_of(op->context);

    if (!cache)
        return FAIL_NO_MEMORY();
    CHAIN_EACH (node, &cache->plans) {
        if (fft_plan_serves(CHAIN_ITEM(node, fft_plan), request)) {
            chain_remove(node);
            chain_prepend(&cache->plans, node);
            *out = CHAIN_ITEM(node, fft_plan);
            return GPUCL_OK;
        }
    }
    return add_plan(op, cache, request, op->device->max_group_size, out);
}

gpucl_status fft_shrink_plan(operation *op, const fft_request *request, fft_plan **plan)
{
    fft_cache *cache = cache_of(op->context);
    int largest_group = (*plan)->gpu.largest_group / 2;

    if (!cache)
        return FAIL_NO_MEMORY();
    drop_plan(cache, *plan);
    return add_plan(op, cache, request, largest_group, plan);
}

gpucl_status fft_cached_workspace(operation *op, size_t size, void **out)
{
    fft_cache *cache = cache_of(op->context);

    if (!cache)
        return FAIL_NO_MEMORY();
    if (size > cache->workspace_size) {
        aligned_free(cache->workspace);
        cache->workspace = aligned_allocate(CACHE_LINE_BYTES, size);
        cache->workspace_size = cache->workspace ? size : 0;
        if (!cache->workspace)
            return FAIL_NO_MEMORY();
        prefer_huge_pages(cache->workspace, size);
    }
    *out = cache->workspace;
    return GPUCL_OK;
}
