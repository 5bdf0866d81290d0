#include "runtime/kernel/variant.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "os/clock.h"
#include "os/hardware.h"
#include "runtime/array/value.h"

enum { MIN_VARIANTS = 8, MAX_VARIANTS = 128 };
#define MAX_VARIANT_BYTES (32 * MEBIBYTE)

static bool is_same_input(const kernel_input *a, const kernel_input *b)
{
    if (a->kind != b->kind)
        return false;
    if (a->kind != INPUT_ARRAY)
        return (a->use == SCALAR_LITERAL) == (b->use == SCALAR_LITERAL);
    return layouts_equal(&a->layout, &b->layout) && a->is_image == b->is_image &&
           a->is_window == b->is_window && a->window_first == b->window_first &&
           a->window_rows == b->window_rows && a->is_overwritten == b->is_overwritten &&
           a->overwritten_by == b->overwritten_by;
}

static bool is_same_but_for_numbers(const variant *variant, const translate_request *request)
{
    if (variant->axis_count != request->axis_count || variant->input_count != request->input_count ||
        memcmp(&variant->box, &request->box, sizeof request->box) != 0 ||
        memcmp(variant->extent, request->extent, sizeof request->extent) != 0)
        return false;
    for (size_t i = 0; i < request->input_count; i++)
        if (!is_same_input(&variant->inputs[i], &request->inputs[i]))
            return false;
    for (size_t i = 0; i < request->output_count; i++) {
        const kernel_output *a = &variant->outputs[i], *b = &request->outputs[i];

        if (a->has_layout != b->has_layout || (a->has_layout && !layouts_equal(&a->layout, &b->layout)))
            return false;
    }
    return true;
}

static bool serves_number(const variant *variant, const translate_request *request, size_t index)
{
    const plan_input *assumed = &variant->plan->inputs[index];
    double number = request->inputs[index].number;

    if (request->inputs[index].kind == INPUT_ARRAY || assumed->takes_any_value ||
        is_same_number(number, variant->inputs[index].number))
        return true;
    return assumed->low < assumed->high && assumed->low <= number && number <= assumed->high;
}

static bool serves_numbers(const variant *variant, const translate_request *request)
{
    for (size_t i = 0; i < request->input_count; i++)
        if (!serves_number(variant, request, i))
            return false;
    return true;
}

static double rows_read_bytes(const kernel_input *input, const plan_input *read)
{
    array_layout rows = input->layout;

    if (input->kind != INPUT_ARRAY)
        return 0;
    rows.shape[0] = read->row_count;
    return (double)layout_bytes(&rows);
}

static void count_bytes(variant *variant)
{
    for (size_t i = 0; i < variant->input_count; i++)
        variant->bytes_read += rows_read_bytes(&variant->inputs[i], &variant->plan->inputs[i]);
    for (size_t i = 0; i < variant->output_count; i++)
        variant->bytes_written += (double)layout_bytes(&variant->plan->outputs[i].layout);
}

/* Returns the place for `size` bytes at `*cursor`, filled from `items` if there are any. */
static void *carve(char **cursor, const void *items, size_t size)
{
    char *start = *cursor;

    *cursor += size;
    return items && size ? memcpy(start, items, size) : start;
}

static variant *variant_create(const gpucl_kernel *kernel, plan *plan)
{
    const translate_request *request = &kernel->request;
    size_t input_bytes = request->input_count * sizeof *request->inputs;
    size_t output_bytes = request->output_count * sizeof *request->outputs;
    size_t block_bytes = plan->scratch_count * sizeof(memory_block);
    size_t pointer_bytes = plan->scratch_count * sizeof(device_memory *);
    size_t name_bytes = strlen(kernel->name) + 1;
    variant *made =
        malloc(sizeof *made + input_bytes + output_bytes + block_bytes + pointer_bytes + name_bytes);

    if (!made)
        return NULL;
    *made = (variant){.references = 1,
                      .plan = plan,
                      .candidate = request->candidate,
                      .enqueue_record = -1,
                      .axis_count = request->axis_count,
                      .box = request->box,
                      .input_count = request->input_count,
                      .output_count = request->output_count};
    char *cursor = (char *)(made + 1);
    made->inputs = carve(&cursor, request->inputs, input_bytes);
    made->outputs = carve(&cursor, request->outputs, output_bytes);
    made->scratch = carve(&cursor, NULL, block_bytes);
    made->scratch_memory = carve(&cursor, NULL, pointer_bytes);
    made->kernel_name = carve(&cursor, kernel->name, name_bytes);
    memcpy(made->extent, request->extent, sizeof made->extent);
    count_bytes(made);
    return made;
}

static gpucl_status list_functions(gpucl_kernel *kernel)
{
    library *visible = &kernel->visible;
    gpucl_status status = visible->sources ? GPUCL_OK
                                           : library_combine(kernel->source, &kernel->library,
                                                             &kernel->context->library, visible);

    kernel->request.sources = visible->sources;
    kernel->request.source_count = visible->source_count;
    kernel->request.natives = visible->natives;
    kernel->request.native_count = visible->native_count;
    return status;
}

gpucl_status variant_translate(gpucl_kernel *kernel, size_t candidate, variant **out)
{
    gpucl_status status = list_functions(kernel);
    double start = monotonic_seconds();
    plan *plan;
    char *message;

    if (status != GPUCL_OK)
        return status;
    kernel->request.candidate = candidate;
    arena_failure failure = translate(&kernel->request, &plan, &message);
    kernel->statistics[GPUCL_TRANSLATIONS]++;
    kernel->statistics[GPUCL_TRANSLATE_SECONDS] += monotonic_seconds() - start;
    if (failure != ARENA_OK)
        return translator_status(failure, message);

    variant *made = variant_create(kernel, plan);
    if (!made) {
        plan_destroy(plan);
        return FAIL_NO_MEMORY();
    }
    *out = made;
    return GPUCL_OK;
}

