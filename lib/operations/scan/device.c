/* Scans on a GPU. Where groups may wait for each other, a long row takes one launch and is read once. */
#include "operations/group.h"
#include "operations/scan/scan.h"

extern const char scan_cl[];

enum {
    LEAST_BOARD_BYTES = 1 << 16,
    SHORTEST_COLUMN_CHUNK = 32,
    LONGEST_COLUMN_CHUNK = 1 << 16,
    BUSY_FRACTION = 4 /* one in so many of a unit's warps is enough to hide the memory's latency */
};

static bool lets_groups_wait(const device_figures *device)
{
    return target_lets_groups_wait(device) && device->max_group_size >= LARGEST_GROUP;
}

static element_type total_element(const scan *job)
{
    element_type element = job->to->layout.element;

    if (job->kind != REDUCE_SUM || !element_is_float(element))
        return element_size(element) == 8 ? ELEMENT_U64 : ELEMENT_U32;
    return element == ELEMENT_F64 ? ELEMENT_F64 : ELEMENT_F32;
}

/* A tile is just under 16 KiB. Where its group may wait, one of twice that size keeps more memory on the
 * move. */
static int items_for(const device_figures *device, size_t total_size)
{
    return (lets_groups_wait(device) ? 128 : 64) / (int)total_size - 1;
}

/* With `is_paired`, the two columns are one vector. */
static group_program scan_program(const operation *op, const scan *job, bool is_paired)
{
    group_program program = group_program_for(op, scan_cl);
    element_type from = job->from->layout.element, total = total_element(job);
    const char *lanes = is_paired ? "2" : "";

    program_define(&program, "TOTAL=%s%s ITEMS=%d", element_opencl_name(total), lanes,
                   items_for(op->device, element_size(total) << is_paired));
    if (job->kind != REDUCE_SUM) {
        program_define_keys(&program, from, scan_order(job));
        program_define(&program, "FROM=BITS TO=BITS TAKES_MAXIMUM=1");
    } else if (from == ELEMENT_F16) {
        program_define(&program, "FROM=ushort TO=ushort IS_HALF=1");
    } else {
        program_define(&program, "FROM=%s%s TO=TOTAL IS_BOOL=%d", element_opencl_name(from), lanes,
                       from == ELEMENT_BOOL);
    }
    return program;
}

/* Launches a kernel whose first argument is `to`, and whose last is the totals. */
static gpucl_status launch_in_chunks(operation *op, const scan *job, const group_program *program,
                                     const char *kernel, int64_t group_count, int64_t chunk_count,
                                     own_argument *arguments, size_t count)
{
    gpucl_array *totals = NULL;
    gpucl_status status = GPUCL_OK;

    if (chunk_count > 1)
        status = operation_scratch(op, total_element(job), job->outer * chunk_count * job->inner, &totals);
    if (status == GPUCL_OK && chunk_count > 1) {
        scan of_totals = scan_of_totals(job, totals, chunk_count);

        arguments[count - 1] = buffer_of(totals);
        status = program_launch(op, program, kernel, group_count, arguments, count);
        if (status == GPUCL_OK)
            status = scan_on_device(op, &of_totals);
    }
    arguments[0] = buffer_of(job->to);
    if (status == GPUCL_OK)
        status = program_launch(op, program, kernel, group_count, arguments, count);
    operation_drop(op, totals);
    return status;
}

/* Leaves the board with a stamp that none of its words has. */
static gpucl_status ready_board(gpucl_context *context, size_t size)
{
    backend *backend = context->backend;
    scan_board *board = &context->scan_board;

    if (board->size < size || board->stamp == UINT32_MAX) {
        size_t room = LEAST_BOARD_BYTES + 2 * size;
        device_memory *memory;
        gpucl_status status = backend->ops->allocate(backend, room, &memory);

        if (status != GPUCL_OK)
            return status;
        if (board->memory)
            backend->ops->release(backend, board->memory);
        status = backend->ops->zero(backend, memory, room);
        *board = (scan_board){memory, status == GPUCL_OK ? room : 0, 0};
        if (status != GPUCL_OK)
            return status;
    }
    board->stamp++;
    return GPUCL_OK;
}

