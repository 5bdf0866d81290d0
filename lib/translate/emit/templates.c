#include "translate/emit/templates.h"

#include <string.h>

extern const char prelude_cl[], math_javascript_cl[], math_exponential_cl[], math_circular_cl[],
    math_random_cl[], math_wrappers_cl[];

typedef struct instance {
    template_key key;
    const char *name;
    text definition; /* empty for a built-in */
    LIST(struct instance *) uses;
    size_t size; /* its operations, with those of the functions that it inlines */
    bool is_out_of_line, is_added;
} instance;

struct template_library {
    arena *arena;
    text *prelude;
    const translate_request *request;
    LIST(instance *) instances;
};

/* Inside EACH, `key` has one lane, and `lane` picks it from the instance's vectors. */
typedef struct expansion {
    template_library *library;
    instance *instance;
    template_key key;
    const char *lane;
} expansion;

static const char template_mark[] = "\n//: ";
static const char prefix[] = "gpucl_";

template_library *template_library_create(text *prelude, const translate_request *request)
{
    template_library *library = ARENA_NEW(prelude->arena, template_library);

    *library = (template_library){.arena = prelude->arena, .prelude = prelude, .request = request};
    return library;
}

/* Steps over `word` if the text starts with it. */
static bool take(const char **at, const char *word)
{
    size_t length = strlen(word);

    if (strncmp(*at, word, length) != 0)
        return false;
    *at += length;
    return true;
}

static bool has_traits(const template_library *library, template_key key, const char **at)
{
    const device_figures *device = &library->request->device;
    const struct {
        const char *word;
        bool holds;
    } traits[] = {
        {" f32", key.type == IR_F32},
        {" i64", key.type == IR_I64},
        {" wide", key.type == IR_F64 || key.type == IR_I64},
        {" vector", key.lanes > 1},
        {" global", key.space && strcmp(key.space, "global") == 0},
        {" cpu", device->kind == DEVICE_CPU},
        {" gpu", device->kind == DEVICE_GPU},
        {" fma", (key.type == IR_F64 ? device->fp64 : device->fp32).has_fma},
        {" halves", !device->has_int64_atomics},
        {" ptx", device->matrix_units == MATRIX_UNITS_SM80 || device->matrix_units == MATRIX_UNITS_SM90},
        {" sm80", device->matrix_units == MATRIX_UNITS_SM80},
        {" emulated", device->matrix_units == MATRIX_UNITS_EMULATED},
        {" strict", library->request->math == MATH_STRICT},
        {" fast", library->request->math == MATH_FAST},
    };
    const size_t count = sizeof traits / sizeof *traits;

    while (!take(at, "\n")) {
        size_t i = 0;

        while (i < count && !take(at, traits[i].word))
            i++;
        if (i == count || !traits[i].holds)
            return false;
    }
    return true;
}

/* The start of the template's text, or NULL. */
static const char *find_template(const template_library *library, template_key key)
{
    const char *const files[] = {prelude_cl,       math_javascript_cl, math_exponential_cl,
                                 math_circular_cl, math_random_cl,     math_wrappers_cl};

    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        for (const char *at = files[i]; (at = strstr(at, template_mark)) != NULL;)
            if (take(&at, template_mark) && take(&at, key.name) && has_traits(library, key, &at))
                return at;
    return NULL;
}

/* The comma or closing bracket that ends the argument. */
static const char *argument_end(const char *at)
{
    for (int depth = 0; depth > 0 || (*at != ',' && *at != ')'); at++)
        depth += (*at == '(') - (*at == ')');
    return at;
}

static const char *with_lanes(const expansion *where, const char *type)
{
    int lanes = where->key.lanes;

    return lanes > 1 ? arena_format(where->library->arena, "%s%d", type, lanes) : type;
}

static bool is_64_bit(const expansion *where)
{
    return where->key.type == IR_F64 || where->key.type == IR_I64;
}

static const char *own_type(const expansion *where)
{
    return with_lanes(where, element_opencl_name(ir_storage_type(where->key.type)));
}

static instance *instantiate(template_library *library, template_key key);
static void expand(const expansion *where, const char *at, const char *end);

static const char *expand_pick(const expansion *where, const char *first)
{
    const char *comma = argument_end(first), *end = argument_end(comma + 1);

    if (is_64_bit(where))
        expand(where, comma + 2, end);
    else
        expand(where, first, comma);
    return end + 1;
}

static const char *expand_each(const expansion *where, const char *at)
{
    const char *end = argument_end(at);
    text *out = &where->instance->definition;
    int lanes = where->key.lanes;
    expansion one = *where;

    one.key.lanes = 1;
    if (lanes > 1)
        text_add(out, "(%s)(", own_type(where));
    for (int i = 0; i < lanes; i++) {
        one.lane = lanes > 1 ? arena_format(out->arena, ".s%x", (unsigned)i) : "";
        expand(&one, at, end);
        if (lanes > 1)
            text_add(out, "%s", i + 1 == lanes ? ")" : i % 4 == 3 ? ",\n        " : ", ");
    }
    return end + 1;
}

