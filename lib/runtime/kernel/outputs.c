/* A kernel's outputs. Those of its result are guessed, until a translation shows what it returns. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/kernel/settings.h"

static kernel_output *find_named(const gpucl_kernel *kernel, const char *key)
{
    for (size_t i = 0; i < kernel->named_count; i++)
        if (strcmp(kernel->named[i].key, key) == 0)
            return &kernel->named[i];
    return NULL;
}

/* Sets the message if there is no memory. */
static kernel_output *add_named(gpucl_kernel *kernel, const char *key)
{
    size_t count = kernel->named_count + 1;
    const char *copy = library_keep(&kernel->library, key);
    kernel_output *named = copy ? realloc(kernel->named, count * sizeof *named) : NULL;
    size_t *order = named ? realloc(kernel->order, count * sizeof *order) : NULL;

    kernel->named = named ? named : kernel->named;
    if (!order) {
        (void)FAIL_NO_MEMORY();
        return NULL;
    }
    kernel->order = order;
    named[kernel->named_count++] = (kernel_output){.key = copy};
    return &named[count - 1];
}

static void list_outputs(gpucl_kernel *kernel)
{
    kernel->output_count = kernel->result_count;
    for (size_t i = 0; i < kernel->named_count; i++)
        if (!is_result_output(&kernel->named[i]) && i != kernel->bins_map)
            kernel->order[kernel->output_count++] = i;
}

static gpucl_status fail_in_use(const gpucl_kernel *kernel, const kernel_output *output)
{
    return FAIL(GPUCL_ERROR_ARGUMENT, "the key '%s' is %s", output->key,
                output == kernel->named ? "reserved for the kernel's own result" : "in use");
}

gpucl_status kernel_adopt_result_keys(gpucl_kernel *kernel, const char *const *keys, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const kernel_output *output = find_named(kernel, keys[i]);

        if (output && !is_result_output(output))
            return FAIL(GPUCL_ERROR_ARGUMENT,
                        "the kernel returns a record with the key '%s', which a %s has too", keys[i],
                        output->function ? "sub-kernel" : "scatter");
        if (!output && !add_named(kernel, keys[i]))
            return GPUCL_ERROR_MEMORY;
    }
    for (size_t i = 0; i < count; i++)
        kernel->order[i] = (size_t)(find_named(kernel, keys[i]) - kernel->named);
    kernel->result_count = count;
    list_outputs(kernel);
    kernel_forget_variants(kernel);
    return GPUCL_OK;
}

static bool is_returned(const gpucl_kernel *kernel, const kernel_output *output)
{
    for (size_t i = 0; i < kernel->result_count; i++)
        if (kernel_output_at(kernel, i) == output)
            return true;
    return false;
}

static gpucl_status fail_unknown(const gpucl_kernel *kernel, const char *key)
{
    set_message("the kernel has no output '%s'; it has", key);
    for (size_t i = 0; i < kernel->output_count; i++)
        set_message("%s%s '%s'", gpucl_last_error(), i ? "," : "", kernel_output_at(kernel, i)->key);
    return GPUCL_ERROR_ARGUMENT;
}

gpucl_status kernel_check_output_settings(const gpucl_kernel *kernel)
{
    for (size_t i = 0; i < kernel->named_count && kernel->named_count > kernel->output_count; i++) {
        const kernel_output *output = &kernel->named[i];

        if (is_result_output(output) && (output->has_type || output->reduce) && !is_returned(kernel, output))
            return fail_unknown(kernel, output->key);
    }
    return GPUCL_OK;
}

/* The key's type or reduction may have been set already. */
static gpucl_status claim_key(gpucl_kernel *kernel, const char *key, kernel_output **out)
{
    *out = find_named(kernel, key);
    if (*out && (*out == kernel->named || !is_result_output(*out) || is_returned(kernel, *out)))
        return fail_in_use(kernel, *out);
    kernel_forget_variants(kernel);
    if (!*out)
        *out = add_named(kernel, key);
    return *out ? GPUCL_OK : GPUCL_ERROR_MEMORY;
}

static gpucl_status add_map(gpucl_kernel *kernel, const char *key, const char *function)
{
    char position[24];
    size_t map_count = 0;
    kernel_output *map;

    if (!function)
        return FAIL_NULL("the sub-kernel's name");
    for (size_t i = 0; i < kernel->named_count; i++)
        map_count += kernel->named[i].function != NULL;
    snprintf(position, sizeof position, "%zu", map_count);
    function = library_keep(&kernel->library, function);
    gpucl_status status = function ? claim_key(kernel, key ? key : position, &map) : FAIL_NO_MEMORY();
    if (status != GPUCL_OK)
        return status;
    map->function = function;
    list_outputs(kernel);
    return GPUCL_OK;
}

gpucl_status gpucl_kernel_add_map(gpucl_kernel *kernel, const char *key, const char *function)
{
    gpucl_status status = kernel_enter(kernel);

    return status == GPUCL_OK ? kernel_leave(kernel, add_map(kernel, key, function)) : status;
}

