/* Sorts on the host. One thread sorts by radix what fits in its cache. All threads deal a longer row into
 * buckets of that size, each for a range of keys. A histogram chooses the ranges, so that the buckets are
 * even. */
#include <stdlib.h>
#include <string.h>

#include "operations/sort/sort.h"
#include "operations/vectors.h"

enum {
    PIECE = 512, /* keys that are converted at a time */
    MOST_INSERTED = 20,
    DIGIT_BITS = 11,
    BUCKET_ITEMS = 1 << 14, /* what a bucket should have */
    MOST_IN_CACHE = 1 << 17,
    MOST_BUCKETS = 1024, /* roughly; more would be written too far apart */
    BIN_BITS = 14,
    BINS = 1 << BIN_BITS,
    CHUNKS_FOR_WORKER = 4
};

typedef struct key_range {
    uint64_t low, high;
} key_range;

/* A key's bin is (key - low) >> shift. */
typedef struct binning {
    uint64_t low;
    int shift;
} binning;

typedef struct item_loops {
    size_t size;
    void (*pack)(void *items, const uint64_t *keys, int64_t count, int64_t first);
    void (*unpack)(const void *items, int64_t count, uint64_t *out); /* the positions, or else the keys */
    key_range (*measure)(const void *items, int64_t count);
    void (*count)(const void *items, int64_t count, binning bins, uint32_t *counts);
    void (*deal)(void *to, const void *items, int64_t count, binning bins, const uint16_t *bucket_of,
                 int64_t *next);
    void (*sort)(void *items, void *spare, int64_t count);
} item_loops;

#define KEY uint32_t
#define HAS_POSITION 0
#define NAMED(name) narrow_key_##name
#include "operations/sort/items.h"

#define KEY uint32_t
#define HAS_POSITION 1
#define NAMED(name) narrow_pair_##name
#include "operations/sort/items.h"

#define KEY uint64_t
#define HAS_POSITION 0
#define NAMED(name) wide_key_##name
#include "operations/sort/items.h"

#define KEY uint64_t
#define HAS_POSITION 1
#define NAMED(name) wide_pair_##name
#include "operations/sort/items.h"

typedef struct host_sort {
    operation *op;
    const sort *job;
    const item_loops *loops;
    key_rule rule;
    char *to, *from;
    char *spares; /* for each worker, twice `spare_items` */
    int64_t spare_items;
} host_sort;

static char *item_at(const host_sort *host, char *items, int64_t index)
{
    return items + (size_t)index * host->loops->size;
}

static char *spare_of(const host_sort *host, int worker)
{
    return item_at(host, host->spares, 2 * host->spare_items * worker);
}

/* Returns whether the keys alone tell what the elements were. */
static bool read_items(const host_sort *host, int64_t row, int64_t first, int64_t count, char *items)
{
    const char *from = host->from + (size_t)(row * host->job->length + first) * host->rule.size;
    uint64_t keys[PIECE];
    bool is_lossless = true;

    for (int64_t done = 0; done < count; done += PIECE) {
        int64_t size = smaller(PIECE, count - done);

        is_lossless &= keys_load(&host->rule, from + (size_t)done * host->rule.size, size, keys);
        host->loops->pack(item_at(host, items, done), keys, size, first + done);
    }
    return is_lossless;
}

/* `at` counts from the start of the result. */
static void write_items(const host_sort *host, int64_t at, int64_t count, char *items)
{
    uint64_t keys[PIECE];

    if (host->job->gives_positions) {
        host->loops->unpack(items, count, (uint64_t *)host->to + at);
        return;
    }
    for (int64_t done = 0; done < count; done += PIECE) {
        int64_t size = smaller(PIECE, count - done);

        host->loops->unpack(item_at(host, items, done), size, keys);
        keys_store(&host->rule, keys, size, host->to + (size_t)(at + done) * host->rule.size);
    }
}

/* All zeros have one key, and so have all NaNs. This gives a sorted row the original ones, in their order. */
static void restore_zeros_and_nans(const host_sort *host, int64_t row)
{
    key_rule rule = host->rule;
    int64_t first = row * host->job->length, end = first + host->job->length, next_zero = first,
            next_nan = end;

    if (host->job->gives_positions)
        return;
    while (next_nan > first &&
           (load_bits(host->to, next_nan - 1, rule.size) & rule.magnitude) > rule.infinity)
        next_nan--;
    while (next_zero < end && load_bits(host->to, next_zero, rule.size) > rule.magnitude)
        next_zero++;
    for (int64_t i = first; i < end; i++) {
        uint64_t bits = load_bits(host->from, i, rule.size), magnitude = bits & rule.magnitude;
        int64_t *next = magnitude == 0 ? &next_zero : magnitude > rule.infinity ? &next_nan : NULL;

        if (next)
            store_bits(host->to, (*next)++, rule.size, bits);
    }
}

