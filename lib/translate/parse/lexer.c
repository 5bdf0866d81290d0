#include <stdlib.h>
#include <string.h>

#include "translate/parse/diagnostic.h"
#include "translate/parse/limits.h"
#include "translate/parse/token.h"

/* The commonest come first, and each comes before those that it begins with. */
/* clang-format off */
static const punctuator punctuators[] = {
    {.text = "("}, {.text = ")"}, {.text = "["}, {.text = "]"}, {.text = "{"}, {.text = "}"},
    {.text = ","}, {.text = ";"}, {.text = ":"}, {.text = "..."}, {.text = "."}, {.text = "=>"},
    {"++", OP_ADD, 0, false},             {"+=", OP_ADD, 0, true},              {"+", OP_ADD, 9, false},
    {"--", OP_SUBTRACT, 0, false},        {"-=", OP_SUBTRACT, 0, true},         {"-", OP_SUBTRACT, 9, false},
    {"**=", OP_POWER, 0, true},           {"**", OP_POWER, 11, false},
    {"*=", OP_MULTIPLY, 0, true},         {"*", OP_MULTIPLY, 10, false},
    {"/=", OP_DIVIDE, 0, true},           {"/", OP_DIVIDE, 10, false},
    {"%=", OP_REMAINDER, 0, true},        {"%", OP_REMAINDER, 10, false},
    {"===", OP_IDENTICAL, 6, false},      {"==", OP_EQUAL, 6, false},           {"=", OP_NONE, 0, true},
    {"!==", OP_DISTINCT, 6, false},       {"!=", OP_UNEQUAL, 6, false},         {"!", OP_NOT, 0, false},
    {"<<=", OP_SHIFT_LEFT, 0, true},      {"<<", OP_SHIFT_LEFT, 8, false},
    {"<=", OP_LESS_EQUAL, 7, false},      {"<", OP_LESS, 7, false},
    {">>>=", OP_SHIFT_UNSIGNED, 0, true}, {">>>", OP_SHIFT_UNSIGNED, 8, false},
    {">>=", OP_SHIFT_RIGHT, 0, true},     {">>", OP_SHIFT_RIGHT, 8, false},
    {">=", OP_GREATER_EQUAL, 7, false},   {">", OP_GREATER, 7, false},
    {"&&=", OP_AND, 0, true},             {"&&", OP_AND, 2, false},
    {"&=", OP_BIT_AND, 0, true},          {"&", OP_BIT_AND, 5, false},
    {"||=", OP_OR, 0, true},              {"||", OP_OR, 1, false},
    {"|=", OP_BIT_OR, 0, true},           {"|", OP_BIT_OR, 3, false},
    {"^=", OP_BIT_XOR, 0, true},          {"^", OP_BIT_XOR, 4, false},          {"~", OP_BIT_NOT, 0, false},
    {"?\?=", OP_COALESCE, 0, true},       {"??", OP_COALESCE, 1, false},        {.text = "?"},
};
/* clang-format on */

static const char *const keywords[] = {
    "break",  "case",     "catch", "class",  "const",  "continue",   "debugger", "default",
    "delete", "do",       "else",  "enum",   "export", "extends",    "false",    "finally",
    "for",    "function", "if",    "import", "in",     "instanceof", "let",      "new",
    "null",   "return",   "super", "switch", "this",   "throw",      "true",     "try",
    "typeof", "var",      "void",  "while",  "with"};

enum { BYTE_ORDER_MARK = 0xFEFF, NOT_UTF8 = -1 };

typedef struct lexer {
    arena *arena;
    const source_text *source;
    const char *cursor;
    uint32_t line, column;
    bool saw_newline;
    LIST(token) tokens;
    LIST(size_t) open_brackets;
} lexer;

static int32_t decode(const char *at, size_t *length)
{
    static const int32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)at;

    *length = 1;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return NOT_UTF8;
    size_t count = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    int32_t character = bytes[0] & (0x7F >> count);
    for (size_t i = 1; i < count; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return NOT_UTF8;
        character = character << 6 | (bytes[i] & 0x3F);
    }
    if (character < smallest[count] || character > LAST_CHARACTER || character >> 11 == 0xD800 >> 11)
        return NOT_UTF8;
    *length = count;
    return character;
}

static int32_t peek(const lexer *lexer)
{
    size_t length;
    return decode(lexer->cursor, &length);
}

