/* Says, for a person, what a schedule is, why it was chosen, and what in the kernel barred others. */
#include <math.h>

#include "translate/analysis/axes.h"
#include "translate/schedule/choose/choose.h"
#include "translate/schedule/strategies.h"

static void describe_tiling(text *out, const char *name, tiling cut, const char *item_name)
{
    const int counts[] = {cut.items, cut.copies, cut.lanes};
    const char *const units[] = {item_name, "copies", "lanes"}, *separator = " ";

    if (tile_length(cut) == 1)
        return;
    text_add(out, "; %s:", name);
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        if (counts[i] > 1) {
            text_add(out, "%s%d %s", separator, counts[i], units[i]);
            separator = " x ";
        }
    }
}

static bool transposes(const schedule *schedule)
{
    for (size_t i = 0; i < schedule->summary->accesses.count; i++)
        if (schedule->loads[i] == LOAD_LOCAL_TILE && !schedule->summary->accesses.items[i].loop)
            return true;
    return false;
}

void describe_schedule(text *out, const schedule *schedule)
{
    static const char *const axis_names[] = {"x", "y", "z"};
    const subject *main = schedule->summary->main;

    text_add(out, schedule->is_plain ? "plain" : "tiles");
    for (int axis = 0; axis < AXIS_COUNT; axis++)
        describe_tiling(out, axis_names[axis], schedule->axes[axis],
                        schedule->has_serial_items ? "steps" : "work-items");
    if (schedule_treats(schedule, LOOP_SPLIT))
        describe_tiling(out, main && main->loop->block->owner ? "split inner loop" : "split loop",
                        schedule->iterations, "work-items");
    if (schedule->chunk)
        text_add(out, "; local tiles of %d iterations, %d at once", schedule->chunk, schedule->slots);
    if (schedule_treats(schedule, LOOP_MATRIX))
        text_add(out, "; matrix units");
    if (schedule_treats(schedule, LOOP_UNROLLED))
        text_add(out, "; %s unrolled by %d", main && main->loop->block->owner ? "inner loop" : "loop",
                 schedule->unroll);
    if (main && (main->guard || !main->is_fixed) && schedule->loops[main->index] != LOOP_SERIAL &&
        schedule->loops[main->index] != LOOP_SPLIT)
        text_add(out, "; masked only at the %s", main->guard ? "guard's edge" : "ragged end");
    if (schedule->window_axis != NO_WINDOW)
        text_add(out, "; sliding window over %d cells of %s", (int)schedule->block[schedule->window_axis],
                 axis_names[schedule->window_axis]);
    text_add(out, "%s", schedule->summary->forms ? schedule->summary->forms : "");
    text_add(out, "%s%s%s%s%s\n", schedule_places(schedule, LOAD_PANEL) ? "; packed panels" : "",
             schedule_places(schedule, LOAD_HALO_TILE) ? "; halo tiles" : "",
             transposes(schedule) ? "; transposed tiles" : "", schedule->aligns ? "; aligned vectors" : "",
             schedule->bypasses_cache ? "; non-temporal stores" : "");
}

/* In whole microseconds, because the host's locale would decide how a fraction is printed. */
static long long microseconds(const candidate *candidate)
{
    return llround(fmin(candidate->estimate.seconds * 1e6, 1e15));
}

