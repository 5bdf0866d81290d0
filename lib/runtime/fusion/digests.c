/* The steps of a loop can be fused only if they share a digest. So one is made for all the values that a
 * changing number has in the backlog, and for those that it is likely to have later. */
#include "runtime/fusion/digests.h"

#include <math.h>
#include <stdlib.h>

#include "runtime/run/select.h"

/* A number that stays so near zero may be a stencil's offset. */
enum { LARGEST_OFFSET = 3, BUCKET_RATIO = 16, WIDEST_MARGIN = 2 };

static bool keeps_changing(const call *call, size_t index)
{
    return call->inputs[index].kind != INPUT_ARRAY && call->inputs[index].use != SCALAR_LITERAL &&
           call->kernel->miss_counts[index] >= MISSES_BEFORE_LOOSE;
}

static void find_interval(const backlog *backlog, const held_run *run, size_t index)
{
    kernel_input *input = &run->call.inputs[index];

    input->use = SCALAR_BETWEEN;
    input->low = input->high = input->number;
    for (int i = 0; i < backlog->count; i++) {
        const held_run *other = backlog->runs[i];

        if (other->call.kernel == run->call.kernel &&
            variant_serves_shapes(other->alone, &run->call.request)) {
            input->low = fmin(input->low, other->call.numbers[index]);
            input->high = fmax(input->high, other->call.numbers[index]);
        }
    }
}

/* The number may be a subscript, so the end of an axis is a likely limit. */
static double likely_limit(const call *call, double magnitude, int margin)
{
    double limit = BUCKET_RATIO, length = INFINITY;

    while (limit <= magnitude)
        limit *= BUCKET_RATIO;
    for (size_t i = 0; i < call->request.input_count; i++)
        for (int axis = 0; call->sources[i].array && axis < call->inputs[i].layout.rank; axis++)
            if ((double)call->inputs[i].layout.shape[axis] > magnitude)
                length = fmin(length, (double)call->inputs[i].layout.shape[axis]);
    return fmax((isinf(length) ? limit : length) - 1 - margin, magnitude);
}

/* Each margin leaves room for the number plus as much. Past the widest, the interval is the one that was
 * seen. */
static bool set_intervals(const backlog *backlog, held_run *run, int margin)
{
    bool has_widened = false;

    for (size_t i = 0; i < run->call.request.input_count; i++) {
        kernel_input *input = &run->call.inputs[i];

        if (!keeps_changing(&run->call, i))
            continue;
        find_interval(backlog, run, i);
        double magnitude = fmax(-input->low, input->high);
        if (input->kind != INPUT_WHOLE || magnitude <= LARGEST_OFFSET || margin > WIDEST_MARGIN)
            continue;
        input->high = likely_limit(&run->call, magnitude, margin);
        input->low = input->low < 0 ? -input->high : fmin(input->low, margin);
        has_widened = true;
    }
    return has_widened;
}

/* A wide interval is no use if it leaves a check that the run does not need. */
static variant *make_digest(backlog *backlog, held_run *run)
{
    gpucl_kernel *kernel = run->call.kernel;
    variant *made = NULL;

    for (int margin = 0; !made; margin++) {
        bool has_widened = set_intervals(backlog, run, margin);
        gpucl_status status = translate_candidate(&run->call, 0, &made);

        note_setback(backlog, status);
        if (status != GPUCL_OK)
            return NULL;
        if (has_widened && made->plan->can_fail && !run->alone->plan->can_fail) {
            variant_release(kernel->context->backend, made);
            made = NULL;
        }
    }
    made->identity = ++backlog->last_identity;
    keep_variant(kernel, &kernel->digests, made);
    return made;
}

/* The digest's request is a copy, in which nothing is overwritten: the group decides that for itself. */
static variant *find_digest(backlog *backlog, held_run *run, void *lists)
{
    held_run copy = {.alone = run->alone};
    const variant *near_miss;

    call_copy(&run->call, lists, &copy.call);
    copy.call.request.wants_digest = true;
    copy.call.request.is_generic = run->alone->plan->is_generic;
    for (size_t i = 0; i < copy.call.request.input_count; i++) {
        copy.call.inputs[i].is_overwritten = false;
        copy.call.inputs[i].overwritten_by = 0;
    }
    variant *found = look_up_variant(&run->call.kernel->digests, &copy.call.request, &near_miss);
    return found ? found : make_digest(backlog, &copy);
}

/* The digest of a run of the same variant, a little later in the backlog, if it serves these numbers too. */
static variant *digest_of_later_step(const backlog *backlog, int index)
{
    const held_run *run = backlog->runs[index];

    for (int i = index + 1; i < backlog->count && i <= index + MOST_MEMBERS; i++) {
        variant *digest = backlog->runs[i]->digest;

        if (backlog->runs[i]->alone != run->alone || !digest)
            continue;
        for (size_t j = 0; j < run->call.request.input_count; j++)
            if (!variant_serves_number(digest, &run->call.request, j))
                return NULL;
        return digest;
    }
    return NULL;
}

/* It goes backwards, so that the digest for a loop's last step is the first that its earlier steps meet. */
void find_digests(backlog *backlog)
{
    bool has_fp64 = backlog->context->target->has_fp64;
    size_t size = 1;

    for (int i = 0; i < backlog->count; i++)
        if (size < call_lists_size(&backlog->runs[i]->call.request))
            size = call_lists_size(&backlog->runs[i]->call.request);
    void *lists = malloc(size);

    note_setback(backlog, lists ? GPUCL_OK : GPUCL_ERROR_MEMORY);
    for (int i = backlog->count - 1; i >= 0 && lists; i--) {
        held_run *run = backlog->runs[i];
        variant *found = digest_of_later_step(backlog, i);

        /* Without fp64 some checks appear only after the digest is made. */
        if (!found && (has_fp64 || !run->alone->plan->can_fail))
            found = find_digest(backlog, run, lists);
        if (found)
            found->references++;
        if (run->digest)
            variant_release(backlog->context->backend, run->digest);
        run->digest = found;
    }
    free(lists);
}
