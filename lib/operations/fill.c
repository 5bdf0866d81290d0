/* Where runs are fused, a fill is a kernel's run, so that it may never reach memory. Elsewhere it is a copy
 * of one element, which needs no translation and takes any value and any strides. */
#include "operations/fill.h"

#include <gpucl/operations.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "operations/copy.h"
#include "operations/keys.h"
#include "runtime/array/value.h"

typedef struct fill_value {
    union {
        float single;
        double real;
        uint16_t half;
        uint64_t bits[2];
    } element;
    bool has_number;
    gpucl_value number; /* from which a kernel stores just that element */
} fill_value;

/* As JavaScript's typed arrays do. */
static uint64_t wrap_to_bits(double number)
{
    double size = isfinite(number) ? fmod(fabs(number), 0x1p64) : 0;

    return number < 0 ? -(uint64_t)size : (uint64_t)size;
}

static void convert_number(element_type element, double number, fill_value *out)
{
    out->has_number = true;
    if (element == ELEMENT_F64) {
        out->number = gpucl_number(out->element.real = number);
    } else if (element == ELEMENT_F32) {
        out->number = gpucl_number(out->element.single = (float)number);
    } else if (element == ELEMENT_F16) {
        out->number = gpucl_number(half_to_float(out->element.half = half_from_double(number)));
    } else {
        uint64_t bits = element == ELEMENT_BOOL ? number != 0 && !isnan(number) : wrap_to_bits(number);

        store_bits(&out->element, 0, element_size(element), bits);
        out->number = gpucl_whole((int64_t)bits);
        out->has_number = fabs(out->number.number) < 0x1p53;
    }
}

static gpucl_status convert_value(const array_layout *layout, const gpucl_value *value, fill_value *out)
{
    gpucl_type type = layout_type(layout);
    array_layout given;

    *out = (fill_value){0};
    if (value->kind == GPUCL_VALUE_NUMBER || value->kind == GPUCL_VALUE_WHOLE ||
        value->kind == GPUCL_VALUE_BOOLEAN) {
        convert_number(layout->element, value->number, out);
        return GPUCL_OK;
    }
    gpucl_status status =
        value->kind == GPUCL_VALUE_HOST_ARRAY ? host_array_layout(value, true, &given) : GPUCL_OK;
    if (status != GPUCL_OK)
        return status;
    if (value->kind != GPUCL_VALUE_HOST_ARRAY || layout_type(&given) != type ||
        layout_bytes(&given) != gpucl_type_size(type))
        return FAIL(GPUCL_ERROR_ARGUMENT,
                    "the value to fill with must be a number, a boolean or a host array of one %s",
                    gpucl_type_name(type));
    memcpy(&out->element, value->data, gpucl_type_size(type));
    return GPUCL_OK;
}

static bool suits_kernel(const gpucl_context *context, const array_layout *layout, const fill_value *value,
                         fusing least)
{
    return context->fusing >= least && value->has_number && !layout->is_complex && layout->rank >= 1 &&
           layout->rank <= AXIS_COUNT && layout_bytes(layout) > 0 &&
           (layout->element != ELEMENT_F64 || context->target->has_fp64);
}

/* A kernel for each type, since changing that would queue its held runs. */
typedef struct fill_kernels {
    dependent dependent;
    os_mutex
        lock; /* is held from setting a kernel's extent to running it, and is taken before the context's */
    gpucl_kernel *alone[ELEMENT_U64 + 1];
    gpucl_kernel *together[ELEMENT_U64 + 1]; /* these must have made the same runs on every rank */
    uint64_t epoch;                          /* the cluster's, in which they have */
} fill_kernels;

/* The context destroys the kernels. */
static void destroy_kernels(dependent *self)
{
    chain_remove(&self->link);
    mutex_destroy(&((fill_kernels *)self)->lock);
    free(self);
}

static fill_kernels *require_kernels(gpucl_context *context)
{
    CHAIN_EACH (node, &context->dependents)
        if (CHAIN_ITEM(node, dependent)->destroy == destroy_kernels)
            return (fill_kernels *)CHAIN_ITEM(node, dependent);

    fill_kernels *made = calloc(1, sizeof *made);
    if (made) {
        made->dependent.destroy = destroy_kernels;
        mutex_init(&made->lock);
        chain_append(&context->dependents, &made->dependent.link);
    }
    return made;
}

static gpucl_status ready_kernel(gpucl_context *context, const array_layout *layout, gpucl_kernel **kernel)
{
    int64_t extent[AXIS_COUNT];
    gpucl_status status = GPUCL_OK;

    if (!*kernel) {
        status = gpucl_kernel_create(context, "function (value) { return value; }", "fill", 1, kernel);
        if (status == GPUCL_OK)
            status = gpucl_kernel_set_type(*kernel, NULL, layout_type(layout));
        if (status != GPUCL_OK) {
            gpucl_kernel_release(*kernel);
            *kernel = NULL;
            return status;
        }
    }
    for (int axis = 0; axis < layout->rank; axis++)
        extent[axis] = layout->shape[layout->rank - 1 - axis];
    return gpucl_kernel_set_output(*kernel, extent, (size_t)layout->rank);
}

