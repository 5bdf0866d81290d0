/* The parts that a file has, listed for a message. */
#ifndef GPUCL_FILES_NAME_LIST_H
#define GPUCL_FILES_NAME_LIST_H

#include "files/format.h"

typedef struct name_list {
    char text[400]; /* ends in "..." if they do not all fit */
    size_t count;
} name_list;

void name_list_add(name_list *list, const char *name, size_t length);

/* Fails, saying that the input's part is not among them or that one must be named. `kind` is singular. */
bool refuse_part(const input *in, const char *kind, const name_list *list);

#endif
