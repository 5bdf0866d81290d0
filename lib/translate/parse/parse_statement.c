#include "translate/parse/parser.h"

static void open_scope(parser *parser, syntax_node *node)
{
    node->scope = scope_open(parser, parser->scope->function);
}

static void close_scope(parser *parser)
{
    parser->scope = parser->scope->parent;
}

static syntax_node *parse_parenthesised(parser *parser)
{
    parser_expect(parser, "(");
    syntax_node *node = parse_expression(parser);
    parser_expect(parser, ")");
    return node;
}

/* Parses the body of a loop or a label, within which `node` can be jumped to. */
static void parse_target_body(parser *parser, syntax_node *node)
{
    jump_target target = {node, parser->targets};

    parser->targets = &target;
    node->body = parse_statement(parser);
    parser->targets = target.outer;
}

node_list parse_braced_statements(parser *parser)
{
    const token *opening = parser->token;
    node_list statements = {0};

    parser_expect(parser, "{");
    while (!parser_accept(parser, "}")) {
        if (parser->token->kind == TOKEN_END)
            parser_fail(parser, opening,
                        "this '{' is never closed: expected '}' before the end of the source");
        LIST_PUSH(parser->arena, statements, parse_statement(parser));
    }
    return statements;
}

/* A string that stands alone, as "use strict" does. */
bool parse_directive(parser *parser)
{
    const token *next = parser->token + 1;

    if (parser->token->kind != TOKEN_STRING ||
        !(token_is(next, ";") || token_is(next, "}") || next->follows_newline || next->kind == TOKEN_END))
        return false;
    parser->token++;
    parser_end_statement(parser);
    return true;
}

/* simple = ("var" | "let" | "const") declarator,+ | expression */
static syntax_node *parse_simple(parser *parser)
{
    syntax_node *node = parser_node(parser, NODE_EXPRESSION, parser->token);
    declaration_kind kind;

    if (!parse_declaration_keyword(parser, &kind)) {
        node->left = parse_expression(parser);
        return node;
    }
    node->kind = NODE_DECLARATION;
    do
        LIST_PUSH(parser->arena, node->items, parse_declarator(parser, kind));
    while (parser_accept(parser, ","));
    return node;
}

/* if = "if" "(" expression ")" statement ("else" statement)? */
static void parse_if(parser *parser, syntax_node *node)
{
    node->test = parse_parenthesised(parser);
    node->left = parse_statement(parser);
    if (parser_accept(parser, "else"))
        node->right = parse_statement(parser);
}

static bool is_of(const token *token)
{
    return token->kind == TOKEN_NAME && strcmp(token->text, "of") == 0;
}

/* What stands before `of`, if that is not a declaration. */
static bool is_for_of_target(const token *start)
{
    return (start->kind == TOKEN_NAME || (start->span && !token_is(start, "("))) &&
           is_of(start + start->span + 1);
}

/* for = "for" "(" (simple? ";" expression? ";" expression? | (declaration | pattern) "of" assignment) ")"
 *       statement */
static void parse_for(parser *parser, syntax_node *node)
{
    open_scope(parser, node);
    parser_expect(parser, "(");
    bool has_target = is_for_of_target(parser->token);
    if (!token_is(parser->token, ";"))
        node->left = has_target ? parse_pattern(parser, NULL) : parse_simple(parser);
    bool has_variable = node->left && node->left->kind == NODE_DECLARATION && node->left->items.count == 1 &&
                        !node->left->items.items[0]->right;

    if ((has_target || has_variable) && is_of(parser->token)) {
        parser->token++;
        node->kind = NODE_FOR_OF;
        node->left = has_variable ? node->left->items.items[0] : node->left;
        node->right = parse_assignment(parser);
    } else {
        if (has_target)
            parser_fail_expecting(parser, "'of'");
        parser_expect(parser, ";");
        if (!token_is(parser->token, ";"))
            node->test = parse_expression(parser);
        parser_expect(parser, ";");
        if (!token_is(parser->token, ")"))
            node->right = parse_expression(parser);
    }
    parser_expect(parser, ")");
    parse_target_body(parser, node);
    close_scope(parser);
}

/* while = "while" "(" expression ")" statement */
static void parse_while(parser *parser, syntax_node *node)
{
    node->test = parse_parenthesised(parser);
    parse_target_body(parser, node);
}

/* do = "do" statement "while" "(" expression ")" ";"? */
static void parse_do(parser *parser, syntax_node *node)
{
    parse_target_body(parser, node);
    parser_expect(parser, "while");
    node->test = parse_parenthesised(parser);
    parser_accept(parser, ";");
}

/* case = ("case" expression | "default") ":" statement* */
static syntax_node *parse_case(parser *parser)
{
    syntax_node *node = parser_node(parser, NODE_CASE, parser->token);

    if (parser_accept(parser, "case"))
        node->test = parse_expression(parser);
    else if (!parser_accept(parser, "default"))
        parser_fail_expecting(parser, "'case', 'default' or '}'");
    parser_expect(parser, ":");
    while (!token_is(parser->token, "case") && !token_is(parser->token, "default") &&
           !token_is(parser->token, "}"))
        LIST_PUSH(parser->arena, node->items, parse_statement(parser));
    return node;
}

