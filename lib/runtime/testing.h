/* Hooks for lib/check/, and for tests and benchmarks, which link the library's objects. None is exported. */
#ifndef GPUCL_RUNTIME_TESTING_H
#define GPUCL_RUNTIME_TESTING_H

#include <gpucl/gpucl.h>

#include "translate/fusion.h"

/* Runs this schedule, or the last if there are fewer, and fails if the device refuses it. -1 undoes it. */
void testing_force_candidate(gpucl_kernel *kernel, int candidate);

/* Checks the IR after each pass. */
void testing_verify_ir(gpucl_kernel *kernel);

/* The translator's answer, with its candidate_count, ir_text and launches. It lives as long as `plan`. */
const plan *plan_behind(const gpucl_plan *plan);

/* What the translator is told of the device; change it before the first kernel runs. With the kind
 * DEVICE_GPU, POCL runs a GPU's schedules and split launches; without shares_host_memory, it gets a card's
 * uploads and pinned copies too. */
device_figures *testing_device_figures(gpucl_context *context);

/* Makes the device one unit of the named GPU, within its own limits. Matrix units are emulated. Returns false
 * if there is no such target. */
bool testing_imitate(gpucl_context *context, const char *target_name);

/* Fuses as much as is legal in one form, whatever it costs, and with small tiles. It forgets the groups so
 * far, and the callback that explains them. */
void testing_force_fusion(gpucl_context *context, forced_fusion forced);

/* Launches expected to take longer than this are made in pieces. */
void testing_set_longest_launch(gpucl_context *context, double seconds);

#endif
