/* Getting a call's inputs to the device. A CPU reads host arrays where they are; a GPU gets copies. */
#ifndef GPUCL_RUNTIME_RUN_BIND_H
#define GPUCL_RUNTIME_RUN_BIND_H

#include "runtime/run/call.h"

/* Chooses how the host arrays will reach the device, and sets their layouts in the request to match. */
void call_place_host_arrays(call *call);

/* Fills in the memory of `input_bindings`, and adds the inputs' histories to `history`. Whether or not it
 * succeeds, call_unbind_inputs() must follow. */
gpucl_status call_bind_inputs(call *call, history *history);
void call_unbind_inputs(call *call);

#endif
