/* Many boxes in few launches, as a cluster packs its halos. */
#include <gpucl/operations.h>

#include "api/harness.h"
#include "operations/copy.h"

enum { DEPTH = 23, HEIGHT = 29, WIDTH = 40, CELLS = DEPTH * HEIGHT * WIDTH };

/* Each is one of the 27 parts of a block that is cut twice along each axis. */
static gpucl_array part_of(const gpucl_array *block, int number, int64_t thickness)
{
    gpucl_array part = *block;

    for (int axis = 0; axis < 3; axis++, number /= 3) {
        const int64_t cuts[] = {0, thickness, block->layout.shape[axis] - thickness,
                                block->layout.shape[axis]};

        part.offset += cuts[number % 3] * part.layout.strides[axis];
        part.layout.shape[axis] = cuts[number % 3 + 1] - cuts[number % 3];
    }
    return part;
}

/* Packs all the parts but the last, and gives how many elements they have. */
static size_t pack(const gpucl_array *block, const gpucl_array *packed, int64_t thickness, float *wanted)
{
    gpucl_array from[MOST_BOXES], to[MOST_BOXES];
    size_t count = 0;
    operation op;

    for (int i = 0; i < MOST_BOXES; i++) {
        const int64_t *shape = from[i].layout.shape;

        to[i] = from[i] = part_of(block, i, thickness);
        to[i].storage = packed->storage;
        to[i].offset = (int64_t)count;
        layout_make_row_major(&to[i].layout);
        for (int64_t z = 0; z < shape[0]; z++)
            for (int64_t y = 0; y < shape[1]; y++)
                for (int64_t x = 0; x < shape[2]; x++)
                    wanted[count++] = (float)(from[i].offset + (z * HEIGHT + y) * WIDTH + x);
    }
    OK(operation_begin_in_place(&op, "pack", packed));
    OK(operation_end(&op, operation_copy_boxes(&op, to, from, MOST_BOXES), NULL));
    return count;
}

Test(boxes, are_packed_together_as_gpu)
{
    static float numbers[CELLS], wanted[CELLS], got[CELLS];
    gpucl_context *gpu = open_target(ON_POCL_AS_GPU, 0);
    gpucl_array *block, *packed;

    for (int i = 0; i < CELLS; i++)
        numbers[i] = (float)i;
    OK(gpucl_array_upload(
        gpu, gpucl_host_array(GPUCL_FLOAT32, numbers, GPUCL_SHAPE(DEPTH, HEIGHT, WIDTH), NULL), &block));
    for (int64_t thickness = 1; thickness <= 4; thickness++) {
        OK(gpucl_array_upload(gpu, gpucl_host_array(GPUCL_FLOAT32, numbers, GPUCL_SHAPE(CELLS), NULL),
                              &packed));
        size_t count = pack(block, packed, thickness, wanted);

        OK(gpucl_array_read(packed, got, sizeof got));
        for (size_t i = 0; i < CELLS; i++)
            if (got[i] != (i < count ? wanted[i] : numbers[i]))
                cr_assert_fail("element %zu, with a thickness of %d", i, (int)thickness);
    }
    gpucl_context_destroy(gpu);
}