static bool is_newline(int32_t c)
{
    return c == '\n' || c == '\r' || c == 0x2028 || c == 0x2029;
}

static bool is_space(int32_t c)
{
    return c == ' ' || (c >= '\t' && c <= '\r') || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) ||
           c == 0x202F || c == 0x205F || c == 0x3000 || c == BYTE_ORDER_MARK || is_newline(c);
}

/* Past ASCII this lets in all but the symbols that come with text pasted from a paper or a web page. */
static bool is_name_character(int32_t c)
{
    if (c < 0x80)
        return c == '_' || c == '$' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
    if (c < 0xC0)
        return c == 0xAA || c == 0xB5 || c == 0xBA;
    return !is_space(c) && c != 0xD7 && c != 0xF7 && !(c >= 0x2000 && c <= 0x206F) &&
           !(c >= 0x2190 && c <= 0x2BFF) && !(c >= 0x3001 && c <= 0x3003) && !(c >= 0xFF01 && c <= 0xFF20);
}

static token token_here(const lexer *lexer)
{
    return (token){.source = lexer->source,
                   .offset = (uint32_t)(lexer->cursor - lexer->source->text),
                   .line = lexer->line,
                   .column = lexer->column,
                   .follows_newline = lexer->saw_newline};
}

static void advance(lexer *lexer)
{
    size_t length;
    int32_t c = decode(lexer->cursor, &length);

    lexer->cursor += length;
    lexer->column += c != BYTE_ORDER_MARK;
    if (is_newline(c) && !(c == '\r' && *lexer->cursor == '\n')) {
        lexer->line++;
        lexer->column = 1;
        lexer->saw_newline = true;
    }
}

static void advance_to(lexer *lexer, const char *end)
{
    while (lexer->cursor < end)
        advance(lexer);
}

/* Stops at the next token, or at a comment that never ends. Comments may be in any 8-bit encoding. */
static void skip_blanks(lexer *lexer)
{
    for (;;) {
        const char *at = lexer->cursor;

        if (is_space(peek(lexer))) {
            advance(lexer);
        } else if (at[0] == '/' && at[1] == '/') {
            while (*lexer->cursor && !is_newline(peek(lexer)))
                advance(lexer);
        } else if (at[0] == '/' && at[1] == '*' && strstr(at + 2, "*/")) {
            advance_to(lexer, strstr(at + 2, "*/") + 2);
        } else {
            return;
        }
    }
}

static void reject(token *token, const char *message)
{
    token->kind = TOKEN_INVALID;
    token->text = message;
}

static int compare_keyword(const void *name, const void *keyword)
{
    return strcmp(name, *(const char *const *)keyword);
}

static void read_name(lexer *lexer, token *token)
{
    text name = {.arena = lexer->arena};

    for (;;) {
        const char *start = lexer->cursor;

        while (is_name_character(peek(lexer)))
            advance(lexer);
        text_add(&name, "%.*s", (int)(lexer->cursor - start), start);
        if (*lexer->cursor != '\\')
            break;
        /* Minifiers spell non-ASCII names as \u03C0 or \u{3C0}. */
        const char *end = lexer->cursor + 1;
        int32_t character = read_unicode_escape(&end);
        advance_to(lexer, end);
        if (!is_name_character(character)) {
            reject(token, "unexpected backslash");
            return;
        }
        add_as_utf8(&name, character);
    }
    token->text = name.bytes;
    token->kind =
        bsearch(name.bytes, keywords, sizeof keywords / sizeof *keywords, sizeof *keywords, compare_keyword)
            ? TOKEN_KEYWORD
            : TOKEN_NAME;
}

static void read_numeral(lexer *lexer, token *token)
{
    const char *end = lexer->cursor;
    const char *fault = read_number(lexer->arena, &end, &token->number);

    token->kind = TOKEN_NUMBER;
    token->text = "a number";
    advance_to(lexer, end);
    if (fault)
        reject(token, fault);
    else if (*end == 'n')
        reject(token,
               "BigInt literals are not supported: whole numbers are exact up to 2^53 without the 'n'");
    else if (is_name_character(peek(lexer)))
        reject(token, "a number cannot have a suffix or run into a name");
}

static bool is_in_placeholder(const lexer *lexer)
{
    size_t count = lexer->open_brackets.count;
    return count > 0 && lexer->tokens.items[lexer->open_brackets.items[count - 1]].opens_placeholder;
}