/* The board holds a counter, and then for each row a tree with room for twice its leaves. */
static gpucl_status launch_looking_back(operation *op, const scan *job, const group_program *program,
                                        int64_t group_count, own_argument *arguments, size_t count)
{
    int64_t words = job->inner * (int64_t)element_size(total_element(job)) / 4;
    gpucl_status status = ready_board(op->context, (size_t)(1 + 2 * words * group_count) * sizeof(uint64_t));

    if (status != GPUCL_OK)
        return status;
    arguments[0] = buffer_of(job->to);
    arguments[count - 2] = long_of(op->context->scan_board.stamp);
    arguments[count - 1].memory = op->context->scan_board.memory;
    return program_launch(op, program, "scan_rows", group_count, arguments, count);
}

static gpucl_status scan_rows(operation *op, const scan *job)
{
    group_program program = scan_program(op, job, job->inner == 2);
    int64_t tile = (int64_t)program.group_size *
                   items_for(op->device, element_size(total_element(job)) * (size_t)job->inner);
    int64_t chunk_count = divide_up(job->length, tile);
    int64_t group_count =
        chunk_count > 1 ? job->outer * chunk_count : divide_up(job->outer, tile / job->length);
    bool looks_back = chunk_count > 1 && lets_groups_wait(op->device);
    own_argument arguments[] = {buffer_of(NULL),
                                buffer_of(job->from),
                                long_of(job->from->offset / job->inner),
                                long_of(job->outer * job->length),
                                long_of(job->length),
                                long_of(chunk_count),
                                long_of(0),
                                buffer_of(NULL)};
    size_t count = sizeof arguments / sizeof *arguments;

    program_define(&program, "HAS_SHORT_ROWS=%d LOOKS_BACK=%d TOTALS=%s", job->length <= tile / 2, looks_back,
                   looks_back ? "ulong" : "TOTAL");
    if (looks_back)
        return launch_looking_back(op, job, &program, group_count, arguments, count);
    return launch_in_chunks(op, job, &program, "scan_rows", group_count, chunk_count, arguments, count);
}

static gpucl_status scan_columns(operation *op, const scan *job)
{
    group_program program = scan_program(op, job, false);
    int64_t columns = job->outer * job->inner;
    const gpu_unit *unit = target_unit(op->device);
    int64_t busy =
        (int64_t)target_unit_count(op->device) * unit->most_warps * unit->warp_size / BUSY_FRACTION;
    int64_t even = columns >= busy ? job->length : divide_up(job->length, divide_up(4 * busy, columns));
    int64_t chunk_length = smaller(LONGEST_COLUMN_CHUNK, larger(SHORTEST_COLUMN_CHUNK, even));
    int64_t chunk_count = divide_up(job->length, chunk_length), items = columns * chunk_count;

    program_define(&program, "HAS_SHORT_ROWS=0 TOTALS=TOTAL");
    return launch_in_chunks(
        op, job, &program, "scan_columns", divide_up(items, program.group_size), chunk_count,
        GPUCL_LIST(own_argument, buffer_of(NULL), buffer_of(job->from), long_of(job->from->offset),
                   long_of(items), long_of(job->length), long_of(job->inner), long_of(chunk_length),
                   long_of(chunk_count), buffer_of(NULL)));
}

gpucl_status scan_on_device(operation *op, const scan *job)
{
    const array_layout *from = &job->from->layout;
    bool is_paired = from->is_complex && job->inner == 2 &&
                     (size_t)job->from->storage->alignment >= 2 * element_size(from->element);

    if (total_element(job) == ELEMENT_F64 && !op->device->has_fp64)
        return FAIL(GPUCL_ERROR_UNSUPPORTED, "%s of %s needs double precision, which %s does not have",
                    op->name, gpucl_type_name(layout_type(from)), op->context->backend->device.name);
    return job->inner == 1 || is_paired ? scan_rows(op, job) : scan_columns(op, job);
}
