/* Words for a run that failed. */
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "translate/translate.h"

static void add_value(text *out, const failure_record *record)
{
    if (record->value_kind == FAILURE_F32_BITS) {
        uint32_t bits = (uint32_t)record->value;
        float value;
        memcpy(&value, &bits, sizeof value);
        text_add_number(out, value, true);
    } else if (record->value_kind == FAILURE_F64_BITS) {
        double value;
        memcpy(&value, &record->value, sizeof value);
        text_add_number(out, value, false);
    } else {
        text_add(out, "%" PRId64, record->value);
    }
}

static void add_cause(text *out, const failure_site *site, const failure_record *record)
{
    switch (site->kind) {
    case SITE_SUBSCRIPT:
        text_add(out, "subscript ");
        add_value(out, record);
        text_add(out, " of '%s' is out of range (length %" PRId64 ")", site->array_name, site->limit);
        break;
    case SITE_LOOP:
        text_add(out, "this loop did not end within the maximum of %" PRId64 " iterations", site->limit);
        break;
    case SITE_WHOLE:
        text_add(
            out,
            "a whole number is too large or not finite, and this device has no double precision to hold it");
        break;
    }
}

static char *describe(arena *arena, const failure_site *site, const failure_record *record)
{
    if (setjmp(arena->escape))
        return NULL;

    text out = {.arena = arena};
    text_add(&out, "%s: error: ", site->place);
    add_cause(&out, site, record);
    text_add(&out, ", in cell x=%" PRId64 " y=%" PRId64 " z=%" PRId64 "\n%s", record->cell[AXIS_X],
             record->cell[AXIS_Y], record->cell[AXIS_Z], site->excerpt);
    return strndup(out.bytes, out.length - 1);
}

char *plan_describe_failure(const plan *plan, const failure_record *record)
{
    arena *arena = arena_create();
    failure_record mapped = *record;

    for (int axis = 0; axis < AXIS_COUNT; axis++) {
        mapped.cell[axis] = 0;
        for (int other = 0; other < AXIS_COUNT; other++)
            mapped.cell[axis] += plan->cells.factor[axis][other] * record->cell[other];
    }
    char *message = arena ? describe(arena, &plan->sites[record->site], &mapped) : NULL;

    arena_destroy(arena);
    return message;
}
