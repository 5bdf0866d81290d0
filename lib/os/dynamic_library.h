/* Shared libraries that are found at run time. */
#ifndef GPUCL_OS_DYNAMIC_LIBRARY_H
#define GPUCL_OS_DYNAMIC_LIBRARY_H

typedef struct dynamic_library dynamic_library;

/* NULL if it cannot be loaded. It stays loaded for the life of the process. */
dynamic_library *dynamic_library_open(const char *file);

/* A function's address, or NULL. A NULL `library` means the program and all that it has linked. */
void *dynamic_library_find(dynamic_library *library, const char *name);

/* Why this thread's dynamic_library_open() has just failed. */
const char *dynamic_library_error(void);

#endif
