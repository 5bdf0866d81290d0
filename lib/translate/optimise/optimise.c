/* The order of the passes. */
#include "translate/optimise/optimise.h"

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

void optimise_sweep(sweep *sweep)
{
    ir_remove_dead(sweep->function);
    promote_arrays(sweep, false);
    simplify(sweep);
    restructure(sweep, false);
}

void unroll_short_loops(sweep *sweep)
{
    write_out_counts(sweep);
    restructure(sweep, true);
}

void specialise_interior(sweep *sweep)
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
    if (peel_common_trips(sweep))
        simplify(sweep);
    if (check_before_loops(sweep))
        simplify(sweep);
}

void finish_sweep(sweep *sweep, kernel_buffers buffers)
{
    guard_low_bits(sweep);
    narrow_types(sweep);
    address_arrays(sweep, buffers);
    multiply_by_reciprocals(sweep);
    contract_arithmetic(sweep);
    mark_safe(sweep);
    find_ranges(sweep);
    find_variance(sweep->function);
}
