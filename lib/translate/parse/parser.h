/* What the parts of the parser share. */
#ifndef GPUCL_TRANSLATE_PARSE_PARSER_H
#define GPUCL_TRANSLATE_PARSE_PARSER_H

#include <string.h>

#include "translate/parse/syntax.h"

/* A statement that `break` or `continue` may name. */
typedef struct jump_target {
    syntax_node *statement;
    const struct jump_target *outer;
} jump_target;

typedef struct parser {
    arena *arena;
    const token *token; /* the next to be read */
    syntax_program *program;
    syntax_scope *scope;
    const jump_target *targets;
    top_item *item;
    int depth;
    bool is_pipeline;
} parser;

static inline bool token_is(const token *token, const char *spelling)
{
    return (token->kind == TOKEN_PUNCTUATOR || token->kind == TOKEN_KEYWORD) && *token->text == *spelling &&
           strcmp(token->text, spelling) == 0;
}

/* Whether `spelling` comes after the bracket that closes `opening`. */
static inline bool is_closed_before(const token *opening, const char *spelling)
{
    return opening->span && token_is(opening + opening->span + 1, spelling);
}

/* parser.c */
_Noreturn void parser_fail(const parser *parser, const token *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
_Noreturn void parser_refuse_typescript(const parser *parser);
_Noreturn void parser_fail_expecting(const parser *parser, const char *wanted);
bool parser_accept(parser *parser, const char *spelling);
void parser_expect(parser *parser, const char *spelling);
void parser_end_statement(parser *parser);
/* Counts a level of nesting, which the caller takes off `depth` again. */
void parser_descend(parser *parser);
syntax_node *parser_node(parser *parser, node_kind kind, const token *at);

/* scope.c */
syntax_scope *scope_open(parser *parser, syntax_function *function);
syntax_declaration *scope_declare(parser *parser, const token *name, declaration_kind kind);
syntax_node *scope_use(parser *parser, const token *name);
void scope_resolve_uses(parser *parser, top_item *item);

/* parse_expression.c */
syntax_node *parse_expression(parser *parser);
syntax_node *parse_assignment(parser *parser);
syntax_node *parse_assignable(parser *parser);

/* parse_literal.c: a string, a template or an object. NULL if none comes next. */
syntax_node *parse_literal(parser *parser);

/* parse_binding.c. Without a `kind`, a pattern assigns and declares nothing. */
syntax_node *parse_pattern(parser *parser, const declaration_kind *kind);
syntax_node *parse_declarator(parser *parser, declaration_kind kind);
bool parse_declaration_keyword(parser *parser, declaration_kind *kind);
bool is_arrow_function(const token *start);
syntax_node *parse_function_expression(parser *parser);
syntax_function *parse_function_declaration(parser *parser);

/* parse_statement.c */
syntax_node *parse_statement(parser *parser);
node_list parse_braced_statements(parser *parser);
bool parse_directive(parser *parser);

#endif
