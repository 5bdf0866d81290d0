/* Describes what a kernel sees at one call: its arguments, its constants, and the values around it and around
 * each function that it can reach. Numbers and arrays become inputs, so equal descriptions share a kernel. */
#include <string.h>

#include "pipeline/kernels/kernels.h"
#include "translate/parse/limits.h"

enum { MOST_SEEN = 1 << 17, MOST_CLOSURE_DEPTH = 256 };

typedef struct source {
    const char *name;
    bool is_constant;  /* one of the kernel's own */
    bool is_top_level; /* reached only through what is as the top level left it */
    int depth;
} source;

static void capture_value(host *host, size_t at, host_value value, source from);

static size_t add_parts(host *host, size_t at, seen_kind kind, size_t count)
{
    capture *capture = host->capture;
    size_t first = capture->seen.count;

    if (count > MOST_SEEN - first)
        host_fail(host, "this kernel sees more than %d values: give it arrays, or lists of numbers",
                  MOST_SEEN);
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(host->arena, capture->seen, (seen_value){.kind = SEEN_UNDEFINED});
    capture->seen.items[at].kind = kind;
    capture->seen.items[at].first_part = first;
    capture->seen.items[at].part_count = count;
    return first;
}

static void capture_input(host *host, size_t at, host_value value, source from)
{
    capture *capture = host->capture;
    seen_value *seen = &capture->seen.items[at];

    seen->kind = SEEN_INPUT;
    seen->index = capture->inputs.count;
    LIST_PUSH(host->arena, capture->inputs, (captured_input){value, from.is_constant});
    if (value.kind == HOST_ARRAY)
        capture->has_float64 |= value.object->array->layout.element == ELEMENT_F64;
    if (value.kind == HOST_LIST && value.object->typed)
        capture->has_float64 |= value.object->typed->code == GPUCL_FLOAT64;
}

static void capture_table(host *host, size_t at, host_value value)
{
    if (value.kind != HOST_LIST) {
        value = host_resolve(host, value);
        host->capture->seen.items[at].kind = value.kind == HOST_BOOLEAN ? SEEN_BOOLEAN : SEEN_NUMBER;
        host->capture->seen.items[at].number = value.number;
        return;
    }
    size_t first = add_parts(host, at, SEEN_LIST, value.object->count);
    for (size_t i = 0; i < value.object->count; i++)
        capture_table(host, first + i, value.object->items[i]);
}

/* A table is written into the program. A plain list is one only while it is as the top level left it. */
static void capture_list(host *host, size_t at, host_value list, source from)
{
    capture *capture = host->capture;
    array_layout layout;
    uint64_t version;

    if (!list_measure(list.object, &layout, &version)) {
        size_t first = add_parts(host, at, SEEN_LIST, list.object->count);

        from.is_top_level &= list.object->version <= host->top_level_end;
        for (size_t i = 0; i < list.object->count; i++) {
            capture_value(host, first + i, list.object->items[i], from);
            if (capture->seen.items[first + i].kind == SEEN_HOST_ONLY)
                capture->seen.items[at].kind = SEEN_HOST_ONLY;
        }
    } else if (!from.is_top_level || version > host->top_level_end || list.object->typed ||
               layout.is_complex) {
        capture_input(host, at, list, from);
    } else if (layout_bytes(&layout) / element_size(layout.element) <= MAX_LITERAL_ELEMENTS) {
        capture_table(host, at, list);
    } else {
        host_fail(host,
                  "the table '%s' has more than %d numbers: make it a typed array, such as a Float32Array",
                  from.name, MAX_LITERAL_ELEMENTS);
    }
}

static void capture_record(host *host, size_t at, const host_object *record, source from)
{
    size_t first = add_parts(host, at, SEEN_RECORD, record->count / 2);

    from.is_top_level &= record->version <= host->top_level_end;
    for (size_t i = 0; i < record->count; i += 2) {
        from.name = host_text(record->items[i]);
        capture_value(host, first + i / 2, record->items[i + 1], from);
    }
}

/* Only the added functions that are named are captured, since what they see counts towards the precision. */
static void capture_added(host *host, const char *name, int depth)
{
    const capture *capture = host->capture;

    for (size_t i = capture->added.count; i-- > 0;) {
        const char *own = capture->added.items[i].object->function->name;
        size_t at = capture->seen.items[SEEN_ADDED].first_part + i;

        if (!own || strcmp(own, name) != 0)
            continue;
        if (!capture->seen.items[at].name)
            capture_value(host, at, capture->added.items[i], (source){.name = own, .depth = depth});
        return;
    }
}

