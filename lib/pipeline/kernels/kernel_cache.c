/* A pipeline may make a kernel anew at every step. Those that see alike share one gpucl_kernel, and so its
 * programs. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "pipeline/kernels/kernels.h"
#include "runtime/array/value.h"

enum { MOST_KERNELS = 256 };

static uint64_t hash_capture(const capture *capture)
{
    uint64_t hash =
        hash_bytes(0, capture->settings.items, capture->settings.count * sizeof *capture->settings.items);

    for (size_t i = 0; i < capture->seen.count; i++)
        hash = hash_word(hash, capture->seen.items[i].index * SEEN_HOST_ONLY + capture->seen.items[i].kind);
    return hash;
}

static bool is_same_seen(const seen_value *a, const seen_value *b)
{
    return a->kind == b->kind && a->index == b->index && a->first_part == b->first_part &&
           a->part_count == b->part_count && a->builtin == b->builtin &&
           is_same_number(a->number, b->number) &&
           (a->name && b->name ? strcmp(a->name, b->name) == 0 : a->name == b->name);
}

static bool serves(const cached_kernel *cached, const capture *capture)
{
    bool is_same =
        cached->seen_count == capture->seen.count && cached->setting_count == capture->settings.count &&
        memcmp(cached->settings, capture->settings.items, cached->setting_count * sizeof *cached->settings) ==
            0;

    for (size_t i = 0; i < cached->seen_count && is_same; i++)
        is_same = is_same_seen(&cached->seen[i], &capture->seen.items[i]);
    return is_same;
}

static void destroy(cached_kernel *cached)
{
    gpucl_kernel_release(cached->kernel);
    chain_remove(&cached->link);
    free(cached->seen);
    free(cached->settings);
    free(cached->first_numbers);
    free(cached->is_literal);
    free(cached);
}

static gpucl_status fill(gpucl_pipeline *pipeline, const capture *capture, cached_kernel *made)
{
    const token *start = pipeline->program->functions.items[capture->seen.items[SEEN_KERNEL].index]->token;

    made->seen = calloc(capture->seen.count, sizeof *made->seen);
    made->settings = calloc(capture->settings.count, sizeof *made->settings);
    made->first_numbers = calloc(capture->inputs.count + 1, sizeof *made->first_numbers);
    made->is_literal = calloc(capture->inputs.count + 1, sizeof *made->is_literal);
    if (!made->seen || !made->settings || !made->first_numbers || !made->is_literal)
        return FAIL_NO_MEMORY();
    made->seen_count = capture->seen.count;
    made->setting_count = capture->settings.count;
    memcpy(made->settings, capture->settings.items, made->setting_count * sizeof *made->settings);

    gpucl_status status = kernel_create(pipeline->context, pipeline->source,
                                        pipeline->source.first_line + (int)start->line, &made->kernel);
    if (status == GPUCL_OK)
        status = kernel_enter(made->kernel);
    if (status != GPUCL_OK)
        return status;
    for (size_t i = 0; i < made->seen_count && status == GPUCL_OK; i++) {
        seen_value *copy = &made->seen[i];

        *copy = capture->seen.items[i];
        if (copy->name && !(copy->name = library_keep(&made->kernel->library, copy->name)))
            status = FAIL_NO_MEMORY();
    }
    made->kernel->settings.seen = made->seen;
    made->kernel->settings.seen_count = made->seen_count;
    return kernel_leave(made->kernel, status);
}

gpucl_status kernel_cache_get(gpucl_pipeline *pipeline, const capture *capture, cached_kernel **out)
{
    uint64_t hash = hash_capture(capture);
    size_t count = 0;

    CHAIN_EACH (node, &pipeline->kernels) {
        *out = CHAIN_ITEM(node, cached_kernel);
        if ((*out)->hash == hash && serves(*out, capture)) {
            chain_remove(node);
            chain_prepend(&pipeline->kernels, node);
            return GPUCL_OK;
        }
        if (++count == MOST_KERNELS)
            destroy(*out);
    }
    cached_kernel *made = *out = calloc(1, sizeof *made);
    if (!made)
        return FAIL_NO_MEMORY();
    made->hash = hash;
    chain_prepend(&pipeline->kernels, &made->link);
    gpucl_status status = fill(pipeline, capture, made);
    if (status != GPUCL_OK)
        destroy(made);
    return status;
}

void kernel_cache_drop_unfinished(gpucl_pipeline *pipeline)
{
    CHAIN_EACH (node, &pipeline->kernels)
        if (!CHAIN_ITEM(node, cached_kernel)->is_set_up)
            destroy(CHAIN_ITEM(node, cached_kernel));
}

void kernel_cache_clear(gpucl_pipeline *pipeline)
{
    CHAIN_EACH (node, &pipeline->kernels)
        destroy(CHAIN_ITEM(node, cached_kernel));
}
