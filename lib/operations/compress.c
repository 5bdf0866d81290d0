/* The mask is cut into tiles. A first sweep counts the rows that each keeps, and a second moves them. */
#include <gpucl/operations.h>
#include <inttypes.h>
#include <string.h>

#include "operations/checks.h"
#include "operations/copy.h"
#include "operations/group.h"
#include "operations/scan/scan.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

extern const char compress_cl[];

enum { ITEMS = 16, UNITS_FOR_ITEM = 32, PIECE = 2048, HOST_TILE_BYTES = 1 << 18 };

typedef struct compression {
    const gpucl_array *mask, *from; /* row-major */
    int64_t length, tile, tile_count;
    size_t row_bytes;
    key_rule rule;     /* of the mask */
    gpucl_array *ends; /* for each tile, how many rows it and those before it keep */

    /* On the host. */
    char *mask_data, *from_data, *to_data;
    int64_t *end_data;
} compression;

static gpucl_status create_result(operation *op, const compression *job, int64_t count, gpucl_array **made)
{
    array_layout layout = job->from->layout;

    layout.shape[0] = count;
    return operation_create(op, &layout, made);
}

/* The compiler vectorises this only in the mask's own width. */
#define MARK(type)                                                                                           \
    for (int64_t i = 0; i < count * parts; i++)                                                              \
    is_kept[i] = (((const type *)mask)[i] & (type)magnitude) != 0

/* Gives how many of the rows are kept. */
static int64_t mark_piece(const compression *job, int64_t first, int64_t count,
                          uint8_t is_kept[restrict 2 * PIECE])
{
    int64_t parts = 1 + job->mask->layout.is_complex;
    const void *mask = job->mask_data + (size_t)(first * parts) * job->rule.size;
    uint64_t magnitude = job->rule.magnitude;
    uint16_t kept = 0;

    switch (job->rule.size) {
    case 1: MARK(uint8_t); break;
    case 2: MARK(uint16_t); break;
    case 4: MARK(uint32_t); break;
    default: MARK(uint64_t); break;
    }
    for (int64_t i = 0; parts == 2 && i < count; i++)
        is_kept[i] = is_kept[2 * i] | is_kept[2 * i + 1];
    for (int64_t i = 0; i < count; i++)
        kept = (uint16_t)(kept + is_kept[i]);
    return kept;
}

static void count_tile(void *data, int64_t tile, int worker)
{
    const compression *job = data;
    int64_t end = smaller(job->length, (tile + 1) * job->tile), kept = 0;
    uint8_t is_kept[2 * PIECE] = {0};

    (void)worker;
    for (int64_t first = tile * job->tile; first < end; first += PIECE)
        kept += mark_piece(job, first, smaller(PIECE, end - first), is_kept);
    job->end_data[tile] = kept;
}

/* Every row is copied, and the next overwrites it unless it is kept. So there is no branch to mispredict. */
static inline void move_sized(char *to, const char *from, const uint8_t *is_kept, int64_t count, size_t size)
{
#pragma GCC unroll 4
    for (int64_t i = 0, next = 0; i < count; i++) {
        memcpy(to + (size_t)next * size, from + (size_t)i * size, size);
        next += is_kept[i];
    }
}

#ifdef __x86_64__
/* For rows of 4 or 8 bytes, 64 bytes at a time. Gives how many rows it has passed, and advances `*to`. */
__attribute__((target("avx512f"))) static int64_t
move_with_avx512(char **to, const char *from, const uint8_t *is_kept, int64_t count, size_t size)
{
    int64_t step = 64 / (int64_t)size, done = 0;
    char *next = *to;

    for (; done + 16 <= count; done += step, from += 64) {
        __m128i flags = _mm_loadu_si128((const __m128i *)(is_kept + done));
        int words = _mm_movemask_epi8(_mm_slli_epi16(size == 8 ? _mm_unpacklo_epi8(flags, flags) : flags, 7));
        int kept = __builtin_popcount((unsigned)words);

        _mm512_mask_storeu_epi32(next, (__mmask16)((1 << kept) - 1),
                                 _mm512_maskz_compress_epi32((__mmask16)words, _mm512_loadu_si512(from)));
        next += (size_t)kept * 4;
    }
    *to = next;
    return done;
}
#endif

