/* A file that takes its name only when it is whole. Until then it has no name, or a hidden one where the file
 * system needs that. atomic_files_abandon() removes the hidden ones. */
#ifndef GPUCL_FILES_ATOMIC_FILE_H
#define GPUCL_FILES_ATOMIC_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct atomic_file {
    FILE *stream;
    char path[PATH_MAX];
    char temporary[PATH_MAX]; /* empty if there is none */
    struct atomic_file *next; /* among those not yet discarded */
} atomic_file;

/* `file` starts zeroed, and is to be discarded in the end whatever happens. With `needs_name` it has a
 * hidden name from the start. */
bool atomic_file_open(atomic_file *file, const char *path, bool needs_name);

/* Reports any write that has failed. */
bool atomic_file_flush(atomic_file *file);

/* Gives the files their names. atomic_files_abandon() waits until all have them. */
bool atomic_files_commit(atomic_file *files, size_t count);

/* Removes what has not been committed. */
void atomic_file_discard(atomic_file *file);

/* As gpucl_file_abandon_saves(). */
void atomic_files_abandon(void (*end)(void));

#endif
