/* The making and ending of kernels, and what they can call and read. */
#include "runtime/kernel/kernel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/array/value.h"
#include "runtime/kernel/input.h"
#include "runtime/statistics/accounts.h"

static gpucl_status kernel_init(gpucl_kernel *kernel, source_text source, int line)
{
    char name[512];
    gpucl_status status = library_keep_source(&kernel->library, source, &kernel->source);

    if (status != GPUCL_OK)
        return status;
    snprintf(name, sizeof name, "%s:%d", kernel->source.name, line > 0 ? line : 1);
    kernel->name = library_keep(&kernel->library, name);
    kernel->named = malloc(sizeof *kernel->named);
    kernel->order = calloc(1, sizeof *kernel->order);
    if (!kernel->name || !kernel->named || !kernel->order)
        return FAIL_NO_MEMORY();
    kernel->named[0] = (kernel_output){.key = "result"};
    kernel->named_count = kernel->output_count = kernel->result_count = 1;
    return GPUCL_OK;
}

gpucl_status gpucl_kernel_create(gpucl_context *context, const char *text, const char *name, int first_line,
                                 gpucl_kernel **kernel)
{
    return kernel_create(context, (source_text){name, text, first_line, false}, first_line, kernel);
}

gpucl_status kernel_create(gpucl_context *context, source_text source, int line, gpucl_kernel **kernel)
{
    if (!kernel)
        return FAIL_NULL("the place for the kernel");
    *kernel = NULL;
    gpucl_status status = context_enter(context);
    if (status != GPUCL_OK)
        return status;

    gpucl_kernel *made = calloc(1, sizeof *made);
    if (!made)
        return context_leave(context, FAIL_NO_MEMORY());
    made->context = context;
    made->forced_candidate = context->forced_candidate;
    kernel_revise(made);
    made->generation = made->revision;
    chain_init(&made->variants);
    chain_init(&made->digests);
    chain_append(&context->kernels, &made->link);
    status = kernel_init(made, source, line);
    if (status == GPUCL_OK)
        *kernel = made;
    else
        kernel_destroy(made);
    return context_leave(context, status);
}

void kernel_revise(gpucl_kernel *kernel)
{
    kernel->revision = ++kernel->context->last_revision;
}

uint64_t gpucl_kernel_revision(const gpucl_kernel *kernel)
{
    if (!kernel)
        return 0;
    context_lock(kernel->context);
    uint64_t revision = kernel->revision;
    context_unlock(kernel->context);
    return revision;
}

/* Their requests point into the kernel's lists. */
static void queue_held_runs(gpucl_kernel *kernel)
{
    if (kernel->held_runs)
        context_flush(kernel->context);
}

void kernel_forget_variants(gpucl_kernel *kernel)
{
    queue_held_runs(kernel);
    kernel_revise(kernel);
    kernel->generation = kernel->revision;
    CHAIN_EACH (node, &kernel->variants)
        variant_drop(kernel->context->backend, CHAIN_ITEM(node, variant));
    CHAIN_EACH (node, &kernel->digests)
        variant_drop(kernel->context->backend, CHAIN_ITEM(node, variant));
    library_destroy(&kernel->visible);
}

void kernel_destroy(gpucl_kernel *kernel)
{
    gpucl_context *context = kernel->context;

    kernel_forget_variants(kernel);
    context->backend->ops->collect(context->backend);

    double *account = open_account(context, gpucl_kernel_name(kernel));
    for (size_t i = 0; i < STATISTIC_COUNT; i++)
        account[i] += kernel->statistics[i];
    for (size_t i = 0; i < kernel->constant_count; i++)
        array_destroy(kernel->constants[i].array);
    free(kernel->miss_counts);
    library_destroy(&kernel->library);
    chain_remove(&kernel->link);
    free(kernel->constants);
    free(kernel->settings.aliases);
    free(kernel->settings.own_bounds);
    free(kernel->named);
    free(kernel->order);
    free(kernel);
}

