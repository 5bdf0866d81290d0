/* What bench/candidates needs beyond the public API. It is linked with the library's own objects. */
#include "runtime/testing.h"

GPUCL_API void gpucl_probe_force(gpucl_kernel *kernel, int candidate);
GPUCL_API int gpucl_probe_candidate_count(const gpucl_plan *plan);
GPUCL_API double gpucl_probe_estimate(const gpucl_plan *plan);
GPUCL_API void gpucl_probe_imitate_h100(gpucl_context *context);

void gpucl_probe_force(gpucl_kernel *kernel, int candidate)
{
    testing_force_candidate(kernel, candidate);
}

int gpucl_probe_candidate_count(const gpucl_plan *plan)
{
    return (int)plan_behind(plan)->candidate_count;
}

double gpucl_probe_estimate(const gpucl_plan *plan)
{
    return plan_behind(plan)->estimated_seconds;
}

void gpucl_probe_imitate_h100(gpucl_context *context)
{
    *testing_device_figures(context) = target_of_family(FAMILY_NVIDIA)->figures;
}