static int64_t rows_in_task(const sort *job)
{
    return divide_up(BUCKET_ITEMS, job->length);
}

static void sort_short_rows(void *data, int64_t task, int worker)
{
    const host_sort *host = data;
    int64_t length = host->job->length, first = task * rows_in_task(host->job);
    char *items = spare_of(host, worker);

    for (int64_t row = first; row < smaller(first + rows_in_task(host->job), host->job->rows); row++) {
        bool is_lossless = read_items(host, row, 0, length, items);

        host->loops->sort(items, item_at(host, items, length), length);
        write_items(host, row * length, length, items);
        if (!is_lossless)
            restore_zeros_and_nans(host, row);
    }
}

/* A part of a long row, which the threads share in chunks. */
typedef struct split {
    const host_sort *host;
    char *items, *other; /* where it is, and as much room again */
    int64_t at, count;   /* in the result */
    int64_t chunk_items, chunk_count;
    _Atomic bool is_lossy;
    binning bins;
    int bucket_count;
    struct split_tables {
        uint16_t bucket_of[BINS];
        int64_t starts[BINS + 1];
        struct chunk_tables {
            key_range range;
            uint32_t counts[BINS];
            int64_t next[2 * MOST_BUCKETS + 2];
        } chunks[];
    } * tables;
} split;

static split split_of(const host_sort *host, char *items, char *other, int64_t at, int64_t count)
{
    int64_t even = divide_up(count, (int64_t)CHUNKS_FOR_WORKER * operation_worker_count(host->op));
    int64_t chunk_items = smaller(INT32_MAX, larger(MOST_IN_CACHE / 2, even));

    return (split){host, items, other, at, count, chunk_items, .chunk_count = divide_up(count, chunk_items)};
}

static char *chunk_start(const split *part, int64_t chunk)
{
    return item_at(part->host, part->items, chunk * part->chunk_items);
}

static int64_t chunk_size(const split *part, int64_t chunk)
{
    return smaller(part->chunk_items, part->count - chunk * part->chunk_items);
}

static void read_chunk(void *data, int64_t chunk, int worker)
{
    split *part = data;

    (void)worker;
    if (!read_items(part->host, part->at / part->count, chunk * part->chunk_items, chunk_size(part, chunk),
                    chunk_start(part, chunk)))
        part->is_lossy = true;
}

static void write_chunk(void *data, int64_t chunk, int worker)
{
    const split *part = data;

    (void)worker;
    write_items(part->host, part->at + chunk * part->chunk_items, chunk_size(part, chunk),
                chunk_start(part, chunk));
}

static void measure_chunk(void *data, int64_t chunk, int worker)
{
    const split *part = data;

    (void)worker;
    part->tables->chunks[chunk].range =
        part->host->loops->measure(chunk_start(part, chunk), chunk_size(part, chunk));
}

static void count_chunk(void *data, int64_t chunk, int worker)
{
    const split *part = data;
    struct chunk_tables *own = &part->tables->chunks[chunk];

    (void)worker;
    memset(own->counts, 0, sizeof own->counts);
    part->host->loops->count(chunk_start(part, chunk), chunk_size(part, chunk), part->bins, own->counts);
}

static void deal_chunk(void *data, int64_t chunk, int worker)
{
    const split *part = data;

    (void)worker;
    part->host->loops->deal(part->other, chunk_start(part, chunk), chunk_size(part, chunk), part->bins,
                            part->tables->bucket_of, part->tables->chunks[chunk].next);
}

static void sort_bucket(void *data, int64_t bucket, int worker)
{
    const split *part = data;
    int64_t first = part->tables->starts[bucket], count = part->tables->starts[bucket + 1] - first;
    char *items = item_at(part->host, part->other, first);

    if (count > MOST_IN_CACHE)
        return;
    part->host->loops->sort(items, spare_of(part->host, worker), count);
    write_items(part->host, part->at + first, count, items);
}

/* Any two neighbouring buckets have more than `wanted` together, which bounds their number. */
static void choose_buckets(split *part)
{
    struct split_tables *tables = part->tables;
    int64_t wanted = larger(BUCKET_ITEMS, divide_up(part->count, MOST_BUCKETS)), held = 0, end = 0;
    int bucket = 0;

    for (int64_t chunk = 0; chunk < part->chunk_count; chunk++)
        memset(tables->chunks[chunk].next, 0, sizeof tables->chunks->next);
    for (int bin = 0; bin < BINS; bin++) {
        int64_t count = 0;

        for (int64_t chunk = 0; chunk < part->chunk_count; chunk++)
            count += tables->chunks[chunk].counts[bin];
        if (count && held && held + count > wanted) {
            bucket++;
            held = 0;
        }
        held += count;
        tables->bucket_of[bin] = (uint16_t)bucket;
        for (int64_t chunk = 0; count && chunk < part->chunk_count; chunk++)
            tables->chunks[chunk].next[bucket] += tables->chunks[chunk].counts[bin];
    }
    part->bucket_count = bucket + 1;
    for (bucket = 0; bucket < part->bucket_count; bucket++) {
        tables->starts[bucket] = end;
        for (int64_t chunk = 0; chunk < part->chunk_count; chunk++) {
            int64_t *next = &tables->chunks[chunk].next[bucket];

            end += *next;
            *next = end - *next;
        }
    }
    tables->starts[bucket] = end;
}

