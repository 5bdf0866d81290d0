/* The syntax that binds names: patterns, declarators and functions. */
#include "translate/parse/parser.h"

static syntax_node *bind_name(parser *parser, const token *name, const declaration_kind *kind)
{
    if (!kind)
        return scope_use(parser, name);
    syntax_node *node = parser_node(parser, NODE_NAME, name);
    node->name = name->text;
    node->declaration = scope_declare(parser, name, *kind);
    return node;
}

/* Call it where TypeScript may have `: type` or `?: type`, and JavaScript may not. */
static void refuse_annotation(const parser *parser)
{
    const token *next = parser->token;

    if (token_is(next, ":") || (token_is(next, "?") && (token_is(next + 1, ":") || token_is(next + 1, ",") ||
                                                        token_is(next + 1, ")"))))
        parser_refuse_typescript(parser);
}

/* default = ("=" assignment)? */
static syntax_node *parse_default(parser *parser, syntax_node *target)
{
    if (!token_is(parser->token, "="))
        return target;
    syntax_node *node = parser_node(parser, NODE_DEFAULT, parser->token++);
    node->left = target;
    node->right = parse_assignment(parser);
    return node;
}

/* element = "..." pattern | pattern default | nothing */
static syntax_node *parse_rest(parser *parser, const declaration_kind *kind, const char *closing)
{
    syntax_node *rest = parser_node(parser, NODE_SPREAD, parser->token++);

    rest->left = parse_pattern(parser, kind);
    refuse_annotation(parser);
    if (!token_is(parser->token, closing))
        parser_fail_expecting(parser, arena_format(parser->arena, "'%s'", closing));
    return rest;
}

static syntax_node *parse_element(parser *parser, const declaration_kind *kind)
{
    return token_is(parser->token, ",") ? NULL : parse_default(parser, parse_pattern(parser, kind));
}

/* property = name (":" pattern)? default */
static syntax_node *parse_property(parser *parser, const declaration_kind *kind)
{
    const token *name = parser->token;

    if (name->kind != TOKEN_NAME && !(name->kind == TOKEN_KEYWORD && token_is(name + 1, ":")))
        parser_fail_expecting(parser, "a name");
    syntax_node *node = parser_node(parser, NODE_PROPERTY, parser->token++);
    node->name = name->text;
    node->left = parser_accept(parser, ":") ? parse_pattern(parser, kind) : bind_name(parser, name, kind);
    node->left = parse_default(parser, node->left);
    return node;
}

/* pattern = name | "[" element,* "]" | "{" property,* "}" */
syntax_node *parse_pattern(parser *parser, const declaration_kind *kind)
{
    bool is_array = token_is(parser->token, "[");

    if (!is_array && !token_is(parser->token, "{")) {
        if (!kind)
            return parse_assignable(parser);
        if (parser->token->kind != TOKEN_NAME)
            parser_fail_expecting(parser, "a name");
        return bind_name(parser, parser->token++, kind);
    }

    const char *closing = is_array ? "]" : "}";
    parser_descend(parser);
    syntax_node *node =
        parser_node(parser, is_array ? NODE_ARRAY_PATTERN : NODE_OBJECT_PATTERN, parser->token++);
    while (!token_is(parser->token, closing)) {
        syntax_node *item = token_is(parser->token, "...") ? parse_rest(parser, kind, closing)
                            : is_array                     ? parse_element(parser, kind)
                                                           : parse_property(parser, kind);

        LIST_PUSH(parser->arena, node->items, item);
        if (!parser_accept(parser, ","))
            break;
    }
    parser_expect(parser, closing);
    parser->depth--;
    return node;
}

bool parse_declaration_keyword(parser *parser, declaration_kind *kind)
{
    *kind = token_is(parser->token, "var")   ? DECLARED_VAR
            : token_is(parser->token, "let") ? DECLARED_LET
                                             : DECLARED_CONST;
    return parser_accept(parser, "var") || parser_accept(parser, "let") || parser_accept(parser, "const");
}

