#include "runtime/kernel/settings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

_Static_assert((int)GPUCL_PRECISION_DOUBLE == (int)PRECISION_DOUBLE &&
                   (int)GPUCL_MATH_FAST == (int)MATH_FAST && (int)GPUCL_BOUNDS_MIRROR == (int)BOUNDS_MIRROR &&
                   (int)GPUCL_REDUCE_ARGMAX == (int)REDUCE_ARGMAX,
               "the API lists each setting's values in the translator's order");

gpucl_status enter_with_choice(gpucl_kernel *kernel, int choice, int last, const char *setting)
{
    if (choice < 0 || choice > last)
        return FAIL(GPUCL_ERROR_ARGUMENT, "%d is not a valid %s", choice, setting);
    return kernel_enter(kernel);
}

gpucl_status check_extent(const int64_t *extent, size_t axis_count)
{
    int64_t cells = 1;

    if (axis_count < 1 || axis_count > AXIS_COUNT)
        return FAIL(GPUCL_ERROR_ARGUMENT, "an output has 1 to 3 extents, not %zu", axis_count);
    if (!extent)
        return FAIL_NULL("the extent");
    for (size_t i = 0; i < axis_count; i++) {
        if (extent[i] < 0)
            return FAIL(GPUCL_ERROR_ARGUMENT, "the output's extent along %c is %" PRId64, "xyz"[i],
                        extent[i]);
        if (__builtin_mul_overflow(cells, extent[i] ? extent[i] : 1, &cells) || cells > MAX_CELLS)
            return FAIL(GPUCL_ERROR_ARGUMENT, "the output is too large: the limit is 2^53 cells");
    }
    return GPUCL_OK;
}

gpucl_status gpucl_kernel_set_output(gpucl_kernel *kernel, const int64_t *extent, size_t axis_count)
{
    gpucl_status status = check_extent(extent, axis_count);

    if (status == GPUCL_OK)
        status = kernel_enter(kernel);
    if (status != GPUCL_OK)
        return status;
    if (kernel->settings.axis_count != (int)axis_count ||
        memcmp(kernel->settings.extent, extent, axis_count * sizeof *extent) != 0)
        kernel_revise(kernel);
    kernel->settings.axis_count = (int)axis_count;
    for (size_t i = 0; i < AXIS_COUNT; i++)
        kernel->settings.extent[i] = i < axis_count ? extent[i] : 1;
    return kernel_leave(kernel, GPUCL_OK);
}

size_t gpucl_kernel_extent(const gpucl_kernel *kernel, int64_t extent[3])
{
    if (!kernel)
        return 0;
    context_lock(kernel->context);
    size_t axis_count = (size_t)kernel->settings.axis_count;
    for (size_t i = 0; extent && i < AXIS_COUNT; i++)
        extent[i] = i < axis_count ? kernel->settings.extent[i] : 1;
    context_unlock(kernel->context);
    return axis_count;
}

gpucl_status gpucl_kernel_set_precision(gpucl_kernel *kernel, gpucl_precision precision)
{
    gpucl_status status = enter_with_choice(kernel, (int)precision, GPUCL_PRECISION_DOUBLE, "precision");

    if (status != GPUCL_OK)
        return status;
    CHANGE(kernel, kernel->settings.precision, (enum precision)precision);
    return kernel_leave(kernel, GPUCL_OK);
}

gpucl_status gpucl_kernel_set_math(gpucl_kernel *kernel, gpucl_math math)
{
    gpucl_status status = enter_with_choice(kernel, (int)math, GPUCL_MATH_FAST, "math setting");

    if (status != GPUCL_OK)
        return status;
    CHANGE(kernel, kernel->settings.math, (math_setting)math);
    return kernel_leave(kernel, GPUCL_OK);
}

gpucl_status expand_bounds(const gpucl_bounds *modes, size_t mode_count, axis_bounds *out)
{
    if (mode_count < 1 || mode_count > MAX_RANK)
        return FAIL(GPUCL_ERROR_ARGUMENT, "a list of bounds has 1 to %d modes, not %zu", MAX_RANK,
                    mode_count);
    if (!modes)
        return FAIL_NULL("the list of bounds");
    for (size_t axis = 0; axis < MAX_RANK; axis++) {
        int mode = (int)modes[axis < mode_count ? axis : mode_count - 1];

        if (mode < 0 || mode > GPUCL_BOUNDS_MIRROR)
            return FAIL(GPUCL_ERROR_ARGUMENT, "%d is not a valid bounds setting", mode);
        out->modes[axis] = (bounds_setting)mode;
    }
    return GPUCL_OK;
}

