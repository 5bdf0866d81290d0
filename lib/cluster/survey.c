#include "cluster/survey.h"

#include <math.h>
#include <stdlib.h>

#include "base/hash.h"
#include "cluster/exchange/exchange.h"
#include "os/clock.h"

enum { ROUNDS = 5, SMALL_HALO = 64, LARGE_HALO = 1 << 20 }; /* bytes */

/* Drivers have settings that change these, so the names alone do not tell how a device would plan. */
static uint64_t hash_model(const gpucl_device *device)
{
    const device_figures *figures = &device->figures;
    const int64_t limits[] = {figures->vector_bytes, figures->max_group_size, figures->local_bytes,
                              figures->constant_bytes, figures->has_fp64};
    uint64_t names = hash_string(hash_string(hash_string(0, device->name), device->platform), device->driver);

    return hash_bytes(names, limits, sizeof limits);
}

/* Ranks with one kind of device take the least figures of any, so that they all plan alike. */
static gpucl_status compare_devices(cluster *cluster)
{
    gpucl_context *context = cluster->context;
    gpucl_device *device = &context->backend->device;
    int64_t kind = (int64_t)(hash_model(device) >> 1) ^ context->forced_candidate;
    total found[] = {whole_total(REDUCE_MIN, kind),
                     whole_total(REDUCE_MAX, kind),
                     whole_total(REDUCE_MIN, context->fusing != FUSING_NOTHING),
                     whole_total(REDUCE_MIN, device->figures.compute_units),
                     whole_total(REDUCE_MIN, device->figures.cache_bytes),
                     whole_total(REDUCE_MIN, device->memory_bytes)};
    gpucl_status status = cluster_combine(cluster, found, sizeof found / sizeof *found);

    if (status != GPUCL_OK)
        return status;
    cluster->can_fuse = found[0].whole == found[1].whole && found[2].whole;
    if (cluster->can_fuse) {
        device->figures.compute_units = (int)found[3].whole;
        device->figures.cache_bytes = found[4].whole;
    }
    cluster->collective.device_bytes = (size_t)found[5].whole;
    return GPUCL_OK;
}

/* Each rank passes a row to the next, from device to device, as a halo goes. */
static gpucl_status time_ring(cluster *cluster, int64_t bytes, region *have, region *want, total *seconds)
{
    const int rank_count = cluster->transport->rank_count, own = cluster->transport->rank;
    const array_layout layout = {.element = ELEMENT_U8, .rank = 2, .shape = {rank_count, bytes}};
    const region whole = region_of(&layout);
    holding from = {0}, to = {0};
    routes routes;

    for (int rank = 0; rank < rank_count; rank++) {
        have[rank] = (region){{{rank, 1}, {0, bytes}, {0, 1}}};
        want[rank] = (region){{{(rank + 1) % rank_count, 1}, {0, bytes}, {0, 1}}};
    }
    gpucl_status status = routes_create(cluster->transport, &whole, have, want, WINDOW_AXES, &routes);
    if (status == GPUCL_OK)
        status = holding_create(cluster->context, &layout, &have[own], &from);
    if (status == GPUCL_OK)
        status = holding_create(cluster->context, &layout, &want[own], &to);
    if (status == GPUCL_OK)
        status = cluster->context->backend->ops->zero(cluster->context->backend,
                                                      from.array->storage->block.memory, (size_t)bytes);
    *seconds = real_total(REDUCE_MAX, INFINITY);
    for (int round = 0; round < ROUNDS && status == GPUCL_OK; round++) {
        double start = monotonic_seconds();

        status = exchange_shipment(cluster, &(shipment){&routes, &layout, from, to, NULL});
        seconds->real = fmin(seconds->real, monotonic_seconds() - start);
    }
    holding_destroy(&from);
    holding_destroy(&to);
    routes_destroy(&routes);
    return status;
}

/* So that noise seldom changes a plan, and with it the programs to build. */
static double to_power_of_two(double number)
{
    return exp2(round(log2(number)));
}

static gpucl_status measure_network(cluster *cluster)
{
    size_t rank_count = (size_t)cluster->transport->rank_count;
    region *regions = calloc(2 * rank_count, sizeof *regions);
    total seconds[2];
    gpucl_status status = regions ? GPUCL_OK : FAIL_NO_MEMORY();

    for (int i = 0; i < 2 && status == GPUCL_OK; i++)
        status = time_ring(cluster, i ? LARGE_HALO : SMALL_HALO, regions, regions + rank_count, &seconds[i]);
    free(regions);
    if (status == GPUCL_OK)
        status = cluster_combine(cluster, seconds, 2);
    if (status == GPUCL_OK) {
        double latency = fmax(seconds[0].real, 1e-6);

        cluster->collective.network = (network_figures){
            to_power_of_two(latency), to_power_of_two(LARGE_HALO / fmax(seconds[1].real - latency, latency))};
    }
    return status;
}

/* The survey's own traffic is none of the caller's. */
gpucl_status cluster_survey(cluster *cluster)
{
    double *statistics = cluster->context->statistics;
    double uploaded = statistics[GPUCL_BYTES_UPLOADED], downloaded = statistics[GPUCL_BYTES_DOWNLOADED];

    if (cluster->is_surveyed)
        return GPUCL_OK;
    gpucl_status status = compare_devices(cluster);
    if (status == GPUCL_OK && cluster->transport->rank_count > 1)
        status = measure_network(cluster);
    cluster->is_surveyed = status == GPUCL_OK;
    statistics[GPUCL_BYTES_UPLOADED] = uploaded;
    statistics[GPUCL_BYTES_DOWNLOADED] = downloaded;
    return status;
}