/* Leaves the buckets that are too large. If all the keys are equal, there is no bucket. */
static void sort_buckets(split *part)
{
    operation *op = part->host->op;
    key_range all = {UINT64_MAX, 0};

    operation_share(op, part->chunk_count, measure_chunk, part);
    for (int64_t chunk = 0; chunk < part->chunk_count; chunk++) {
        key_range own = part->tables->chunks[chunk].range;

        all = (key_range){own.low < all.low ? own.low : all.low, own.high > all.high ? own.high : all.high};
    }
    if (all.low == all.high) {
        operation_share(op, part->chunk_count, write_chunk, part);
        return;
    }
    part->bins = (binning){all.low, (int)larger(0, bit_width(all.high - all.low) - BIN_BITS)};
    operation_share(op, part->chunk_count, count_chunk, part);
    choose_buckets(part);
    operation_share(op, part->chunk_count, deal_chunk, part);
    operation_share(op, part->bucket_count, sort_bucket, part);
}

static gpucl_status sort_part(split *part)
{
    const host_sort *host = part->host;
    gpucl_status status = GPUCL_OK;

    part->tables = malloc(sizeof *part->tables + (size_t)part->chunk_count * sizeof *part->tables->chunks);
    if (!part->tables)
        return FAIL_NO_MEMORY();
    sort_buckets(part);
    for (int bucket = 0; status == GPUCL_OK && bucket < part->bucket_count; bucket++) {
        int64_t first = part->tables->starts[bucket], count = part->tables->starts[bucket + 1] - first;
        split large = split_of(host, item_at(host, part->other, first), item_at(host, part->items, first),
                               part->at + first, count);

        if (count > MOST_IN_CACHE)
            status = sort_part(&large);
    }
    free(part->tables);
    return status;
}

static gpucl_status take_items(const host_sort *host, int64_t count, char **out)
{
    gpucl_array *room;
    gpucl_status status = operation_scratch(host->op, ELEMENT_U8, count * (int64_t)host->loops->size, &room);

    return status == GPUCL_OK ? operation_map(host->op, room, true, (void **)out) : status;
}

static gpucl_status sort_long_rows(const host_sort *host)
{
    int64_t length = host->job->length;
    char *items, *other;
    gpucl_status status = take_items(host, length, &items);

    if (status == GPUCL_OK)
        status = take_items(host, length, &other);
    for (int64_t row = 0; status == GPUCL_OK && row < host->job->rows; row++) {
        split whole = split_of(host, items, other, row * length, length);

        operation_share(host->op, whole.chunk_count, read_chunk, &whole);
        status = sort_part(&whole);
        if (status == GPUCL_OK && whole.is_lossy)
            restore_zeros_and_nans(host, row);
    }
    return status;
}

gpucl_status sort_on_host(operation *op, const sort *job)
{
    static const item_loops *const loops[2][2] = {{&narrow_key_loops, &narrow_pair_loops},
                                                  {&wide_key_loops, &wide_pair_loops}};
    key_rule rule = key_rule_for(job->from->layout.element, ORDER_SORT);
    bool is_wide = rule.size == 8 || (job->gives_positions && job->length > UINT32_MAX);
    host_sort host = {op, job, loops[is_wide][job->gives_positions], rule,
                      .spare_items = smaller(job->length, MOST_IN_CACHE)};
    int64_t workers = job->length > MOST_IN_CACHE ? operation_worker_count(op)
                                                  : smaller(job->rows, operation_worker_count(op));
    gpucl_status status = operation_map(op, job->from, false, (void **)&host.from);

    if (status == GPUCL_OK)
        status = operation_map(op, job->to, true, (void **)&host.to);
    if (status == GPUCL_OK)
        status = take_items(&host, 2 * host.spare_items * workers, &host.spares);
    if (status != GPUCL_OK)
        return status;
    if (job->length > MOST_IN_CACHE)
        return sort_long_rows(&host);
    operation_share(op, divide_up(job->rows, rows_in_task(job)), sort_short_rows, &host);
    return GPUCL_OK;
}