/* declarator = pattern ("=" assignment)? */
syntax_node *parse_declarator(parser *parser, declaration_kind kind)
{
    syntax_node *node = parser_node(parser, NODE_DECLARATOR, parser->token);

    node->left = parse_pattern(parser, &kind);
    refuse_annotation(parser);
    if (parser_accept(parser, "="))
        node->right = parse_assignment(parser);
    bool is_loop_variable = parser->token->kind == TOKEN_NAME && strcmp(parser->token->text, "of") == 0;
    if (!node->right && !is_loop_variable && (kind == DECLARED_CONST || node->left->kind != NODE_NAME))
        parser_fail_expecting(parser, "'=' and a value");
    if (node->right && node->right->kind == NODE_FUNCTION && !node->right->function->name)
        node->right->function->name = node->left->name;
    return node;
}

/* parameters = "(" (pattern default),* ")" | name */
static void parse_parameters(parser *parser, syntax_function *function, bool is_arrow)
{
    static const declaration_kind kind = DECLARED_PARAMETER;

    if (is_arrow && parser->token->kind == TOKEN_NAME) {
        LIST_PUSH(parser->arena, function->parameters, parse_pattern(parser, &kind));
        return;
    }
    if (token_is(parser->token, "<"))
        parser_refuse_typescript(parser);
    parser_expect(parser, "(");
    if (token_is(parser->token, "this") && token_is(parser->token + 1, ":"))
        parser_refuse_typescript(parser);
    while (!token_is(parser->token, ")")) {
        LIST_PUSH(parser->arena, function->parameters,
                  token_is(parser->token, "...") ? parse_rest(parser, &kind, ")")
                                                 : parse_default(parser, parse_pattern(parser, &kind)));
        refuse_annotation(parser);
        if (!parser_accept(parser, ","))
            break;
    }
    parser_expect(parser, ")");
    refuse_annotation(parser);
}

static void parse_body(parser *parser, syntax_function *function, bool is_arrow)
{
    if (is_arrow)
        parser_expect(parser, "=>");
    if (is_arrow && !token_is(parser->token, "{")) {
        syntax_node *result = parser_node(parser, NODE_RETURN, parser->token);

        result->left = parse_assignment(parser);
        function->returns_value = true;
        LIST_PUSH(parser->arena, function->body, result);
    } else {
        function->body = parse_braced_statements(parser);
    }
}

/* Parses from the parameters on. A function expression's `own_name` is visible only within it. */
static syntax_function *parse_function(parser *parser, const token *start, const token *own_name)
{
    syntax_function *function = ARENA_NEW(parser->arena, syntax_function);
    const jump_target *outer_targets = parser->targets;
    bool is_arrow = !token_is(start, "function");

    function->token = start;
    function->index = parser->program->functions.count;
    LIST_PUSH(parser->arena, parser->program->functions, function);
    function->scope = scope_open(parser, function);
    parser->targets = NULL;
    parse_parameters(parser, function, is_arrow);
    parse_body(parser, function, is_arrow);
    if (own_name) {
        function->name = own_name->text;
        if (!scope_find(parser->program, function->scope, own_name->text))
            scope_declare(parser, own_name, DECLARED_SELF)->function = function;
    }
    parser->targets = outer_targets;
    parser->scope = function->scope->parent;
    return function;
}

bool is_arrow_function(const token *start)
{
    return start->kind == TOKEN_NAME ? token_is(start + 1, "=>")
                                     : token_is(start, "(") && is_closed_before(start, "=>");
}

/* function = "function" name? parameters block | parameters "=>" (block | assignment) */
syntax_node *parse_function_expression(parser *parser)
{
    syntax_node *node = parser_node(parser, NODE_FUNCTION, parser->token);
    const token *own_name = NULL;

    if (parser_accept(parser, "function") && parser->token->kind == TOKEN_NAME)
        own_name = parser->token++;
    node->function = parse_function(parser, node->token, own_name);
    return node;
}

syntax_function *parse_function_declaration(parser *parser)
{
    const token *start = parser->token++;

    if (parser->token->kind != TOKEN_NAME)
        parser_fail_expecting(parser, "the function's name");
    syntax_declaration *declaration = scope_declare(parser, parser->token++, DECLARED_FUNCTION);
    declaration->function = parse_function(parser, start, NULL);
    declaration->function->name = declaration->name;
    return declaration->function;
}
