#include "runtime/run/select.h"

#include "os/clock.h"
#include "os/hardware.h"
#include "runtime/kernel/translator.h"
#include "runtime/outcome/log.h"
#include "runtime/run/bind.h"

enum { MIN_VARIANTS = 8, MAX_VARIANTS = 128 };
#define MAX_VARIANT_BYTES (32 * MEBIBYTE)

gpucl_status translate_candidate(call *call, size_t candidate, variant **out)
{
    gpucl_kernel *kernel = call->kernel;
    double start = monotonic_seconds();
    plan *plan;

    call->request.candidate = candidate;
    gpucl_status status = translator_make_plan(&call->request, &plan);
    kernel->statistics[GPUCL_TRANSLATIONS]++;
    kernel->statistics[GPUCL_TRANSLATE_SECONDS] += monotonic_seconds() - start;
    if (status != GPUCL_OK)
        return status;

    *out = variant_create(&call->request, plan, kernel->name);
    if (*out)
        return GPUCL_OK;
    plan_destroy(plan);
    return FAIL_NO_MEMORY();
}

void keep_variant(gpucl_kernel *kernel, chain *variants, variant *latest)
{
    size_t count = 0, bytes = 0;

    chain_prepend(variants, &latest->link);
    CHAIN_EACH (node, variants) {
        variant *each = CHAIN_ITEM(node, variant);

        bytes += each->plan->arena->total_size;
        if (++count > MAX_VARIANTS || (count > MIN_VARIANTS && bytes > MAX_VARIANT_BYTES))
            variant_drop(kernel->context->backend, each);
    }
}

static void replace_variant(call *call, variant *other)
{
    other->is_tuned = call->variant->is_tuned;
    variant_drop(call->kernel->context->backend, call->variant);
    chain_prepend(&call->kernel->variants, &other->link);
    call->variant = other;
}

gpucl_status switch_to_candidate(call *call, size_t candidate)
{
    variant *other;
    gpucl_status status = translate_candidate(call, candidate, &other);

    if (status == GPUCL_OK)
        replace_variant(call, other);
    return status;
}

static gpucl_status translate_and_keep(call *call)
{
    gpucl_kernel *kernel = call->kernel;
    gpucl_status status = translate_candidate(call, 0, &call->variant);

    if (status != GPUCL_OK)
        return status;
    keep_variant(kernel, &kernel->variants, call->variant);

    size_t last = call->variant->plan->candidate_count - 1, forced = (size_t)kernel->forced_candidate;
    if (kernel->forced_candidate <= 0 || last == 0)
        return GPUCL_OK;
    status = switch_to_candidate(call, forced < last ? forced : last);
    if (status != GPUCL_OK)
        variant_drop(kernel->context->backend, call->variant);
    return status;
}

static bool serves_numbers(const variant *variant, const translate_request *request)
{
    for (size_t i = 0; i < request->input_count; i++)
        if (!variant_serves_number(variant, request, i))
            return false;
    return true;
}

variant *look_up_variant(chain *variants, const translate_request *request, const variant **near_miss)
{
    *near_miss = NULL;
    CHAIN_EACH (node, variants) {
        variant *each = CHAIN_ITEM(node, variant);

        if (!variant_serves_shapes(each, request))
            continue;
        if (serves_numbers(each, request)) {
            chain_remove(node);
            chain_prepend(variants, node);
            return each;
        }
        if (!*near_miss)
            *near_miss = each;
    }
    return NULL;
}

gpucl_status find_variant(call *call)
{
    gpucl_kernel *kernel = call->kernel;
    const translate_request *request = &call->request;
    const variant *near_miss;

    call->variant = look_up_variant(&kernel->variants, request, &near_miss);
    if (call->variant)
        return GPUCL_OK;
    for (size_t i = 0; near_miss && i < request->input_count; i++)
        if (request->inputs[i].use == SCALAR_EXACT && !variant_serves_number(near_miss, request, i))
            kernel->miss_counts[i]++;
    return translate_and_keep(call);
}

static gpucl_status describe_and_find(gpucl_kernel *kernel, const call_request *request, call *call)
{
    gpucl_status status = call_describe(kernel, request, call);

    if (status != GPUCL_OK)
        return status;
    if (call->has_host_arrays)
        call_place_host_arrays(call);
    return find_variant(call);
}

/* Translates until the kernel's outputs are those that it returns. */
static gpucl_status settle_outputs(gpucl_kernel *kernel, call_request request, size_t output_count,
                                   call *call)
{
    for (gpucl_array *const *into = request.into;;) {
        request.into = output_count == kernel->output_count ? into : NULL;
        gpucl_status status = describe_and_find(kernel, &request, call);
        if (status != GPUCL_OK)
            return status;

        const plan *plan = call->variant->plan;
        if (!plan->result_keys)
            return kernel_check_output_settings(kernel);
        status = kernel_adopt_result_keys(kernel, plan->result_keys, plan->result_key_count);
        if (status != GPUCL_OK)
            return status;
    }
}

gpucl_status select_variant(gpucl_kernel *kernel, const call_request *request, size_t output_count,
                            call *call)
{
    gpucl_status status = settle_outputs(kernel, *request, output_count, call);

    if (status != GPUCL_OK)
        return status;
    if (output_count != ANY_OUTPUT_COUNT && output_count != kernel->output_count)
        return FAIL(GPUCL_ERROR_ARGUMENT, "the kernel has %zu output%s, but %zu %s given",
                    kernel->output_count, kernel->output_count == 1 ? "" : "s", output_count,
                    output_count == 1 ? "was" : "were");
    if (call->variant->has_warned)
        return GPUCL_OK;
    call->variant->has_warned = true;
    return log_warnings(&kernel->context->library, call->variant->plan, kernel->log);
}

gpucl_status load_variant(call *call, variant *variant)
{
    gpucl_kernel *kernel = call->kernel;

    return variant_load(&kernel->context->pool, variant, &call->request, kernel->progress != NULL,
                        kernel->statistics);
}

/* Leaves the last error alone if no later schedule needs less. */
static gpucl_status switch_to_less_scratch(call *call)
{
    size_t bytes = variant_scratch_bytes(call->variant), count = call->variant->plan->candidate_count;

    for (size_t candidate = call->variant->candidate + 1; bytes > 0 && candidate < count; candidate++) {
        variant *other;
        gpucl_status status = translate_candidate(call, candidate, &other);

        if (status != GPUCL_OK)
            return status;
        if (variant_scratch_bytes(other) < bytes) {
            replace_variant(call, other);
            return GPUCL_OK;
        }
        variant_release(call->kernel->context->backend, other);
    }
    return GPUCL_ERROR_MEMORY;
}

/* A forced schedule never gives way, so that what is wrong with it is seen. */
gpucl_status give_way(call *call, gpucl_status status)
{
    const variant *variant = call->variant;

    if (call->kernel->forced_candidate >= 0)
        return status;
    if (status == GPUCL_ERROR_MEMORY)
        return switch_to_less_scratch(call);
    if (status == GPUCL_ERROR_INTERNAL && !variant->has_run &&
        variant->candidate + 1 < variant->plan->candidate_count)
        return switch_to_candidate(call, variant->candidate + 1);
    return status;
}

gpucl_status load_or_give_way(call *call)
{
    for (;;) {
        gpucl_status status = load_variant(call, call->variant);

        if (status == GPUCL_OK)
            return status;
        status = give_way(call, status);
        if (status != GPUCL_OK)
            return status;
    }
}