static gpucl_status add_scatter(gpucl_kernel *kernel, const char *key, const int64_t *extent, int rank)
{
    kernel_output *scatter = find_named(kernel, key);
    gpucl_status status = scatter && scatter->scatter_rank ? GPUCL_OK : claim_key(kernel, key, &scatter);

    if (status != GPUCL_OK)
        return status;
    CHANGE(kernel, scatter->scatter_rank, rank);
    for (int axis = 0; axis < rank; axis++)
        CHANGE(kernel, scatter->scatter_shape[axis], extent[rank - 1 - axis]);
    list_outputs(kernel);
    return GPUCL_OK;
}

gpucl_status gpucl_kernel_add_scatter(gpucl_kernel *kernel, const char *key, const int64_t *extent,
                                      size_t axis_count)
{
    if (!key)
        return FAIL_NULL("the scatter's key");
    gpucl_status status = check_extent(extent, axis_count);
    if (status != GPUCL_OK)
        return FAIL(status, "scatter '%s': %s", key, gpucl_last_error());
    status = kernel_enter(kernel);
    return status == GPUCL_OK ? kernel_leave(kernel, add_scatter(kernel, key, extent, (int)axis_count))
                              : status;
}

static bool library_mentions(const library *library, const char *word)
{
    for (size_t i = 0; i < library->source_count; i++)
        if (strstr(library->sources[i].text, word))
            return true;
    return false;
}

/* A NULL key is the result's. One that the sources mention may turn out to be a record's. */
static gpucl_status require_named(gpucl_kernel *kernel, const char *key, kernel_output **out)
{
    *out = key ? find_named(kernel, key) : kernel->named;
    if (!key || *out)
        return GPUCL_OK;
    if (!strstr(kernel->source.text, key) && !library_mentions(&kernel->library, key) &&
        !library_mentions(&kernel->context->library, key))
        return fail_unknown(kernel, key);
    *out = add_named(kernel, key);
    return *out ? GPUCL_OK : GPUCL_ERROR_MEMORY;
}

gpucl_status gpucl_kernel_set_type(gpucl_kernel *kernel, const char *key, gpucl_type type)
{
    kernel_output *output;
    gpucl_status status = enter_with_choice(kernel, (int)type, GPUCL_COMPLEX128, "element type");

    if (status != GPUCL_OK)
        return status;
    status = require_named(kernel, key, &output);
    if (status == GPUCL_OK) {
        CHANGE(kernel, output->has_type, true);
        CHANGE(kernel, output->type, type_element(type));
        CHANGE(kernel, output->is_complex, type_is_complex(type));
    }
    return kernel_leave(kernel, status);
}

gpucl_status gpucl_kernel_set_reduction(gpucl_kernel *kernel, const char *key, gpucl_reduction reduction)
{
    kernel_output *output;
    gpucl_status status = enter_with_choice(kernel, (int)reduction, GPUCL_REDUCE_ARGMAX, "reduction");

    if (status != GPUCL_OK)
        return status;
    status = require_named(kernel, key, &output);
    if (status == GPUCL_OK)
        CHANGE(kernel, output->reduce, (enum reduction)reduction);
    return kernel_leave(kernel, status);
}

static gpucl_status set_bins(gpucl_kernel *kernel, const char *key, int64_t count)
{
    const kernel_output *map = key ? find_named(kernel, key) : kernel->named;

    if (!map)
        return fail_unknown(kernel, key);
    if (key && !map->function)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the bins must be a sub-kernel, not %s",
                    map->scatter_rank ? "a scatter" : "the result");
    CHANGE(kernel, kernel->bins_map, (size_t)(map - kernel->named));
    CHANGE(kernel, kernel->settings.bin_count, key ? count : 0);
    kernel->settings.bins_function = map->function;
    list_outputs(kernel);
    return GPUCL_OK;
}

gpucl_status gpucl_kernel_set_bins(gpucl_kernel *kernel, const char *key, int64_t count)
{
    if (key && (count < 1 || count > MAX_CELLS))
        return FAIL(GPUCL_ERROR_ARGUMENT, "the number of bins must be from 1 to 2^53, not %" PRId64, count);
    gpucl_status status = kernel_enter(kernel);
    return status == GPUCL_OK ? kernel_leave(kernel, set_bins(kernel, key, count)) : status;
}

size_t gpucl_kernel_output_count(const gpucl_kernel *kernel)
{
    if (!kernel)
        return 0;
    context_lock(kernel->context);
    size_t count = kernel->output_count;
    context_unlock(kernel->context);
    return count;
}

static kernel_output output_or_blank(const gpucl_kernel *kernel, size_t index)
{
    kernel_output output = {0};

    if (!kernel)
        return output;
    context_lock(kernel->context);
    if (index < kernel->output_count)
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

bool gpucl_kernel_output_is_scatter(const gpucl_kernel *kernel, size_t index)
{
    return output_or_blank(kernel, index).scatter_rank > 0;
}