/* switch = "switch" "(" expression ")" "{" case* "}" */
static void parse_switch(parser *parser, syntax_node *node)
{
    jump_target target = {node, parser->targets};
    bool has_default = false;

    node->test = parse_parenthesised(parser);
    open_scope(parser, node);
    parser->targets = &target;
    parser_expect(parser, "{");
    while (!parser_accept(parser, "}")) {
        syntax_node *clause = parse_case(parser);

        if (!clause->test && has_default)
            parser_fail(parser, clause->token, "this switch already has a 'default'");
        has_default |= !clause->test;
        LIST_PUSH(parser->arena, node->items, clause);
    }
    parser->targets = target.outer;
    close_scope(parser);
}

static bool is_loop(const syntax_node *node)
{
    return node->kind == NODE_FOR || node->kind == NODE_FOR_OF || node->kind == NODE_DO;
}

static syntax_node *find_labelled(const parser *parser, const token *label, bool is_continue)
{
    syntax_node *loop = NULL;

    for (const jump_target *target = parser->targets; target; target = target->outer) {
        syntax_node *statement = target->statement;

        if (statement->kind != NODE_LABELLED) {
            loop = is_loop(statement) ? statement : NULL;
            continue;
        }
        if (strcmp(statement->name, label->text) != 0)
            continue;
        const token *start = statement->token;
        while (start->kind == TOKEN_NAME && token_is(start + 1, ":"))
            start += 2;
        if (loop && loop->token == start)
            return loop;
        if (is_continue)
            parser_fail(parser, label, "'continue' needs the label of a loop, and '%s' is not one",
                        label->text);
        return statement;
    }
    parser_fail(parser, label, "no enclosing statement has the label '%s'", label->text);
}

/* jump = ("break" | "continue") name? */
static void parse_jump(parser *parser, syntax_node *node)
{
    bool is_continue = node->kind == NODE_CONTINUE;

    if (parser->token->kind == TOKEN_NAME && !parser->token->follows_newline)
        node->left = find_labelled(parser, parser->token++, is_continue);
    for (const jump_target *target = parser->targets; target && !node->left; target = target->outer)
        if (is_loop(target->statement) || (target->statement->kind == NODE_SWITCH && !is_continue))
            node->left = target->statement;
    if (!node->left)
        parser_fail(parser, node->token, "'%s' is not inside a loop", node->token->text);
    parser_end_statement(parser);
}

/* return = "return" expression? */
static void parse_return(parser *parser, syntax_node *node)
{
    if (!parser->token->follows_newline && !token_is(parser->token, ";") && !token_is(parser->token, "}"))
        node->left = parse_expression(parser);
    syntax_function *function = parser->scope->function;
    function->returns_value |= node->left != NULL;
    if (node->left && node->left->kind == NODE_OBJECT && !function->returned_object)
        function->returned_object = node->left;
    parser_end_statement(parser);
}

static void parse_debugger(parser *parser, syntax_node *node)
{
    (void)node;
    parser_end_statement(parser);
}

static const struct {
    const char *keyword;
    node_kind kind;
    void (*parse)(parser *parser, syntax_node *node);
} keyword_statements[] = {
    {"if", NODE_IF, parse_if},
    {"for", NODE_FOR, parse_for},
    {"while", NODE_FOR, parse_while},
    {"do", NODE_DO, parse_do},
    {"switch", NODE_SWITCH, parse_switch},
    {"break", NODE_BREAK, parse_jump},
    {"continue", NODE_CONTINUE, parse_jump},
    {"return", NODE_RETURN, parse_return},
    {"debugger", NODE_EMPTY, parse_debugger},
};

static syntax_node *parse_any_statement(parser *parser)
{
    const token *start = parser->token;
    syntax_node *node;

    for (size_t i = 0; i < sizeof keyword_statements / sizeof *keyword_statements; i++) {
        if (parser_accept(parser, keyword_statements[i].keyword)) {
            node = parser_node(parser, keyword_statements[i].kind, start);
            keyword_statements[i].parse(parser, node);
            return node;
        }
    }
    if (token_is(start, "{")) {
        node = parser_node(parser, NODE_BLOCK, start);
        open_scope(parser, node);
        node->items = parse_braced_statements(parser);
        close_scope(parser);
    } else if (token_is(start, "function")) {
        node = parser_node(parser, NODE_EMPTY, start);
        parse_function_declaration(parser);
    } else if (parser_accept(parser, "throw")) {
        node = parser_node(parser, NODE_THROW, start);
        node->left = parse_expression(parser);
        parser_end_statement(parser);
    } else if (start->kind == TOKEN_NAME && token_is(start + 1, ":")) {
        node = parser_node(parser, NODE_LABELLED, start);
        node->name = start->text;
        parser->token += 2;
        parse_target_body(parser, node);
    } else if (parser_accept(parser, ";") || parse_directive(parser)) {
        node = parser_node(parser, NODE_EMPTY, start);
    } else {
        node = parse_simple(parser);
        parser_end_statement(parser);
    }
    return node;
}

syntax_node *parse_statement(parser *parser)
{
    parser_descend(parser);
    syntax_node *node = parse_any_statement(parser);
    parser->depth--;
    return node;
}
