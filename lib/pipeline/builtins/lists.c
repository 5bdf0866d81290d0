/* Making lists, and the methods of lists and arrays. */
#include <math.h>
#include <string.h>

#include "pipeline/host.h"
#include "translate/ir/evaluate.h"

host_value list_stored(host *host, const host_object *list, host_value value)
{
    if (!list->typed)
        return value;
    double number = host_to_number(host, value);
    int32_t bits = wrap_to_int32(number);

    switch (list->typed->code) {
    case GPUCL_FLOAT32: return host_number((float)number);
    case GPUCL_INT8: return host_number((int8_t)bits);
    case GPUCL_UINT8: return host_number((uint8_t)bits);
    case GPUCL_INT16: return host_number((int16_t)bits);
    case GPUCL_UINT16: return host_number((uint16_t)bits);
    case GPUCL_INT32: return host_number(bits);
    case GPUCL_UINT32: return host_number((uint32_t)bits);
    default: return host_number(number);
    }
}

void list_append(host *host, host_object *list, host_value item)
{
    if (list->count == MAX_LIST_LENGTH)
        host_fail(host, "this list has reached the limit of %d elements: does it grow without end?",
                  MAX_LIST_LENGTH);
    host_append(host, list, list_stored(host, list, item));
}

static size_t to_length(host *host, host_value value)
{
    return (size_t)host_to_whole(host, value, "a list's length", 0, MAX_LIST_LENGTH);
}

static host_object *create_like(host *host, host_value model)
{
    host_object *list = host_create(host, HOST_LIST, 0);

    list->typed = model.kind == HOST_LIST ? model.object->typed : NULL;
    return list;
}

static void append_items(host *host, host_object *list, host_value source, size_t first, size_t end)
{
    size_t mark = host->heap.stack.count;

    for (size_t i = first; i < end; i++) {
        list_append(host, list, host_item(host, source, i));
        heap_truncate(&host->heap, &host->heap.stack, mark);
    }
}

/* Array() has a code of -1, and a typed array its gpucl_type. */
host_value list_construct(host *host, host_call call)
{
    host_object *list = host_create(host, HOST_LIST, 0);
    host_value first = host_resolve(host, host_argument(host, call, 0));

    list->typed = call.builtin->code < 0 ? NULL : call.builtin;
    if (call.count == 1 && first.kind == HOST_NUMBER) {
        for (size_t length = to_length(host, first); list->count < length;)
            list_append(host, list, list->typed ? host_number(0) : host_undefined());
    } else if (list->typed && call.count > 0) {
        append_items(host, list, first, 0, host_length(host, first, host->node));
    } else {
        for (size_t i = 0; i < call.count; i++)
            list_append(host, list, host_argument(host, call, i));
    }
    return host_value_of(list);
}

static host_value list_from(host *host, host_call call)
{
    host_value source = host_argument(host, call, 0), map = host_argument(host, call, 1);
    bool is_blank = source.kind == HOST_RECORD;
    size_t length = is_blank ? to_length(host, record_get(source.object, "length")) : 0;
    host_object *list = host_create(host, HOST_LIST, 0);
    size_t mark = host->heap.stack.count;

    for (size_t i = 0; i < (is_blank ? length : host_length(host, source, host->node)); i++) {
        host_value arguments[] = {is_blank ? host_undefined() : host_item(host, source, i),
                                  host_number((double)i)};

        list_append(host, list, call.count > 1 ? host_call_with(host, map, arguments, 2) : arguments[0]);
        heap_truncate(&host->heap, &host->heap.stack, mark);
    }
    return host_value_of(list);
}

static host_value is_array(host *host, host_call call)
{
    host_value value = host_argument(host, call, 0);
    return host_boolean(value.kind == HOST_ARRAY || (value.kind == HOST_LIST && !value.object->typed));
}

const host_builtin array_members[] = {
    SHARED_MEMBER(Array, from, list_from), {.name = "isArray", is_array}, {0}};

static size_t receiver_length(host *host, host_call call)
{
    return host_length(host, call.receiver, host->node);
}

/* A place that counts from the end if it is negative, brought within the length. */
static size_t place_within(host *host, host_call call, size_t index, size_t otherwise)
{
    host_value given = host_argument(host, call, index);
    double place = trunc(host_to_number(host, given)), length = (double)receiver_length(host, call);

    if (given.kind == HOST_UNDEFINED)
        return otherwise;
    return (size_t)fmin(fmax(place < 0 ? place + length : place, 0), length);
}