static void explain_rank(text *out, const ranked_stage *stage, size_t chosen)
{
    static const char *const bottlenecks[] = {[BOUND_BY_ARITHMETIC] = "arithmetic",
                                              [BOUND_BY_LOADS] = "its loads and stores",
                                              [BOUND_BY_LATENCY] = "chains of dependent steps",
                                              [BOUND_BY_CACHE] = "the caches' bandwidth",
                                              [BOUND_BY_MEMORY] = "memory bandwidth",
                                              [BOUND_BY_LAUNCH] = "launching"};
    const candidate *all = stage->candidates.items, *own = &all[chosen];

    text_add(out, "  estimate: %lld us for %lld cells, bound by %s; ranked %zu of %zu", microseconds(own),
             (long long)stage->whole->cells, bottlenecks[own->estimate.bottleneck], chosen + 1,
             stage->estimated_count);
    if (chosen + 1 < stage->candidates.count)
        text_add(out, ", and the next is %lld us", microseconds(own + 1));
    text_add(out, "\n");
    for (size_t i = chosen + 1; i < stage->candidates.count; i++) {
        if (all[i].is_slow_to_build && all[i].estimate.seconds < 0.8 * own->estimate.seconds) {
            text_add(out, "  barred: a schedule of %lld us would take too long to build; --tune tries it\n",
                     microseconds(&all[i]));
            return;
        }
    }
}

static const char *loop_name(const summary *summary, const ir_op *loop)
{
    for (size_t i = 0; i < loop->result_count; i++)
        if (loop->results[i]->name || loop->bodies[0]->carried[i]->name)
            return arena_format(summary->translation->arena, "the loop that computes '%s'",
                                loop->results[i]->name ? loop->results[i]->name
                                                       : loop->bodies[0]->carried[i]->name);
    return "the main loop";
}

static void explain_loop(text *out, const schedule *schedule)
{
    const summary *summary = schedule->summary;
    const subject *main = summary->main;

    if (!main ||
        (schedule->loops[main->index] != LOOP_SERIAL && schedule->loops[main->index] != LOOP_UNROLLED))
        return;
    if (!main->combiner)
        text_add(out, "  barred: %s cannot be split, because %s\n", loop_name(summary, main->loop),
                 main->why_ordered);
    if (!main->is_tileable && (main->loop->varies & VARIES_CELL))
        text_add(out, "  barred: %s cannot share loads among cells, because its length varies and %s\n",
                 loop_name(summary, main->loop),
                 main->loop->code == IR_FOR && !ir_contains(main->loop->bodies[0], IR_BREAK)
                     ? "its reads may be out of range past a cell's end"
                     : "it may end early");
}

static void note_private_array(ir_op *op, void *found)
{
    if (op->buffer && op->buffer->space == IR_SPACE_PRIVATE)
        *(const ir_buffer **)found = op->buffer;
}

static void note_check(ir_op *op, void *found)
{
    if (op->code == IR_CHECK &&
        op->block->loop_depth >=
            (*(const ir_op **)found ? (*(const ir_op **)found)->block->loop_depth + 1 : 0))
        *(const ir_op **)found = op;
}

static void explain_cells(text *out, const schedule *schedule)
{
    const summary *summary = schedule->summary;
    const ir_buffer *array = NULL;
    const ir_op *check = NULL;

    ir_walk(summary->function->body, note_private_array, &array);
    ir_walk(summary->function->body, note_check, &check);
    if (summary->has_natives)
        text_add(out, "  barred: a native function takes one cell at a time\n");
    if (array)
        text_add(out, "  barred: %s stays in memory, because it is long or its subscripts are computed\n",
                 array->name ? arena_format(out->arena, "the local array '%s'", array->name)
                             : "a local array");
    if (check)
        text_add(out, "  barred: the check at %s cannot be proved, so it stays\n",
                 summary->translation->sites.items[check->integer].place);
    for (size_t i = 0; i < summary->accesses.count; i++) {
        const memory_access *access = &summary->accesses.items[i];
        if (access->op->code == IR_LOAD && (access->gathered >> schedule->first & 1) &&
            !access_is_contiguous(access, DIMENSION_LOOP)) {
            text_add(
                out,
                "  barred: '%s' is gathered, because its subscripts do not step evenly from cell to cell\n",
                access->op->buffer->name);
            break;
        }
    }
}

void explain_choice(text *out, const ranked_stage *stage, size_t chosen)
{
    explain_rank(out, stage, chosen);
    explain_loop(out, &stage->candidates.items[chosen].schedule);
    explain_cells(out, &stage->candidates.items[chosen].schedule);
}
