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
    memory_block block;
    size_t size; /* of the part in use */
    int alignment;
    storage_owner owner;
    bool needs_zero; /* put off, as most arrays are overwritten first */
    const gpucl_array *mapped_by;
    void *mapping;
    history history;
} storage;

struct gpucl_array {
    chain link;
    gpucl_context *context;
    storage *storage;
    int64_t offset; /* of the first element, in elements */
    array_layout layout;
    bool fills_storage, may_repeat;
};

/* These make arrays that the context does not list: the caller destroys them or calls array_publish(). */
gpucl_status array_allocate(gpucl_context *context, const array_layout *layout, gpucl_array **out);
gpucl_status array_from_host(gpucl_context *context, const gpucl_value *host_array, gpucl_array **out);
gpucl_status array_share(const gpucl_array *array, int64_t offset, const array_layout *layout,
                         gpucl_array **out);
/* On success the array has taken over a reference to `block`, whose alignment is the one in `layout`. */
gpucl_status array_adopt(gpucl_context *context, memory_block block, int64_t offset,
                         const array_layout *layout, gpucl_array **out);

void array_publish(gpucl_array *array);
void array_destroy(gpucl_array *array);

/* Readies the memory for the device. With `is_replaced`, the array's elements are about to be overwritten. */
gpucl_status array_prepare(const gpucl_array *array, bool is_replaced);

/* Says that all the array's elements have been overwritten, so that their past is forgotten. */
void array_replaced(const gpucl_array *array);

/* Copies a host array to the start of `memory`, in row-major order. */
gpucl_status upload_packed(backend *backend, device_memory *memory, const array_layout *layout,
                           const void *first);

#endif
