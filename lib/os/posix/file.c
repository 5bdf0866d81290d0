#include "os/file.h"

#ifndef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool path_resolve(const char *path, char resolved[PATH_MAX])
{
    return realpath(path, resolved) != NULL;
}

int file_open_at_once(const char *path)
{
    return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

int file_create(const char *path, mode_t mode)
{
    return open(path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
}

int file_create_unique(char *path)
{
    return mkostemp(path, O_CLOEXEC);
}

static void path_of_descriptor(int descriptor, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "/proc/self/fd/%d", descriptor);
}

/* The file is named through /proc, which may not be mounted. */
int file_create_unnamed(const char *folder, mode_t mode)
{
#ifdef O_TMPFILE
    char path[PATH_MAX];
    int descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);

    if (descriptor < 0)
        return -1;
    path_of_descriptor(descriptor, path);
    if (access(path, F_OK) == 0)
        return descriptor;
    close(descriptor);
#else
    (void)folder, (void)mode;
#endif
    errno = ENOTSUP;
    return -1;
}

bool file_link(int descriptor, const char *path)
{
    char source[PATH_MAX];

    path_of_descriptor(descriptor, source);
    return linkat(AT_FDCWD, source, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

bool file_replace(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

void file_set_mode(int descriptor, mode_t mode)
{
    fchmod(descriptor, mode);
}

void file_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

void make_private_directory(const char *path)
{
    mkdir(path, S_IRWXU);
}
#endif
