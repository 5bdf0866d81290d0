/* Calls of the translator, on a stack that is large enough for it. */
#ifndef GPUCL_RUNTIME_KERNEL_TRANSLATOR_H
#define GPUCL_RUNTIME_KERNEL_TRANSLATOR_H

#include <gpucl/gpucl.h>

#include "translate/fusion.h"

gpucl_status translator_make_plan(const translate_request *request, plan **out);
gpucl_status translator_make_group_plan(const group *group, const group_part *part,
                                        const device_figures *device, plan **out);
gpucl_status translator_check_syntax(source_text source);

gpucl_status status_of_failure(arena_failure failure);

#endif