static void move_rows(char *to, const char *from, const uint8_t *is_kept, int64_t count, size_t size)
{
#ifdef __x86_64__
    if ((size == 4 || size == 8) && __builtin_cpu_supports("avx512f")) {
        int64_t done = move_with_avx512(&to, from, is_kept, count, size);

        from += (size_t)done * size;
        is_kept += done;
        count -= done;
    }
#endif
    if (size == 1 || size == 2 || size == 4 || size == 8) {
        /* A row after the last that is kept would land in another tile's place. */
        while (count > 0 && !is_kept[count - 1])
            count--;
        WITH_CONSTANT_SIZE(size, move_sized, to, from, is_kept, count);
        return;
    }
    for (int64_t i = 0; i < count; i++)
        if (is_kept[i])
            to = (char *)memcpy(to, from + (size_t)i * size, size) + size;
}

static void move_tile(void *data, int64_t tile, int worker)
{
    const compression *job = data;
    int64_t end = smaller(job->length, (tile + 1) * job->tile), next = tile ? job->end_data[tile - 1] : 0;
    uint8_t is_kept[2 * PIECE] = {0};

    (void)worker;
    for (int64_t first = tile * job->tile; first < end && next < job->end_data[tile]; first += PIECE) {
        int64_t count = smaller(PIECE, end - first), kept = mark_piece(job, first, count, is_kept);

        move_rows(job->to_data + (size_t)next * job->row_bytes,
                  job->from_data + (size_t)first * job->row_bytes, is_kept, kept ? count : 0, job->row_bytes);
        next += kept;
    }
}

static gpucl_status compress_on_host(operation *op, compression *job, gpucl_array **made)
{
    job->tile = divide_up(HOST_TILE_BYTES, (int64_t)job->row_bytes + 1);
    job->tile_count = divide_up(job->length, job->tile);
    gpucl_status status = operation_scratch(op, ELEMENT_I64, job->tile_count, &job->ends);

    if (status == GPUCL_OK)
        status = operation_map(op, job->ends, true, (void **)&job->end_data);
    if (status == GPUCL_OK)
        status = operation_map(op, job->mask, false, (void **)&job->mask_data);
    if (status == GPUCL_OK)
        status = operation_map(op, job->from, false, (void **)&job->from_data);
    if (status != GPUCL_OK)
        return status;
    operation_share(op, job->tile_count, count_tile, job);
    for (int64_t tile = 1; tile < job->tile_count; tile++)
        job->end_data[tile] += job->end_data[tile - 1];

    status = create_result(op, job, job->end_data[job->tile_count - 1], made);
    if (status == GPUCL_OK)
        status = operation_map(op, *made, true, (void **)&job->to_data);
    if (status == GPUCL_OK)
        operation_share(op, job->tile_count, move_tile, job);
    return status;
}

static gpucl_status count_on_device(operation *op, compression *job, const group_program *program,
                                    int64_t *count)
{
    backend *backend = op->context->backend;
    gpucl_status status = operation_scratch(op, ELEMENT_U64, job->tile_count, &job->ends);

    if (status == GPUCL_OK)
        status = PROGRAM_LAUNCH(op, program, "count_kept", job->tile_count, buffer_of(job->ends),
                                buffer_of(job->mask), long_of(job->mask->offset), long_of(job->length));
    if (status == GPUCL_OK)
        status = scan_on_device(op, &(scan){REDUCE_SUM, job->ends, job->ends, 1, job->tile_count, 1});
    if (status != GPUCL_OK)
        return status;
    return backend->ops->read(backend, job->ends->storage->block.memory,
                              (size_t)(job->tile_count - 1) * sizeof *count, count, sizeof *count);
}