/* With a step it makes `*array`, and else it fills it. The caller has entered the context, and this leaves
 * it. */
static gpucl_status leave_and_run_kernel(gpucl_context *context, const array_layout *layout,
                                         const gpucl_value *number, const pipeline_step *step,
                                         gpucl_array **array)
{
    fill_kernels *kernels = require_kernels(context);
    bool is_collective = step && step->is_collective;
    uint64_t epoch = is_collective ? context->collective->epoch : 0;

    context_unlock(context);
    if (!kernels)
        return FAIL_NO_MEMORY();
    mutex_lock(&kernels->lock);
    if (is_collective && kernels->epoch != epoch) {
        for (size_t i = 0; i <= ELEMENT_U64; i++) {
            gpucl_kernel_release(kernels->together[i]);
            kernels->together[i] = NULL;
        }
        kernels->epoch = epoch;
    }

    gpucl_kernel **kernel = &(is_collective ? kernels->together : kernels->alone)[layout->element];
    gpucl_status status = ready_kernel(context, layout, kernel);
    if (status == GPUCL_OK)
        status =
            step ? kernel_run_step(
                       *kernel, &(call_request){.arguments = number, .argument_count = 1, .needs_data = true},
                       step, &array)
                 : gpucl_kernel_enqueue(*kernel, number, 1, array, 1);
    mutex_unlock(&kernels->lock);
    return status;
}

static gpucl_status repeat_element(gpucl_array *array, const fill_value *value)
{
    operation op;
    gpucl_status status = operation_begin_in_place(&op, "fill", array);

    if (status != GPUCL_OK)
        return status;
    status = operation_overwrite(&op, array);
    if (status == GPUCL_OK)
        status = operation_overwritten(&op, array, operation_repeat(&op, array, &value->element));
    return operation_end(&op, status, NULL);
}

gpucl_status gpucl_array_fill(gpucl_array *array, gpucl_value value)
{
    gpucl_status status = array ? context_enter(array->context) : FAIL_NULL("the array");
    fill_value converted;

    if (status != GPUCL_OK)
        return status;
    status = convert_value(&array->layout, &value, &converted);
    if (status == GPUCL_OK && !array->may_repeat &&
        suits_kernel(array->context, &array->layout, &converted, FUSING_ALL))
        return leave_and_run_kernel(array->context, &array->layout, &converted.number, NULL, &array);
    context_unlock(array->context);
    return status == GPUCL_OK ? repeat_element(array, &converted) : status;
}

bool full_is_step(gpucl_context *context, gpucl_type type, const int64_t *shape, size_t rank,
                  gpucl_value value)
{
    array_layout layout;
    fill_value converted;

    context_lock(context);
    bool is_step = layout_from_caller(type, shape, rank, NULL, &layout) == GPUCL_OK &&
                   convert_value(&layout, &value, &converted) == GPUCL_OK &&
                   suits_kernel(context, &layout, &converted, FUSING_PIPELINES);
    context_unlock(context);
    return is_step;
}

gpucl_status full_as_step(gpucl_context *context, gpucl_type type, const int64_t *shape, size_t rank,
                          gpucl_value value, const pipeline_step *step, gpucl_array **array)
{
    array_layout layout;
    fill_value converted;

    if (!array)
        return FAIL_NULL("the place for the array");
    *array = NULL;
    gpucl_status status = context_enter(context);
    if (status != GPUCL_OK)
        return status;
    status = layout_from_caller(type, shape, rank, NULL, &layout);
    if (status == GPUCL_OK)
        status = convert_value(&layout, &value, &converted);
    if (status == GPUCL_OK && step && suits_kernel(context, &layout, &converted, FUSING_PIPELINES))
        return leave_and_run_kernel(context, &layout, &converted.number, step, array);
    if (status == GPUCL_OK)
        status = array_promise(context, &layout, array);
    if (status == GPUCL_OK)
        array_publish(*array);
    context_unlock(context);

    if (status == GPUCL_OK)
        status = gpucl_array_fill(*array, value);
    if (status != GPUCL_OK) {
        gpucl_array_release(*array);
        *array = NULL;
    }
    return status;
}

gpucl_status gpucl_array_full(gpucl_context *context, gpucl_type type, const int64_t *shape, size_t rank,
                              gpucl_value value, gpucl_array **array)
{
    return full_as_step(context, type, shape, rank, value, NULL, array);
}
