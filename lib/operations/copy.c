/* A copy is first reduced to the fewest axes and the widest unit. If the two arrays then run along different
 * axes, it goes by tiles, so that both are touched a cache line at a time. */
#include "operations/copy.h"

#include <gpucl/operations.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "operations/checks.h"

extern const char copy_cl[];

enum { TILE = 32, LEAST_TILED = 8, GROUP = 256, ITEMS = 4, HOST_TASK_BYTES = 1 << 18 };

/* Every device takes 1,024 bytes of arguments, and the others need the rest. */
enum { MOST_WALK_BYTES = 960 };

static const char no_element[LARGEST_ELEMENT];

/* As in copy.cl. The count, offsets and strides are in units. */
typedef struct walk {
    int64_t count, to_offset, from_offset;
    struct walk_axis {
        int64_t length, to, from;
    } axes[MAX_RANK + 1];
} walk;

typedef struct copy_plan {
    walk walk;
    int rank;
    size_t unit;
    bool is_tiled;
} copy_plan;

static void merge_axes(copy_plan *plan)
{
    struct walk_axis *axes = plan->walk.axes;
    int kept = 0;

    for (int i = 0; i < plan->rank; i++) {
        struct walk_axis axis = axes[i];

        if (kept && axes[kept - 1].to == axis.to * axis.length &&
            axes[kept - 1].from == axis.from * axis.length)
            axis.length *= axes[--kept].length;
        if (axis.length > 1)
            axes[kept++] = axis;
    }
    if (kept == 0)
        axes[kept++] = (struct walk_axis){1, 1, 1};
    plan->rank = kept;
}

/* Takes units in pairs, if they all lie so. */
static bool widen(copy_plan *plan)
{
    walk *walk = &plan->walk;
    struct walk_axis *last = &walk->axes[plan->rank - 1];
    int64_t all = walk->to_offset | walk->from_offset | last->length;

    for (int i = 0; i < plan->rank - 1; i++)
        all |= walk->axes[i].to | walk->axes[i].from;
    if (all % 2 || last->to != 1 || last->from != 1)
        return false;
    for (int i = 0; i < plan->rank - 1; i++) {
        walk->axes[i].to /= 2;
        walk->axes[i].from /= 2;
    }
    walk->to_offset /= 2;
    walk->from_offset /= 2;
    last->length /= 2;
    plan->walk.count /= 2;
    plan->unit *= 2;
    merge_axes(plan);
    return true;
}

static void choose_tiles(copy_plan *plan)
{
    struct walk_axis *axes = plan->walk.axes;
    int last = plan->rank - 1, nearest = last;

    for (int i = 0; i < last; i++)
        if (axes[i].from && axes[i].length >= LEAST_TILED && llabs(axes[i].from) < llabs(axes[nearest].from))
            nearest = i;
    plan->is_tiled = nearest != last && axes[last].length >= LEAST_TILED;
    if (plan->is_tiled) {
        struct walk_axis moved = axes[nearest];

        axes[nearest] = axes[last - 1];
        axes[last - 1] = moved;
    }
}

/* `alignment` is the least of the two buffers'. */
static copy_plan plan_copy(const gpucl_array *to, const int64_t *from_strides, int64_t from_offset,
                           int alignment)
{
    const array_layout *layout = &to->layout;
    size_t unit = element_size(layout->element);
    copy_plan plan = {
        {(int64_t)(layout_bytes(layout) / unit), to->offset, from_offset, {{0}}}, layout->rank, unit, false};
    struct walk_axis *axes = plan.walk.axes;

    for (int i = 0; i < layout->rank; i++) {
        int at = i;

        for (; at > 0 && llabs(axes[at - 1].to) < llabs(layout->strides[i]); at--)
            axes[at] = axes[at - 1];
        axes[at] = (struct walk_axis){layout->shape[i], layout->strides[i], from_strides[i]};
    }
    merge_axes(&plan);
    while (plan.unit < LARGEST_ELEMENT && plan.unit < (size_t)alignment && widen(&plan))
        continue;
    choose_tiles(&plan);
    return plan;
}

