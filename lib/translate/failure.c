/* Words for a run that failed, and for a line of its log. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "translate/translate.h"

/* A number that a cell gave. */
typedef struct shown {
    double real;
    int64_t whole;
    bool is_integer, is_single;
} shown;

typedef shown number_source(const void *context, size_t index);

static void add_number(text *out, shown number)
{
    if (number.is_integer)
        text_add(out, "%" PRId64, number.whole);
    else
        text_add_number(out, number.real, number.is_single);
}

static void add_message(text *out, const message *message, number_source *number_at, const void *context)
{
    for (size_t i = 0, taken = 0, hidden_end = 0; i < message->piece_count; i++) {
        const message_piece *piece = &message->pieces[i];
        shown number = piece->kind == PIECE_TEXT ? (shown){0} : number_at(context, taken++);

        if (i < hidden_end)
            continue;
        switch (piece->kind) {
        case PIECE_TEXT: text_add(out, "%s", piece->text); break;
        case PIECE_BOOLEAN: text_add(out, "%s", number.real != 0 ? "true" : "false"); break;
        case PIECE_CONDITION: hidden_end = number.real != 0 ? 0 : i + 1 + piece->hides; break;
        case PIECE_REAL: add_number(out, (shown){.real = number.real, .is_single = number.is_single}); break;
        case PIECE_WHOLE: add_number(out, number); break;
        }
    }
}

typedef struct report {
    const failure_site *site;
    const failure_record *record;
} report;

static shown reported_number(const void *context, size_t index)
{
    const report *report = context;
    const failure_record *record = report->record;
    failure_value kind =
        (failure_value)(record->value_kinds >> index * FAILURE_VALUE_BITS & ((1u << FAILURE_VALUE_BITS) - 1));
    int64_t bits = record->values[index];
    shown number = {(double)bits, bits, kind == FAILURE_INTEGER, kind == FAILURE_F32_BITS};
    float single;

    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    if (kind == FAILURE_F32_BITS)
        number.real = single;
    else if (kind == FAILURE_F64_BITS)
        memcpy(&number.real, &bits, sizeof number.real);
    else if (report->site->reports_longs && (bits >= LONG_INFINITY || bits <= -LONG_INFINITY))
        return (shown){.real = bits == LONG_NAN ? NAN : number.real * INFINITY};
    return number;
}

static void add_cause(text *out, const failure_site *site, const failure_record *record)
{
    const report report = {site, record};

    switch (site->kind) {
    case SITE_SUBSCRIPT:
        text_add(out, "subscript ");
        add_number(out, reported_number(&report, 0));
        text_add(out, " of '%s' is out of range (length %" PRId64 ")", site->array_name, site->limit);
        break;
    case SITE_LOOP:
        text_add(out, "this loop did not end within the maximum of %" PRId64 " iterations", site->limit);
        break;
    case SITE_MESSAGE: add_message(out, &site->message, reported_number, &report); break;
    case SITE_WHOLE:
        text_add(out,
                 "a whole number has outgrown 64 bits, and this device has no double precision to hold it");
        break;
    }
}

static char *describe_failure(arena *arena, const failure_site *site, const failure_record *record)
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
    char *message = arena ? describe_failure(arena, &plan->sites[record->site], &mapped) : NULL;

    arena_destroy(arena);
    return message;
}

static shown logged_number(const void *context, size_t index)
{
    const logged_line *line = context;
    size_t at = (LOG_FIRST_NUMBER + index) * MOST_LOG_LINES + line->turn;
    bool is_single = !line->plan->is_double;
    double real = is_single ? ((const float *)line->reals)[at] : ((const double *)line->reals)[at];

    return (shown){real, line->wholes[at], fabs(real) < 0x1p62, is_single};
}

static char *describe_line(arena *arena, const logged_line *line, const int64_t *extent, int axis_count)
{
    if (setjmp(arena->escape))
        return NULL;

    text out = {.arena = arena};
    int64_t cell = logged_cell(line);
    for (int axis = 0; axis < axis_count; cell /= extent[axis++])
        text_add(&out, "%s%c=%" PRId64, axis ? " " : "[", "xyz"[axis], cell % extent[axis]);
    text_add(&out, "] ");
    add_message(&out,
                &line->plan->log.messages[line->wholes[(size_t)LOG_MESSAGE * MOST_LOG_LINES + line->turn]],
                logged_number, line);
    return strdup(out.bytes);
}

char *plan_describe_line(const logged_line *line, const int64_t *extent, int axis_count)
{
    arena *arena = arena_create();
    char *described = arena ? describe_line(arena, line, extent, axis_count) : NULL;

    arena_destroy(arena);
    return described;
}
