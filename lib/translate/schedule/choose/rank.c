/* Lists the schedules of a stage in each of its forms, and orders them by their estimates. */
#include "translate/schedule/choose/choose.h"
#include "translate/schedule/forms/forms.h"

/* A second more of building is worth this much of one run. */
static const double build_weight = 1e-4;

static const summary *summarise_form(const summary *like, const ir_function *form, subjects subjects,
                                     const char *words)
{
    if (!form)
        return NULL;
    summary *made = summarise_cells(like->translation, form, like->box, subjects);
    made->forms = arena_format(like->translation->arena, "%s%s", like->forms ? like->forms : "", words);
    return made;
}

static void offer_for_device(schedule_list *list, const summary *summary, bool with_tiles)
{
    bool is_gpu = summary->device->kind == DEVICE_GPU;

    if (with_tiles)
        (is_gpu ? offer_gpu_tiles : offer_cpu_tiles)(list, summary);
    if (summary->subjects.count)
        (is_gpu ? offer_gpu_loops : offer_cpu_loops)(list, summary);
}

/* On a GPU, cells outlive their failures if the schedule has barriers or the checks stand in a loop. */
static void offer_form(schedule_list *list, const summary *summary, subjects subjects, bool with_tiles)
{
    offer_for_device(list, summary, with_tiles);
    const struct summary *outliving =
        summary->device->kind == DEVICE_GPU && summary->may_quit
            ? summarise_form(summary, outlive_failures(summary), subjects, "; failures deferred")
            : NULL;
    schedule_list more = {0};

    if (outliving)
        offer_for_device(&more, outliving, with_tiles);
    for (size_t i = 0; i < more.count; i++)
        if (schedule_has_barriers(&more.items[i]) ||
            (summary->main && ir_contains(summary->main->loop->bodies[0], IR_CHECK)))
            schedule_offer(list, more.items[i]);
}

static schedule_list list_schedules(const summary *interior)
{
    schedule_list list = {0};
    const summary *unnested = summarise_form(interior, unnest_loops(interior), SUBJECTS_OUTERMOST,
                                             "; loop taken out of its branch");
    const summary *flat = unnested ? unnested : interior;
    const summary *rebased =
        summarise_form(flat, rebase_loops(flat), SUBJECTS_OUTERMOST, "; loop counted from a common start");

    offer_form(&list, interior, SUBJECTS_OUTERMOST, true);
    if (unnested)
        offer_form(&list, unnested, SUBJECTS_OUTERMOST, false);
    /* Its loop is far longer than the kernel's, unless the schedule skips what the guard rules out. */
    if (rebased && rebased->main && rebased->main->guard)
        offer_form(&list, rebased, SUBJECTS_OUTERMOST, false);
    const summary *inner = interior->has_nested_loops
                               ? summarise_form(interior, interior->function, SUBJECTS_INNERMOST, "")
                               : NULL;
    if (inner && inner->main && inner->main->loop->block->owner &&
        (!unnested || unnested->has_nested_loops || inner->device->kind != DEVICE_GPU))
        offer_form(&list, inner, SUBJECTS_INNERMOST, false);
    return list;
}

/* One that is slow to build comes after all that are not. */
static double score_of(const estimate *estimate, bool is_slow_to_build)
{
    const double slower_than_any = 1e9;
    return is_slow_to_build ? slower_than_any + estimate->build_seconds
                            : estimate->seconds + build_weight * estimate->build_seconds;
}

ranked_stage rank_schedules(translation *translation, const stage *stage, bool is_last)
{
    ranked_stage ranked = {.whole =
                               summarise_cells(translation, stage->general, stage->box, SUBJECTS_OUTERMOST)};

    ranked.interior = stage->interior == stage->general
                          ? ranked.whole
                          : summarise_cells(translation, stage->interior, stage->inner, SUBJECTS_OUTERMOST);
    schedule_list list = ranked.whole->cells > 0 ? list_schedules(ranked.interior) : (schedule_list){0};

    for (size_t i = 0; i < list.count; i++) {
        candidate next = {list.items[i], estimate_schedule(ranked.whole, &list.items[i], is_last), false, 0};
        size_t place = ranked.candidates.count;

        next.is_slow_to_build = next.estimate.build_seconds > translation->build_budget;
        next.score = score_of(&next.estimate, next.is_slow_to_build);
        LIST_PUSH(translation->arena, ranked.candidates, next);
        for (; place > 0 && next.score < ranked.candidates.items[place - 1].score; place--)
            ranked.candidates.items[place] = ranked.candidates.items[place - 1];
        ranked.candidates.items[place] = next;
    }
    ranked.estimated_count = list.count;
    if (ranked.candidates.count > MOST_CANDIDATES)
        ranked.candidates.count = MOST_CANDIDATES;
    return ranked;
}
