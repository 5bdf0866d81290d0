/* The order of the passes. */
#include <string.h>

#include "translate/analysis/axes.h"
#include "translate/optimise/passes.h"

/* Each round opens up work for the next, but any round leaves a right function. */
enum { MOST_ROUNDS = 8, MOST_SHRINKINGS = 3 };

/* Expects a simplified function, and leaves one. */
static void restructure(sweep *sweep, bool unrolls_generously)
{
    for (int round = 0; round < MOST_ROUNDS; round++) {
        bool has_changed = speculate(sweep);

        has_changed |= count_loops(sweep);
        has_changed |= promote_arrays(sweep, false);
        if (!has_changed)
            has_changed = unroll_loops(sweep, unrolls_generously) || promote_arrays(sweep, true);
        if (!has_changed)
            return;
        simplify(sweep);
    }
}

/* The same function, which no pass will release. */
static ir_function *kept(const sweep *sweep)
{
    ir_function *function = ARENA_COPY(sweep->translation->arena, ir_function, sweep->function, 1);

    function->arena = sweep->translation->arena;
    return function;
}

static void specialise_interior(sweep *sweep)
{
    cell_box whole = sweep->box;

    for (int i = 0; i < MOST_SHRINKINGS; i++) {
        cell_box inner = find_inner_box(sweep, whole);
        if (memcmp(&inner, &sweep->box, sizeof inner) == 0)
            break;
        sweep->box = inner;
        simplify(sweep);
        simplify(sweep);
    }
    write_out_counts(sweep);
    guard_wide_loops(sweep);
    restructure(sweep, true);
    if (check_before_loops(sweep))
        simplify(sweep);
}

static ir_function *finish(sweep sweep, kernel_buffers buffers)
{
    narrow_types(&sweep);
    address_arrays(&sweep, buffers);
    multiply_by_reciprocals(&sweep);
    contract_arithmetic(&sweep);
    mark_safe(&sweep);
    find_ranges(&sweep);
    find_variance(sweep.function);
    return kept(&sweep);
}

/* The frame is a small part of the work, so its loops stay rolled, which shortens the build. */
static stage make_stage(sweep general, kernel_buffers buffers)
{
    sweep interior = {general.translation, general.box, kept(&general)};

    specialise_interior(&interior);
    stage stage = {.box = general.box, .inner = interior.box, .interior = finish(interior, buffers)};
    bool has_frame = memcmp(&stage.inner, &stage.box, sizeof stage.box) != 0;
    stage.general = has_frame ? finish(general, buffers) : stage.interior;
    return stage;
}

stage_list optimise_kernel(translation *translation, ir_function *kernel)
{
    kernel_buffers buffers = describe_buffers(translation);
    sweep last = {translation, translation->request->box, kernel};
    stage_list stages = {0};

    ir_remove_dead(kernel);
    promote_arrays(&last, false);
    simplify(&last);
    restructure(&last, false);
    survey_reads(&last);
    sweep_list sweeps = hoist_loops(&last);
    LIST_PUSH(translation->arena, sweeps, last);
    for (size_t i = 0; i < sweeps.count; i++)
        LIST_PUSH(translation->arena, stages, make_stage(sweeps.items[i], buffers));
    return stages;
}