static const char *take_name(const expansion *where, const char **at)
{
    if (take(at, "FUNCTION"))
        return where->key.function;

    const char *start = *at;
    *at += strspn(start, "abcdefghijklmnopqrstuvwxyz0123456789_");
    return arena_format(where->library->arena, "%.*s", (int)(*at - start), start);
}

static const char *expand_use(const expansion *where, const char *at)
{
    instance *user = where->instance;
    template_key key = where->key;

    key.name = take_name(where, &at);
    if (take(&at, "<")) {
        key.function = take_name(where, &at);
        take(&at, ">");
    } else {
        key.function = NULL;
    }
    instance *used = instantiate(where->library, key);
    text_add(&user->definition, "%s", used->name);
    if (used != user) {
        LIST_PUSH(where->library->arena, user->uses, used);
        user->size += used->is_out_of_line ? 0 : used->size;
    }
    return at;
}

/* What the placeholder at `*at` stands for, or NULL if there is none. */
static const char *take_placeholder(const expansion *where, const char **at)
{
    if (take(at, "TYPE"))
        return own_type(where);
    if (take(at, "REAL"))
        return with_lanes(where, is_64_bit(where) ? "double" : "float");
    if (take(at, "UINT"))
        return with_lanes(where, is_64_bit(where) ? "ulong" : "uint");
    if (take(at, "INT"))
        return with_lanes(where, is_64_bit(where) ? "long" : "int");
    if (take(at, "_N"))
        return with_lanes(where, "");
    if (take(at, "SPACE"))
        return arena_format(where->library->arena, "__%s", where->key.space);
    if (take(at, ".LANE"))
        return where->lane;
    if (take(at, "FUNCTION"))
        return where->key.function;
    if (take(at, "INLINE"))
        return "static inline __attribute__((always_inline))";
    if (!take(at, "NOINLINE"))
        return NULL;
    where->instance->is_out_of_line = true;
    return "static __attribute__((noinline))";
}

/* Copies a comment whole, or else up to where a placeholder may start. Each operator and each bracket, which
 * is mostly a call, counts as an operation. */
static const char *copy_text(instance *instance, const char *at)
{
    bool is_comment = at[0] == '/' && at[1] == '*';
    const char *end = is_comment ? strstr(at, "*/") + 2 : at + 1 + strcspn(at + 1, "EFINPRSTU_.g,)/\n");

    text_add(&instance->definition, "%.*s", (int)(end - at), at);
    for (; !is_comment && at < end; at++)
        instance->size += strchr("(+-*/<>&|^?", *at) != NULL;
    return end;
}

static void expand(const expansion *where, const char *at, const char *end)
{
    while (at < end) {
        const char *replacement = take_placeholder(where, &at);

        if (replacement)
            text_add(&where->instance->definition, "%s", replacement);
        else if (take(&at, "PICK("))
            at = expand_pick(where, at);
        else if (take(&at, "EACH("))
            at = expand_each(where, at);
        else if (take(&at, prefix))
            at = expand_use(where, at);
        else
            at = copy_text(where->instance, at);
    }
}

static const char *instance_name(const expansion *where)
{
    template_key key = where->key;
    const char *const suffixes[] = {key.function, key.space, key.type == IR_VOID ? NULL : own_type(where)};
    text out = {.arena = where->library->arena};

    text_add(&out, "%s%s", prefix, key.name);
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
        if (suffixes[i])
            text_add(&out, "_%s", suffixes[i]);
    return text_string(&out);
}

static bool are_same_words(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool are_same_keys(template_key a, template_key b)
{
    return a.type == b.type && a.lanes == b.lanes && are_same_words(a.name, b.name) &&
           are_same_words(a.function, b.function) && are_same_words(a.space, b.space);
}

static instance *instantiate(template_library *library, template_key key)
{
    if (key.lanes == 0)
        key.lanes = 1;
    for (size_t i = 0; i < library->instances.count; i++)
        if (are_same_keys(library->instances.items[i]->key, key))
            return library->instances.items[i];

    instance *result = ARENA_NEW(library->arena, instance);
    const char *source = find_template(library, key);

    *result = (instance){.key = key, .name = key.name, .definition = {.arena = library->arena}};
    LIST_PUSH(library->arena, library->instances, result);
    if (source) {
        const expansion where = {.library = library, .instance = result, .key = key};
        const char *next = strstr(source, template_mark);

        result->name = instance_name(&where);
        expand(&where, source, next ? next : source + strlen(source));
    }
    return result;
}

static void add_instance(text *prelude, instance *instance)
{
    if (instance->is_added || instance->definition.length == 0)
        return;
    instance->is_added = true;
    for (size_t i = 0; i < instance->uses.count; i++)
        add_instance(prelude, instance->uses.items[i]);
    text_add(prelude, "\n%s", text_string(&instance->definition));
}

const char *template_require(template_library *library, template_key key)
{
    instance *instance = instantiate(library, key);

    add_instance(library->prelude, instance);
    return instance->name;
}

size_t template_size(template_library *library, template_key key)
{
    return instantiate(library, key)->size;
}
