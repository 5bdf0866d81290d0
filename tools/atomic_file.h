/* A file that takes its name only when it is whole. Until then it has no name, or a hidden one where the file
 * system needs that. A hidden one is removed if a signal ends the process. */
#ifndef GPUCL_TOOLS_ATOMIC_FILE_H
#define GPUCL_TOOLS_ATOMIC_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct atomic_file {
    FILE *stream;
    char path[PATH_MAX];
    char temporary[PATH_MAX]; /* empty if there is none */
    struct atomic_file *next; /* among those not yet discarded */
} atomic_file;

/* `file` starts zeroed, and is to be discarded in the end whatever happens. */
bool atomic_file_open(atomic_file *file, const char *path);

/* Reports any write that has failed. */
bool atomic_file_flush(atomic_file *file);

/* Gives the files their names. A signal that can be caught waits until all have them. */
bool atomic_files_commit(atomic_file *files, size_t count);

/* Removes what has not been committed. */
void atomic_file_discard(atomic_file *file);

/* For interrupts_catch(). */
void atomic_files_remove_temporaries(void);

#endif
