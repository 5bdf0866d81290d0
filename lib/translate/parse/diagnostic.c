#include "translate/parse/diagnostic.h"

#include <string.h>

enum { EXCERPT_REACH = 160, LONGEST_COMPARED = 40 };

const char *diagnostic_place(arena *arena, const token *at)
{
    return arena_format(arena, "%s:%lld:%u", at->source->name, (long long)at->source->first_line + at->line,
                        (unsigned)at->column);
}

static bool ends_line(char c)
{
    return c == '\n' || c == '\r' || c == '\0';
}

static bool continues_character(char c)
{
    return (c & 0xC0) == 0x80;
}

void diagnostic_add_excerpt(text *out, const token *at)
{
    const char *top = at->source->text, *caret = top + at->offset, *first = caret, *end = caret;

    if (at->offset >= 3 && strncmp(top, "\xEF\xBB\xBF", 3) == 0)
        top += 3;
    while (first > top && !ends_line(first[-1]) && caret - first < EXCERPT_REACH)
        first--;
    while (!ends_line(*end) && end - caret < EXCERPT_REACH)
        end++;
    bool is_cut_before = first > top && !ends_line(first[-1]), is_cut_after = !ends_line(*end);
    while (first < caret && continues_character(*first))
        first++;
    while (end > caret && continues_character(*end))
        end--;

    /* The source's control characters are not for the terminal to obey. */
    char line[2 * EXCERPT_REACH + 1] = "", indent[EXCERPT_REACH + 1] = "";
    size_t width = 0;
    for (const char *c = first; c < end; c++) {
        bool is_control = ((unsigned char)*c < ' ' && *c != '\t') || *c == 0x7F;

        line[c - first] = (char)(is_control ? ' ' : *c);
        if (c < caret && !continues_character(*c))
            indent[width++] = *c == '\t' ? '\t' : ' ';
    }
    text_add(out, "    %s%s%s\n", is_cut_before ? "..." : "", line, is_cut_after ? "..." : "");
    text_add(out, "    %s%s^\n", is_cut_before ? "   " : "", indent);
}

const char *diagnostic_format(arena *arena, const token *at, const char *notes, const char *format,
                              va_list arguments)
{
    text out = {.arena = arena};

    text_add(&out, "%s: error: ", diagnostic_place(arena, at));
    text_add_list(&out, format, arguments);
    text_add(&out, "\n");
    diagnostic_add_excerpt(&out, at);
    text_add(&out, "%s", notes);
    out.bytes[out.length - 1] = '\0';
    return out.bytes;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours, with case ignored. */
static size_t edit_distance(const char *a, size_t rows, const char *b, size_t columns)
{
    size_t costs[3][LONGEST_COMPARED + 1] = {{0}};

    for (size_t i = 0; i <= rows; i++) {
        size_t *row = costs[i % 3], *above = costs[(i + 2) % 3], *two_above = costs[(i + 1) % 3];

        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            size_t change = above[j - 1] + ((a[i - 1] | ' ') != (b[j - 1] | ' '));
            row[j] = smaller(change, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return costs[rows % 3][columns];
}

void suggestion_consider(suggestion *suggestion, const char *candidate)
{
    size_t length = strlen(suggestion->wanted), candidate_length = strlen(candidate);

    if (length > LONGEST_COMPARED || candidate_length > LONGEST_COMPARED)
        return;
    size_t distance = edit_distance(suggestion->wanted, length, candidate, candidate_length);
    if (distance <= length / 3 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(arena *arena, const suggestion *suggestion)
{
    return suggestion->best ? arena_format(arena, "; did you mean '%s'?", suggestion->best) : "";
}
