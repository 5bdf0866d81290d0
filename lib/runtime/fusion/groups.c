#include "runtime/fusion/groups.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "os/clock.h"
#include "runtime/kernel/translator.h"
#include "runtime/statistics/accounts.h"

/* A first run may take three times as long as unfused: these shares of it go on building groups and on
 * planning them. Past its first seconds, a program pays for them mostly out of what fusion has saved it. */
static const double build_share = 1.6, planning_share = 0.3, first_seconds = 2, lasting_share = 0.02;
static const double translation_seconds = 0.01, driver_seconds = 0.3, least_run_seconds = 5e-6;

static bool is_new_program(backlog *backlog, const plan *plan)
{
    return plan->source && hash_set_add(&backlog->programs, hash_string(0, plan->source));
}

static void credit(backlog *backlog, double seconds)
{
    backlog->allowance += build_share * seconds;
    planner_fund(backlog->planner, planning_share * seconds);
}

void credit_run(backlog *backlog, const held_run *run)
{
    /* The plan is for the whole grid, of which a rank runs one block. */
    double seconds = fmax(run->alone->plan->estimated_seconds / grid_split_blocks(&run->call.request.split),
                          least_run_seconds);

    /* A driver and its compiler take so long to start, fused or not. */
    credit(backlog, backlog->seconds_run == 0 && run->alone->plan->source ? driver_seconds : 0);
    backlog->seconds_run += seconds;
    credit(backlog, backlog->seconds_run - seconds < first_seconds ? seconds : lasting_share * seconds);
    if (run->digest && !run->alone->is_credited) {
        planner_fund(backlog->planner, 2 * translation_seconds);
        credit(backlog, is_new_program(backlog, run->alone->plan) ? run->digest->plan->build_seconds : 0);
        run->alone->is_credited = true;
    }
}

void credit_saving(backlog *backlog, double seconds)
{
    credit(backlog, fmax(seconds, 0) / 2 / (build_share + planning_share));
}

fused_group *find_group(backlog *backlog, const group *group)
{
    CHAIN_EACH (node, &backlog->groups) {
        if (groups_equal(&CHAIN_ITEM(node, fused_group)->group, group)) {
            chain_remove(node);
            chain_prepend(&backlog->groups, node);
            return CHAIN_ITEM(node, fused_group);
        }
    }
    return NULL;
}

/* A kernel of the same file as the last gives only its line. */
void name_runs(held_run *const *runs, int length, int repeats, char *name, size_t size)
{
    size_t used = 0;

    for (int i = 0; i < length && used < size; i++) {
        const gpucl_kernel *kernel = runs[i]->call.kernel;
        const char *line = strrchr(kernel->name, ':');
        bool is_same_file =
            i > 0 && line && strcmp(kernel->source.name, runs[i - 1]->call.kernel->source.name) == 0;

        used += (size_t)snprintf(name + used, size - used, "%s%s", i ? " + " : "",
                                 is_same_file ? line + 1 : kernel->name);
    }
    if (repeats > 1 && used < size)
        snprintf(name + used, size - used, ", %d times over", repeats);
}

/* The schedules' estimate knows more than the planner's, such as that a kernel alone reuses what it loads. */
static bool is_slower_than_alone(const plan *fused, const group *group, held_run *const *runs)
{
    double alone = 0;

    for (int i = 0; i < group->length; i++) {
        if (runs[i]->alone->plan->estimated_seconds <= 0)
            return false;
        alone += runs[i]->alone->plan->estimated_seconds;
    }
    return group->form == FUSION_CELLS && !group->has_small_tiles &&
           fused->estimated_seconds > alone * group->repeats;
}

fused_group *add_group(backlog *backlog, const group *group, held_run *const *runs)
{
    if (!planner_spend(backlog->planner, translation_seconds))
        return NULL;
    fused_group *fused = calloc(1, sizeof *fused);
    double start = monotonic_seconds();
    char name[512];
    plan *plan;

    if (!fused) {
        note_setback(backlog, GPUCL_ERROR_MEMORY);
        return NULL;
    }
    name_runs(runs, group->length, group->repeats, name, sizeof name);
    fused->identity = ++backlog->context->last_revision;
    fused->group = *group;
    fused->statistics = open_account(backlog->context, name);
    chain_prepend(&backlog->groups, &fused->link);

    gpucl_status status = translator_make_group_plan(group, NULL, backlog->context->target, &plan);
    fused->statistics[GPUCL_TRANSLATIONS]++;
    fused->statistics[GPUCL_TRANSLATE_SECONDS] += monotonic_seconds() - start;
    fused->statistics[GPUCL_BUILD_FAILURES] += status == GPUCL_ERROR_INTERNAL;
    if (status != GPUCL_OK) {
        note_setback(backlog, status);
        refuse_group(backlog, fused, gpucl_last_error());
        return fused;
    }
    fused->variant = variant_create(plan->request, plan,
                                    runs[group->fallible > 0 ? group->fallible : 0]->call.kernel->name);
    if (!fused->variant) {
        plan_destroy(plan);
        note_setback(backlog, GPUCL_ERROR_MEMORY);
        refuse_group(backlog, fused, "out of host memory");
    } else if (is_slower_than_alone(plan, group, runs)) {
        refuse_group(backlog, fused, "by its schedule's estimate, it would be slower");
    }
    return fused;
}

double build_group(backlog *backlog, fused_group *fused, double build_seconds)
{
    variant *variant = fused->variant;

    if (!variant || variant->is_ready)
        return variant ? 0 : INFINITY;
    if (!backlog->forced.form && variant->plan->source &&
        !hash_set_has(&backlog->programs, hash_string(0, variant->plan->source))) {
        if (backlog->allowance < build_seconds)
            return build_seconds;
        backlog->allowance -= build_seconds;
        is_new_program(backlog, variant->plan);
    }
    /* A rank builds its own part, when it first runs it. */
    if (backlog->context->is_collective) {
        variant->is_ready = true;
        return 0;
    }
    gpucl_status status =
        variant_load(&backlog->context->pool, variant, variant->plan->request, false, fused->statistics);
    if (status == GPUCL_OK)
        return 0;
    context_note(backlog->context, status);
    refuse_group(backlog, fused, gpucl_last_error());
    return INFINITY;
}

void refuse_group(backlog *backlog, fused_group *fused, const char *reason)
{
    char note[MESSAGE_SIZE];

    if (backlog->explain) {
        snprintf(note, sizeof note, "A group of %d kernels was given up: %.4000s\n", fused->group.length,
                 reason);
        backlog->explain(note, NULL, backlog->explain_data);
    }
    if (fused->variant)
        variant_release(backlog->context->backend, fused->variant);
    fused->variant = NULL;
}

void forget_groups(backlog *backlog, size_t kept)
{
    size_t count = 0;

    CHAIN_EACH (node, &backlog->groups) {
        fused_group *fused = CHAIN_ITEM(node, fused_group);

        if (++count <= kept)
            continue;
        if (fused->variant)
            variant_release(backlog->context->backend, fused->variant);
        chain_remove(node);
        free(fused);
    }
}