/* The last two axes are cut into blocks of this size, and this is how many there are. */
static int64_t count_blocks(const copy_plan *plan, int64_t height, int64_t width)
{
    int64_t columns = plan->walk.axes[plan->rank - 1].length;
    int64_t rows = plan->rank > 1 ? plan->walk.axes[plan->rank - 2].length : 1;

    return plan->walk.count / columns / rows * divide_up(rows, height) * divide_up(columns, width);
}

static size_t walk_bytes(int rank)
{
    return offsetof(walk, axes) + (size_t)rank * sizeof(struct walk_axis);
}

/* The plans have one unit and rank, and their walks fit in an argument. Only a lone one may be tiled. */
static gpucl_status launch_copies(operation *op, const copy_plan *plans, size_t count, const gpucl_array *to,
                                  const gpucl_array *from, const char element[LARGEST_ELEMENT])
{
    static const char *const units[] = {
        [1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "uint2", [16] = "uint4"};
    int group = op->device->max_group_size < GROUP ? op->device->max_group_size : GROUP;
    size_t each = walk_bytes(plans->rank), room = count > 1 ? MOST_WALK_BYTES / each : 1;
    char walks[MOST_WALK_BYTES] = {0}, options[160];
    int64_t group_count = 0, largest = 0;

    for (size_t i = 0; i < count; i++) {
        memcpy(walks + i * each, &plans[i].walk, each);
        group_count += divide_up(plans[i].walk.count, (int64_t)group * ITEMS);
        largest = larger(largest, plans[i].walk.count);
    }
    snprintf(options, sizeof options,
             "-w -DUNIT=%s -DRANK=%d -DBOXES=%zu -DINDEX=%s -DREPEATS=%d -DGROUP=%d -DITEMS=%d -DTILE=%d",
             units[plans->unit], plans->rank, room, largest > UINT32_MAX ? "ulong" : "uint", !from, group,
             ITEMS, TILE);
    own_kernel kernel = {copy_cl, options, plans->is_tiled ? "copy_tiles" : "copy", group};
    if (plans->is_tiled)
        return OPERATION_LAUNCH(op, kernel, count_blocks(plans, TILE, TILE), buffer_of(to), buffer_of(from),
                                bytes_of(walks, each));
    return OPERATION_LAUNCH(op, kernel, group_count, buffer_of(to), buffer_of(from),
                            bytes_of(walks, room * each), bytes_of(element, LARGEST_ELEMENT));
}

typedef struct host_copy {
    const copy_plan *plan;
    char *to;
    const char *from;
    int64_t height, width; /* of a block */
    int64_t block_count, blocks_in_task;
} host_copy;

static inline void copy_units(char *to, int64_t to_step, const char *from, int64_t from_step, int64_t count,
                              size_t unit)
{
    char repeated[LARGEST_ELEMENT];

    memcpy(repeated, from, unit);
    if (to_step == 1 && from_step == 0)
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * (int64_t)unit, repeated, unit);
    else
        for (int64_t i = 0; i < count; i++)
            memcpy(to + i * to_step * (int64_t)unit, from + i * from_step * (int64_t)unit, unit);
}

/* A constant size makes each copy one instruction. */
static void copy_row(char *to, const char *from, struct walk_axis row, size_t unit)
{
    if (row.to == 1 && row.from == 1) {
        memcpy(to, from, (size_t)row.length * unit);
        return;
    }
    switch (unit) {
    case 1: copy_units(to, row.to, from, row.from, row.length, 1); break;
    case 2: copy_units(to, row.to, from, row.from, row.length, 2); break;
    case 4: copy_units(to, row.to, from, row.from, row.length, 4); break;
    case 8: copy_units(to, row.to, from, row.from, row.length, 8); break;
    default: copy_units(to, row.to, from, row.from, row.length, LARGEST_ELEMENT); break;
    }
}

static void copy_block(const host_copy *job, int64_t block)
{
    const copy_plan *plan = job->plan;
    struct walk_axis part[2] = {{1, 0, 0}, {1, 0, 0}}; /* the columns, then the rows */
    int64_t to = 0, from = 0, unit = (int64_t)plan->unit;

    for (int i = 0; i < plan->rank; i++) {
        struct walk_axis axis = plan->walk.axes[plan->rank - 1 - i];
        int64_t size = i == 0 ? job->width : i == 1 ? job->height : 1;
        int64_t blocks = divide_up(axis.length, size), first = block % blocks * size;

        block /= blocks;
        to += first * axis.to;
        from += first * axis.from;
        axis.length = smaller(size, axis.length - first);
        if (i < 2)
            part[i] = axis;
    }
    for (int64_t y = 0; y < part[1].length; y++)
        copy_row(job->to + (to + y * part[1].to) * unit, job->from + (from + y * part[1].from) * unit,
                 part[0], plan->unit);
}