static gpucl_status compress_on_device(operation *op, compression *job, gpucl_array **made)
{
    group_program program = group_program_for(op, compress_cl);
    size_t unit =
        (size_t)alignment_of_bytes(job->row_bytes | (size_t)job->from->layout.alignment | LARGEST_ELEMENT);
    int64_t width = (int64_t)(job->row_bytes / unit), count;

    job->tile = (int64_t)program.group_size * ITEMS;
    job->tile_count = divide_up(job->length, job->tile);
    program_define(&program, "ITEMS=%d MASK=%s PARTS=%d MAGNITUDE=%#" PRIx64 " UNIT=%s HAS_WIDE_ROWS=%d",
                   ITEMS, unsigned_type(job->rule.size), 1 + job->mask->layout.is_complex,
                   job->rule.magnitude, unsigned_type(unit), width > 1);
    gpucl_status status = count_on_device(op, job, &program, &count);
    if (status == GPUCL_OK)
        status = create_result(op, job, count, made);
    if (status != GPUCL_OK || count * width == 0)
        return status;

    int64_t sharers = divide_up(count * width, job->tile_count * program.group_size * UNITS_FOR_ITEM);
    int64_t offset = job->from->offset * (int64_t)element_size(job->from->layout.element) / (int64_t)unit;
    return PROGRAM_LAUNCH(op, &program, "move_kept", job->tile_count * sharers, buffer_of(*made),
                          buffer_of(job->from), long_of(offset), long_of(width), buffer_of(job->ends),
                          buffer_of(job->mask), long_of(job->mask->offset), long_of(job->length),
                          long_of(sharers));
}

gpucl_status check_mask(const gpucl_array *mask, const gpucl_array *array)
{
    if (!mask)
        return FAIL_NULL("the mask");
    if (layout_user_rank(&mask->layout) != 1)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the mask must have one axis, but has %d",
                    layout_user_rank(&mask->layout));
    if (layout_user_rank(&array->layout) == 0)
        return FAIL(GPUCL_ERROR_ARGUMENT, "compress needs an array with at least one axis");
    if (mask->layout.shape[0] != array->layout.shape[0])
        return FAIL(GPUCL_ERROR_ARGUMENT, "the mask's length is %" PRId64 ", but the array's is %" PRId64,
                    mask->layout.shape[0], array->layout.shape[0]);
    return GPUCL_OK;
}

static gpucl_status compress(operation *op, const gpucl_array *mask, const gpucl_array *array,
                             gpucl_array **made)
{
    compression job = {.length = array->layout.shape[0]};
    gpucl_status status = check_mask(mask, array);

    if (status == GPUCL_OK)
        status = operation_read(op, mask);
    /* The result's shape would mean nothing if the mask were spoilt. */
    if (status == GPUCL_OK)
        status = operation_settle(op, mask);
    if (status == GPUCL_OK)
        status = operation_read(op, array);
    if (status == GPUCL_OK)
        status = operation_dense(op, mask, &job.mask);
    if (status == GPUCL_OK)
        status = operation_dense(op, array, &job.from);
    if (status != GPUCL_OK)
        return status;
    if (job.length == 0)
        return create_result(op, &job, 0, made);
    job.rule = key_rule_for(mask->layout.element, ORDER_SORT);
    job.row_bytes = layout_bytes(&array->layout) / (size_t)job.length;
    return operation_is_on_host(op) ? compress_on_host(op, &job, made) : compress_on_device(op, &job, made);
}

gpucl_status gpucl_array_compress(const gpucl_array *mask, const gpucl_array *array, gpucl_array **result)
{
    operation op;
    gpucl_array *made = NULL;
    gpucl_status status = operation_begin(&op, "compress", array, result);

    if (status != GPUCL_OK)
        return status;
    status = compress(&op, mask, array, &made);
    return operation_end(&op, status, made);
}
