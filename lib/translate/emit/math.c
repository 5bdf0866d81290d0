/* Instantiates the templates in math_*.cl.
 *
 * A template starts at a line `//: NAME TRAIT...` and defines gpucl_NAME. The first one whose traits all
 * hold is used, and an operation that has none is OpenCL's built-in of that name. In a template:
 *
 *   REAL, INT, UINT   are the float type, and the integer types as wide, with the lanes;
 *   _N                is the count of lanes, as in `uint_N`;
 *   PICK(a, b)        is a in single precision and b in double;
 *   EACH(f(x.LANE))   is a REAL whose lanes are computed one at a time;
 *   NAME              is the operation, in a template that serves several;
 *   gpucl_OTHER       is another template, for the same type. */
#include "translate/emit/math.h"

#include <float.h>
#include <string.h>

extern const char math_javascript_cl[], math_exponential_cl[], math_circular_cl[], math_random_cl[];

typedef struct variant {
    const char *name;
    bool is_double;
    int lanes;
} variant;

/* Where expansion stands: inside EACH, `lane` picks one of the function's lanes. */
typedef struct expansion {
    math_library *library;
    variant function;
    const char *lane;
    text *out;
} expansion;

struct math_library {
    text *prelude;
    device_figures device;
    math_setting math;
    LIST(const char *) defined;
};

static const char template_mark[] = "\n//: ";
static const char prefix[] = "gpucl_";

