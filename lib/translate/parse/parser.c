/* The parser's footing, and the top level of a source. */
#include "translate/parse/parser.h"

#include "translate/parse/diagnostic.h"
#include "translate/parse/limits.h"
#include "translate/translation.h"

void parser_fail(const parser *parser, const token *at, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    const char *message = diagnostic_format(parser->arena, at, "", format, arguments);
    va_end(arguments);
    arena_fail(parser->arena, ARENA_BAD_KERNEL, "%s", message);
}

static bool is_foreign_keyword(const token *token)
{
    static const char *const foreign[] = {"class", "delete", "enum",  "import", "in",     "instanceof",
                                          "null",  "super",  "throw", "try",    "typeof", "with"};

    for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++)
        if (token_is(token, foreign[i]))
            return true;
    return false;
}

void parser_refuse_typescript(const parser *parser)
{
    parser_fail(parser, parser->token,
                "TypeScript is not supported: remove the types, as a kernel needs none");
}

void parser_fail_expecting(const parser *parser, const char *wanted)
{
    const token *found = parser->token;

    if (found->kind == TOKEN_INVALID)
        parser_fail(parser, found, "%s", found->text);
    if (found->kind == TOKEN_NAME && strcmp(found->text, "as") == 0)
        parser_refuse_typescript(parser);
    if (is_foreign_keyword(found))
        parser_fail(parser, found, "'%s' is not supported in a %s", found->text,
                    parser->is_pipeline ? "pipeline" : "kernel");
    const char *quote = found->kind == TOKEN_END || found->kind == TOKEN_NUMBER ||
                                found->kind == TOKEN_STRING || found->kind == TOKEN_TEMPLATE
                            ? ""
                            : "'";
    parser_fail(parser, found, "expected %s, but found %s%s%s", wanted, quote, found->text, quote);
}

bool parser_accept(parser *parser, const char *spelling)
{
    bool is_there = token_is(parser->token, spelling);

    parser->token += is_there;
    return is_there;
}

void parser_expect(parser *parser, const char *spelling)
{
    if (!parser_accept(parser, spelling))
        parser_fail_expecting(parser, arena_format(parser->arena, "'%s'", spelling));
}

void parser_end_statement(parser *parser)
{
    const token *next = parser->token;

    if (!parser_accept(parser, ";") && !next->follows_newline && !token_is(next, "}") &&
        next->kind != TOKEN_END)
        parser_fail_expecting(parser, "';' or a new line");
}

void parser_descend(parser *parser)
{
    if (++parser->depth > MAX_NESTING)
        parser_fail(parser, parser->token, "this is nested too deeply: the limit is %d levels", MAX_NESTING);
}

syntax_node *parser_node(parser *parser, node_kind kind, const token *at)
{
    syntax_node *node = ARENA_NEW(parser->arena, syntax_node);

    node->kind = kind;
    node->token = at;
    node->index = parser->scope->function->node_count++;
    return node;
}

static top_item *begin_item(parser *parser)
{
    parser->item = ARENA_NEW(parser->arena, top_item);
    LIST_PUSH(parser->arena, parser->program->items, parser->item);
    return parser->item;
}

static void parse_top_declarators(parser *parser, declaration_kind kind)
{
    do {
        top_item *item = begin_item(parser);
        syntax_node *declarator = item->declarator = parse_declarator(parser, kind);

        if (declarator->left->kind == NODE_NAME && declarator->right &&
            declarator->right->kind == NODE_FUNCTION)
            item->function = declarator->right->function;
    } while (parser_accept(parser, ","));
    parser_end_statement(parser);
}

/* A bare `function (...) {...}` is no statement in JavaScript, but it is how a kernel is written. */
static void parse_anonymous(parser *parser)
{
    const token *start = parser->token;
    top_item *item = begin_item(parser);
    bool is_bare = token_is(start, "function");
    syntax_node *node = is_bare ? parse_function_expression(parser) : parse_assignment(parser);

    item->is_anonymous = node->kind == NODE_FUNCTION;
    if (item->is_anonymous)
        item->function = node->function;
    else if (parser->is_pipeline)
        item->statement = node;
    else
        parser_fail(parser, start, "only functions and constants can stand outside a function");
    if (!is_bare)
        parser_end_statement(parser);
}

/* top = ("export" "default"?)? (declaration | function) | "export" "{" names "}" | directive | ";" */
static void parse_top(parser *parser)
{
    declaration_kind kind;

    if (parser_accept(parser, ";") || parse_directive(parser))
        return;
    if (parser_accept(parser, "export") && !parser_accept(parser, "default") &&
        token_is(parser->token, "{") && parser->token->span) {
        parser->token += parser->token->span + 1;
        return;
    }
    if (parse_declaration_keyword(parser, &kind)) {
        parse_top_declarators(parser, kind);
    } else if (token_is(parser->token, "function") && parser->token[1].kind == TOKEN_NAME) {
        top_item *item = begin_item(parser);
        item->function = parse_function_declaration(parser);
    } else if (parser->token->kind == TOKEN_KEYWORD && !token_is(parser->token, "function")) {
        parser_fail_expecting(parser, "a function or a constant");
    } else {
        parse_anonymous(parser);
    }
}

syntax_program *parse_program(arena *arena, const source_text *source)
{
    syntax_program *program = ARENA_NEW(arena, syntax_program);
    parser parser = {.arena = arena,
                     .token = tokenize(arena, source),
                     .program = program,
                     .is_pipeline = source->is_pipeline};

    program->top.token = parser.token;
    LIST_PUSH(arena, program->functions, &program->top);
    program->top.scope = scope_open(&parser, &program->top);
    while (parser.token->kind != TOKEN_END)
        parse_top(&parser);
    for (size_t i = 0; i < program->items.count; i++)
        scope_resolve_uses(&parser, program->items.items[i]);
    return program;
}

void parse_check_syntax(arena *arena, const source_text *source)
{
    parse_program(arena, source);
}