static void capture_closure(host *host, size_t at, const host_object *closure, int depth)
{
    capture *capture = host->capture;
    const node_list *names = &closure->function->free_names;
    seen_value *seen = &capture->seen.items[at];

    seen->index = closure->function->index;
    for (size_t i = 0; i < capture->closures.count; i++) {
        if (capture->closures.items[i].closure == closure) {
            seen->kind = SEEN_FUNCTION;
            seen->first_part = capture->closures.items[i].first_part;
            seen->part_count = names->count;
            return;
        }
    }
    size_t first = add_parts(host, at, SEEN_FUNCTION, names->count);
    LIST_PUSH(host->arena, capture->closures, (captured_closure){closure, first});
    for (size_t i = 0; i < names->count; i++) {
        const syntax_node *use = names->items[i];

        if (!use->declaration) {
            capture_added(host, use->name, depth);
            continue;
        }
        const host_object *box = closure->items[i].object;
        bool is_top_level = use->declaration->item && box->version <= host->top_level_end;
        capture_value(host, first + i, box->items[0],
                      (source){use->name, .is_top_level = is_top_level, .depth = depth});
    }
}

static void capture_builtin(seen_value *seen, const host_builtin *builtin)
{
    seen->builtin = builtin->kernel_name ? builtin->kernel_name : builtin->name;
    if (builtin->kernel_name)
        seen->kind = strchr(builtin->kernel_name, '.') ? SEEN_MATH : SEEN_GLOBAL;
    else
        seen->kind =
            builtin_find(math_members, builtin->name).builtin == builtin ? SEEN_MATH : SEEN_HOST_ONLY;
}

static void capture_value(host *host, size_t at, host_value value, source from)
{
    seen_value *seen = &host->capture->seen.items[at];

    seen->name = from.name;
    if (++from.depth > MOST_CLOSURE_DEPTH)
        host_fail(host, "this kernel sees a value that holds itself, or is nested more than %d deep",
                  MOST_CLOSURE_DEPTH);
    switch (value.kind) {
    case HOST_UNDEFINED: break;
    case HOST_BOOLEAN:
    case HOST_NUMBER:
        if (from.is_top_level && !value.is_real)
            capture_table(host, at, value);
        else
            capture_input(host, at, value, from);
        break;
    case HOST_PENDING:
    case HOST_ARRAY: capture_input(host, at, host_scale_image_part(host, value), from); break;
    case HOST_LIST: capture_list(host, at, value, from); break;
    case HOST_RECORD: capture_record(host, at, value.object, from); break;
    case HOST_CLOSURE: capture_closure(host, at, value.object, from.depth); break;
    case HOST_BUILTIN: capture_builtin(seen, value.builtin); break;
    default: seen->kind = SEEN_HOST_ONLY;
    }
}

/* A record's functions are its values, which are every second item. */
static void list_added(host *host, const host_object *functions)
{
    bool is_record = functions->kind == HOST_RECORD;

    for (size_t i = is_record; i < functions->count; i += 1 + is_record)
        LIST_PUSH(host->arena, host->capture->added, functions->items[i]);
}

const char *plain_parameter(const syntax_function *function, size_t index)
{
    const syntax_node *parameter =
        index < function->parameters.count ? function->parameters.items[index] : NULL;

    if (parameter && parameter->kind == NODE_DEFAULT)
        parameter = parameter->left;
    return parameter && parameter->kind == NODE_NAME ? parameter->name : NULL;
}

void capture_call(host *host, const host_object *kernel, host_call call)
{
    capture *capture = host->capture;
    const host_value *items = kernel->items;

    capture->seen.count = capture->inputs.count = capture->closures.count = capture->added.count = 0;
    capture->has_float64 = false;
    while (capture->seen.count < SEEN_ROOT_COUNT)
        LIST_PUSH(host->arena, capture->seen, (seen_value){.kind = SEEN_UNDEFINED});
    list_added(host, host->added);
    list_added(host, items[KERNEL_FUNCTIONS].object);
    list_added(host, items[KERNEL_SUB_KERNELS].object);
    add_parts(host, SEEN_ADDED, SEEN_RECORD, capture->added.count);

    size_t first = add_parts(host, SEEN_ARGUMENTS, SEEN_RECORD, call.count);
    for (size_t i = 0; i < call.count; i++) {
        const char *name = plain_parameter(items[KERNEL_BODY].object->function, i);
        capture_value(host, first + i, host_argument(host, call, i),
                      (source){.name = name ? name : "argument"});
    }
    capture_value(host, SEEN_KERNEL, items[KERNEL_BODY], (source){0});
    capture_record(host, SEEN_CONSTANTS, items[KERNEL_CONSTANTS].object, (source){.is_constant = true});
    capture_record(host, SEEN_SUB_KERNELS, items[KERNEL_SUB_KERNELS].object, (source){0});
}
