/* Divides the backlog into groups, and queues them. */
#ifndef GPUCL_RUNTIME_FUSION_FLUSH_H
#define GPUCL_RUNTIME_FUSION_FLUSH_H

#include "runtime/fusion/backlog.h"

/* If more runs are to come, the later half stays, since which of its arrays will be needed is not yet known.
 */
void flush_backlog(backlog *backlog, bool is_open_ended);

#endif
