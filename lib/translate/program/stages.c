/* Divides a kernel into stages, and each stage into its interior and its border. */
#include "translate/program/stages.h"

#include <string.h>

#include "translate/optimise/optimise.h"
#include "translate/program/axes.h"
#include "translate/program/hoist.h"

/* The same function, which no pass will release. */
static ir_function *kept(const sweep *sweep)
{
    ir_function *function = ARENA_COPY(sweep->translation->arena, ir_function, sweep->function, 1);

    function->arena = sweep->translation->arena;
    return function;
}

ir_function *finished_function(sweep sweep, kernel_buffers buffers)
{
    finish_sweep(&sweep, buffers);
    return kept(&sweep);
}

/* The border is a small part of the work, so its loops stay rolled, which shortens the build. */
sweep interior_of(const sweep *general)
{
    sweep interior = {general->translation, general->box, kept(general)};

    if (!general->translation->is_generic)
        specialise_interior(&interior);
    return interior;
}

stage make_stage(sweep general, kernel_buffers buffers)
{
    sweep interior = interior_of(&general);
    stage stage = {
        .box = general.box, .inner = interior.box, .interior = finished_function(interior, buffers)};
    bool has_border = memcmp(&stage.inner, &stage.box, sizeof stage.box) != 0;
    stage.general = has_border ? finished_function(general, buffers) : stage.interior;
    return stage;
}

/* A cell must then stay one cell. */
static bool has_one_off_effects(const translation *translation)
{
    bool has_any = translation->log.messages;

    for (size_t i = 0; i < translation->request->output_count; i++)
        has_any |= translation->outputs[i].is_scatter || is_search(translation->outputs[i].reduce);
    return has_any;
}

stage_list optimise_kernel(translation *translation, ir_function *kernel)
{
    kernel_buffers buffers = describe_buffers(translation);
    sweep last = {translation, translation->request->box, kernel};
    stage_list stages = {0};

    for (int axis = 0; axis < AXIS_COUNT; axis++)
        translation->cells.factor[axis][axis] = axis == 0 || axis < translation->request->axis_count;
    optimise_sweep(&last);
    /* One round may leave a subscript's bounds in its way, and a box must be found to read no more than a
     * larger one does. */
    if (!translation->is_fused &&
        box_cell_count(&last.box) < (double)request_cell_count(translation->request))
        simplify(&last);
    if (!translation->is_fused)
        find_footprints(&last);
    bool has_row = !has_one_off_effects(translation) && make_cells_of_row(&last);
    if (has_row || unflatten_cells(&last))
        optimise_sweep(&last);
    sweep_list sweeps = hoist_loops(&last), levels = has_row ? reduce_columns(&last) : (sweep_list){0};
    if (sweeps.count)
        translation_note_rewrite(translation, "loop hoisted out of the cells that share it");
    if (levels.count)
        translation_note_rewrite(translation, "columns reduced in levels");
    for (size_t i = 0; i < levels.count; i++)
        LIST_PUSH(translation->arena, sweeps, levels.items[i]);
    LIST_PUSH(translation->arena, sweeps, last);
    for (size_t i = 0; i < sweeps.count; i++)
        LIST_PUSH(translation->arena, stages, make_stage(sweeps.items[i], buffers));
    return stages;
}
