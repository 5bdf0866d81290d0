/* A running pipeline's values and objects.
 *
 * Objects count their references, so that an array's memory is given back as soon as the program drops it. A
 * search for cycles finds what counting misses. Each reference belongs to another object or to the stack. So
 * C code owns none, and a failure can unwind from anywhere. */
#ifndef GPUCL_PIPELINE_HEAP_H
#define GPUCL_PIPELINE_HEAP_H

#include "runtime/array/array.h"
#include "translate/parse/syntax.h"

typedef enum host_kind {
    HOST_UNSET, /* a variable before its declaration */
    HOST_UNDEFINED,
    HOST_BOOLEAN,
    HOST_NUMBER,
    HOST_BUILTIN,

    /* The rest are objects. The comments say what their items are. */
    HOST_STRING,
    HOST_LIST,
    HOST_RECORD,  /* a key, its value, the next key... */
    HOST_BOX,     /* the value of a variable that closures share */
    HOST_CLOSURE, /* a box for each free name that is declared */
    HOST_ARRAY,   /* for a row, the array that it is a part of */
    HOST_PENDING, /* none. It is a number that a kernel computes, and nothing has waited for. */
    HOST_KERNEL,  /* see kernels/kernels.h */
    HOST_PROGRAM  /* the function and constants that createPipeline() was given */
} host_kind;

typedef struct host_value {
    host_kind kind;
    bool is_real; /* it comes straight from a real output, so it is no whole number to a kernel */
    union {
        double number;
        const struct host_builtin *builtin;
        struct host_object *object;
    };
} host_value;

typedef struct host_object {
    chain link;
    host_kind kind;
    bool is_reached; /* during a search for cycles */
    size_t references;
    host_value *items;
    size_t count, capacity;
    uint64_t version; /* the heap's clock when it was made or last changed */
    void *data;       /* a string's text, or a kernel's settings */
    size_t data_bytes;
    gpucl_array *array; /* owned. A list's is a copy of it, as it was at `array_version`. */
    size_t array_bytes; /* 0 for a view */
    union {
        host_value fetched; /* a pending number's, once it has been read */
        const syntax_function *function;
        struct {
            const struct host_builtin *typed; /* the constructor of a typed array; or NULL */
            uint64_t array_version;
        };
        struct {
            bool is_image, is_callers;
        };
    };
} host_object;

typedef struct heap {
    chain objects, pending; /* the second has the pending numbers that still have an array, oldest first */
    size_t pending_count;
    size_t host_bytes, array_bytes, next_search;
    uint64_t clock;
    host_object stack;
} heap;

static inline bool is_object(host_value value)
{
    return value.kind >= HOST_STRING;
}

static inline host_value host_undefined(void)
{
    return (host_value){.kind = HOST_UNDEFINED};
}

static inline host_value host_number(double number)
{
    return (host_value){.kind = HOST_NUMBER, .number = number};
}

static inline host_value host_boolean(bool truth)
{
    return (host_value){.kind = HOST_BOOLEAN, .number = truth};
}

static inline host_value host_value_of(host_object *object)
{
    return (host_value){.kind = object->kind, .object = object};
}

static inline const char *host_text(host_value string)
{
    return string.object->data;
}

void heap_init(heap *heap);
void heap_destroy(heap *heap);

/* These three fail, changing nothing, if there is no memory or the heap has reached its limit. A new object
 * is left on the stack, with `data_bytes` of zeros. */
host_object *heap_create(heap *heap, host_kind kind, size_t data_bytes);
bool heap_append(heap *heap, host_object *object, host_value item);
bool heap_reserve(heap *heap, host_object *object, size_t count);

void heap_replace(heap *heap, host_object *object, size_t index, host_value item);
void heap_truncate(heap *heap, host_object *object, size_t count);

/* Releases the array that the object has, and takes over `array`, which may be NULL. */
void heap_set_array(heap *heap, host_object *object, gpucl_array *array, bool is_view);

enum { MOST_HEAP_MEBIBYTES = 512 };

#endif
