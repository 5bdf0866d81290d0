/* Sorts on a GPU: short rows within a group, and long ones by radix. */
#include "operations/group.h"
#include "operations/scan/scan.h"
#include "operations/sort/sort.h"

extern const char sort_cl[];

enum { NETWORK_ITEMS = 8, RADIX_ITEMS = 12, LEAST_GROUP = 2 };

static gpucl_status sort_short_rows(operation *op, const sort *job, group_program *program)
{
    int places = program->group_size * NETWORK_ITEMS, bits = bit_width((uint64_t)job->length - 1);

    program_define(program, "NETWORK=%d TO=%s", places, job->gives_positions ? "long" : "BITS");
    return PROGRAM_LAUNCH(op, program, "sort_short_rows", divide_up(job->rows, places >> bits),
                          buffer_of(job->to), buffer_of(job->from), long_of(job->from->offset),
                          long_of(job->rows), long_of(job->length), long_of(bits));
}

/* What a pass reads or writes. */
typedef struct radix_arrays {
    const gpucl_array *elements, *positions;
} radix_arrays;

static gpucl_status move_by_digit(operation *op, const sort *job, const group_program *program,
                                  radix_arrays to, radix_arrays from, const gpucl_array *counts,
                                  int64_t tiles, int shift)
{
    gpucl_status status = PROGRAM_LAUNCH(op, program, "count_digits", job->rows * tiles, buffer_of(counts),
                                         buffer_of(from.elements), long_of(from.elements->offset),
                                         long_of(job->length), long_of(tiles), long_of(shift));

    if (status == GPUCL_OK)
        status = scan_on_device(
            op, &(scan){REDUCE_SUM, counts, counts, job->rows, tiles * program->group_size, 1});
    if (status != GPUCL_OK)
        return status;
    return PROGRAM_LAUNCH(op, program, "move_by_digit", job->rows * tiles, buffer_of(to.elements),
                          buffer_of(to.positions), buffer_of(from.elements), long_of(from.elements->offset),
                          buffer_of(from.positions), buffer_of(counts), long_of(job->length), long_of(tiles),
                          long_of(shift));
}

/* The passes write to these in turn, and the last to the first of them. The result serves as one. */
static gpucl_status find_room(operation *op, const sort *job, int pass_count, radix_arrays turns[2])
{
    gpucl_array *elements[2] = {NULL, NULL}, *positions = NULL;
    int64_t count = job->rows * job->length;
    gpucl_status status = GPUCL_OK;

    if (pass_count > 1)
        status = operation_scratch(op, job->from->layout.element, count, &elements[1]);
    if (status == GPUCL_OK && job->gives_positions && pass_count > 1)
        status = operation_scratch(op, ELEMENT_U32, count, &positions);
    if (status == GPUCL_OK && job->gives_positions && pass_count > 2)
        status = operation_scratch(op, job->from->layout.element, count, &elements[0]);
    turns[0] = job->gives_positions ? (radix_arrays){elements[0], job->to} : (radix_arrays){job->to, NULL};
    turns[1] = (radix_arrays){elements[1], positions};
    return status;
}

static gpucl_status sort_long_rows(operation *op, const sort *job, group_program *program)
{
    int size = (int)element_size(job->from->layout.element);
    int digit_bits = __builtin_ctz((unsigned)program->group_size),
        pass_count = (int)divide_up(8L * size, digit_bits);
    int64_t tiles = divide_up(job->length, (int64_t)program->group_size * RADIX_ITEMS);
    radix_arrays turns[2], from = {job->from, NULL};
    gpucl_array *counts;
    gpucl_status status = find_room(op, job, pass_count, turns);

    if (status == GPUCL_OK)
        status = operation_scratch(op, ELEMENT_U32, job->rows * tiles * program->group_size, &counts);
    program_define(program, "ITEMS=%d", RADIX_ITEMS);
    for (int pass = 0; status == GPUCL_OK && pass < pass_count; pass++) {
        radix_arrays to = turns[(pass_count - 1 - pass) % 2];

        if (job->gives_positions && pass == pass_count - 1)
            to.elements = NULL;
        status = move_by_digit(op, job, program, to, from, counts, tiles, pass * digit_bits);
        from = to;
    }
    return status;
}

gpucl_status sort_on_device(operation *op, const sort *job)
{
    group_program program = group_program_for(op, sort_cl);

    if (job->length > UINT32_MAX)
        return FAIL(GPUCL_ERROR_UNSUPPORTED, "on a GPU, the axis of %s must be shorter than 2^32", op->name);
    if (program.group_size < LEAST_GROUP)
        return sort_on_host(op, job);
    program_define_keys(&program, job->from->layout.element, ORDER_SORT);
    program_define(&program, "GIVES_POSITIONS=%d", job->gives_positions);
    if (job->length <= (int64_t)program.group_size * NETWORK_ITEMS)
        return sort_short_rows(op, job, &program);
    return sort_long_rows(op, job, &program);
}
