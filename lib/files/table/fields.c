#include "files/table/fields.h"

#include <string.h>
#include <strings.h>

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static const char *skip_blanks(const char *at, char separator)
{
    while (*at == ' ' || (*at == '\t' && separator != '\t'))
        at++;
    return at;
}

/* Returns the closing quote, or NULL. Two quotes together stand for one. */
static const char *closing_quote(const char *opening)
{
    const char *quote = strchr(opening + 1, '"');

    while (quote && quote[1] == '"')
        quote = strchr(quote + 2, '"');
    return quote;
}

static void trim(const char **start, const char **end)
{
    while (*start < *end && is_blank(**start))
        ++*start;
    while (*start < *end && is_blank((*end)[-1]))
        --*end;
}

bool next_field(const char **rest, char separator, field *out)
{
    if (!*rest)
        return false;
    const char *start = skip_blanks(*rest, separator);
    if (separator == ANY_BLANKS && !*start)
        return false;

    const char *quote = *start == '"' ? closing_quote(start) : NULL, *end = quote ? quote : start;
    while (*end && !(separator == ANY_BLANKS ? *end == ' ' || *end == '\t' : *end == separator))
        end++;
    *rest = *end ? end + 1 : NULL;
    trim(&start, &end);
    if (quote && quote + 1 == end) {
        start++, end--;
        trim(&start, &end);
    }
    *out = (field){start, (size_t)(end - start)};
    return true;
}

bool is_word(field source, const char *word)
{
    return source.length == strlen(word) && strncasecmp(source.text, word, source.length) == 0;
}

bool is_empty_row(const char *line, char separator)
{
    while (*line && (is_blank(*line) || *line == separator))
        line++;
    return !*line;
}