void variant_release(gpucl_context *context, variant *variant)
{
    if (--variant->references)
        return;
    if (variant->executable)
        context->backend->ops->unload(context->backend, variant->executable);
    plan_destroy(variant->plan);
    free(variant);
}

void variant_drop(gpucl_kernel *kernel, variant *variant)
{
    chain_remove(&variant->link);
    variant_release(kernel->context, variant);
}

static void keep_variant(gpucl_kernel *kernel, variant *latest)
{
    size_t count = 0, bytes = 0;

    chain_prepend(&kernel->variants, &latest->link);
    CHAIN_EACH (node, &kernel->variants) {
        variant *each = CHAIN_ITEM(node, variant);

        bytes += each->plan->arena->total_size;
        if (++count > MAX_VARIANTS || (count > MIN_VARIANTS && bytes > MAX_VARIANT_BYTES))
            variant_drop(kernel, each);
    }
}

gpucl_status variant_replace(gpucl_kernel *kernel, variant **chosen, size_t candidate)
{
    variant *other = NULL;
    gpucl_status status = variant_translate(kernel, candidate, &other);

    if (!other)
        return status;
    other->is_tuned = (*chosen)->is_tuned;
    variant_drop(kernel, *chosen);
    chain_prepend(&kernel->variants, &other->link);
    *chosen = other;
    return GPUCL_OK;
}

static gpucl_status translate_and_keep(gpucl_kernel *kernel, variant **out)
{
    gpucl_status status = variant_translate(kernel, 0, out);

    if (status != GPUCL_OK)
        return status;
    keep_variant(kernel, *out);

    size_t last = (*out)->plan->candidate_count - 1, forced = (size_t)kernel->forced_candidate;
    if (kernel->forced_candidate <= 0 || last == 0)
        return GPUCL_OK;
    status = variant_replace(kernel, out, forced < last ? forced : last);
    if (status != GPUCL_OK)
        variant_drop(kernel, *out);
    return status;
}

gpucl_status variant_find(gpucl_kernel *kernel, variant **out)
{
    const translate_request *request = &kernel->request;
    const variant *near_miss = NULL;

    CHAIN_EACH (node, &kernel->variants) {
        variant *each = CHAIN_ITEM(node, variant);

        if (!is_same_but_for_numbers(each, request))
            continue;
        if (serves_numbers(each, request)) {
            chain_remove(node);
            chain_prepend(&kernel->variants, node);
            *out = each;
            return GPUCL_OK;
        }
        if (!near_miss)
            near_miss = each;
    }
    for (size_t i = 0; near_miss && i < request->input_count; i++)
        if (request->inputs[i].use == SCALAR_EXACT && !serves_number(near_miss, request, i))
            kernel->call.miss_counts[i]++;
    return translate_and_keep(kernel, out);
}

gpucl_status variant_load(gpucl_kernel *kernel, variant *variant)
{
    backend *backend = kernel->context->backend;

    if (variant->executable)
        return GPUCL_OK;

    double start = monotonic_seconds();
    gpucl_status status = backend->ops->load(backend, &kernel->request, variant->plan, kernel->statistics,
                                             &variant->executable);
    kernel->statistics[GPUCL_BUILD_SECONDS] += monotonic_seconds() - start;
    return status;
}

/* A forced schedule never gives way, so that what is wrong with it is seen. */
bool variant_can_give_way(const gpucl_kernel *kernel, const variant *variant, gpucl_status status)
{
    return status == GPUCL_ERROR_INTERNAL && kernel->forced_candidate < 0 && !variant->has_run &&
           variant->candidate + 1 < variant->plan->candidate_count;
}

gpucl_status variant_load_or_replace(gpucl_kernel *kernel, variant **chosen)
{
    for (;;) {
        gpucl_status status = variant_load(kernel, *chosen);

        if (!variant_can_give_way(kernel, *chosen, status))
            return status;
        status = variant_replace(kernel, chosen, (*chosen)->candidate + 1);
        if (status != GPUCL_OK)
            return status;
    }
}

gpucl_status variant_run(gpucl_context *context, variant *variant, run_arguments *arguments)
{
    const plan *plan = variant->plan;
    gpucl_status status = GPUCL_OK;
    size_t taken = 0;

    for (; taken < plan->scratch_count; taken++) {
        status = pool_take(&context->pool, (size_t)plan->scratch_bytes[taken], &variant->scratch[taken]);
        if (status != GPUCL_OK)
            break;
        variant->scratch_memory[taken] = variant->scratch[taken].memory;
    }
    arguments->scratch = variant->scratch_memory;
    if (status == GPUCL_OK)
        status = context->backend->ops->run(context->backend, variant->executable, arguments);
    while (taken)
        pool_put(&context->pool, variant->scratch[--taken]);
    variant->has_run |= status == GPUCL_OK;
    return status;
}

char *variant_describe_failure(const variant *variant, const failure_record *record, bool is_enqueued)
{
    static const char note[] = "\nin an enqueued run of the kernel at ";
    char *message = plan_describe_failure(variant->plan, record);

    if (!message || !is_enqueued)
        return message;

    size_t size = strlen(message) + sizeof note + strlen(variant->kernel_name);
    char *named = malloc(size);
    if (named)
        snprintf(named, size, "%s%s%s", message, note, variant->kernel_name);
    free(message);
    return named;
}
