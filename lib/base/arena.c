#include "base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { CHUNK_SIZE = 64 << 10, MIB = 1 << 20, SIZE_LIMIT_MIB = 224 };

typedef struct arena_chunk {
    struct arena_chunk *next;
    size_t used, size;
    alignas(max_align_t) unsigned char bytes[];
} arena_chunk;

arena *arena_create(void)
{
    arena *created = calloc(1, sizeof(arena));

    if (created)
        created->whole = created;
    return created;
}

arena *arena_create_part(arena *arena)
{
    struct arena *whole = arena->whole, *part = ARENA_NEW(whole, struct arena);

    part->whole = whole;
    part->next_part = whole->next_part;
    return whole->next_part = part;
}

void arena_release(arena *part)
{
    while (part->chunks) {
        arena_chunk *next = part->chunks->next;
        part->whole->total_size -= part->chunks->size;
        free(part->chunks);
        part->chunks = next;
    }
}

void arena_destroy(arena *arena)
{
    if (!arena)
        return;
    for (struct arena *part = arena->next_part; part; part = part->next_part)
        arena_release(part);
    arena_release(arena);
    free(arena);
}

_Noreturn static void unwind(arena *arena, arena_failure failure, const char *message)
{
    arena->whole->failure = failure;
    arena->whole->message = message;
    longjmp(arena->whole->escape, 1);
}

_Noreturn static void refuse_size(arena *arena)
{
    unwind(arena, ARENA_BAD_KERNEL, "the kernel is too large: translating it passes the limit of 224 MiB");
}

/* A large block gets a chunk of its own, behind the one that small blocks are still filling. */
static arena_chunk *add_chunk(arena *arena, size_t needed)
{
    bool is_large = needed > CHUNK_SIZE / 4;
    size_t size = is_large ? needed : CHUNK_SIZE;

    if (arena->whole->total_size + size > (size_t)SIZE_LIMIT_MIB * MIB)
        refuse_size(arena);
    arena_chunk *chunk = malloc(sizeof *chunk + size);
    if (!chunk)
        unwind(arena, ARENA_NO_MEMORY, "out of memory while translating the kernel");
    arena_chunk **link = is_large && arena->chunks ? &arena->chunks->next : &arena->chunks;
    *chunk = (arena_chunk){.next = *link, .size = size};
    *link = chunk;
    arena->whole->total_size += size;
    return chunk;
}

void *arena_allocate(arena *arena, size_t count, size_t item_size)
{
    size_t size;
    if (__builtin_mul_overflow(count, item_size, &size) || size > (size_t)SIZE_LIMIT_MIB * MIB)
        refuse_size(arena);
    size = (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);

    arena_chunk *chunk = arena->chunks;
    if (!chunk || chunk->size - chunk->used < size)
        chunk = add_chunk(arena, size);
    chunk->used += size;
    return memset(chunk->bytes + chunk->used - size, 0, size);
}

void *arena_copy(arena *arena, const void *items, size_t count, size_t item_size)
{
    void *copy = arena_allocate(arena, count, item_size);
    return count ? memcpy(copy, items, count * item_size) : copy;
}

void *arena_grow(arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    void *larger = arena_allocate(arena, *capacity, item_size);
    return count ? memcpy(larger, items, count * item_size) : larger;
}

char *arena_format(arena *arena, const char *format, ...)
{
    text out = {.arena = arena};
    va_list arguments;

    va_start(arguments, format);
    text_add_list(&out, format, arguments);
    va_end(arguments);
    return out.bytes;
}

void arena_fail(arena *arena, arena_failure failure, const char *format, ...)
{
    text out = {.arena = arena};
    va_list arguments;

    va_start(arguments, format);
    text_add_list(&out, format, arguments);
    va_end(arguments);
    unwind(arena, failure, out.bytes);
}
