/* A chooser lists the schedules that are worth an estimate, and the estimate ranks them. */
#ifndef GPUCL_TRANSLATE_SCHEDULE_CHOOSE_CHOOSE_H
#define GPUCL_TRANSLATE_SCHEDULE_CHOOSE_CHOOSE_H

#include "translate/schedule/estimate/estimate.h"

enum { MOST_CANDIDATES = 24 };

typedef struct candidate {
    schedule schedule;
    estimate estimate;
    bool is_slow_to_build;
    double score; /* the lower the better */
} candidate;

typedef struct ranked_stage {
    const summary *whole, *interior;
    LIST(candidate) candidates; /* best first; none if the stage has no cells */
    size_t estimated_count;
} ranked_stage;

/* rank.c. `is_last` if the stage is the one that reduces outputs. */
ranked_stage rank_schedules(translation *translation, const stage *stage, bool is_last);

/* cpu.c and gpu.c. The first two offer what any kernel can have, and the others what needs a loop to be
 * treated. */
void offer_cpu_tiles(schedule_list *list, const summary *summary);
void offer_gpu_tiles(schedule_list *list, const summary *summary);
void offer_cpu_loops(schedule_list *list, const summary *summary);
void offer_gpu_loops(schedule_list *list, const summary *summary);

/* explain.c */
void describe_schedule(text *out, const schedule *schedule);
void explain_choice(text *out, const ranked_stage *stage, size_t chosen);

#endif