/* A string, or a part of a template. */
static void read_string(lexer *lexer, token *token)
{
    char opening = *lexer->cursor, quote = (char)(opening == '}' ? '`' : opening);
    const char *end = lexer->cursor + 1;
    text string = {.arena = lexer->arena};
    const char *fault = read_quoted(&end, quote, &string);

    if (fault) {
        reject(token, fault);
        return;
    }
    token->kind = opening == '}' ? TOKEN_TEMPLATE_REST : opening == '`' ? TOKEN_TEMPLATE : TOKEN_STRING;
    token->text = opening == '}' ? "}" : "a string";
    token->string = text_string(&string);
    token->opens_placeholder = *end != quote;
    advance_to(lexer, end + 1 + token->opens_placeholder);
    lexer->open_brackets.count -= opening == '}';
    if (token->opens_placeholder)
        LIST_PUSH(lexer->arena, lexer->open_brackets, lexer->tokens.count);
}

static bool read_punctuator(lexer *lexer, token *token)
{
    for (size_t i = 0; i < sizeof punctuators / sizeof *punctuators; i++) {
        const char *spelling = punctuators[i].text;

        if (*spelling == *lexer->cursor && strncmp(lexer->cursor, spelling, strlen(spelling)) == 0) {
            token->kind = TOKEN_PUNCTUATOR;
            token->text = spelling;
            token->punctuator = &punctuators[i];
            advance_to(lexer, lexer->cursor + strlen(spelling));
            return true;
        }
    }
    return false;
}

static const char *describe_stray(const lexer *lexer)
{
    const char *at = lexer->cursor;
    int32_t c = peek(lexer);

    if (strncmp(at, "\xFF\xFE", 2) == 0 || strncmp(at, "\xFE\xFF", 2) == 0)
        return "the source is UTF-16: save it as UTF-8";
    if (c == NOT_UTF8)
        return arena_format(lexer->arena, "the source is not valid UTF-8 (byte 0x%02X): save it as UTF-8",
                            (unsigned char)*at);
    if (c > ' ' && c < 0x7F)
        return arena_format(lexer->arena, "unexpected character '%c'", *at);
    return arena_format(lexer->arena, "unexpected character U+%04X", (unsigned)c);
}

static token read_token(lexer *lexer)
{
    skip_blanks(lexer);
    token token = token_here(lexer);
    const char *at = lexer->cursor;
    char digit = at[*at == '.'];

    if (!*at)
        token.text = "the end of the source";
    else if (at[0] == '/' && at[1] == '*')
        reject(&token, "this comment never ends");
    else if (digit >= '0' && digit <= '9')
        read_numeral(lexer, &token);
    else if (is_name_character(peek(lexer)) || *at == '\\')
        read_name(lexer, &token);
    else if (strchr("\"'`", *at) || (*at == '}' && is_in_placeholder(lexer)))
        read_string(lexer, &token);
    else if (!read_punctuator(lexer, &token))
        reject(&token, describe_stray(lexer));
    lexer->saw_newline = false;
    return token;
}

static void match_bracket(lexer *lexer, size_t position)
{
    char bracket = *lexer->tokens.items[position].text;

    if (strchr("([{", bracket)) {
        LIST_PUSH(lexer->arena, lexer->open_brackets, position);
    } else if (strchr(")]}", bracket) && lexer->open_brackets.count) {
        size_t opening = lexer->open_brackets.items[--lexer->open_brackets.count];
        lexer->tokens.items[opening].span = (uint32_t)(position - opening);
    }
}

const token *tokenize(arena *arena, const source_text *source)
{
    lexer lexer = {.arena = arena, .source = source, .cursor = source->text, .column = 1};

    if (strnlen(source->text, MAX_SOURCE_BYTES + 1) > MAX_SOURCE_BYTES) {
        token start = token_here(&lexer);
        arena_fail(arena, ARENA_BAD_KERNEL, "%s: error: the source is longer than the limit of %d bytes",
                   diagnostic_place(arena, &start), MAX_SOURCE_BYTES);
    }
    for (;;) {
        token token = read_token(&lexer);

        LIST_PUSH(arena, lexer.tokens, token);
        if (token.kind == TOKEN_END || token.kind == TOKEN_INVALID)
            return lexer.tokens.items;
        if (token.kind == TOKEN_PUNCTUATOR)
            match_bracket(&lexer, lexer.tokens.count - 1);
    }
}
