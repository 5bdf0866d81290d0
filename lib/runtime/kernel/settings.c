/* A kernel's settings and outputs. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/kernel/kernel.h"

_Static_assert((int)GPUCL_PRECISION_DOUBLE == (int)PRECISION_DOUBLE &&
                   (int)GPUCL_MATH_FAST == (int)MATH_FAST && (int)GPUCL_BOUNDS_WRAP == (int)BOUNDS_WRAP &&
                   (int)GPUCL_REDUCE_MAX == (int)REDUCE_MAX,
               "the API lists each setting's values in the translator's order");

/* Cells are counted in whole numbers, which are exact up to this. */
#define MAX_CELLS ((int64_t)1 << 53)

/* Setting what is set already costs no translation. */
#define CHANGE(kernel, setting, value)                                                                       \
    ((setting) != (value) ? ((setting) = (value), kernel_forget_variants(kernel)) : (void)0)

static gpucl_status enter_with_choice(gpucl_kernel *kernel, int choice, int last, const char *setting)
{
    if (choice < 0 || choice > last)
        return FAIL(GPUCL_ERROR_ARGUMENT, "%d is not a valid %s", choice, setting);
    return kernel_enter(kernel);
}

static gpucl_status check_extent(const int64_t *extent, size_t axis_count)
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

gpucl_status gpucl_kernel_set_bounds(gpucl_kernel *kernel, gpucl_bounds bounds)
{
    gpucl_status status = enter_with_choice(kernel, (int)bounds, GPUCL_BOUNDS_WRAP, "bounds setting");

    if (status != GPUCL_OK)
        return status;
    CHANGE(kernel, kernel->settings.bounds, (bounds_setting)bounds);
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

static kernel_output *find_map(const gpucl_kernel *kernel, const char *key)
{
    for (size_t i = 0; i < kernel->map_count; i++)
        if (strcmp(kernel->maps[i].key, key) == 0)
            return &kernel->maps[i];
    return NULL;
}

static gpucl_status add_map(gpucl_kernel *kernel, const char *key, const char *function)
{
    char position[24];

    if (!function)
        return FAIL_NULL("the sub-kernel's name");
    snprintf(position, sizeof position, "%zu", kernel->map_count - 1);
    if (!key)
        key = position;
    if (find_map(kernel, key))
        return FAIL(GPUCL_ERROR_ARGUMENT, "the key '%s' is %s", key,
                    find_map(kernel, key) == kernel->maps ? "reserved for the kernel's own result"
                                                          : "in use");

    kernel_output map = {.key = library_keep(&kernel->library, key),
                         .function = library_keep(&kernel->library, function)};
    kernel_output *maps =
        map.key && map.function ? realloc(kernel->maps, (kernel->map_count + 1) * sizeof *maps) : NULL;
    if (!maps)
        return FAIL_NO_MEMORY();
    maps[kernel->map_count++] = map;
    kernel->maps = maps;
    kernel_forget_variants(kernel);
    return GPUCL_OK;
}

gpucl_status gpucl_kernel_add_map(gpucl_kernel *kernel, const char *key, const char *function)
{
    gpucl_status status = kernel_enter(kernel);

    return status == GPUCL_OK ? kernel_leave(kernel, add_map(kernel, key, function)) : status;
}

/* Sets the message if there is none. A NULL key is the result's. */
static kernel_output *require_map(const gpucl_kernel *kernel, const char *key)
{
    kernel_output *map = find_map(kernel, key ? key : "result");

    if (map)
        return map;
    set_message("the kernel has no output '%s'; it has 'result'", key);
    for (size_t i = 1; i < kernel->map_count; i++)
        set_message("%s, '%s'", gpucl_last_error(), kernel->maps[i].key);
    return NULL;
}

gpucl_status gpucl_kernel_set_type(gpucl_kernel *kernel, const char *key, gpucl_type type)
{
    gpucl_status status = enter_with_choice(kernel, (int)type, GPUCL_INT64, "element type");

    if (status != GPUCL_OK)
        return status;
    kernel_output *map = require_map(kernel, key);
    if (!map)
        return kernel_leave(kernel, GPUCL_ERROR_ARGUMENT);
    CHANGE(kernel, map->has_type, true);
    CHANGE(kernel, map->type, (element_type)type);
    return kernel_leave(kernel, GPUCL_OK);
}

gpucl_status gpucl_kernel_set_reduction(gpucl_kernel *kernel, const char *key, gpucl_reduction reduction)
{
    gpucl_status status = enter_with_choice(kernel, (int)reduction, GPUCL_REDUCE_MAX, "reduction");

    if (status != GPUCL_OK)
        return status;
    kernel_output *map = require_map(kernel, key);
    if (!map)
        return kernel_leave(kernel, GPUCL_ERROR_ARGUMENT);
    CHANGE(kernel, map->reduce, (enum reduction)reduction);
    return kernel_leave(kernel, GPUCL_OK);
}

gpucl_status gpucl_kernel_set_bins(gpucl_kernel *kernel, const char *key, int64_t count)
{
    if (key && (count < 1 || count > MAX_CELLS))
        return FAIL(GPUCL_ERROR_ARGUMENT, "the number of bins must be from 1 to 2^53, not %" PRId64, count);
    gpucl_status status = kernel_enter(kernel);
    if (status != GPUCL_OK)
        return status;

    const kernel_output *map = require_map(kernel, key);
    if (!map)
        return kernel_leave(kernel, GPUCL_ERROR_ARGUMENT);
    if (key && map == kernel->maps)
        return kernel_leave(kernel,
                            FAIL(GPUCL_ERROR_ARGUMENT, "the bins must be a sub-kernel, not the result"));
    CHANGE(kernel, kernel->bins_map, (size_t)(map - kernel->maps));
    CHANGE(kernel, kernel->settings.bin_count, key ? count : 0);
    kernel->settings.bins_function = map->function;
    return kernel_leave(kernel, GPUCL_OK);
}

size_t gpucl_kernel_output_count(const gpucl_kernel *kernel)
{
    if (!kernel)
        return 0;
    context_lock(kernel->context);
    size_t count = kernel_output_count(kernel);
    context_unlock(kernel->context);
    return count;
}

static kernel_output output_or_blank(const gpucl_kernel *kernel, size_t index)
{
    kernel_output output = {0};

    if (!kernel)
        return output;
    context_lock(kernel->context);
    if (index < kernel_output_count(kernel))
        output = *kernel_output_at(kernel, index);
    context_unlock(kernel->context);
    return output;
}

const char *gpucl_kernel_output_key(const gpucl_kernel *kernel, size_t index)
{
    return output_or_blank(kernel, index).key;
}

gpucl_reduction gpucl_kernel_output_reduction(const gpucl_kernel *kernel, size_t index)
{
    return (gpucl_reduction)output_or_blank(kernel, index).reduce;
}
