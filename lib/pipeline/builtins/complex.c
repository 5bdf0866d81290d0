/* Complex numbers, which are records of `re` and `im`, and the global `Complex`. */
#include <complex.h>
#include <math.h>

#include "pipeline/host.h"

bool host_is_complex(host_value value)
{
    return value.kind == HOST_RECORD && value.object->count == 4 &&
           host_is_numeric(record_get(value.object, "re")) && host_is_numeric(record_get(value.object, "im"));
}

void record_set_parts(host *host, host_object *record, host_value re, host_value im)
{
    size_t mark = host->heap.stack.count;

    record_set(host, record, host_string(host, "re"), re);
    record_set(host, record, host_string(host, "im"), im);
    heap_truncate(&host->heap, &host->heap.stack, mark);
}

host_value host_complex(host *host, host_value re, host_value im)
{
    host_object *record = host_create(host, HOST_RECORD, 0);

    record_set_parts(host, record, re, im);
    return host_value_of(record);
}

/* C lays a complex number out as two reals. Arithmetic would lose an infinite part, or the sign of a 0. */
static double complex of_parts(double re, double im)
{
    union {
        double parts[2];
        double complex whole;
    } number = {{re, im}};

    return number.whole;
}

static double complex operand(host *host, host_call call, size_t index)
{
    host_value value = host_argument(host, call, index);

    if (host_is_numeric(value))
        return of_parts(host_to_number(host, value), 0);
    if (value.kind != HOST_RECORD || !host_is_numeric(record_get(value.object, "re")) ||
        !host_is_numeric(record_get(value.object, "im")))
        host_fail(host, "Complex.%s() takes numbers and {re, im}, but argument %zu is %s", call.builtin->name,
                  index + 1, value.kind == HOST_RECORD ? "another object" : host_kind_name(value));
    double re = host_to_number(host, record_get(value.object, "re"));
    return of_parts(re, host_to_number(host, record_get(value.object, "im")));
}

static double complex multiply(double complex a, double complex b)
{
    return of_parts(creal(a) * creal(b) - cimag(a) * cimag(b), creal(a) * cimag(b) + cimag(a) * creal(b));
}

/* Smith's method, which squares neither part. */
static double complex divide(double complex a, double complex b)
{
    double re = creal(b), im = cimag(b);

    if (re == 0 && im == 0)
        return of_parts(creal(a) / fabs(re), cimag(a) / fabs(im));
    if (fabs(re) >= fabs(im)) {
        double ratio = im / re, size = re + im * ratio;
        return of_parts((creal(a) + cimag(a) * ratio) / size, (cimag(a) - creal(a) * ratio) / size);
    }
    double ratio = re / im, size = im + re * ratio;
    return of_parts((creal(a) * ratio + cimag(a)) / size, (cimag(a) * ratio - creal(a)) / size);
}

static host_value to_record(host *host, double complex number)
{
    return host_complex(host, host_number(creal(number)), host_number(cimag(number)));
}

enum { ADD, SUB, MUL, DIV, NEG, CONJ, ABS, ARG, EXP, LOG, SQRT };

static host_value calculate(host *host, host_call call)
{
    double complex a = operand(host, call, 0);

    switch (call.builtin->code) {
    case ADD: return to_record(host, a + operand(host, call, 1));
    case SUB: return to_record(host, a - operand(host, call, 1));
    case MUL: return to_record(host, multiply(a, operand(host, call, 1)));
    case DIV: return to_record(host, divide(a, operand(host, call, 1)));
    case NEG: return to_record(host, -a);
    case CONJ: return to_record(host, conj(a));
    case ABS: return host_number(cabs(a));
    case ARG: return host_number(carg(a));
    case EXP: return to_record(host, cexp(a));
    case LOG: return to_record(host, clog(a));
    default: return to_record(host, csqrt(a));
    }
}

static host_value from_polar(host *host, host_call call)
{
    double radius = host_to_number(host, host_argument(host, call, 0));
    double angle = host_to_number(host, host_argument(host, call, 1));

    return to_record(host, of_parts(radius * cos(angle), radius * sin(angle)));
}

#define MEMBER(member, ...) SHARED_MEMBER(Complex, member, __VA_ARGS__)

const host_builtin complex_members[] = {MEMBER(abs, calculate, ABS),
                                        MEMBER(add, calculate, ADD),
                                        MEMBER(arg, calculate, ARG),
                                        MEMBER(conj, calculate, CONJ),
                                        MEMBER(div, calculate, DIV),
                                        MEMBER(exp, calculate, EXP),
                                        MEMBER(log, calculate, LOG),
                                        MEMBER(mul, calculate, MUL),
                                        MEMBER(neg, calculate, NEG),
                                        MEMBER(polar, from_polar),
                                        MEMBER(sqrt, calculate, SQRT),
                                        MEMBER(sub, calculate, SUB),
                                        {0}};
