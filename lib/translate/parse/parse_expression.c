#include "translate/parse/parser.h"

static syntax_node *parse_postfix(parser *parser);

static syntax_node *require_assignable(const parser *parser, syntax_node *node)
{
    if (node->kind != NODE_NAME && node->kind != NODE_SUBSCRIPT && node->kind != NODE_MEMBER)
        parser_fail(parser, node->token, "only a variable or an element can be assigned to");
    return node;
}

syntax_node *parse_assignable(parser *parser)
{
    parser_descend(parser);
    syntax_node *node = parse_postfix(parser);
    parser->depth--;
    return require_assignable(parser, node);
}

/* items = ("..."? assignment),* */
static void parse_items(parser *parser, syntax_node *node, const char *closing)
{
    while (!token_is(parser->token, closing)) {
        syntax_node *item = NULL;

        if (token_is(parser->token, "...")) {
            item = parser_node(parser, NODE_SPREAD, parser->token++);
            item->left = parse_assignment(parser);
        } else if (node->kind != NODE_ARRAY || !token_is(parser->token, ",")) {
            item = parse_assignment(parser);
        }
        LIST_PUSH(parser->arena, node->items, item);
        if (!parser_accept(parser, ","))
            break;
    }
    parser_expect(parser, closing);
}

/* new = "new" name ("(" items ")")? */
static syntax_node *parse_new(parser *parser)
{
    syntax_node *node = parser_node(parser, NODE_NEW, parser->token++);

    if (parser->token->kind != TOKEN_NAME)
        parser_fail_expecting(parser, "Array or a typed array");
    node->left = scope_use(parser, parser->token++);
    if (parser_accept(parser, "("))
        parse_items(parser, node, ")");
    return node;
}

/* TypeScript's `(a: T` or `(a, b): T =>`. In JavaScript such a colon can only belong to an earlier `?`. */
static bool is_typed_arrow(const token *opening)
{
    const token *next = opening + 1;

    while (next->kind == TOKEN_NAME && token_is(next + 1, ","))
        next += 2;
    next += next->kind == TOKEN_NAME;
    if (token_is(next, ":"))
        return true;
    return token_is(next, ")") && token_is(next + 1, ":") && next[2].kind == TOKEN_NAME &&
           token_is(next + 3, "=>");
}

/* primary = number | name | "true" | "false" | "this" | function | new | "(" expression ")" | "[" items "]"
 */
static syntax_node *parse_primary(parser *parser)
{
    const token *start = parser->token;

    if (start->kind == TOKEN_NUMBER)
        return parser_node(parser, NODE_NUMBER, parser->token++);
    if (start->kind == TOKEN_NAME)
        return scope_use(parser, parser->token++);
    if (parser_accept(parser, "true") || parser_accept(parser, "false"))
        return parser_node(parser, NODE_BOOLEAN, start);
    if (parser_accept(parser, "this"))
        return parser_node(parser, NODE_THIS, start);
    if (token_is(start, "function"))
        return parse_function_expression(parser);
    if (token_is(start, "new"))
        return parse_new(parser);
    if (parser_accept(parser, "(")) {
        if (is_typed_arrow(start))
            parser_refuse_typescript(parser);
        syntax_node *inner = parse_expression(parser);
        parser_expect(parser, ")");
        return inner;
    }
    if (parser_accept(parser, "[")) {
        syntax_node *array = parser_node(parser, NODE_ARRAY, start);
        parse_items(parser, array, "]");
        return array;
    }
    syntax_node *literal = parse_literal(parser);
    if (literal)
        return literal;
    parser_fail_expecting(parser, "an expression");
}

/* Transpilers spell the call of an imported function `(0, module.name)(...)`. */
static void mark_import(const syntax_node *callee)
{
    if (callee->kind != NODE_SEQUENCE || callee->items.count != 2)
        return;
    syntax_node *member = callee->items.items[1];
    if (callee->items.items[0]->kind == NODE_NUMBER && member->kind == NODE_MEMBER &&
        member->left->kind == NODE_NAME)
        member->left->import = member;
}

/* suffix = "." name | "[" expression "]" | "(" items ")" */
static syntax_node *parse_suffix(parser *parser, syntax_node *left)
{
    const token *start = parser->token;
    syntax_node *node;

    if (parser_accept(parser, ".")) {
        if (parser->token->kind != TOKEN_NAME && parser->token->kind != TOKEN_KEYWORD)
            parser_fail_expecting(parser, "a name");
        node = parser_node(parser, NODE_MEMBER, parser->token++);
        node->name = node->token->text;
    } else if (parser_accept(parser, "[")) {
        node = parser_node(parser, NODE_SUBSCRIPT, start);
        node->right = parse_expression(parser);
        parser_expect(parser, "]");
    } else if (parser_accept(parser, "(")) {
        node = parser_node(parser, NODE_CALL, left->token);
        mark_import(left);
        parse_items(parser, node, ")");
    } else {
        return NULL;
    }
    node->left = left;
    return node;
}

