#include "translate/emit/names.h"

#include <stdbool.h>
#include <string.h>

#include "base/hash.h"

enum { BUCKET_COUNT = 256, MAX_STEM = 32 };

typedef struct stem {
    struct stem *next;
    char letters[MAX_STEM + 2];
    int uses;
} stem;

struct name_table {
    arena *arena;
    stem *buckets[BUCKET_COUNT];
};

name_table *name_table_create(arena *arena)
{
    name_table *table = ARENA_NEW(arena, name_table);

    table->arena = arena;
    return table;
}

static bool is_lower(char c)
{
    return c >= 'a' && c <= 'z';
}

/* Drivers' macros may end in a number, as M_PI_2 does, but none starts in lower case without `cl_`. */
static void make_stem(char *letters, const char *wanted_name)
{
    size_t length = 0;

    if (!is_lower(*wanted_name))
        letters[length++] = 'v';
    for (; *wanted_name && length < MAX_STEM; wanted_name++)
        if (is_lower(*wanted_name) || (*wanted_name >= 'A' && *wanted_name <= 'Z') ||
            (*wanted_name >= '0' && *wanted_name <= '9') || *wanted_name == '_')
            letters[length++] = *wanted_name;
    letters[length] = '\0';
    if (strncmp(letters, "cl_", 3) == 0 || strncmp(letters, "gpucl", 5) == 0)
        letters[0] = 'v';
}

const char *name_table_add(name_table *table, const char *wanted_name)
{
    stem wanted = {0};

    make_stem(wanted.letters, wanted_name ? wanted_name : "t");

    stem **link = &table->buckets[hash_string(0, wanted.letters) % BUCKET_COUNT];
    while (*link && strcmp((*link)->letters, wanted.letters) != 0)
        link = &(*link)->next;
    if (!*link)
        *link = ARENA_COPY(table->arena, stem, &wanted, 1);
    return arena_format(table->arena, "%s_%d", wanted.letters, (*link)->uses++);
}
