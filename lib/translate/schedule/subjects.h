#ifndef GPUCL_TRANSLATE_SCHEDULE_SUBJECTS_H
#define GPUCL_TRANSLATE_SCHEDULE_SUBJECTS_H

#include "translate/schedule/accesses.h"

/* The last step of summarising. Drops the subjects that cost little, and fills in the others. */
void describe_subjects(summary *summary);

/* Whether the guard bounds the counter from below. Its bound is then its first operand, else its second. */
static inline bool guard_is_lower(const subject *subject)
{
    return subject->guard->args[1] == subject->loop->bodies[0]->counter;
}

#endif