static void copy_blocks(void *data, int64_t task, int worker)
{
    const host_copy *job = data;

    (void)worker;
    for (int64_t block = task * job->blocks_in_task;
         block < smaller((task + 1) * job->blocks_in_task, job->block_count); block++)
        copy_block(job, block);
}

/* The memory is that of the first elements. */
static void copy_on_host(operation *op, const copy_plan *plan, void *to, const void *from)
{
    int64_t task_units = HOST_TASK_BYTES / (int64_t)plan->unit;
    host_copy job = {.plan = plan, .to = to, .from = from};

    job.width = plan->is_tiled ? TILE : smaller(task_units, plan->walk.axes[plan->rank - 1].length);
    job.height = plan->is_tiled ? TILE : task_units / job.width;
    job.block_count = count_blocks(plan, job.height, job.width);
    job.blocks_in_task = divide_up(job.block_count, divide_up(plan->walk.count, task_units));
    operation_share(op, divide_up(job.block_count, job.blocks_in_task), copy_blocks, &job);
}

static gpucl_status run_copy(operation *op, copy_plan plan, const gpucl_array *to, const gpucl_array *from,
                             const char element[LARGEST_ELEMENT])
{
    void *target, *source = NULL;

    if (plan.walk.count == 0)
        return GPUCL_OK;
    if (!operation_is_on_host(op))
        return launch_copies(op, &plan, 1, to, from, element);

    gpucl_status status = operation_map(op, to, true, &target);
    if (status == GPUCL_OK && from)
        status = operation_map(op, from, false, &source);
    if (status == GPUCL_OK)
        copy_on_host(op, &plan, target, from ? source : element);
    return status;
}

static int common_storage_alignment(const gpucl_array *to, const gpucl_array *from)
{
    return (int)smaller(to->storage->alignment, from->storage->alignment);
}

gpucl_status operation_copy(operation *op, const gpucl_array *to, const gpucl_array *from)
{
    return run_copy(op, plan_copy(to, from->layout.strides, from->offset, common_storage_alignment(to, from)),
                    to, from, no_element);
}

gpucl_status operation_copy_boxes(operation *op, const gpucl_array *to, const gpucl_array *from, size_t count)
{
    copy_plan plans[MOST_BOXES];
    int unit = common_storage_alignment(to, from), rank = 1;
    gpucl_status status = GPUCL_OK;

    if (count == 1)
        return operation_copy(op, to, from);
    for (size_t i = 0; i < count; i++)
        unit = (int)plan_copy(&to[i], from[i].layout.strides, from[i].offset, unit).unit;
    for (size_t i = 0; i < count; i++) {
        plans[i] = plan_copy(&to[i], from[i].layout.strides, from[i].offset, unit);
        plans[i].is_tiled = false;
        rank = (int)larger(rank, plans[i].rank);
    }
    for (copy_plan *plan = plans; plan < plans + count; plan++)
        while (plan->rank < rank)
            plan->walk.axes[plan->rank++] = (struct walk_axis){1, 0, 0};

    size_t room = MOST_WALK_BYTES / walk_bytes(rank);
    for (size_t i = 0; i < count && status == GPUCL_OK; i += room)
        status = launch_copies(op, plans + i, count - i < room ? count - i : room, to, from, no_element);
    return status;
}

static gpucl_status cross_bus(const gpucl_array *array, void *dense, bool is_written)
{
    return is_written ? array_write_elements(array, dense) : array_read_elements(array, dense);
}

/* Otherwise all that a strided array spans would cross. */
static gpucl_status cross_bus_packed(operation *op, const gpucl_array *array, void *dense, bool is_written)
{
    gpucl_array *packed = NULL;
    gpucl_status status = array_promise(op->context, &array->layout, &packed);

    if (status == GPUCL_OK)
        status = array_prepare(packed, true);
    if (status == GPUCL_OK && !is_written)
        status = operation_copy(op, packed, array);
    if (status == GPUCL_OK)
        status = cross_bus(packed, dense, is_written);
    if (status == GPUCL_OK && is_written)
        status = operation_copy(op, array, packed);
    array_destroy(packed);
    return status;
}

