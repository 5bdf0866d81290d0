/* Source text as a list of tokens. */
#ifndef GPUCL_TRANSLATE_PARSE_TOKEN_H
#define GPUCL_TRANSLATE_PARSE_TOKEN_H

#include "base/text.h"
#include "translate/request.h"

typedef enum operator_kind {
    OP_NONE,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_REMAINDER,
    OP_POWER,
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_SHIFT_UNSIGNED,
    OP_LESS,
    OP_LESS_EQUAL,
    OP_GREATER,
    OP_GREATER_EQUAL,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_IDENTICAL,
    OP_DISTINCT,
    OP_AND,
    OP_OR,
    OP_COALESCE,
    OP_NOT,
    OP_BIT_NOT,
    OP_VOID
} operator_kind;

typedef struct punctuator {
    const char *text;
    operator_kind op;
    int precedence; /* of a binary operator, from 1; otherwise 0 */
    bool assigns;
} punctuator;

typedef enum token_kind {
    TOKEN_END,
    TOKEN_INVALID, /* ends the list; `text` says what is wrong, once the parser gets that far */
    TOKEN_NAME,
    TOKEN_KEYWORD,
    TOKEN_PUNCTUATOR,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_TEMPLATE,     /* from a backtick up to the first `${`, or to the other backtick */
    TOKEN_TEMPLATE_REST /* the same, from the `}` that ends a placeholder */
} token_kind;

typedef struct token {
    const source_text *source;
    const char *text; /* of a name, keyword or punctuator; otherwise a description */
    union {
        double number;
        const punctuator *punctuator;
        const char *string;
    };
    uint32_t offset, line, column; /* the line counts from 0, and the column in characters from 1 */
    uint32_t span;                 /* from an opening bracket to the token that closes it, or 0 */
    token_kind kind;
    bool follows_newline, opens_placeholder;
} token;

/* The last token is TOKEN_END or TOKEN_INVALID. */
const token *tokenize(arena *arena, const source_text *source);

/* Reads the numeric literal at `*cursor` and moves past it. Returns what is wrong with it, or NULL. */
const char *read_number(arena *arena, const char **cursor, double *number);

enum { LAST_CHARACTER = 0x10FFFF };

void add_as_utf8(text *out, int32_t character);

/* Reads the `u03C0` or `u{3C0}` at `*cursor` and moves past it. Gives 0 for anything else. */
int32_t read_unicode_escape(const char **cursor);

/* Reads from `*cursor` up to `quote`, or in a template up to `${`, and stops there. Returns what is wrong, or
 * NULL. */
const char *read_quoted(const char **cursor, char quote, text *out);

#endif
