/* Each line with a number votes for the separator that finds the most numbers in it. */
#include "files/table/separator.h"

#include <strings.h>

#include "files/failure.h"
#include "files/table/fields.h"

enum {
    MOST_VOTERS = 1000,
    MOST_VOTING_BYTES = 1 << 18,
    PURE_ROW_WEIGHT = 8 /* a row of numbers alone outvotes titles that have numbers in them */
};

/* In order of preference. */
enum { BY_NOTHING, BY_TAB, BY_SEMICOLON, BY_COMMA, BY_BLANKS, CHOICE_COUNT };
static const char separators[CHOICE_COUNT] = {ONE_COLUMN, '\t', ';', ',', ANY_BLANKS};

typedef struct tally {
    size_t votes;
    census typical;
    uint64_t other_columns;
    size_t lead; /* of `typical` over other widths, as in Boyer and Moore's majority vote */
} tally;

typedef struct poll {
    tally tallies[CHOICE_COUNT];
    size_t voters;
    size_t lone_numbers; /* voters that are one number if left whole */
    int64_t comma_line;  /* the first of those that a comma could split; or 0 */
    size_t grouped;      /* voters that could be one number with its thousands marked */
    int64_t first_line;  /* of the voters */
    bool has_heading;    /* there is text above the first voter */
    bool heading_has_comma, heading_has_blank;
} poll;

static size_t count_others(census line)
{
    return line.words + line.near_numbers;
}

bool could_be_numbers(const char *line)
{
    for (int choice = 0; choice < CHOICE_COUNT; choice++) {
        census found = take_census(line, separators[choice]);
        if (found.numbers > 0 && count_others(found) == 0)
            return true;
    }
    return false;
}

/* Blanks also split text fields, and may find numbers in them, so they must leave no more text than a
 * separator. */
static bool is_better(int choice, census line, int best_choice, census best)
{
    if (choice != BY_BLANKS || best_choice == BY_NOTHING)
        return line.numbers > best.numbers;
    return line.numbers == best.numbers
               ? count_others(line) < count_others(best)
               : line.numbers > best.numbers && count_others(line) <= count_others(best);
}

static void add_vote(tally *tally, census line)
{
    tally->votes += line.numbers * (count_others(line) ? 1 : PURE_ROW_WEIGHT);
    tally->other_columns |= line.other_columns;
    if (tally->lead == 0)
        tally->typical = line;
    if (tally->typical.fields == line.fields)
        tally->lead++;
    else
        tally->lead--;
}

/* As in 1,234.5 or 12 345 678,9. */
static bool has_thousands(const char *text)
{
    static const char digits[] = "0123456789";

    text += *text == '-';
    size_t lead = strspn(text, digits);
    char mark = text[lead];
    if (lead < 1 || lead > 3 || *text == '0' || (mark != ',' && mark != ' '))
        return false;
    for (text += lead; *text == mark; text += 4)
        if (strspn(text + 1, digits) != 3)
            return false;
    if (*text == '.' || *text == ',')
        text += 1 + strspn(text + 1, digits);
    return !*text;
}

static bool vote(poll *poll, const line_reader *lines)
{
    census whole = take_census(lines->text, ONE_COLUMN), best = whole;
    int best_choice = BY_NOTHING;

    for (int choice = BY_TAB; choice < CHOICE_COUNT; choice++) {
        census line = take_census(lines->text, separators[choice]);
        /* Tabs around a lone number may stand for empty fields. */
        bool is_padded = choice == BY_TAB && line.fields > 1 && whole.numbers > 0;
        if (is_padded || is_better(choice, line, best_choice, best)) {
            best = line;
            best_choice = choice;
        }
    }
    if (best.numbers == 0)
        return false;
    add_vote(&poll->tallies[best_choice], best);
    if (poll->voters++ == 0)
        poll->first_line = lines->number;
    poll->grouped += has_thousands(lines->text);
    poll->lone_numbers += whole.numbers;
    if (whole.numbers && best_choice == BY_COMMA && !poll->comma_line)
        poll->comma_line = lines->number;
    return true;
}

static bool take_poll(line_reader *lines, poll *poll)
{
    size_t bytes = 0;

    if (!lines_rewind(lines))
        return false;
    while (poll->voters < MOST_VOTERS && bytes < MOST_VOTING_BYTES && lines_next(lines)) {
        if (!lines->is_comment && vote(poll, lines)) {
            bytes += strlen(lines->text);
        } else if (poll->voters == 0 && !is_empty_row(lines->text, ',')) {
            poll->has_heading |= !lines->is_comment;
            if (!lines->is_comment || !poll->has_heading) {
                poll->heading_has_comma = take_census(lines->text, ',').fields > 1;
                poll->heading_has_blank = take_census(lines->text, ANY_BLANKS).fields > 1;
            }
        }
    }
    return !lines->has_failed && (poll->voters > 0 || FAIL("%s has no row of numbers", lines->in->path));
}

/* Rows such as 1,5 are two whole numbers or one with a decimal comma. */
static bool settle_commas(const input *in, const poll *poll, int *choice)
{
    const char *extension = strrchr(in->path, '.');

    if (poll->heading_has_comma || (!poll->has_heading && extension && strcasecmp(extension, ".csv") == 0))
        *choice = BY_COMMA;
    else if (in->part)
        *choice = BY_NOTHING;
    else
        return FAIL(AT_LINE
                    "the comma may part two columns or be a decimal comma: put a header such as x,y above "
                    "two columns, or give one a header and ask for it as %s:NAME",
                    in->path, poll->comma_line, in->path);
    return true;
}

/* Whether rows that tabs part are mixed with rows of the same width that spaces part. */
static bool is_aligned_by_hand(const poll *poll)
{
    census spaced = poll->tallies[BY_BLANKS].typical, tabbed = poll->tallies[BY_TAB].typical;

    return spaced.numbers == spaced.fields && spaced.numbers == tabbed.numbers && count_others(tabbed) == 0;
}

bool find_separator(line_reader *lines, char *separator, census *typical)
{
    poll poll = {0};
    int winner = BY_NOTHING;

    if (!take_poll(lines, &poll))
        return false;
    for (int choice = BY_TAB; choice < CHOICE_COUNT; choice++)
        if (poll.tallies[choice].votes > poll.tallies[winner].votes)
            winner = choice;
    if (winner == BY_TAB && is_aligned_by_hand(&poll))
        winner = BY_BLANKS;
    if (poll.comma_line && poll.lone_numbers == poll.voters && !settle_commas(lines->in, &poll, &winner))
        return false;
    if (poll.grouped == poll.voters && poll.has_heading &&
        ((winner == BY_COMMA && !poll.heading_has_comma) || (winner == BY_BLANKS && !poll.heading_has_blank)))
        return FAIL(AT_LINE "this may be several columns, or one number with its thousands marked: name each "
                            "column in a header, or use no mark for thousands",
                    lines->in->path, poll.first_line);
    *separator = separators[winner];
    *typical = winner == BY_NOTHING ? take_census("0", ONE_COLUMN) : poll.tallies[winner].typical;
    typical->other_columns |= poll.tallies[winner].other_columns;
    return true;
}
