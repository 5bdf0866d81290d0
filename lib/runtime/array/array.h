/* Arrays, and the memory that an array shares with its views. The context's lock is held throughout. */
#ifndef GPUCL_RUNTIME_ARRAY_ARRAY_H
#define GPUCL_RUNTIME_ARRAY_ARRAY_H

#include "runtime/array/layout.h"
#include "runtime/context.h"

typedef enum storage_owner {
    STORAGE_POOLED,
    STORAGE_EXPORTED, /* from the pool, but other OpenCL code may have retained it */
    STORAGE_FOREIGN
} storage_owner;

typedef struct storage {
    int references;
    int held_uses, held_writes;    /* the references of runs that are held back; the rest are handles */
    int graph_index, latest_value; /* while those runs are being queued */
    bool is_discarded;             /* once they are done */
    memory_block block;            /* with no memory while its contents are not needed */
    size_t size;                   /* of the part in use */
    int alignment;
    storage_owner owner;
    bool needs_zero; /* put off, as most arrays are overwritten first */
    const gpucl_array *mapped_by;
    void *mapping;
    history history;
    struct distribution *distribution; /* of an array that is split among ranks, which has no block here */
} storage;

struct gpucl_array {
    chain link;
    gpucl_context *context;
    storage *storage;
    int64_t offset; /* of the first element, in elements of the layout */
    array_layout layout;
    int64_t user_strides[MAX_RANK]; /* these count a complex number as one element */
    bool fills_storage, may_repeat;
};

/* These make arrays that the context does not list: the caller destroys them or calls array_publish(). */
gpucl_status array_allocate(gpucl_context *context, const array_layout *layout, gpucl_array **out);
/* This one gets its memory when it is first used. */
gpucl_status array_promise(gpucl_context *context, const array_layout *layout, gpucl_array **out);
/* On success its storage has taken over the distribution. */
gpucl_status array_promise_split(gpucl_context *context, const array_layout *layout,
                                 struct distribution *distribution, gpucl_array **out);
gpucl_status array_from_host(gpucl_context *context, const gpucl_value *host_array, gpucl_array **out);
gpucl_status array_share(const gpucl_array *array, int64_t offset, const array_layout *layout,
                         gpucl_array **out);
/* On success the array has taken over a reference to `block`, whose alignment is the one in `layout`. */
gpucl_status array_adopt(gpucl_context *context, memory_block block, int64_t offset,
                         const array_layout *layout, gpucl_array **out);

void array_publish(gpucl_array *array);
void array_destroy(gpucl_array *array);

/* A run that is held back keeps a copy of each of its arrays, and with it the storage. */
void array_hold(const gpucl_array *array, bool is_written, gpucl_array *copy);
void array_let_go(const gpucl_array *copy, bool is_written);

/* Queues the runs that are held back, if any of them must come before this use of the array. */
void array_catch_up(const gpucl_array *array, bool is_written);

/* Gives pooled memory back, and loses the contents. */
void storage_vacate(gpucl_context *context, storage *storage);

/* Readies the memory for the device. With `is_replaced`, the array's elements are about to be overwritten. */
gpucl_status array_prepare(const gpucl_array *array, bool is_replaced);

/* Says that all the array's elements have been overwritten, so that their past is forgotten. */
void array_replaced(const gpucl_array *array);

/* Write or read an array that is prepared and not empty, in row-major order. They block. */
gpucl_status array_write_elements(const gpucl_array *array, const void *data);
gpucl_status array_read_elements(const gpucl_array *array, void *out);

/* Copies a host array to the start of `memory`, in row-major order. */
gpucl_status upload_packed(backend *backend, device_memory *memory, const array_layout *layout,
                           const void *first);

#endif