gpucl_status operation_copy_host(operation *op, const gpucl_array *array, void *dense, bool is_written)
{
    gpucl_array host = {.layout = array->layout};
    void *mapped;

    if (!operation_is_on_host(op))
        return layout_is_row_major(&array->layout) ? cross_bus(array, dense, is_written)
                                                   : cross_bus_packed(op, array, dense, is_written);
    layout_make_row_major(&host.layout);
    const gpucl_array *to = is_written ? array : &host, *from = is_written ? &host : array;
    copy_plan plan = plan_copy(to, from->layout.strides, from->offset, LARGEST_ELEMENT);
    gpucl_status status = operation_map(op, array, is_written, &mapped);

    if (status == GPUCL_OK)
        copy_on_host(op, &plan, is_written ? mapped : dense, is_written ? dense : mapped);
    return status;
}

gpucl_status operation_repeat(operation *op, const gpucl_array *to, const void *element)
{
    int64_t strides[MAX_RANK + 1] = {0};
    char padded[LARGEST_ELEMENT] = {0};

    memcpy(padded, element, element_size(to->layout.element) << to->layout.is_complex);
    if (to->layout.is_complex)
        strides[to->layout.rank - 1] = 1;
    return run_copy(op, plan_copy(to, strides, 0, to->storage->alignment), to, NULL, padded);
}

gpucl_status operation_dense(operation *op, const gpucl_array *array, const gpucl_array **out)
{
    gpucl_array *copy;

    *out = array;
    if (layout_is_row_major(&array->layout))
        return GPUCL_OK;
    gpucl_status status = operation_create(op, &array->layout, &copy);
    if (status != GPUCL_OK)
        return status;
    *out = copy;
    return operation_copy(op, copy, array);
}

gpucl_status check_copy(const gpucl_array *to, const gpucl_array *from)
{
    if (!from)
        return FAIL_NULL("the array to copy from");
    if (gpucl_array_type(to) != gpucl_array_type(from))
        return FAIL(GPUCL_ERROR_ARGUMENT, "cannot copy %s into an array of %s: a kernel can convert it",
                    gpucl_type_name(gpucl_array_type(from)), gpucl_type_name(gpucl_array_type(to)));
    if (to->layout.rank != from->layout.rank ||
        memcmp(to->layout.shape, from->layout.shape, (size_t)to->layout.rank * sizeof *to->layout.shape) != 0)
        return FAIL(GPUCL_ERROR_ARGUMENT, "cannot copy between arrays of different shapes");
    if (to->may_repeat)
        return FAIL(GPUCL_ERROR_ARGUMENT, "cannot copy into a view whose elements may share memory");
    return GPUCL_OK;
}

/* Arrays that overlap go by way of a third. */
static gpucl_status copy_into(operation *op, const gpucl_array *to, const gpucl_array *from)
{
    gpucl_array *between;

    if (to->storage->block.memory != from->storage->block.memory ||
        !layouts_may_overlap(&to->layout, to->offset, &from->layout, from->offset))
        return operation_copy(op, to, from);
    gpucl_status status = operation_create(op, &from->layout, &between);
    if (status == GPUCL_OK)
        status = operation_copy(op, between, from);
    return status == GPUCL_OK ? operation_copy(op, to, between) : status;
}

gpucl_status gpucl_array_copy(gpucl_array *to, const gpucl_array *from)
{
    operation op;
    gpucl_status status = operation_begin_in_place(&op, "copy", to);

    if (status != GPUCL_OK)
        return status;
    status = check_copy(to, from);
    if (status != GPUCL_OK)
        return operation_end(&op, status, NULL);
    /* A spoilt source spoils the copy, as it would a kernel's output. */
    status = operation_overwrite(&op, to);
    if (status == GPUCL_OK)
        status = operation_read(&op, from);
    if (status == GPUCL_OK)
        status = operation_overwritten(&op, to, copy_into(&op, to, from));
    else
        history_merge(&op.context->failures, &to->storage->history, &op.history);
    return operation_end(&op, status, NULL);
}
