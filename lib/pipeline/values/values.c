/* Making values, records, and JavaScript's conversions. */
#include <math.h>
#include <string.h>

#include "pipeline/host.h"

_Noreturn static void fail_for_memory(host *host)
{
    host_fail_as(host, GPUCL_ERROR_MEMORY,
                 "the pipeline's lists, objects and strings have outgrown the host's memory or the limit of "
                 "%d MiB: does a list grow without end?",
                 MOST_HEAP_MEBIBYTES);
}

host_object *host_create(host *host, host_kind kind, size_t data_bytes)
{
    host_object *made = heap_create(&host->heap, kind, data_bytes);

    if (!made)
        fail_for_memory(host);
    return made;
}

void host_append(host *host, host_object *object, host_value item)
{
    if (!heap_append(&host->heap, object, item))
        fail_for_memory(host);
}

host_value host_hold(host *host, host_value value)
{
    host_append(host, &host->heap.stack, value);
    return value;
}

host_value host_settle(host *host, size_t mark, host_value value)
{
    host_object *stack = &host->heap.stack;

    if (stack->count == mark)
        return host_hold(host, value);
    heap_replace(&host->heap, stack, mark, value);
    heap_truncate(&host->heap, stack, mark + 1);
    return value;
}

host_value host_string(host *host, const char *text)
{
    host_object *made = host_create(host, HOST_STRING, strlen(text) + 1);

    memcpy(made->data, text, made->data_bytes);
    return host_value_of(made);
}

size_t record_find(const host_object *record, const char *key)
{
    size_t at = 0;

    while (at < record->count && strcmp(host_text(record->items[at]), key) != 0)
        at += 2;
    return at;
}

host_value record_get(const host_object *record, const char *key)
{
    size_t at = record_find(record, key);
    return at < record->count ? record->items[at + 1] : (host_value){.kind = HOST_UNSET};
}

void record_set(host *host, host_object *record, host_value key, host_value value)
{
    enum { MOST_KEYS = 1 << 14 };
    size_t at = record_find(record, host_text(key));

    if (at < record->count) {
        heap_replace(&host->heap, record, at + 1, value);
        return;
    }
    if (at / 2 == MOST_KEYS)
        host_fail(host, "this object has reached the limit of %d keys: use a list", MOST_KEYS);
    host_append(host, record, key);
    host_append(host, record, value);
}

void record_set_all(host *host, host_object *record, const host_object *other)
{
    for (size_t i = 0; i < other->count; i += 2)
        record_set(host, record, other->items[i], other->items[i + 1]);
}

host_value host_copy(host *host, host_value value, int depth)
{
    if (value.kind != HOST_LIST && value.kind != HOST_RECORD)
        return value;
    if (depth == MAX_VALUE_DEPTH)
        host_fail(host, "this value holds itself, or is nested more than %d deep", MAX_VALUE_DEPTH);
    host_object *copy = host_create(host, value.kind, 0);

    copy->typed = value.object->typed;
    for (size_t i = 0; i < value.object->count; i++)
        host_append(host, copy, host_copy(host, value.object->items[i], depth + 1));
    return host_value_of(copy);
}

bool host_is_function(host_value value)
{
    return value.kind == HOST_CLOSURE || value.kind == HOST_KERNEL || value.kind == HOST_PROGRAM ||
           (value.kind == HOST_BUILTIN && value.builtin->call);
}

bool host_is_numeric(host_value value)
{
    return value.kind == HOST_NUMBER || value.kind == HOST_BOOLEAN || value.kind == HOST_PENDING;
}

host_value host_resolve(host *host, host_value value)
{
    if (value.kind != HOST_PENDING)
        return value;
    pending_fetch(host, value.object);
    return value.object->fetched;
}

bool host_is_true(host *host, host_value value)
{
    value = host_resolve(host, value);
    if (value.kind == HOST_NUMBER || value.kind == HOST_BOOLEAN)
        return value.number != 0 && !isnan(value.number);
    return value.kind == HOST_STRING ? *host_text(value) != '\0' : value.kind != HOST_UNDEFINED;
}

double host_to_number(host *host, host_value value)
{
    value = host_resolve(host, value);
    if (value.kind == HOST_NUMBER || value.kind == HOST_BOOLEAN)
        return value.number;
    if (value.kind != HOST_UNDEFINED)
        host_fail(host, "%s is used as a number%s", host_kind_name(value),
                  value.kind == HOST_ARRAY || value.kind == HOST_LIST ? ": is a subscript missing?"
                  : host_is_complex(value) ? ": take its re or im, or use Complex.add() and its kin"
                                           : "");
    return NAN;
}

int64_t host_to_whole(host *host, host_value value, const char *what, double least, double most)
{
    value = host_resolve(host, value);
    if (value.kind != HOST_NUMBER || value.number != trunc(value.number) || value.number < least ||
        value.number > most)
        host_fail(host, "%s must be a whole number from %.0f to %.0f, not %s", what, least, most,
                  value.kind == HOST_NUMBER ? host_text(host_to_string(host, value)) : host_kind_name(value));
    return (int64_t)value.number;
}
