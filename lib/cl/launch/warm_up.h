/* POCL generates a kernel's machine code at its first launch, not when the program is built. A launch that
 * does nothing makes it do that work ahead of the run. */
#ifndef GPUCL_CL_LAUNCH_WARM_UP_H
#define GPUCL_CL_LAUNCH_WARM_UP_H

#include "cl/launch/program.h"

/* Leaves nothing to compile for `launch` in pieces of `group_count` groups. Blocks, but does not wait for the
 * queue, and touches no memory. Does nothing on a device that has no need of it. */
gpucl_status warm_up_launch(opencl_queue *queue, built_program *program, const plan_launch *launch,
                            int64_t group_count);

#endif
