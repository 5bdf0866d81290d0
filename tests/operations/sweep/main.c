/* Usage: operations_sweep ROLE small|large|huge [TYPE...]
 *
 * ROLE is fallback; native, for the best device; or a GPU for that device to pose as: gpu, nvidia, whose
 * groups may wait for each other, or tiny-gpu, whose groups are so small that small arrays take every path.
 * It needs no test framework, so that it can be carried to a GPU. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/testing.h"
#include "sweep.h"

const trial *current_trial;

void require(bool truth, const char *what)
{
    const trial *at = current_trial;

    if (truth)
        return;
    fprintf(stderr, "%s\n", what);
    if (at)
        fprintf(stderr, "for %s[%" PRId64 "][%" PRId64 "][%" PRId64 "], axis %d, placing %d\n",
                gpucl_type_name(at->type), at->shape[0], at->shape[1], at->shape[2], at->axis, at->placing);
    exit(1);
}

void require_ok(gpucl_status status)
{
    require(status == GPUCL_OK, gpucl_last_error());
}

typedef enum scale { SMALL, LARGE, HUGE_SCALE } scale;

/* The lengths lie at and beside the sizes of tiles, networks, pieces and chunks. */
static const struct {
    scale scale;
    int axis;
    int64_t shape[3];
} shapes[] = {{SMALL, 0, {0, 2, 3}},
              {SMALL, 1, {301, 0, 3}},
              {SMALL, 2, {1, 1, 1}},
              {SMALL, 2, {37, 1, 2}},
              {SMALL, 2, {3, 4, 7}},
              {SMALL, 2, {5, 1, 30}},
              {SMALL, 2, {1, 3, 33}},
              {SMALL, 1, {2, 61, 1}},
              {SMALL, 0, {263, 1, 1}},
              {SMALL, 0, {70, 1, 3}},
              {SMALL, 1, {2, 9, 35}},

              {LARGE, 2, {1500, 1, 5}},
              {LARGE, 2, {9, 1, 1000}},
              {LARGE, 2, {1, 2, 2048}},
              {LARGE, 2, {1, 3, 2049}},
              {LARGE, 0, {3840, 1, 1}},
              {LARGE, 0, {7936, 1, 1}},
              {LARGE, 0, {6145, 1, 1}},
              {LARGE, 1, {3, 12289, 1}},
              {LARGE, 0, {9001, 1, 2}},
              {LARGE, 0, {300, 1, 1031}},
              {LARGE, 1, {17, 270, 9}},
              {LARGE, 1, {2, 140001, 1}},
              {LARGE, 0, {150001, 1, 1}},

              {HUGE_SCALE, 0, {8400001, 1, 1}},
              {HUGE_SCALE, 0, {9, 301, 257}}};

static void pose(device_figures *device, const char *role)
{
    if (strcmp(role, "fallback") == 0 || strcmp(role, "native") == 0)
        return;
    require(strcmp(role, "gpu") == 0 || strcmp(role, "nvidia") == 0 || strcmp(role, "tiny-gpu") == 0,
            "the role is unknown");
    device->kind = DEVICE_GPU;
    device->compute_units = 2;
    device->matrix_units = strcmp(role, "nvidia") == 0 ? MATRIX_UNITS_EMULATED : MATRIX_UNITS_NONE;
    if (strcmp(role, "tiny-gpu") == 0)
        device->max_group_size = 4;
}

static void check_all(const trial *trial, unsigned turn)
{
    current_trial = trial;
    check_cumsum(trial);
    check_compress(trial);
    check_copy_and_fill(trial);
    if (!is_complex(trial->type)) {
        check_extremes(trial, turn % 2 ? FILL_ANY : FILL_SPECIAL);
        check_sorts(trial, FILL_SPECIAL);
        check_sorts(trial, turn % 2 ? FILL_ANY : FILL_CLOSE);
    }
    current_trial = NULL;
}

static void sweep(gpucl_context *context, gpucl_type type, scale largest)
{
    for (unsigned i = 0; i < sizeof shapes / sizeof *shapes && shapes[i].scale <= largest; i++) {
        trial trial = {context, type, .axis = shapes[i].axis, (placing)((i + (unsigned)type) % 3)};

        memcpy(trial.shape, shapes[i].shape, sizeof trial.shape);
        check_all(&trial, i);
    }
}

int main(int argc, char **argv)
{
    gpucl_context *context;
    gpucl_type type;

    require(argc >= 3, "usage: operations_sweep ROLE small|large|huge [TYPE...]");
    require_ok(gpucl_context_create(strcmp(argv[1], "fallback") == 0 ? GPUCL_MODE_FALLBACK : GPUCL_MODE_AUTO,
                                    &context));
    pose(testing_device_figures(context), argv[1]);

    scale largest = strcmp(argv[2], "huge") == 0 ? HUGE_SCALE : strcmp(argv[2], "large") == 0 ? LARGE : SMALL;
    for (int each = 0; argc == 3 && each <= GPUCL_COMPLEX128; each++)
        sweep(context, (gpucl_type)each, largest);
    for (int i = 3; i < argc; i++) {
        require_ok(gpucl_type_from_name(argv[i], &type));
        sweep(context, type, largest);
    }
    printf("%s: all agree\n", gpucl_device_name(gpucl_context_device(context)));
    gpucl_context_destroy(context);
    return 0;
}
