/* Which variant serves a call: one that the kernel has kept, a new translation, or another schedule when the
 * device cannot run the first. These functions need the context's lock. */
#ifndef GPUCL_RUNTIME_RUN_SELECT_H
#define GPUCL_RUNTIME_RUN_SELECT_H

#include "runtime/run/call.h"

#define ANY_OUTPUT_COUNT SIZE_MAX

/* Fills in `call`, and finds or makes its variant. The kernel keeps that until its next call or change. It
 * must have as many outputs as the caller has given. */
gpucl_status select_variant(gpucl_kernel *kernel, const call_request *request, size_t output_count,
                            call *call);

/* The same, for a call that is described already. */
gpucl_status find_variant(call *call);

/* A kernel's lists of variants have the latest used first, and drop the oldest. A near miss has the request's
 * shapes, but serves other numbers. */
variant *look_up_variant(chain *variants, const translate_request *request, const variant **near_miss);
void keep_variant(gpucl_kernel *kernel, chain *variants, variant *latest);

/* Translates one schedule. The variant is in no list, and has one reference. */
gpucl_status translate_candidate(call *call, size_t candidate, variant **out);

/* Builds all that a run of `variant` needs. */
gpucl_status load_variant(call *call, variant *variant);

/* Loads the call's variant, or else replaces it with the best schedule that the device takes. */
gpucl_status load_or_give_way(call *call);

/* Makes another schedule the call's variant, in the kernel's list too. */
gpucl_status switch_to_candidate(call *call, size_t candidate);

/* Replaces the call's variant, which has met `status`, with a schedule that may do better. Returns `status`
 * if there is none. */
gpucl_status give_way(call *call, gpucl_status status);

#endif
