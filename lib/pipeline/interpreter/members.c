/* Members and subscripts. */
#include <math.h>
#include <string.h>

#include "pipeline/kernels/kernels.h"
#include "translate/parse/diagnostic.h"

host_value builtin_find(const host_builtin *table, const char *name)
{
    for (; table && table->name; table++)
        if (*table->name == *name && strcmp(table->name, name) == 0)
            return table->call || table->members ? (host_value){.kind = HOST_BUILTIN, .builtin = table}
                                                 : host_number(table->number);
    return (host_value){.kind = HOST_UNSET};
}

static bool is_sequence(host_value value)
{
    return value.kind == HOST_LIST || value.kind == HOST_ARRAY;
}

size_t host_length(host *host, host_value sequence, const syntax_node *at)
{
    if (!is_sequence(sequence))
        host_fail(host, "%s is %s, not an array or a list", host_describe(host, at),
                  host_kind_name(sequence));
    return sequence.kind == HOST_LIST ? sequence.object->count
                                      : (size_t)gpucl_array_shape(sequence.object->array)[0];
}

host_value host_item(host *host, host_value sequence, size_t index)
{
    return sequence.kind == HOST_LIST ? sequence.object->items[index]
                                      : array_item(host, sequence.object, (int64_t)index);
}

static host_value shape_of(host *host, host_value sequence)
{
    array_layout layout;
    uint64_t version;

    if (sequence.kind == HOST_ARRAY)
        layout = sequence.object->array->layout;
    else if (!list_measure(sequence.object, &layout, &version))
        host_fail(host, "only a list of numbers, in rows of equal length, has a shape");
    host_object *shape = host_create(host, HOST_LIST, 0);
    for (int axis = 0; axis < layout_user_rank(&layout); axis++)
        host_append(host, shape, host_number((double)layout.shape[axis]));
    return host_value_of(shape);
}

static const host_builtin *methods_of(host_value object)
{
    switch (object.kind) {
    case HOST_NUMBER:
    case HOST_PENDING: return number_methods;
    case HOST_BUILTIN: return object.builtin->members;
    case HOST_STRING: return string_methods;
    case HOST_LIST: return list_methods;
    case HOST_KERNEL: return kernel_setters;
    case HOST_PROGRAM: return program_setters;
    default: return NULL;
    }
}

static void consider_table(suggestion *suggestion, const host_builtin *table)
{
    for (; table && table->name; table++)
        suggestion_consider(suggestion, table->name);
}

_Noreturn static void refuse_member(host *host, host_value object, const char *name, const syntax_node *at)
{
    suggestion suggestion = {.wanted = name};

    if (object.kind == HOST_ARRAY && builtin_find(list_methods, name).kind != HOST_UNSET)
        host_fail(host, "%s() would change %s, but an array never changes: copy it to a list with [...]",
                  name, host_describe(host, at));
    if (object.kind == HOST_RECORD && object.object == host->self)
        host_fail(host, "'this.%s' can be used only in a kernel: a pipeline has this.constants", name);
    if (object.kind == HOST_RECORD) {
        for (size_t i = 0; i < object.object->count; i += 2)
            suggestion_consider(&suggestion, host_text(object.object->items[i]));
        host_fail(host, "unknown constant '%s': the pipeline was not given one of that name%s", name,
                  suggestion_text(host->arena, &suggestion));
    }
    consider_table(&suggestion, methods_of(object));
    if (is_sequence(object)) {
        consider_table(&suggestion, sequence_methods);
        suggestion_consider(&suggestion, "length");
        suggestion_consider(&suggestion, "shape");
    }
    host_fail(host, "%s is %s, which has no member '%s'%s", host_describe(host, at), host_kind_name(object),
              name, suggestion_text(host->arena, &suggestion));
}

host_value host_member(host *host, host_value object, const char *name, const syntax_node *at)
{
    host_value found =
        object.kind == HOST_RECORD ? record_get(object.object, name) : builtin_find(methods_of(object), name);

    if (found.kind == HOST_UNSET && is_sequence(object))
        found = builtin_find(sequence_methods, name);
    if (found.kind != HOST_UNSET)
        return found;
    if (object.kind == HOST_RECORD && object.object != host->self &&
        object.object != host->self->items[SELF_CONSTANTS].object)
        return host_undefined();
    if (strcmp(name, "length") == 0 && object.kind == HOST_STRING)
        return host_number((double)string_length(host_text(object)));
    if (strcmp(name, "length") == 0 && is_sequence(object))
        return host_number((double)host_length(host, object, at));
    if (strcmp(name, "shape") == 0 && is_sequence(object))
        return shape_of(host, object);
    refuse_member(host, object, name, at);
}

/* As in a kernel, a subscript loses its fraction. */
static size_t to_index(host *host, host_value key, size_t end, size_t length, const syntax_node *at)
{
    double index = trunc(host_to_number(host, key));

    if (!(index >= 0 && index < (double)end))
        host_fail_as(host, GPUCL_ERROR_RUN, "subscript %s of %s is out of range (length %zu)",
                     host_text(host_to_string(host, key)), host_describe(host, at), length);
    return (size_t)index;
}

host_value host_element(host *host, host_value object, host_value key, const syntax_node *at)
{
    if (key.kind == HOST_STRING || object.kind == HOST_RECORD)
        return host_member(host, object, host_text(host_to_string(host, key)), at);
    size_t length = host_length(host, object, at);
    return host_item(host, object, to_index(host, key, length, length, at));
}

void host_store(host *host, host_value object, host_value key, host_value value, const syntax_node *at)
{
    if (object.kind == HOST_ARRAY)
        host_fail(host, "cannot write to %s: an array never changes, so compute a new one with a kernel",
                  host_describe(host, at));
    if (object.kind == HOST_RECORD && object.object != host->self) {
        record_set(host, object.object, host_to_string(host, key), value);
        return;
    }
    if (object.kind != HOST_LIST || key.kind == HOST_STRING)
        host_fail(host, "cannot assign to this member of %s, which is %s", host_describe(host, at),
                  host_kind_name(object));

    /* A plain list may grow by one. */
    host_object *list = object.object;
    size_t index = to_index(host, key, list->count + !list->typed, list->count, at);
    if (index == list->count)
        list_append(host, list, value);
    else
        heap_replace(&host->heap, list, index, list_stored(host, list, value));
}
