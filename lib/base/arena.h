/* The memory of one translation, freed in one call, and the way out of one that fails.
 * Nothing in the translator checks an allocation: an exhausted arena unwinds to `escape`. */
#ifndef GPUCL_BASE_ARENA_H
#define GPUCL_BASE_ARENA_H

#include <setjmp.h>
#include <stddef.h>

typedef enum arena_failure {
    ARENA_OK,
    ARENA_NO_MEMORY,
    ARENA_BAD_KERNEL,   /* the source is at fault, or past a limit */
    ARENA_BAD_ARGUMENT, /* the arguments, outputs or settings do not suit the kernel */
    ARENA_UNSUPPORTED,  /* this device cannot run it */
    ARENA_INTERNAL      /* a fault of gpucl's own */
} arena_failure;

typedef struct arena {
    struct arena_chunk *chunks;
    size_t total_size;
    jmp_buf escape; /* set by the entry point that owns the arena */
    arena_failure failure;
    const char *message; /* lives as long as the arena */
    struct arena *whole; /* itself, or the arena that it is a part of */
    struct arena *next_part;
} arena;

/* Returns NULL if there is no memory. */
arena *arena_create(void);
void arena_destroy(arena *arena);

/* A part fails, counts and is destroyed with its whole, but its memory can be given back sooner. */
arena *arena_create_part(arena *arena);
void arena_release(arena *part);

/* Zeroed memory for `count` items, aligned for any type. */
void *arena_allocate(arena *arena, size_t count, size_t item_size);
void *arena_copy(arena *arena, const void *items, size_t count, size_t item_size);
char *arena_format(arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

_Noreturn void arena_fail(arena *arena, arena_failure failure, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define ARENA_NEW(arena, type) ((type *)arena_allocate(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_allocate(arena, count, sizeof(type)))
#define ARENA_COPY(arena, type, items, count) ((type *)arena_copy(arena, items, count, sizeof(type)))

/* A growing list that starts zeroed. LIST_PUSH evaluates `list` more than once, and `item` must not
 * itself push to that list. */
#define LIST(type)                                                                                           \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }
#define LIST_PUSH(arena, list, ...)                                                                          \
    ((list).items = arena_grow(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items),   \
     (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)

/* Returns `items`, or a larger copy if it has no room for one more. */
void *arena_grow(arena *arena, void *items, size_t count, size_t *capacity, size_t item_size);

#endif