enum { FOR_EACH, MAP, FILTER, SOME, EVERY, FIND, FIND_INDEX };

/* A kernel takes no arguments beyond its own, so it gets just the item. */
static host_value visit(host *host, host_call call)
{
    int kind = call.builtin->code;
    host_value callback = host_argument(host, call, 0);
    host_object *results = create_like(host, call.receiver);
    size_t mark = host->heap.stack.count, length = receiver_length(host, call);

    for (size_t i = 0; i < length && i < receiver_length(host, call); i++) {
        host_value arguments[] = {host_hold(host, host_item(host, call.receiver, i)), host_number((double)i),
                                  call.receiver};
        host_value answer = host_call_with(host, callback, arguments, callback.kind == HOST_KERNEL ? 1 : 3);
        bool holds = kind > MAP && host_is_true(host, answer);

        if (kind == MAP || (kind == FILTER && holds))
            list_append(host, results, kind == MAP ? answer : arguments[0]);
        if (kind >= SOME && holds == (kind != EVERY))
            return kind == FIND ? arguments[0] : kind == FIND_INDEX ? arguments[1] : host_boolean(holds);
        heap_truncate(&host->heap, &host->heap.stack, mark);
    }
    if (kind == MAP || kind == FILTER)
        return host_value_of(results);
    return kind == FIND_INDEX              ? host_number(-1)
           : kind == SOME || kind == EVERY ? host_boolean(kind == EVERY)
                                           : host_undefined();
}

static host_value reduce(host *host, host_call call)
{
    size_t mark = host->heap.stack.count, length = receiver_length(host, call), first = call.count < 2;

    if (length < first)
        host_fail(host, "reduce() of an empty list needs a first value");
    host_value total =
        host_settle(host, mark, first ? host_item(host, call.receiver, 0) : host_argument(host, call, 1));
    for (size_t i = first; i < length && i < receiver_length(host, call); i++) {
        host_value arguments[] = {total, host_item(host, call.receiver, i), host_number((double)i),
                                  call.receiver};
        host_value callback = host_argument(host, call, 0);

        total = host_settle(host, mark,
                            host_call_with(host, callback, arguments, callback.kind == HOST_KERNEL ? 2 : 4));
    }
    return total;
}

static bool is_nan(host_value value)
{
    return value.kind == HOST_NUMBER && isnan(value.number);
}

/* Unlike indexOf(), includes() finds NaN. */
static host_value search(host *host, host_call call)
{
    bool is_includes = call.builtin->code;
    host_value sought = host_resolve(host, host_argument(host, call, 0));
    size_t mark = host->heap.stack.count;

    for (size_t i = place_within(host, call, 1, 0); i < receiver_length(host, call); i++) {
        host_value item = host_resolve(host, host_item(host, call.receiver, i));

        if (host_is_true(host, host_binary(host, OP_IDENTICAL, item, sought)) ||
            (is_includes && is_nan(item) && is_nan(sought)))
            return is_includes ? host_boolean(true) : host_number((double)i);
        heap_truncate(&host->heap, &host->heap.stack, mark);
    }
    return is_includes ? host_boolean(false) : host_number(-1);
}

static host_value item_at(host *host, host_call call)
{
    double place = trunc(host_to_number(host, host_argument(host, call, 0))),
           length = (double)receiver_length(host, call);
    return host_element(host, call.receiver,
                        host_number(place < 0 && place >= -length ? place + length : place), host->node);
}

static host_value slice(host *host, host_call call)
{
    host_object *list = create_like(host, call.receiver);
    size_t first = place_within(host, call, 0, 0);

    append_items(host, list, call.receiver, first, place_within(host, call, 1, receiver_length(host, call)));
    return host_value_of(list);
}

static host_value join(host *host, host_call call)
{
    host_value given = host_argument(host, call, 0), separator = given.kind == HOST_UNDEFINED
                                                                     ? host_string(host, ",")
                                                                     : host_to_string(host, given);
    text out = host_begin_text(host);

    for (size_t i = 0; i < receiver_length(host, call); i++) {
        host_value item = host_item(host, call.receiver, i);

        if (i > 0)
            host_add_text(host, &out, separator, false);
        if (item.kind != HOST_UNDEFINED)
            host_add_text(host, &out, item, false);
    }
    return host_end_text(host, &out);
}

