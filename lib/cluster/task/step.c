#include "cluster/task/step.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "os/hardware.h"
#include "runtime/array/value.h"

enum { MOST_STEPS = 1024, LEAST_TRANSLATED_STEPS = 8 };
#define MOST_VARIANT_BYTES (32 * MEBIBYTE)

static size_t first_use(const task *task, size_t index)
{
    size_t first = 0;

    while (first < index &&
           (!split_input(task, index) || split_input(task, first) != split_input(task, index)))
        first++;
    return first;
}

static bool serves_input(const step_input *kept, const task *task, size_t index)
{
    const kernel_input *was = &kept->described, *now = &task->request->inputs[index];
    const distribution *array = split_input(task, index);

    if (was->kind != now->kind)
        return false;
    if (now->kind != INPUT_ARRAY) {
        number_interval interval = kept->interval;

        return task->group || is_same_number(was->number, now->number) ||
               (isinf(interval.low) && interval.low < 0 && isinf(interval.high)) ||
               (interval.low < interval.high && interval.low <= now->number && now->number <= interval.high);
    }
    return layout_type(&was->layout) == layout_type(&now->layout) && was->layout.rank == now->layout.rank &&
           memcmp(was->layout.shape, now->layout.shape, (size_t)now->layout.rank * sizeof(int64_t)) == 0 &&
           was->is_image == now->is_image && splits_equal(&kept->split, array ? &array->split : &unsplit) &&
           kept->first_use == first_use(task, index);
}

static bool serves(const step *step, const task *task)
{
    bool is_same = step->identity == task->identity && step->input_count == task->request->input_count &&
                   step->axis_count == task->request->axis_count &&
                   regions_equal(&step->cells, &task->cells) && splits_equal(&step->split, &task->split);

    for (size_t i = 0; i < step->input_count && is_same; i++)
        is_same = serves_input(&step->inputs[i], task, i);
    return is_same;
}

step *step_find(const task *task)
{
    CHAIN_EACH (node, &task->cluster->steps) {
        if (serves(CHAIN_ITEM(node, step), task)) {
            chain_remove(node);
            chain_prepend(&task->cluster->steps, node);
            return CHAIN_ITEM(node, step);
        }
    }
    return NULL;
}

step *step_create(const task *task)
{
    size_t count = task->request->input_count;
    step *made = calloc(1, sizeof *made + count * sizeof *made->inputs);

    if (!made)
        return NULL;
    chain_init(&made->link);
    chain_init(&made->variants);
    made->identity = task->identity;
    made->axis_count = task->request->axis_count;
    made->cells = task->cells;
    made->split = task->split;
    made->input_count = count;
    for (size_t i = 0; i < count; i++)
        made->inputs[i] = (step_input){.described = task->request->inputs[i],
                                       .split = split_input(task, i) ? split_input(task, i)->split : unsplit,
                                       .first_use = first_use(task, i)};
    return made;
}

static void drop_variants(cluster *cluster, step *step)
{
    CHAIN_EACH (node, &step->variants)
        variant_drop(cluster->context->backend, CHAIN_ITEM(node, variant));
}

static size_t variant_bytes(const step *step)
{
    size_t bytes = 0;

    CHAIN_EACH (node, &step->variants)
        bytes += CHAIN_ITEM(node, variant)->plan->arena->total_size;
    return bytes;
}

void step_destroy(cluster *cluster, step *step)
{
    drop_variants(cluster, step);
    for (size_t i = 0; i < step->input_count; i++)
        fetch_release(step->inputs[i].fetch);
    chain_remove(&step->link);
    free(step);
}

/* Variants decide no message, so a rank may drop them by its own measure. */
void step_keep(cluster *cluster, step *latest)
{
    size_t count = 0, bytes = 0;

    chain_prepend(&cluster->steps, &latest->link);
    CHAIN_EACH (node, &cluster->steps) {
        step *each = CHAIN_ITEM(node, step);

        bytes += variant_bytes(each);
        if (++count > MOST_STEPS)
            step_destroy(cluster, each);
        else if (count > LEAST_TRANSLATED_STEPS && bytes > MOST_VARIANT_BYTES)
            drop_variants(cluster, each);
    }
}

void steps_forget(cluster *cluster)
{
    CHAIN_EACH (node, &cluster->steps)
        step_destroy(cluster, CHAIN_ITEM(node, step));
}