void gpucl_kernel_release(gpucl_kernel *kernel)
{
    if (!kernel || context_is_orphan(kernel->context))
        return;

    gpucl_context *context = kernel->context;
    context_lock(context);
    kernel_destroy(kernel);
    context_unlock(context);
}

gpucl_status kernel_enter(const gpucl_kernel *kernel)
{
    return kernel ? context_enter(kernel->context) : FAIL_NULL("the kernel");
}

gpucl_status kernel_leave(const gpucl_kernel *kernel, gpucl_status status)
{
    return context_leave(kernel->context, status);
}

const char *gpucl_kernel_name(const gpucl_kernel *kernel)
{
    return kernel && kernel->name ? kernel->name : "";
}

gpucl_context *gpucl_kernel_context(const gpucl_kernel *kernel)
{
    return kernel ? kernel->context : NULL;
}

static gpucl_status leave_changed(gpucl_kernel *kernel, gpucl_status status)
{
    if (status == GPUCL_OK)
        kernel_forget_variants(kernel);
    return kernel_leave(kernel, status);
}

gpucl_status gpucl_kernel_set_entry(gpucl_kernel *kernel, const char *function)
{
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    const char *copy = function ? library_keep(&kernel->library, function) : NULL;
    if (function && !copy)
        return kernel_leave(kernel, FAIL_NO_MEMORY());
    kernel->settings.entry = copy;
    return leave_changed(kernel, GPUCL_OK);
}

gpucl_status gpucl_kernel_add_helpers(gpucl_kernel *kernel, const char *text, const char *name,
                                      int first_line)
{
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    return leave_changed(kernel,
                         library_add_helpers(&kernel->library, (source_text){name, text, first_line, false}));
}

gpucl_status gpucl_kernel_add_native(gpucl_kernel *kernel, const char *function, const char *source,
                                     gpucl_type result, const gpucl_type *parameters, size_t parameter_count)
{
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    status = library_add_native(&kernel->library, function, source, result, parameters, parameter_count);
    return leave_changed(kernel, status);
}

static gpucl_status add_alias(gpucl_kernel *kernel, const char *alias, const char *function)
{
    size_t count = kernel->settings.alias_count;

    if (!alias || !function)
        return FAIL_NULL(alias ? "the function's name" : "the alias");
    for (size_t i = 0; i < count; i++)
        if (strcmp(kernel->settings.aliases[i].name, alias) == 0)
            return FAIL(GPUCL_ERROR_ARGUMENT, "'%s' is an alias of '%s' already", alias,
                        kernel->settings.aliases[i].function);

    queue_held_runs(kernel);
    function_alias copy = {library_keep(&kernel->library, alias), library_keep(&kernel->library, function)};
    function_alias *aliases =
        copy.name && copy.function ? realloc(kernel->settings.aliases, (count + 1) * sizeof *aliases) : NULL;
    if (!aliases)
        return FAIL_NO_MEMORY();
    aliases[kernel->settings.alias_count++] = copy;
    kernel->settings.aliases = aliases;
    return GPUCL_OK;
}

gpucl_status gpucl_kernel_add_alias(gpucl_kernel *kernel, const char *alias, const char *function)
{
    gpucl_status status = kernel_enter(kernel);

    return status == GPUCL_OK ? leave_changed(kernel, add_alias(kernel, alias, function)) : status;
}

/* Makes `constant` hold the value, through an array of its own if it is an array. */
static gpucl_status hold_value(gpucl_context *context, gpucl_value value, kernel_constant *constant)
{
    kernel_input checked;
    gpucl_status status = describe_value(context, &value, true, &checked);

    if (status == GPUCL_OK && value.kind == GPUCL_VALUE_HOST_ARRAY) {
        status = array_from_host(context, &value, &constant->array);
    } else if (status == GPUCL_OK && value.kind == GPUCL_VALUE_ARRAY) {
        const gpucl_array *array = value.data;
        status = array_share(array, 0, &array->layout, &constant->array);
    }
    constant->value = value;
    if (constant->array) {
        constant->value.kind = GPUCL_VALUE_ARRAY;
        constant->value.data = constant->array;
    }
    return status;
}