math_library *math_library_create(text *prelude, const device_figures *device, math_setting math)
{
    math_library *library = ARENA_NEW(prelude->arena, math_library);

    *library = (math_library){.prelude = prelude, .device = *device, .math = math};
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

static bool has_traits(const math_library *library, variant wanted, const char **at)
{
    const device_figures *device = &library->device;
    const struct {
        const char *word;
        bool holds;
    } traits[] = {
        {" f32", !wanted.is_double},
        {" vector", wanted.lanes > 1},
        {" cpu", device->kind == DEVICE_CPU},
        {" gpu", device->kind == DEVICE_GPU},
        {" fma", device->has_fma},
        {" ptx", device->matrix_units == MATRIX_UNITS_SM80 || device->matrix_units == MATRIX_UNITS_SM90},
        {" strict", library->math == MATH_STRICT},
        {" fast", library->math == MATH_FAST},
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
static const char *find_template(const math_library *library, const char *name, variant wanted)
{
    const char *const files[] = {math_javascript_cl, math_exponential_cl, math_circular_cl, math_random_cl};

    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        for (const char *at = files[i]; (at = strstr(at, template_mark)) != NULL;)
            if (take(&at, template_mark) && take(&at, name) && has_traits(library, wanted, &at))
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
    int lanes = where->function.lanes;

    return lanes == 1 ? type : arena_format(where->out->arena, "%s%d", type, lanes);
}

static const char *real_type(const expansion *where)
{
    return with_lanes(where, where->function.is_double ? "double" : "float");
}

static const char *defined_name(const expansion *where)
{
    return arena_format(where->out->arena, "%s%s_%s", prefix, where->function.name, real_type(where));
}

static const char *instantiate(math_library *library, variant wanted);
static void expand(const expansion *where, const char *at, const char *end);

static const char *expand_pick(const expansion *where, const char *first)
{
    const char *comma = argument_end(first), *end = argument_end(comma + 1);

    if (where->function.is_double)
        expand(where, comma + 2, end);
    else
        expand(where, first, comma);
    return end + 1;
}

static const char *expand_each(const expansion *where, const char *at)
{
    const char *end = argument_end(at);
    int lanes = where->function.lanes;
    expansion one = *where;

    one.function.lanes = 1;
    if (lanes > 1)
        text_add(where->out, "(%s)(", real_type(where));
    for (int i = 0; i < lanes; i++) {
        one.lane = lanes > 1 ? arena_format(where->out->arena, ".s%x", (unsigned)i) : "";
        expand(&one, at, end);
        if (lanes > 1)
            text_add(where->out, "%s", i + 1 == lanes ? ")" : i % 4 == 3 ? ",\n        " : ", ");
    }
    return end + 1;
}

static const char *expand_call(const expansion *where, const char *at)
{
    size_t length = strcspn(at, "(");
    variant callee = where->function;

    callee.name = arena_format(where->out->arena, "%.*s", (int)length, at);
    text_add(where->out, "%s", instantiate(where->library, callee));
    return at + length;
}

/* What the placeholder at `*at` stands for, or NULL if there is none. */
static const char *take_placeholder(const expansion *where, const char **at)
{
    bool is_double = where->function.is_double;

    if (take(at, "REAL"))
        return real_type(where);
    if (take(at, "UINT"))
        return with_lanes(where, is_double ? "ulong" : "uint");
    if (take(at, "INT"))
        return with_lanes(where, is_double ? "long" : "int");
    if (take(at, "_N"))
        return with_lanes(where, "");
    if (take(at, ".LANE"))
        return where->lane;
    if (take(at, "gpucl_NAME"))
        return defined_name(where);
    if (take(at, "NAME"))
        return where->function.name;
    /* A vector that crosses a call goes through memory. */
    if (take(at, "INLINE"))
        return "static inline __attribute__((always_inline))";
    return NULL;
}

static void expand(const expansion *where, const char *at, const char *end)
{
    while (at < end) {
        const char *replacement = take_placeholder(where, &at);

        if (replacement)
            text_add(where->out, "%s", replacement);
        else if (take(&at, "PICK("))
            at = expand_pick(where, at);
        else if (take(&at, "EACH("))
            at = expand_each(where, at);
        else if (take(&at, prefix))
            at = expand_call(where, at);
        else {
            int length = 1 + (int)strcspn(at + 1, "EINPRU_.g,)\n");

            text_add(where->out, "%.*s", length, at);
            at += length;
        }
    }
}

/* A driver's vector built-ins may be other algorithms than its scalar ones, and POCL's circular ones are
 * swayed by the other lanes. Where that matters they are called a lane at a time. */
static bool needs_single_lanes(const math_library *library, variant wanted, ir_code code)
{
#define APPROXIMATE_CASE(code, name, operand_count, flags) case code:
    bool is_circular = code == IR_SIN || code == IR_COS || code == IR_TAN;

    if (wanted.lanes == 1)
        return false;
    switch (code) {
        IR_APPROXIMATE_OPS(APPROXIMATE_CASE, 0)
        return library->math == MATH_STRICT || is_circular;
    default: return false;
    }
}

static const char *define(math_library *library, variant wanted, const char *source)
{
    arena *arena = library->prelude->arena;
    text definition = {.arena = arena};
    expansion where = {.library = library, .function = wanted, .out = &definition};
    const char *name = defined_name(&where);

    for (size_t i = 0; i < library->defined.count; i++)
        if (strcmp(library->defined.items[i], name) == 0)
            return name;
    LIST_PUSH(arena, library->defined, name);

    /* What it calls reaches the prelude meanwhile, and so stands before it. */
    expand(&where, source, strstr(source, "\n}\n") + 2);
    text_add(library->prelude, "%s\n\n", text_string(&definition));
    return name;
}

static const char *instantiate(math_library *library, variant wanted)
{
    const char *source = find_template(library, wanted.name, wanted);

    return source ? define(library, wanted, source) : wanted.name;
}

/* Whether `op` is a constant that a single comparison puts in JavaScript's order: not NaN, nor -0. */
static bool is_plain_constant(const ir_op *op)
{
    if (op->code == IR_PACK && op->arg_count == 1)
        op = op->args[0];
    return op->code == IR_CONST && (op->number < 0 || 1 / op->number > 0);
}

static const char *template_name(const ir_op *op)
{
    switch (op->code) {
    case IR_MIN: return is_plain_constant(op->args[1]) ? "min_constant" : "min";
    case IR_MAX: return is_plain_constant(op->args[1]) ? "max_constant" : "max";
    case IR_RSQRT: return op->args[0]->range.low >= FLT_MIN ? "rsqrt_normal" : "rsqrt";
    case IR_REM: return "fmod";
    case IR_TO_INT: return op->type == IR_I64 ? "to_int64" : "to_int32";
    default: return ir_codes[op->code].name;
    }
}

const char *math_library_function(math_library *library, const ir_op *op)
{
    ir_type real = op->code == IR_TO_INT ? op->args[0]->type : op->type;
    variant wanted = {.name = template_name(op), .is_double = real == IR_F64, .lanes = op->lanes};

    if (!find_template(library, wanted.name, wanted) && needs_single_lanes(library, wanted, op->code)) {
        const char *wrapper = op->arg_count == 1 ? "unary_by_lane" : "binary_by_lane";

        return define(library, wanted, find_template(library, wrapper, wanted));
    }
    return instantiate(library, wanted);
}
