/* Translating and building ahead of a run, and what a caller may learn from that. */
#include <stdlib.h>
#include <string.h>

#include "runtime/run/tune.h"
#include "runtime/testing.h"

struct gpucl_plan {
    chain link;
    gpucl_context *context;
    variant *variant;
    size_t argument_count;
};

static gpucl_status find_ahead(gpucl_kernel *kernel, const gpucl_box *box, const gpucl_value *arguments,
                               size_t argument_count, variant **out)
{
    gpucl_status status = call_describe(kernel, &(call_request){box, arguments, argument_count, false, NULL});

    if (status == GPUCL_OK)
        status = variant_find(kernel, out);
    return status == GPUCL_OK ? tune_variant(kernel, out, false) : status;
}

gpucl_status gpucl_kernel_build(gpucl_kernel *kernel, const gpucl_value *arguments, size_t argument_count)
{
    variant *found;
    gpucl_status status = kernel_enter(kernel);

    if (status != GPUCL_OK)
        return status;
    status = find_ahead(kernel, NULL, arguments, argument_count, &found);
    return kernel_leave(kernel, status == GPUCL_OK ? variant_load_or_replace(kernel, &found) : status);
}

gpucl_status gpucl_kernel_plan(gpucl_kernel *kernel, const gpucl_box *box, const gpucl_value *arguments,
                               size_t argument_count, gpucl_plan **plan)
{
    variant *found;

    if (!plan)
        return FAIL_NULL("the place for the plan");
    *plan = NULL;
    gpucl_status status = kernel_enter(kernel);
    if (status != GPUCL_OK)
        return status;
    status = find_ahead(kernel, box, arguments, argument_count, &found);
    if (status != GPUCL_OK)
        return kernel_leave(kernel, status);

    gpucl_plan *made = malloc(sizeof *made);
    if (!made)
        return kernel_leave(kernel, FAIL_NO_MEMORY());
    *made = (gpucl_plan){.context = kernel->context, .variant = found, .argument_count = argument_count};
    found->references++;
    chain_append(&kernel->context->plans, &made->link);
    *plan = made;
    return kernel_leave(kernel, GPUCL_OK);
}

static void handle_destroy(gpucl_plan *plan)
{
    chain_remove(&plan->link);
    variant_release(plan->context, plan->variant);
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

const plan *plan_behind(const gpucl_plan *plan)
{
    return plan->variant->plan;
}

const char *gpucl_plan_source(const gpucl_plan *plan)
{
    return plan ? plan_behind(plan)->source : NULL;
}

const char *gpucl_plan_schedule(const gpucl_plan *plan)
{
    return plan ? plan_behind(plan)->schedule : NULL;
}

const char *gpucl_plan_ir_listing(const gpucl_plan *plan)
{
    return plan ? plan_behind(plan)->ir_text : NULL;
}

gpucl_status gpucl_plan_output(const gpucl_plan *plan, size_t index, gpucl_type *type,
                               int64_t shape[GPUCL_MAX_RANK], size_t *rank)
{
    if (!plan)
        return FAIL_NULL("the plan");
    if (index >= plan->variant->output_count)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the kernel has no output %zu", index);

    const array_layout *layout = &plan_behind(plan)->outputs[index].layout;
    if (type)
        *type = (gpucl_type)layout->element;
    if (shape)
        memcpy(shape, layout->shape, (size_t)layout->rank * sizeof *shape);
    if (rank)
        *rank = (size_t)layout->rank;
    return GPUCL_OK;
}

gpucl_status gpucl_plan_rows(const gpucl_plan *plan, size_t index, int64_t *first_row, int64_t *row_count)
{
    if (!plan || !first_row || !row_count)
        return FAIL_NULL(plan ? "the place for the rows" : "the plan");
    if (index >= plan->argument_count || plan->variant->inputs[index].kind != INPUT_ARRAY)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the argument at index %zu is not an array", index);
    *first_row = plan_behind(plan)->inputs[index].first_row;
    *row_count = plan_behind(plan)->inputs[index].row_count;
    return GPUCL_OK;
}
