/* The syntax tree, with its scopes. */
#ifndef GPUCL_TRANSLATE_PARSE_SYNTAX_H
#define GPUCL_TRANSLATE_PARSE_SYNTAX_H

#include "translate/parse/token.h"

typedef enum node_kind {
    NODE_NUMBER,
    NODE_BOOLEAN,
    NODE_NAME, /* name, scope, declaration */
    NODE_THIS,
    NODE_ARRAY,       /* [items]; a hole is NULL */
    NODE_FUNCTION,    /* function */
    NODE_MEMBER,      /* left.name */
    NODE_SUBSCRIPT,   /* left[right] */
    NODE_CALL,        /* left(items) */
    NODE_NEW,         /* new left(items) */
    NODE_SPREAD,      /* ...left */
    NODE_UNARY,       /* op left */
    NODE_PREFIX,      /* ++left or --left */
    NODE_POSTFIX,     /* left++ or left-- */
    NODE_BINARY,      /* left op right */
    NODE_LOGICAL,     /* the same, for && || ?? */
    NODE_CONDITIONAL, /* test ? left : right */
    NODE_ASSIGN,      /* left op= right */
    NODE_SEQUENCE,    /* items, with commas between */

    NODE_STRING,   /* name */
    NODE_TEMPLATE, /* items, joined */
    NODE_OBJECT,   /* {items}, which are properties and spreads */

    NODE_ARRAY_PATTERN,  /* [items]; a hole is NULL */
    NODE_OBJECT_PATTERN, /* {items} */
    NODE_PROPERTY,       /* name: left, or in an object [right]: left */
    NODE_DEFAULT,        /* left = right, in a pattern or as a parameter */

    NODE_EMPTY,
    NODE_EXPRESSION,  /* left; */
    NODE_DECLARATION, /* var, let or const items */
    NODE_DECLARATOR,  /* left = right, or left alone */
    NODE_BLOCK,       /* {items} in scope */
    NODE_IF,          /* if (test) left else right */
    NODE_FOR,         /* for (left; test; right) body in scope; also `while` */
    NODE_FOR_OF,      /* for (left of right) body in scope; left is a declarator or a target */
    NODE_DO,          /* do body while (test) */
    NODE_SWITCH,      /* switch (test) {items} in scope */
    NODE_CASE,        /* case test: items; no test for `default` */
    NODE_LABELLED,    /* name: body */
    NODE_BREAK,       /* leaves the statement `left` */
    NODE_CONTINUE,    /* repeats the loop `left` */
    NODE_THROW,       /* throw left */
    NODE_RETURN       /* return left */
} node_kind;

typedef struct syntax_node syntax_node;
typedef LIST(syntax_node *) node_list;

typedef enum declaration_kind {
    DECLARED_VAR,
    DECLARED_LET,
    DECLARED_CONST,
    DECLARED_FUNCTION,
    DECLARED_PARAMETER,
    DECLARED_SELF /* a function expression's own name */
} declaration_kind;

typedef struct syntax_declaration {
    const char *name;
    declaration_kind kind;
    struct syntax_scope *scope;
    size_t index;                     /* among all of its function's declarations */
    struct syntax_function *function; /* what it holds when its scope begins, if anything */
    struct top_item *item;            /* for a top-level name */
    const token *last_use;
    bool is_used, is_captured;
} syntax_declaration;

typedef struct syntax_scope {
    struct syntax_scope *parent;
    struct syntax_function *function;
    LIST(syntax_declaration *) declarations;
} syntax_scope;

/* A source's top level is a function too: one whose scope has no parent. */
typedef struct syntax_function {
    const char *name; /* or NULL */
    const token *token;
    syntax_scope *scope;
    node_list parameters, body;         /* the last parameter may be a NODE_SPREAD */
    bool returns_value;                 /* some `return` has one */
    const syntax_node *returned_object; /* the first literal that a `return` gives; or NULL */
    size_t index;                       /* among its source's functions */
    size_t declaration_count, node_count;
    node_list free_names; /* in a pipeline: one use of each name that it takes from outside itself */
} syntax_function;

struct syntax_node {
    node_kind kind;
    operator_kind op;
    const token *token;
    size_t index; /* among its function's nodes */
    const char *name;
    syntax_node *test, *left, *right, *body;
    syntax_node *import; /* of the name `m` in `(0, m.f)()`: the member `f` */
    node_list items;
    syntax_scope *scope;
    union {
        syntax_declaration *declaration; /* NULL if this source does not declare the name */
        syntax_function *function;
    };
};

/* A top-level function, declarator or statement. */
typedef struct top_item {
    syntax_node *declarator;   /* NULL for a function declaration or a bare function */
    syntax_node *statement;    /* a pipeline's expression that stands alone */
    syntax_function *function; /* if it is one */
    bool is_anonymous;         /* it declares no name */
    node_list uses;            /* the NODE_NAMEs within it that no inner scope declares */
    bool is_reached, is_mentioned;
} top_item;

typedef struct syntax_program {
    syntax_function top;
    LIST(top_item *) items;
    LIST(syntax_function *) functions; /* the top level first */
    struct declaration_table *table;
    bool is_reached;
} syntax_program;

/* Refuses what is not JavaScript, and syntax that the dialect lacks. */
syntax_program *parse_program(arena *arena, const source_text *source);

/* What `scope` itself declares under `name`, or NULL. */
syntax_declaration *scope_find(const syntax_program *program, const syntax_scope *scope, const char *name);

/* The function called `wanted`, or if that is NULL the one that the source means to be run. Needs each item's
 * `is_mentioned`. In a pipeline it may be a constant that createPipeline() or combineKernels() makes. */
top_item *choose_entry(arena *arena, const syntax_program *program, const char *wanted);
/* Such as "takes 2 arguments, but was given 1"; NULL if the count fits. */
const char *argument_count_fault(arena *arena, const syntax_function *entry, size_t given);

#endif