const host_builtin sequence_methods[] = {{.name = "at", item_at},
                                         {.name = "every", visit, EVERY},
                                         {.name = "filter", visit, FILTER},
                                         {.name = "find", visit, FIND},
                                         {.name = "findIndex", visit, FIND_INDEX},
                                         {.name = "forEach", visit, FOR_EACH},
                                         {.name = "includes", search, true},
                                         {.name = "indexOf", search, false},
                                         {.name = "join", join},
                                         {.name = "map", visit, MAP},
                                         {.name = "reduce", reduce},
                                         {.name = "slice", slice},
                                         {.name = "some", visit, SOME},
                                         {0}};

static host_object *changed_list(host *host, host_call call, bool changes_length)
{
    if (call.receiver.kind != HOST_LIST || (changes_length && call.receiver.object->typed))
        host_fail(host, "%s() needs a list%s", call.builtin->name,
                  changes_length ? " that is no typed array" : "");
    call.receiver.object->version = ++host->heap.clock;
    return call.receiver.object;
}

static host_value push(host *host, host_call call)
{
    host_object *list = changed_list(host, call, true);

    for (size_t i = 0; i < call.count; i++)
        list_append(host, list, host_argument(host, call, i));
    return host_number((double)list->count);
}

/* pop(), or with a code shift(). */
static host_value take(host *host, host_call call)
{
    host_object *list = changed_list(host, call, true);

    if (list->count == 0)
        return host_undefined();
    size_t last = list->count - 1, place = call.builtin->code ? 0 : last;
    host_value taken = host_hold(host, list->items[place]);
    memmove(list->items + place, list->items + place + 1, (last - place) * sizeof taken);
    list->items[last] = taken;
    heap_truncate(&host->heap, list, last);
    return taken;
}

static host_value fill(host *host, host_call call)
{
    host_object *list = changed_list(host, call, false);
    host_value filler = list_stored(host, list, host_argument(host, call, 0));

    for (size_t i = place_within(host, call, 1, 0), end = place_within(host, call, 2, list->count); i < end;
         i++)
        heap_replace(&host->heap, list, i, filler);
    return call.receiver;
}

static host_value reverse(host *host, host_call call)
{
    host_object *list = changed_list(host, call, false);

    for (size_t i = 0; i < list->count / 2; i++) {
        host_value other = list->items[list->count - 1 - i];
        list->items[list->count - 1 - i] = list->items[i];
        list->items[i] = other;
    }
    return call.receiver;
}

static bool comes_after(host *host, host_value comparator, host_value a, host_value b)
{
    size_t mark = host->heap.stack.count;

    if (comparator.kind == HOST_UNDEFINED)
        return isnan(a.number)
                   ? !isnan(b.number)
                   : a.number > b.number || (a.number == b.number && signbit(b.number) && !signbit(a.number));
    bool is_after = host_to_number(host, host_call_with(host, comparator, (host_value[]){a, b}, 2)) > 0;
    heap_truncate(&host->heap, &host->heap.stack, mark);
    return is_after;
}

/* A merge sort of a copy, since it must be stable, and the comparator may fail or change the list. */
static host_value sort(host *host, host_call call)
{
    host_object *list = changed_list(host, call, false), *from = create_like(host, call.receiver),
                *to = create_like(host, call.receiver);
    host_value comparator = host_argument(host, call, 0);
    size_t count = list->count;

    if (comparator.kind == HOST_UNDEFINED && !list->typed)
        host_fail(
            host,
            "sort() needs a comparator, such as (a, b) => a - b: without one it would sort numbers as text");
    append_items(host, from, call.receiver, 0, count);
    for (size_t run = 1; run < count; run *= 2) {
        heap_truncate(&host->heap, to, 0);
        for (size_t left = 0; left < count; left = to->count) {
            size_t middle = left + run < count ? left + run : count,
                   end = middle + run < count ? middle + run : count;

            for (size_t right = middle; to->count < end;) {
                bool takes_right =
                    left == middle ||
                    (right < end && comes_after(host, comparator, from->items[left], from->items[right]));
                host_append(host, to, from->items[takes_right ? right++ : left++]);
            }
        }
        host_object *merged = to;
        to = from;
        from = merged;
    }
    heap_truncate(&host->heap, list, 0);
    append_items(host, list, host_value_of(from), 0, count);
    return call.receiver;
}

const host_builtin list_methods[] = {{.name = "fill", fill},
                                     {.name = "pop", take, false},
                                     {.name = "push", push},
                                     {.name = "reverse", reverse},
                                     {.name = "shift", take, true},
                                     {.name = "sort", sort},
                                     {0}};
