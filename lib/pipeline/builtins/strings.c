/* Values as text, and the methods of strings and numbers. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pipeline/host.h"

enum { MOST_SHOWN = 100, MOST_DIGITS = 100, EXACT_DIGITS = 800 };

/* A positive number as 0.DIGITS times 10 to the `exponent`. Past `count`, the digits are zeros. */
typedef struct decimal {
    char digits[EXACT_DIGITS + 16];
    int count, exponent;
} decimal;

/* The locale's decimal point is skipped. */
static void take_digits(const char *printed, decimal *out)
{
    for (out->count = 0; *printed != 'e'; printed++)
        if (*printed >= '0' && *printed <= '9')
            out->digits[out->count++] = *printed;
    out->exponent = (int)strtol(printed + 1, NULL, 10) + 1;
}

static void find_shortest(double number, decimal *out)
{
    char printed[64];

    for (int count = 1; count <= DBL_DECIMAL_DIG; count++) {
        (void)snprintf(printed, sizeof printed, "%.*e", count - 1, number);
        if (strtod(printed, NULL) == number)
            break;
    }
    take_digits(printed, out);
}

static void find_exact(double number, decimal *out)
{
    char printed[EXACT_DIGITS + 32];

    (void)snprintf(printed, sizeof printed, "%.*e", EXACT_DIGITS, number);
    take_digits(printed, out);
}

/* Halves go up, as in JavaScript and unlike in printf(). */
static void round_to(decimal *number, int count)
{
    bool carries = count >= 0 && number->digits[count] >= '5';

    number->count = count < 0 ? 0 : count;
    while (carries && number->count > 0 && number->digits[number->count - 1] == '9')
        number->count--;
    if (carries && number->count > 0) {
        number->digits[number->count - 1]++;
    } else if (carries) {
        number->digits[number->count++] = '1';
        number->exponent++;
    }
}

static void add_digits(text *out, const decimal *number, int first, int end)
{
    for (int i = first; i < end; i++)
        text_add(out, "%c", i >= 0 && i < number->count ? number->digits[i] : '0');
}

static void add_fixed(text *out, const decimal *number, int places)
{
    add_digits(out, number, number->exponent > 0 ? 0 : -1, number->exponent > 0 ? number->exponent : 0);
    text_add(out, "%s", places > 0 ? "." : "");
    add_digits(out, number, number->exponent, number->exponent + places);
}

static void add_exponential(text *out, const decimal *number, int count)
{
    add_digits(out, number, 0, 1);
    text_add(out, "%s", count > 1 ? "." : "");
    add_digits(out, number, 1, count);
    text_add(out, "e%+d", number->exponent - 1);
}

typedef enum notation { AS_SHORTEST, AS_FIXED, AS_EXPONENTIAL, AS_PRECISION } notation;

/* `wanted` is the argument of toFixed() and its kin, or -1. */
static void add_number(text *out, double number, notation notation, int wanted)
{
    enum { LEAST_PLAIN_EXPONENT = -5, MOST_PLAIN_EXPONENT = 21 };
    decimal digits = {.count = 0};

    if (!isfinite(number)) {
        text_add_number(out, number, false);
        return;
    }
    text_add(out, "%s", number < 0 ? "-" : "");
    if (notation == AS_FIXED && fabs(number) < 1e21) {
        find_exact(fabs(number), &digits);
        round_to(&digits, digits.exponent + (wanted < 0 ? 0 : wanted));
        add_fixed(out, &digits, wanted);
        return;
    }
    bool is_shortest = wanted < 0 || notation == AS_FIXED;
    int count = wanted + (notation == AS_EXPONENTIAL);
    if (is_shortest) {
        find_shortest(fabs(number), &digits);
        count = digits.count;
    } else {
        find_exact(fabs(number), &digits);
        round_to(&digits, count);
    }
    if (notation == AS_EXPONENTIAL || digits.exponent < LEAST_PLAIN_EXPONENT ||
        digits.exponent > (is_shortest ? MOST_PLAIN_EXPONENT : count))
        add_exponential(out, &digits, count);
    else
        add_fixed(out, &digits, count - digits.exponent);
}

static void add_value(host *host, text *out, host_value value, bool shows, int depth);

static void add_sequence(host *host, text *out, host_value sequence, bool shows, int depth)
{
    size_t length = host_length(host, sequence, host->node), mark = host->heap.stack.count;

    text_add(out, "%s", shows ? "[" : "");
    for (size_t i = 0; i < length; i++) {
        text_add(out, "%s", i == 0 ? "" : shows ? ", " : ",");
        if (shows && i == MOST_SHOWN) {
            text_add(out, "... %zu more", length - i);
            break;
        }
        host_value item = host_item(host, sequence, i);
        if (shows || item.kind != HOST_UNDEFINED)
            add_value(host, out, item, shows, depth + 1);
        heap_truncate(&host->heap, &host->heap.stack, mark);
    }
    text_add(out, "%s", shows ? "]" : "");
}

