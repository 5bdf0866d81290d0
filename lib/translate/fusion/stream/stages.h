/* The functions of a stream's stages. Each form says how a field is read and written. */
#ifndef GPUCL_TRANSLATE_FUSION_STREAM_STAGES_H
#define GPUCL_TRANSLATE_FUSION_STREAM_STAGES_H

#include "translate/fusion/compose.h"
#include "translate/fusion/stream/stream.h"
#include "translate/optimise/passes.h"
#include "translate/schedule/widen/widen.h"

/* Where a field is read or written: so many repeats ago, and so far from the cell on each axis. */
typedef struct field_place {
    int field, age;
    ir_op *offset[AXIS_COUNT];
    ir_op *x;         /* if not NULL, the place in the row, instead of an offset */
    bool is_computed; /* the offsets are no constants, and are right only where the kernel reads */
} field_place;

typedef struct stage_composer stage_composer;

struct stage_composer {
    composer composer;
    ir_op *(*get)(stage_composer *composer, const field_place *place);
    void (*put)(stage_composer *composer, const field_place *place, ir_op *value);
    const stream *stream;
    kernel_buffers buffers;
    int stage;
    ir_op *cell[AXIS_COUNT];
    ir_op **components[MOST_MEMBERS];
};

/* A stage's function, summarised for widening. */
typedef struct stage_code {
    const summary *general, *interior;
    cell_box box, inner; /* of their cells in the grid; for a part, a summary has only those that it visits */
} stage_code;

/* A function is begun, is given its contents, and is then optimised for the cells of a box. Of those it
 * need serve only the cells at `places`, unless that is NULL. */
void begin_stage_function(stage_composer *composer);
stage_code end_stage_function(stage_composer *composer, cell_box box, const cell_box *places);
field_place own_place(const stage_composer *composer, int field, int age);

stage_code compose_stage(stage_composer *composer, int stage);

/* Makes `value` stand for `op` in a function that is about to be widened. A NULL one skips the operation. */
void give_value(widener *widener, const ir_op *op, ir_op *value);
/* The same for each number that changes from repeat to repeat. */
void give_numbers(widener *widener, const group *group, ir_op *repeat);

#endif
