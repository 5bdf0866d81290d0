/* A file that is written beside its final name, and takes that name only when it is whole. */
#ifndef GPUCL_TOOLS_STAGED_FILE_H
#define GPUCL_TOOLS_STAGED_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct staged_file {
    FILE *stream;
    char path[PATH_MAX];
    char temporary[PATH_MAX]; /* empty if there is none */
} staged_file;

/* `file` starts zeroed, and is to be discarded in the end whatever happens. */
bool staged_open(staged_file *file, const char *path);

/* Closes the stream, and reports any write that failed. */
bool staged_close(staged_file *file);

bool staged_commit(staged_file *file);

/* Removes what has not been committed. */
void staged_discard(staged_file *file);

#endif
