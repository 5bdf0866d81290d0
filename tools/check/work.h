/* `gpucl check` is a reporter, which never loads a driver, and workers that do. A worker takes steps: it
 * opens the device, and then runs cases until one fails. For each step it prints some lines and then a
 * verdict. */
#ifndef GPUCL_TOOLS_CHECK_WORK_H
#define GPUCL_TOOLS_CHECK_WORK_H

#include "options.h"

/* Makes the command a worker. Its value is "FIRST END": the numbers of its cases. */
#define WORKER_VARIABLE "GPUCL_CHECK_WORKER"

/* A verdict is a line of this mark and its letter. */
#define VERDICT_MARK '\x1e'

typedef enum verdict {
    VERDICT_PASSED = 'p',
    VERDICT_AVOIDED = 'a', /* right, but a setting kept it from its transform */
    VERDICT_SKIPPED = 's',
    VERDICT_FAILED = 'f'
} verdict;

/* The first case from `index` on that the command line asks for; or one that has no name. */
size_t next_case(const command_options *options, size_t index);

bool work_through_cases(const command_options *options, const char *range);

#endif
