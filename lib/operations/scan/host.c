/* Scans on the host. The elements go through a small buffer, in which they have the totals' type. So there
 * are loops for just four kinds of total. */
#include <string.h>

#include "operations/scan/scan.h"

enum {
    PIECE = 1024,     /* elements in the buffer */
    BLOCK_ROWS = 256, /* are added up before they meet the total */
    LANES = 16,
    BATCH = 8,
    TASK_ELEMENTS = 1 << 15,
    LONGEST_CHUNK = 1 << 16,
    ENOUGH_STRIPS = 16 /* to keep the threads busy with no chunks */
};

typedef struct scan_loops {
    void (*clear)(void *totals, int64_t width);
    void (*add)(void *totals, const void *from, int64_t rows, int64_t width);
    void (*scan)(void *to, const void *from, int64_t rows, int64_t width, const void *bases, void *runs);
} scan_loops;

#define TOTAL float
#define IDENTITY (-0.0f)
#define COMBINE(a, b) ((a) + (b))
#define NAMED(name) float_##name
#include "operations/scan/loops.h"

#define TOTAL double
#define IDENTITY (-0.0)
#define COMBINE(a, b) ((a) + (b))
#define NAMED(name) double_##name
#include "operations/scan/loops.h"

#define TOTAL uint64_t
#define IDENTITY 0
#define COMBINE(a, b) ((a) + (b))
#define NAMED(name) whole_##name
#include "operations/scan/loops.h"

#define TOTAL uint64_t
#define IDENTITY 0
#define COMBINE(a, b) ((a) > (b) ? (a) : (b))
#define NAMED(name) key_##name
#include "operations/scan/loops.h"

typedef union piece {
    float floats[PIECE];
    double doubles[PIECE];
    uint64_t wholes[PIECE];
} piece;

/* A strip is up to PIECE columns of one chunk. */
typedef struct host_scan {
    const scan *job;
    const scan_loops *loops;
    key_rule rule;
    element_type element;
    size_t from_size, to_size, total_size;
    char *to, *from, *totals; /* with no `to`, the chunks' totals are written */
    int64_t chunk_length, chunk_count, strips_across, strip_count, strips_in_task;
} host_scan;

#define WIDEN(type)                                                                                          \
    for (int64_t i = 0; i < count; i++)                                                                      \
    buffer->wholes[i] = (uint64_t)(int64_t)((const type *)from)[i]

/* Gives the elements themselves if they need no conversion. */
static const void *load_piece(const host_scan *host, const void *from, int64_t count, piece *buffer)
{
    if (host->job->kind != REDUCE_SUM) {
        keys_load(&host->rule, from, count, buffer->wholes);
        return buffer;
    }
    switch (host->element) {
    case ELEMENT_I8: WIDEN(int8_t); break;
    case ELEMENT_U8: WIDEN(uint8_t); break;
    case ELEMENT_I16: WIDEN(int16_t); break;
    case ELEMENT_U16: WIDEN(uint16_t); break;
    case ELEMENT_I32: WIDEN(int32_t); break;
    case ELEMENT_U32: WIDEN(uint32_t); break;
    case ELEMENT_BOOL:
        for (int64_t i = 0; i < count; i++)
            buffer->wholes[i] = ((const uint8_t *)from)[i] != 0;
        break;
    case ELEMENT_F16:
        for (int64_t i = 0; i < count; i++)
            buffer->floats[i] = half_to_float(((const uint16_t *)from)[i]);
        break;
    default: return from;
    }
    return buffer;
}

static void scan_piece(const host_scan *host, int64_t at, int64_t rows, int64_t width, const piece *base,
                       piece *run)
{
    piece buffer;
    const void *values = load_piece(host, host->from + (size_t)at * host->from_size, rows * width, &buffer);
    bool is_sum = host->job->kind == REDUCE_SUM, is_direct = is_sum && host->element != ELEMENT_F16;

    if (!host->to) {
        host->loops->add(run, values, rows, width);
        return;
    }
    void *to = host->to + (size_t)at * host->to_size;
    host->loops->scan(is_direct ? to : &buffer, values, rows, width, base, run);
    if (!is_sum)
        keys_store(&host->rule, buffer.wholes, rows * width, to);
    for (int64_t i = 0; is_sum && !is_direct && i < rows * width; i++)
        ((uint16_t *)to)[i] = half_from_double(buffer.floats[i]);
}

