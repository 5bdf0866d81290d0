/* Copies members' functions into the one that is being built for their group. */
#ifndef GPUCL_TRANSLATE_FUSION_COMPOSE_H
#define GPUCL_TRANSLATE_FUSION_COMPOSE_H

#include "translate/fusion/group.h"
#include "translate/ir/builder.h"

/* One read of a member, in the function being built. */
typedef struct member_read {
    const group_link *link;
    const digest_input *input;
    const reach *reach;
    bool is_in_loop;
    ir_op *const *reader; /* the reader's cell */
    int reader_rank;
    ir_op *cell[AXIS_COUNT]; /* on the array's grid */
    int component;
} member_read;

typedef struct composer composer;

struct composer {
    /* Gives the element as it is stored; or NULL, for a LINK_ARRAY, to have it read from memory. */
    ir_op *(*read)(composer *composer, const member_read *read);
    translation *translation;
    const group *group;
    ir_builder *builder;
    int repeat; /* picks from LINK_NUMBERS */
    LIST(struct copied_buffer) tables;
};

/* Gives the components of all the member's outputs at a cell of its grid, and then its terms. It reduces only
 * if `is_own_cell`.
 */
ir_op **compose_member(composer *composer, int member, ir_op *const *cell, bool is_own_cell);

/* One of the group's arrays at a cell of its grid, as it is stored. */
ir_op *compose_array_read(composer *composer, int array, ir_op *const *cell, int component);
void compose_write(composer *composer, int output, int component, ir_op *value);

#endif
