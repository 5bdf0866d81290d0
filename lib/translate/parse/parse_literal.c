/* Strings, templates and objects. */
#include "translate/parse/parser.h"

static syntax_node *parse_string(parser *parser)
{
    syntax_node *node = parser_node(parser, NODE_STRING, parser->token++);

    node->name = node->token->string;
    return node;
}

/* template = "`" text ("${" expression "}" text)* "`" */
static syntax_node *parse_template(parser *parser)
{
    syntax_node *node = parser_node(parser, NODE_TEMPLATE, parser->token);

    for (;;) {
        syntax_node *part = parse_string(parser);

        LIST_PUSH(parser->arena, node->items, part);
        if (!part->token->opens_placeholder)
            return node;
        LIST_PUSH(parser->arena, node->items, parse_expression(parser));
        if (parser->token->kind != TOKEN_TEMPLATE_REST)
            parser_fail_expecting(parser, "'}'");
    }
}

/* member = "..." assignment | name | (name | string | number | "[" assignment "]") ":" assignment */
static syntax_node *parse_member(parser *parser)
{
    const token *key = parser->token;
    syntax_node *node = parser_node(parser, token_is(key, "...") ? NODE_SPREAD : NODE_PROPERTY, key);

    if (parser_accept(parser, "...")) {
        node->left = parse_assignment(parser);
        return node;
    }
    if (parser_accept(parser, "[")) {
        node->right = parse_assignment(parser);
        parser_expect(parser, "]");
    } else if (key->kind == TOKEN_NUMBER) {
        node->right = parser_node(parser, NODE_NUMBER, parser->token++);
    } else if (key->kind == TOKEN_NAME || key->kind == TOKEN_KEYWORD || key->kind == TOKEN_STRING) {
        node->name = key->kind == TOKEN_STRING ? key->string : key->text;
        parser->token++;
    } else {
        parser_fail_expecting(parser, "a key");
    }
    if (key->kind == TOKEN_NAME && (token_is(parser->token, ",") || token_is(parser->token, "}"))) {
        node->left = scope_use(parser, key);
        return node;
    }
    if (token_is(parser->token, "("))
        parser_fail_expecting(parser, "':' and a function, as methods are not supported");
    parser_expect(parser, ":");
    node->left = parse_assignment(parser);
    if (node->left->kind == NODE_FUNCTION && !node->left->function->name)
        node->left->function->name = node->name;
    return node;
}

/* object = "{" member,* "}" */
static syntax_node *parse_object(parser *parser)
{
    syntax_node *node = parser_node(parser, NODE_OBJECT, parser->token++);

    while (!token_is(parser->token, "}")) {
        LIST_PUSH(parser->arena, node->items, parse_member(parser));
        if (!parser_accept(parser, ","))
            break;
    }
    parser_expect(parser, "}");
    return node;
}

syntax_node *parse_literal(parser *parser)
{
    if (parser->token->kind == TOKEN_STRING)
        return parse_string(parser);
    if (parser->token->kind == TOKEN_TEMPLATE)
        return parse_template(parser);
    return token_is(parser->token, "{") ? parse_object(parser) : NULL;
}
