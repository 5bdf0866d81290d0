/* Files and paths, where systems differ. Descriptors carry plain bytes, and child processes do not inherit
 * them. A failure is -1 or false, and sets errno. */
#ifndef GPUCL_OS_FILE_H
#define GPUCL_OS_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/types.h>

/* READ_BYTES is a mode for fopen(). */
#if defined(_WIN32)
#define PATH_SEPARATORS "/\\:"
#define READ_BYTES "rbN"
#define HOME_VARIABLE "LOCALAPPDATA"
#else
#define PATH_SEPARATORS "/"
#define READ_BYTES "rbe"
#define HOME_VARIABLE "HOME"
#endif

#if defined(_WIN32)
#define CACHES_IN_HOME ""
#elif defined(__APPLE__)
#define CACHES_IN_HOME "/Library/Caches"
#else
#define CACHES_IN_HOME "/.cache"
#endif

/* How much of the path comes before the file's own name. */
static inline size_t folder_length(const char *path)
{
    size_t length = strlen(path);

    while (length > 0 && !strchr(PATH_SEPARATORS, path[length - 1]))
        length--;
    return length;
}

/* The full path of a file that exists, with its symbolic links followed. */
bool path_resolve(const char *path, char resolved[PATH_MAX]);

/* Opens it to read, without waiting if it is a pipe. */
int file_open_at_once(const char *path);

/* Makes a new file to write, which can be removed while it is open. */
int file_create(const char *path, mode_t mode);

/* The same, for this user alone. The path ends in XXXXXX, which is changed to make a new name. */
int file_create_unique(char *path);

/* Makes a file with no name, which file_link() can give one. Only Linux can, and not on NFS. */
int file_create_unnamed(const char *folder, mode_t mode);
bool file_link(int descriptor, const char *path);

/* Renames a closed file, in one step, over any that has the new name. */
bool file_replace(const char *from, const char *to);

/* These do what they can, since not every file system has modes or times. */
void file_set_mode(int descriptor, mode_t mode);
void file_touch(const char *path);
void make_private_directory(const char *path);

#endif