static gpucl_status add_own_bounds(gpucl_kernel *kernel, named_bounds added)
{
    kernel_settings *settings = &kernel->settings;

    kernel_forget_variants(kernel);
    added.name = library_keep(&kernel->library, added.name);
    named_bounds *longer =
        added.name ? realloc(settings->own_bounds, (settings->own_bounds_count + 1) * sizeof *longer) : NULL;
    if (!longer)
        return FAIL_NO_MEMORY();
    longer[settings->own_bounds_count++] = added;
    settings->own_bounds = longer;
    return GPUCL_OK;
}

static gpucl_status change_bounds(gpucl_kernel *kernel, named_bounds wanted)
{
    axis_bounds *held = wanted.name ? NULL : &kernel->settings.bounds;

    for (size_t i = 0; i < kernel->settings.own_bounds_count && !held; i++) {
        named_bounds *own = &kernel->settings.own_bounds[i];

        if (strcmp(own->name, wanted.name) == 0) {
            CHANGE(kernel, own->is_optional, wanted.is_optional);
            held = &own->bounds;
        }
    }
    if (!held)
        return add_own_bounds(kernel, wanted);
    for (int axis = 0; axis < MAX_RANK; axis++)
        CHANGE(kernel, held->modes[axis], wanted.bounds.modes[axis]);
    return GPUCL_OK;
}

gpucl_status kernel_set_bounds(gpucl_kernel *kernel, named_bounds bounds)
{
    gpucl_status status = kernel_enter(kernel);

    return status == GPUCL_OK ? kernel_leave(kernel, change_bounds(kernel, bounds)) : status;
}

gpucl_status gpucl_kernel_set_bounds_of(gpucl_kernel *kernel, const char *name, const gpucl_bounds *modes,
                                        size_t mode_count)
{
    named_bounds bounds = {.name = name};
    gpucl_status status = expand_bounds(modes, mode_count, &bounds.bounds);

    return status == GPUCL_OK ? kernel_set_bounds(kernel, bounds) : status;
}

gpucl_status gpucl_kernel_set_bounds(gpucl_kernel *kernel, gpucl_bounds bounds)
{
    return gpucl_kernel_set_bounds_of(kernel, NULL, &bounds, 1);
}

gpucl_status gpucl_kernel_set_nan_trap(gpucl_kernel *kernel, bool traps)
{
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    CHANGE(kernel, kernel->settings.traps_nan, traps);
    return kernel_leave(kernel, GPUCL_OK);
}

gpucl_status gpucl_kernel_set_log(gpucl_kernel *kernel, gpucl_log_callback *callback, void *user_data)
{
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    if (!callback != !kernel->log.callback)
        kernel_forget_variants(kernel);
    kernel->log = (log_sink){.callback = callback, .user_data = user_data};
    return kernel_leave(kernel, GPUCL_OK);
}

gpucl_status gpucl_kernel_set_graphical(gpucl_kernel *kernel, bool graphical)
{
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    CHANGE(kernel, kernel->settings.graphical, graphical);
    return kernel_leave(kernel, GPUCL_OK);
}

gpucl_status gpucl_kernel_set_max_iterations(gpucl_kernel *kernel, int64_t iterations)
{
    if (iterations < -1)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the maximum number of iterations is %" PRId64, iterations);
    gpucl_status status = kernel_enter(kernel);
    if (status != GPUCL_OK)
        return status;
    CHANGE(kernel, kernel->settings.has_max_iterations, iterations >= 0);
    CHANGE(kernel, kernel->settings.max_iterations, iterations >= 0 ? iterations : 0);
    return kernel_leave(kernel, GPUCL_OK);
}

gpucl_status gpucl_kernel_set_seed(gpucl_kernel *kernel, uint64_t seed)
{
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    kernel->seed = seed;
    kernel->runs_before_seed += kernel->next_run;
    kernel->next_run = 0;
    return kernel_leave(kernel, GPUCL_OK);
}

gpucl_status gpucl_kernel_set_tuning(gpucl_kernel *kernel, bool tune)
{
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    CHANGE(kernel, kernel->is_tuning, tune);
    return kernel_leave(kernel, GPUCL_OK);
}

gpucl_status gpucl_kernel_set_ir_listing(gpucl_kernel *kernel, bool keep)
{
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    CHANGE(kernel, kernel->settings.print_ir, keep);
    return kernel_leave(kernel, GPUCL_OK);
}

gpucl_status gpucl_kernel_set_progress(gpucl_kernel *kernel, gpucl_progress_callback *callback,
                                       void *user_data)
{
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    kernel->progress = callback;
    kernel->progress_data = user_data;
    return kernel_leave(kernel, GPUCL_OK);
}