static void add_record(host *host, text *out, const host_object *record, int depth)
{
    text_add(out, "{");
    for (size_t i = 0; i < record->count; i += 2) {
        text_add(out, "%s%s: ", i ? ", " : "", host_text(record->items[i]));
        add_value(host, out, record->items[i + 1], true, depth + 1);
    }
    text_add(out, "}");
}

static void add_value(host *host, text *out, host_value value, bool shows, int depth)
{
    if (depth == MAX_VALUE_DEPTH)
        host_fail(host, "this value holds itself, or is nested more than %d deep", MAX_VALUE_DEPTH);
    value = host_resolve(host, value);
    switch (value.kind) {
    case HOST_NUMBER: add_number(out, value.number, AS_SHORTEST, -1); break;
    case HOST_BOOLEAN: text_add(out, "%s", value.number != 0 ? "true" : "false"); break;
    case HOST_STRING: text_add(out, shows && depth ? "\"%s\"" : "%s", host_text(value)); break;
    case HOST_LIST:
    case HOST_ARRAY: add_sequence(host, out, value, shows, depth); break;
    case HOST_RECORD:
        if (shows)
            add_record(host, out, value.object, depth);
        else
            text_add(out, "[object Object]");
        break;
    default: text_add(out, value.kind == HOST_UNDEFINED ? "%s" : "[%s]", host_kind_name(value));
    }
    if (out->length > MAX_STRING_BYTES)
        host_fail(host, "this string has passed the limit of %d bytes", MAX_STRING_BYTES);
}

void host_add_text(host *host, text *out, host_value value, bool shows)
{
    add_value(host, out, value, shows, 0);
}

text host_begin_text(host *host)
{
    return (text){.arena = host->scratch};
}

host_value host_end_text(host *host, text *out)
{
    host_value string = host_string(host, text_string(out));

    arena_release(host->scratch);
    return string;
}

host_value host_to_string(host *host, host_value value)
{
    text out = host_begin_text(host);

    if (value.kind == HOST_STRING)
        return value;
    host_add_text(host, &out, value, false);
    return host_end_text(host, &out);
}

static host_value format_number(host *host, host_call call)
{
    host_value given = host_argument(host, call, 0);
    notation notation = (enum notation)call.builtin->code;
    double number = host_to_number(host, call.receiver);
    text out = host_begin_text(host);

    if (notation == AS_SHORTEST && given.kind != HOST_UNDEFINED)
        host_fail(host, "toString() takes no base here");
    add_number(&out, number, notation,
               given.kind == HOST_UNDEFINED ? -1
                                            : (int)host_to_whole(host, given, "the number of digits",
                                                                 notation == AS_PRECISION, MOST_DIGITS));
    return host_end_text(host, &out);
}

const host_builtin number_methods[] = {{.name = "toExponential", format_number, AS_EXPONENTIAL},
                                       {.name = "toFixed", format_number, AS_FIXED},
                                       {.name = "toPrecision", format_number, AS_PRECISION},
                                       {.name = "toString", format_number, AS_SHORTEST},
                                       {0}};

static size_t character_bytes(const char *at)
{
    size_t count = 1;

    while ((at[count] & 0xC0) == 0x80)
        count++;
    return count;
}

/* JavaScript counts a character beyond the first 65,536 twice. */
size_t string_length(const char *text)
{
    size_t length = 0;

    for (; *text; text += character_bytes(text))
        length += character_bytes(text) == 4 ? 2 : 1;
    return length;
}

static host_value pad(host *host, host_call call)
{
    const char *own = host_text(host_to_string(host, call.receiver));
    size_t wanted =
        (size_t)host_to_whole(host, host_argument(host, call, 0), "the length", 0, MAX_STRING_BYTES >> 2);
    host_value given = host_argument(host, call, 1);
    const char *filler = given.kind == HOST_UNDEFINED ? " " : host_text(host_to_string(host, given)),
               *next = filler;
    bool is_at_start = call.builtin->code;
    text out = host_begin_text(host);

    text_add(&out, "%s", is_at_start ? "" : own);
    for (size_t length = string_length(own); length < wanted && *filler; length++) {
        text_add(&out, "%.*s", (int)character_bytes(next), next);
        next += character_bytes(next);
        next = *next ? next : filler;
    }
    text_add(&out, "%s", is_at_start ? own : "");
    return host_end_text(host, &out);
}

const host_builtin string_methods[] = {{.name = "padEnd", pad, false}, {.name = "padStart", pad, true}, {0}};
