/* What the setters of a kernel's settings share. */
#ifndef GPUCL_RUNTIME_KERNEL_SETTINGS_H
#define GPUCL_RUNTIME_KERNEL_SETTINGS_H

#include "runtime/kernel/kernel.h"

/* Cells are counted in whole numbers, which are exact up to this. */
#define MAX_CELLS ((int64_t)1 << 53)

/* Setting what is set already costs no translation. Held runs are queued first, as they may point to it. */
#define CHANGE(kernel, setting, value)                                                                       \
    ((setting) != (value) ? (kernel_forget_variants(kernel), (void)((setting) = (value))) : (void)0)

gpucl_status enter_with_choice(gpucl_kernel *kernel, int choice, int last, const char *setting);
gpucl_status check_extent(const int64_t *extent, size_t axis_count);

/* Checks a caller's list, and repeats its last mode. */
gpucl_status expand_bounds(const gpucl_bounds *modes, size_t mode_count, axis_bounds *out);

/* As gpucl_kernel_set_bounds_of(), for a name that may be optional. It takes the context's lock. */
gpucl_status kernel_set_bounds(gpucl_kernel *kernel, named_bounds bounds);

#endif
