/* The names that every pipeline has. */
#include <float.h>
#include <math.h>

#include "pipeline/host.h"

static host_value print_line(host *host, host_call call)
{
    const gpucl_pipeline *pipeline = host->pipeline;
    text out = host_begin_text(host);

    for (size_t i = 0; i < call.count && pipeline->log; i++) {
        text_add(&out, "%s", i ? " " : "");
        host_add_text(host, &out, host_argument(host, call, i), true);
    }
    if (pipeline->log)
        host_check_callback(host, pipeline->log(host_text(host_end_text(host, &out)), pipeline->log_data));
    return host_undefined();
}

static host_value check_assertion(host *host, host_call call)
{
    text out = {.arena = host->arena};

    if (host_is_true(host, host_argument(host, call, 0)))
        return host_undefined();
    for (size_t i = 1; i < call.count; i++) {
        text_add(&out, "%s", i > 1 ? " " : ": ");
        host_add_text(host, &out, host_argument(host, call, i), true);
    }
    host_fail_as(host, GPUCL_ERROR_RUN, "an assertion failed%s", text_string(&out));
}

static const host_builtin console_members[] = {SHARED_MEMBER(console, assert, check_assertion),
                                               {.name = "error", print_line},
                                               SHARED_MEMBER(console, log, print_line),
                                               {.name = "warn", print_line},
                                               {0}};

enum { IS_NAN, IS_FINITE, IS_INTEGER, IS_SAFE_INTEGER };

static bool passes(int test, double number)
{
    if (test == IS_NAN)
        return isnan(number);
    return isfinite(number) && (test == IS_FINITE || number == trunc(number)) &&
           (test != IS_SAFE_INTEGER || fabs(number) < 0x1p53);
}

static host_value test_converted(host *host, host_call call)
{
    return host_boolean(passes(call.builtin->code, host_to_number(host, host_argument(host, call, 0))));
}

static host_value test_number(host *host, host_call call)
{
    host_value value = host_resolve(host, host_argument(host, call, 0));
    return host_boolean(value.kind == HOST_NUMBER && passes(call.builtin->code, value.number));
}

static host_value convert_to_number(host *host, host_call call)
{
    return host_number(call.count ? host_to_number(host, host_argument(host, call, 0)) : 0);
}

static const host_builtin number_members[] = {
    SHARED_MEMBER(Number, isFinite, test_number, IS_FINITE),
    SHARED_MEMBER(Number, isInteger, test_number, IS_INTEGER),
    SHARED_MEMBER(Number, isNaN, test_number, IS_NAN),
    SHARED_MEMBER(Number, isSafeInteger, test_number, IS_SAFE_INTEGER),
    {.name = "EPSILON", .number = DBL_EPSILON},
    {.name = "MAX_SAFE_INTEGER", .number = 0x1p53 - 1},
    {.name = "MAX_VALUE", .number = DBL_MAX},
    {.name = "MIN_SAFE_INTEGER", .number = 1 - 0x1p53},
    {.name = "MIN_VALUE", .number = DBL_TRUE_MIN},
    {.name = "NaN", .number = NAN},
    {.name = "NEGATIVE_INFINITY", .number = -INFINITY},
    {.name = "POSITIVE_INFINITY", .number = INFINITY},
    {0}};

static host_value convert_to_string(host *host, host_call call)
{
    return call.count ? host_to_string(host, host_argument(host, call, 0)) : host_string(host, "");
}

static host_value make_error(host *host, host_call call)
{
    host_object *error = host_create(host, HOST_RECORD, 0);
    host_value message = convert_to_string(host, call);

    record_set(host, error, host_string(host, "message"), message);
    return host_value_of(error);
}

enum { KEYS = 1, VALUES = 2, ENTRIES = KEYS | VALUES };

static host_value list_members(host *host, host_call call)
{
    host_value record = host_argument(host, call, 0);
    host_object *list = host_create(host, HOST_LIST, 0);

    if (record.kind != HOST_RECORD)
        host_fail(host, "Object.%s() needs an object, not %s", call.builtin->name, host_kind_name(record));
    for (size_t i = 0; i < record.object->count; i += 2) {
        host_object *holder = call.builtin->code == ENTRIES ? host_create(host, HOST_LIST, 0) : list;

        if (call.builtin->code & KEYS)
            host_append(host, holder, record.object->items[i]);
        if (call.builtin->code & VALUES)
            host_append(host, holder, record.object->items[i + 1]);
        if (holder != list)
            host_append(host, list, host_value_of(holder));
    }
    return host_value_of(list);
}

static const host_builtin object_members[] = {{.name = "entries", list_members, ENTRIES},
                                              {.name = "keys", list_members, KEYS},
                                              {.name = "values", list_members, VALUES},
                                              {0}};

/* Its settings choose a browser's back end, so they mean nothing here. */
static host_value make_gpu(host *host, host_call call)
{
    (void)host;
    (void)call;
    return builtin_find(host_globals, "gpu");
}

const host_builtin host_globals[] = {SHARED_GLOBAL(Math, .members = math_members),
                                     SHARED_GLOBAL(Complex, .members = complex_members),
                                     {.name = "gpu", .members = gpu_members},
                                     SHARED_GLOBAL(console, .members = console_members),
                                     {.name = "Infinity", .number = INFINITY},
                                     {.name = "NaN", .number = NAN},
                                     SHARED_GLOBAL(isFinite, test_converted, IS_FINITE),
                                     SHARED_GLOBAL(isNaN, test_converted, IS_NAN),
                                     SHARED_GLOBAL(Array, list_construct, -1, array_members),
                                     SHARED_GLOBAL(Error, make_error),
                                     {.name = "GPU", make_gpu},
                                     SHARED_GLOBAL(Number, convert_to_number, .members = number_members),
                                     {.name = "Object", .members = object_members},
                                     {.name = "String", convert_to_string},
                                     SHARED_GLOBAL(Float32Array, list_construct, GPUCL_FLOAT32),
                                     SHARED_GLOBAL(Float64Array, list_construct, GPUCL_FLOAT64),
                                     SHARED_GLOBAL(Int8Array, list_construct, GPUCL_INT8),
                                     SHARED_GLOBAL(Uint8Array, list_construct, GPUCL_UINT8),
                                     SHARED_GLOBAL(Int16Array, list_construct, GPUCL_INT16),
                                     SHARED_GLOBAL(Uint16Array, list_construct, GPUCL_UINT16),
                                     SHARED_GLOBAL(Int32Array, list_construct, GPUCL_INT32),
                                     SHARED_GLOBAL(Uint32Array, list_construct, GPUCL_UINT32),
                                     {0}};
