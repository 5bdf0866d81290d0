/* Makes a context stand for a kind of device, and fuse in the form that a seed chooses. */
#include <string.h>

#include "fusion/program.h"
#include "runtime/testing.h"

void take_role(gpucl_context *context, const char *role, uint64_t seed)
{
    bool is_c_loop = strcmp(role, "fallback") == 0;
    device_figures *device = testing_device_figures(context);
    static const fusion_form forms[] = {FUSION_REGISTERS, FUSION_RINGS,     FUSION_CELLS, FUSION_REGISTERS,
                                        FUSION_RINGS,     FUSION_REGISTERS, FUSION_NONE};
    fusion_form form = forms[seed % (sizeof forms / sizeof *forms)];

    if (strcmp(role, "cpu") == 0) {
        device->kind = DEVICE_CPU;
        device->compute_units = 2;
        device->vector_bytes = 32;
        device->cache_bytes = 4096;
    } else if (strcmp(role, "gpu") == 0) {
        testing_imitate(context, "nvidia");
        device->matrix_units = MATRIX_UNITS_NONE;
    } else {
        testing_imitate(context, role);
    }
    form = is_c_loop && form                                        ? FUSION_CELLS
           : form == FUSION_REGISTERS && device->kind != DEVICE_GPU ? FUSION_RINGS
                                                                    : form;
    testing_force_fusion(context, (forced_fusion){form, seed % 2});
}
