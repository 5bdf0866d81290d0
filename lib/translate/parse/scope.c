/* Declarations, and the names that refer to them. */
#include "base/hash.h"
#include "translate/parse/parser.h"

enum { FIRST_CAPACITY = 64 };

/* All of a program's declarations, hashed by scope and name. At most half full. */
typedef struct declaration_table {
    size_t count, capacity;
    syntax_declaration **entries;
} declaration_table;

static syntax_declaration **find_entry(const declaration_table *table, const syntax_scope *scope,
                                       const char *name)
{
    for (uint64_t hash = hash_string((uintptr_t)scope, name);; hash++) {
        syntax_declaration **entry = &table->entries[hash & (table->capacity - 1)];

        if (!*entry || ((*entry)->scope == scope && strcmp((*entry)->name, name) == 0))
            return entry;
    }
}

static void add_entry(parser *parser, syntax_declaration *declaration)
{
    declaration_table *table = parser->program->table;

    if (!table)
        table = parser->program->table = ARENA_NEW(parser->arena, declaration_table);
    if (2 * ++table->count > table->capacity) {
        declaration_table old = *table;

        table->capacity = old.capacity ? 4 * old.capacity : FIRST_CAPACITY;
        table->entries = ARENA_ARRAY(parser->arena, syntax_declaration *, table->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.entries[i])
                *find_entry(table, old.entries[i]->scope, old.entries[i]->name) = old.entries[i];
    }
    *find_entry(table, declaration->scope, declaration->name) = declaration;
}

syntax_declaration *scope_find(const syntax_program *program, const syntax_scope *scope, const char *name)
{
    return scope->declarations.count ? *find_entry(program->table, scope, name) : NULL;
}

syntax_scope *scope_open(parser *parser, syntax_function *function)
{
    syntax_scope *scope = ARENA_NEW(parser->arena, syntax_scope);

    scope->parent = parser->scope;
    scope->function = function;
    return parser->scope = scope;
}

static bool is_lexical(declaration_kind kind)
{
    return kind == DECLARED_LET || kind == DECLARED_CONST;
}

syntax_declaration *scope_declare(parser *parser, const token *name, declaration_kind kind)
{
    syntax_scope *scope = parser->scope;
    syntax_declaration *declaration;

    /* A `var` rises to its function, and must not meet a `let` of its name on the way. */
    for (;; scope = scope->parent) {
        declaration = scope_find(parser->program, scope, name->text);
        if (declaration && (is_lexical(kind) || is_lexical(declaration->kind)))
            parser_fail(parser, name, "'%s' is already declared in this scope", name->text);
        if (kind != DECLARED_VAR || scope == scope->function->scope)
            break;
    }
    if (!declaration) {
        declaration = ARENA_NEW(parser->arena, syntax_declaration);
        *declaration = (syntax_declaration){
            .name = name->text, .kind = kind, .scope = scope, .index = scope->function->declaration_count++};
        LIST_PUSH(parser->arena, scope->declarations, declaration);
        add_entry(parser, declaration);
    }
    if (!scope->parent)
        declaration->item = parser->item;
    return declaration;
}

syntax_node *scope_use(parser *parser, const token *name)
{
    syntax_node *node = parser_node(parser, NODE_NAME, name);

    node->name = name->text;
    node->scope = parser->scope;
    LIST_PUSH(parser->arena, parser->item->uses, node);
    return node;
}

/* Uses come in the source's order, so a function has met a declaration if its last use is past the start. */
static bool has_free_name(const syntax_function *function, const syntax_node *use)
{
    if (use->declaration)
        return use->declaration->last_use && use->declaration->last_use >= function->token;
    for (size_t i = 0; i < function->free_names.count; i++)
        if (!function->free_names.items[i]->declaration &&
            strcmp(function->free_names.items[i]->name, use->name) == 0)
            return true;
    return false;
}

static void note_free_name(parser *parser, syntax_node *use)
{
    const syntax_function *owner =
        use->declaration ? use->declaration->scope->function : &parser->program->top;

    for (const syntax_scope *scope = use->scope;
         scope && scope->function != owner && !has_free_name(scope->function, use);
         scope = scope->function->scope->parent)
        LIST_PUSH(parser->arena, scope->function->free_names, use);
    if (use->declaration)
        use->declaration->last_use = use->token;
}

void scope_resolve_uses(parser *parser, top_item *item)
{
    const syntax_program *program = parser->program;
    size_t outer_count = 0;

    for (size_t i = 0; i < item->uses.count; i++) {
        syntax_node *use = item->uses.items[i];
        syntax_declaration *declaration = NULL;

        for (const syntax_scope *scope = use->scope; scope && !declaration; scope = scope->parent)
            declaration = scope_find(program, scope, use->name);
        use->declaration = declaration;
        if (declaration) {
            declaration->is_used = true;
            declaration->is_captured |= declaration->scope->function != use->scope->function;
        }
        if (parser->is_pipeline)
            note_free_name(parser, use);
        if (!declaration || declaration->item)
            item->uses.items[outer_count++] = use;
    }
    item->uses.count = outer_count;
}