/* `line` numbers the chunks of all the outer rows. */
static void scan_strip(const host_scan *host, int64_t line, int64_t outer, int64_t chunk, int64_t column)
{
    const scan *job = host->job;
    int64_t width = smaller(PIECE, job->inner - column), first = chunk * host->chunk_length;
    int64_t end = smaller(job->length, first + host->chunk_length), block_end = first + BLOCK_ROWS;
    int64_t rows = job->inner == 1 ? PIECE : width == job->inner ? PIECE / width : 1;
    size_t own = (size_t)(line * job->inner + column) * host->total_size,
           size = (size_t)width * host->total_size;
    piece base, run;

    if (host->to && chunk > 0)
        memcpy(&base, host->totals + own - (size_t)job->inner * host->total_size, size);
    else
        host->loops->clear(&base, width);
    host->loops->clear(&run, width);
    for (int64_t row = first; row < end; row += rows) {
        if (row >= block_end) {
            host->loops->add(&base, &run, 1, width);
            host->loops->clear(&run, width);
            block_end = row + BLOCK_ROWS;
        }
        scan_piece(host, (outer * job->length + row) * job->inner + column, smaller(rows, end - row), width,
                   &base, &run);
    }
    if (!host->to) {
        host->loops->add(&base, &run, 1, width);
        memcpy(host->totals + own, &base, size);
    }
}

static void scan_strips(void *data, int64_t task, int worker)
{
    const host_scan *host = data;
    int64_t first = task * host->strips_in_task;

    (void)worker;
    for (int64_t strip = first; strip < smaller(first + host->strips_in_task, host->strip_count); strip++) {
        int64_t line = strip / host->strips_across;

        scan_strip(host, line, line / host->chunk_count, line % host->chunk_count,
                   strip % host->strips_across * PIECE);
    }
}

static element_type total_element(const scan *job)
{
    element_type element = job->from->layout.element;

    if (job->kind != REDUCE_SUM || !element_is_float(element))
        return ELEMENT_U64;
    return element == ELEMENT_F64 ? ELEMENT_F64 : ELEMENT_F32;
}

/* The division does not depend on the number of threads, so neither does the rounding. */
static host_scan divide_scan(const scan *job)
{
    element_type element = job->from->layout.element, total = total_element(job);
    int64_t width = smaller(PIECE, job->inner);
    host_scan host = {.job = job,
                      .loops = job->kind != REDUCE_SUM ? &key_loops
                               : total == ELEMENT_U64  ? &whole_loops
                               : total == ELEMENT_F32  ? &float_loops
                                                       : &double_loops,
                      .rule = key_rule_for(element, scan_order(job)),
                      .element = element,
                      .from_size = element_size(element),
                      .to_size = element_size(job->to->layout.element),
                      .total_size = element_size(total),
                      .strips_across = divide_up(job->inner, PIECE)};

    host.chunk_length = smaller(job->length, job->outer * host.strips_across >= ENOUGH_STRIPS
                                                 ? LONGEST_CHUNK
                                                 : larger(BLOCK_ROWS, TASK_ELEMENTS / width));
    host.chunk_count = divide_up(job->length, host.chunk_length);
    host.strip_count = job->outer * host.chunk_count * host.strips_across;
    host.strips_in_task = divide_up(TASK_ELEMENTS, host.chunk_length * width);
    return host;
}

static gpucl_status scan_totals(operation *op, host_scan *host)
{
    const scan *job = host->job;
    gpucl_array *totals;
    gpucl_status status =
        operation_scratch(op, total_element(job), job->outer * host->chunk_count * job->inner, &totals);

    if (status == GPUCL_OK)
        status = operation_map(op, totals, true, (void **)&host->totals);
    if (status != GPUCL_OK)
        return status;
    operation_share(op, divide_up(host->strip_count, host->strips_in_task), scan_strips, host);

    scan of_totals = scan_of_totals(job, totals, host->chunk_count);
    return scan_on_host(op, &of_totals);
}

gpucl_status scan_on_host(operation *op, const scan *job)
{
    host_scan host = divide_scan(job);
    gpucl_status status = operation_map(op, job->from, false, (void **)&host.from);

    if (status == GPUCL_OK && host.chunk_count > 1)
        status = scan_totals(op, &host);
    if (status == GPUCL_OK)
        status = operation_map(op, job->to, true, (void **)&host.to);
    if (status == GPUCL_OK)
        operation_share(op, divide_up(host.strip_count, host.strips_in_task), scan_strips, &host);
    return status;
}