static gpucl_status add_constant(gpucl_kernel *kernel, const char *name, kernel_constant constant)
{
    constant.name = library_keep(&kernel->library, name);
    kernel_constant *constants =
        constant.name ? realloc(kernel->constants, (kernel->constant_count + 1) * sizeof *constants) : NULL;

    if (!constants) {
        array_destroy(constant.array);
        return FAIL_NO_MEMORY();
    }
    constants[kernel->constant_count++] = constant;
    kernel->constants = constants;
    kernel_forget_variants(kernel);
    return GPUCL_OK;
}

static gpucl_status set_constant(gpucl_kernel *kernel, const char *name, gpucl_value value)
{
    kernel_constant constant = {0};

    if (!name)
        return FAIL_NULL("the constant's name");
    gpucl_status status = hold_value(kernel->context, value, &constant);
    if (status != GPUCL_OK)
        return FAIL(status, "constant '%s': %s", name, gpucl_last_error());

    for (size_t i = 0; i < kernel->constant_count; i++) {
        kernel_constant *old = &kernel->constants[i];

        if (strcmp(old->name, name) != 0)
            continue;
        constant.name = old->name;
        constant.has_changed = old->has_changed || !is_same_number(old->value.number, value.number);
        if (value.kind != old->value.kind || constant.array ||
            !is_same_number(old->value.number, value.number))
            kernel_revise(kernel);
        array_destroy(old->array);
        *old = constant;
        return GPUCL_OK;
    }
    return add_constant(kernel, name, constant);
}

gpucl_status gpucl_kernel_set_constant(gpucl_kernel *kernel, const char *name, gpucl_value value)
{
    gpucl_status status = kernel_enter(kernel);

    return status == GPUCL_OK ? kernel_leave(kernel, set_constant(kernel, name, value)) : status;
}

size_t gpucl_context_kernel_count(gpucl_context *context)
{
    size_t count = 0;

    if (!context)
        return 0;
    context_lock(context);
    CHAIN_EACH (node, &context->kernels)
        count++;
    context_unlock(context);
    return count;
}

gpucl_kernel *gpucl_context_kernel_at(gpucl_context *context, size_t index)
{
    gpucl_kernel *found = NULL;
    size_t position = 0;

    if (!context)
        return NULL;
    context_lock(context);
    CHAIN_EACH (node, &context->kernels)
        if (position++ == index)
            found = CHAIN_ITEM(node, gpucl_kernel);
    context_unlock(context);
    return found;
}

static gpucl_status leave_with_new_library(gpucl_context *context, gpucl_status status)
{
    if (status == GPUCL_OK)
        CHAIN_EACH (node, &context->kernels)
            kernel_forget_variants(CHAIN_ITEM(node, gpucl_kernel));
    return context_leave(context, status);
}

gpucl_status gpucl_context_add_helpers(gpucl_context *context, const char *text, const char *name,
                                       int first_line)
{
    gpucl_status status = context_enter(context);

    if (status != GPUCL_OK)
        return status;
    status = library_add_helpers(&context->library, (source_text){name, text, first_line, false});
    return leave_with_new_library(context, status);
}

gpucl_status gpucl_context_add_native(gpucl_context *context, const char *function, const char *source,
                                      gpucl_type result, const gpucl_type *parameters, size_t parameter_count)
{
    gpucl_status status = context_enter(context);

    if (status != GPUCL_OK)
        return status;
    status = library_add_native(&context->library, function, source, result, parameters, parameter_count);
    return leave_with_new_library(context, status);
}
