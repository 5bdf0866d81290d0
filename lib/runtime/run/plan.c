#include "runtime/run/plan.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/run/tune.h"

gpucl_status gpucl_kernel_build(gpucl_kernel *kernel, const gpucl_value *arguments, size_t argument_count)
{
    call call;
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    status = select_variant(kernel, &(call_request){NULL, arguments, argument_count, false, NULL, NULL},
                            ANY_OUTPUT_COUNT, &call);
    if (status == GPUCL_OK)
        status = tune_variant(&call, TUNE_BUILD);
    return kernel_leave(kernel, status == GPUCL_OK ? load_or_give_way(&call) : status);
}

gpucl_status gpucl_kernel_plan(gpucl_kernel *kernel, const gpucl_box *box, const gpucl_value *arguments,
                               size_t argument_count, gpucl_plan **plan)
{
    call call;

    if (!plan)
        return FAIL_NULL("the place for the plan");
    *plan = NULL;
    gpucl_status status = kernel_enter(kernel);
    if (status != GPUCL_OK)
        return status;
    status = select_variant(kernel, &(call_request){box, arguments, argument_count, false, NULL, NULL},
                            ANY_OUTPUT_COUNT, &call);
    if (status == GPUCL_OK)
        status = tune_variant(&call, TUNE_NOTHING);
    if (status != GPUCL_OK)
        return kernel_leave(kernel, status);

    gpucl_plan *made = malloc(sizeof *made);
    if (!made)
        return kernel_leave(kernel, FAIL_NO_MEMORY());
    *made =
        (gpucl_plan){.context = kernel->context, .variant = call.variant, .argument_count = argument_count};
    call.variant->references++;
    chain_append(&kernel->context->plans, &made->link);
    *plan = made;
    return kernel_leave(kernel, GPUCL_OK);
}

static void handle_destroy(gpucl_plan *plan)
{
    chain_remove(&plan->link);
    variant_release(plan->context->backend, plan->variant);
    free(plan);
}

void plans_destroy(gpucl_context *context)
{
    CHAIN_EACH (node, &context->plans)
        handle_destroy(CHAIN_ITEM(node, gpucl_plan));
}

void gpucl_plan_release(gpucl_plan *plan)
{
    if (!plan || context_is_orphan(plan->context))
        return;

    gpucl_context *context = plan->context;
    context_lock(context);
    handle_destroy(plan);
    context_unlock(context);
}

const char *gpucl_plan_source(const gpucl_plan *plan)
{
    return plan ? plan->variant->plan->source : NULL;
}

const char *gpucl_plan_schedule(const gpucl_plan *plan)
{
    return plan ? plan->variant->plan->schedule : NULL;
}

const char *gpucl_plan_ir_listing(const gpucl_plan *plan)
{
    return plan ? plan->variant->plan->ir_text : NULL;
}

gpucl_status gpucl_plan_output(const gpucl_plan *plan, size_t index, gpucl_type *type,
                               int64_t shape[GPUCL_MAX_RANK], size_t *rank)
{
    if (!plan)
        return FAIL_NULL("the plan");
    if (index >= plan->variant->output_count)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the kernel has no output %zu", index);

    const array_layout *layout = &plan->variant->plan->outputs[index].layout;
    if (type)
        *type = layout_type(layout);
    if (shape)
        memcpy(shape, layout->shape, (size_t)layout_user_rank(layout) * sizeof *shape);
    if (rank)
        *rank = (size_t)layout_user_rank(layout);
    return GPUCL_OK;
}

gpucl_status gpucl_plan_rows(const gpucl_plan *plan, size_t index, int64_t *first_row, int64_t *row_count)
{
    if (!plan || !first_row || !row_count)
        return FAIL_NULL(plan ? "the place for the rows" : "the plan");
    if (index >= plan->argument_count || plan->variant->inputs[index].kind != INPUT_ARRAY)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the argument at index %zu is not an array", index);
    *first_row = plan->variant->plan->inputs[index].read[0].first;
    *row_count = plan->variant->plan->inputs[index].read[0].count;
    return GPUCL_OK;
}