static bool is_step(const token *token)
{
    return token_is(token, "++") || token_is(token, "--");
}

/* postfix = primary suffix* ("++" | "--")? */
static syntax_node *parse_postfix(parser *parser)
{
    int depth = parser->depth;
    syntax_node *node = parse_primary(parser);

    for (syntax_node *outer; (outer = parse_suffix(parser, node)); node = outer)
        parser_descend(parser);
    parser->depth = depth;
    if (!is_step(parser->token) || parser->token->follows_newline)
        return node;
    syntax_node *step = parser_node(parser, NODE_POSTFIX, parser->token++);
    step->op = step->token->punctuator->op;
    step->left = require_assignable(parser, node);
    return step;
}

/* unary = ("+" | "-" | "!" | "~" | "void" | "++" | "--") unary | postfix */
static syntax_node *parse_unary(parser *parser)
{
    const token *start = parser->token;

    if (!token_is(start, "+") && !token_is(start, "-") && !token_is(start, "!") && !token_is(start, "~") &&
        !token_is(start, "void") && !is_step(start))
        return parse_postfix(parser);

    parser_descend(parser);
    syntax_node *node = parser_node(parser, is_step(start) ? NODE_PREFIX : NODE_UNARY, parser->token++);
    node->op = start->kind == TOKEN_KEYWORD ? OP_VOID : start->punctuator->op;
    node->left = parse_unary(parser);
    if (node->kind == NODE_PREFIX)
        require_assignable(parser, node->left);
    else if (token_is(parser->token, "**"))
        parser_fail(parser, start, "'%s' before '**' needs parentheses, to say which comes first",
                    start->text);
    parser->depth--;
    return node;
}

/* binary = unary (operator unary)*, with no operator that binds more loosely than `precedence` */
static syntax_node *parse_binary(parser *parser, int precedence)
{
    syntax_node *left = parse_unary(parser);

    while (parser->token->kind == TOKEN_PUNCTUATOR && parser->token->punctuator->precedence >= precedence) {
        const punctuator *sign = parser->token->punctuator;
        bool is_logical = sign->op == OP_AND || sign->op == OP_OR || sign->op == OP_COALESCE;
        syntax_node *node = parser_node(parser, is_logical ? NODE_LOGICAL : NODE_BINARY, parser->token++);

        parser_descend(parser);
        node->op = sign->op;
        node->left = left;
        node->right = parse_binary(parser, sign->precedence + (sign->op != OP_POWER));
        parser->depth--;
        left = node;
    }
    return left;
}

/* conditional = binary ("?" assignment ":" assignment)? */
static syntax_node *parse_conditional(parser *parser)
{
    syntax_node *test = parse_binary(parser, 1);

    if (!token_is(parser->token, "?"))
        return test;
    syntax_node *node = parser_node(parser, NODE_CONDITIONAL, parser->token++);
    if (token_is(parser->token, "."))
        parser_fail(parser, node->token, "'?.' is not supported");
    node->test = test;
    node->left = parse_assignment(parser);
    parser_expect(parser, ":");
    node->right = parse_assignment(parser);
    return node;
}

/* assignment = arrow function | pattern "=" assignment | conditional (assign-operator assignment)? */
syntax_node *parse_assignment(parser *parser)
{
    const token *start = parser->token;
    bool is_pattern = (token_is(start, "[") || token_is(start, "{")) && is_closed_before(start, "=");

    parser_descend(parser);
    syntax_node *node = is_arrow_function(start) ? parse_function_expression(parser)
                        : is_pattern             ? parse_pattern(parser, NULL)
                                                 : parse_conditional(parser);
    if (parser->token->kind == TOKEN_PUNCTUATOR && parser->token->punctuator->assigns) {
        syntax_node *target = is_pattern ? node : require_assignable(parser, node);

        node = parser_node(parser, NODE_ASSIGN, parser->token++);
        node->op = node->token->punctuator->op;
        node->left = target;
        node->right = parse_assignment(parser);
    } else if (is_pattern) {
        parser_fail_expecting(parser, "'='");
    }
    parser->depth--;
    return node;
}

/* expression = assignment ("," assignment)* */
syntax_node *parse_expression(parser *parser)
{
    syntax_node *first = parse_assignment(parser);

    if (!token_is(parser->token, ","))
        return first;
    syntax_node *node = parser_node(parser, NODE_SEQUENCE, parser->token);
    LIST_PUSH(parser->arena, node->items, first);
    while (parser_accept(parser, ","))
        LIST_PUSH(parser->arena, node->items, parse_assignment(parser));
    return node;
}
