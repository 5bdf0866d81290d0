#include "atomic_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "interrupts.h"
#include "problem.h"

/* A signal handler reads this list and its temporary names, so they change only while interrupts are held. */
static atomic_file *open_files;

static bool cannot_write(const atomic_file *file)
{
    return FAIL("cannot write %s: %s", file->path, strerror(errno));
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);

    umask(mask);
    return DEFFILEMODE & ~mask;
}

/* Writes the path of `name` in the file's folder. */
static void path_beside(const atomic_file *file, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%.*s%s", (int)(basename(file->path) - file->path), file->path, name);
}

static void path_of_descriptor(int descriptor, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "/proc/self/fd/%d", descriptor);
}

/* Not even SIGKILL leaves a file with no name behind. Returns -1 on a file system that has no such files, as
 * NFS has not, or without /proc, through which it is named later. */
static int create_unnamed(const atomic_file *file)
{
    char path[PATH_MAX];

    path_beside(file, ".", path);
    int descriptor = open(path, O_TMPFILE | O_WRONLY, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return -1;
    path_of_descriptor(descriptor, path);
    if (access(path, F_OK) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

static int create_hidden(atomic_file *file)
{
    path_beside(file, ".gpucl-XXXXXX", file->temporary);
    int descriptor = mkstemp(file->temporary);
    if (descriptor < 0)
        file->temporary[0] = '\0';
    return descriptor;
}

static bool open_temporary(atomic_file *file, mode_t mode)
{
    interrupts_hold();
    file->next = open_files;
    open_files = file;
    int descriptor = create_unnamed(file);
    if (descriptor < 0)
        descriptor = create_hidden(file);
    interrupts_release();
    if (descriptor < 0)
        return cannot_write(file);

    fchmod(descriptor, mode); /* not every file system has modes */
    file->stream = fdopen(descriptor, "wb");
    if (!file->stream)
        close(descriptor);
    return file->stream || cannot_write(file);
}

bool atomic_file_open(atomic_file *file, const char *path)
{
    struct stat existing;

    /* A symbolic link stays, and what it names is replaced. */
    if (!realpath(path, file->path))
        snprintf(file->path, sizeof file->path, "%s", path);
    if (stat(path, &existing) != 0)
        return errno == ENOENT ? open_temporary(file, new_file_mode()) : cannot_write(file);
    if (!S_ISREG(existing.st_mode))
        return FAIL("cannot write %s: it is not a regular file", path);
    return access(path, W_OK) == 0 ? open_temporary(file, existing.st_mode & ACCESSPERMS)
                                   : cannot_write(file);
}

bool atomic_file_flush(atomic_file *file)
{
    return (!ferror(file->stream) && fflush(file->stream) == 0) || cannot_write(file);
}

/* linkat() cannot replace a file and rename() needs a name, so an unnamed file first gets a hidden one. */
static bool link_hidden(atomic_file *file)
{
    static unsigned serial;
    char source[PATH_MAX], name[64];

    path_of_descriptor(fileno(file->stream), source);
    do {
        snprintf(name, sizeof name, ".gpucl-%d-%u", (int)getpid(), serial++);
        path_beside(file, name, file->temporary);
        if (linkat(AT_FDCWD, source, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) == 0)
            return true;
    } while (errno == EEXIST);
    file->temporary[0] = '\0';
    return cannot_write(file);
}

static bool close_stream(atomic_file *file)
{
    bool ok = fclose(file->stream) == 0;

    file->stream = NULL;
    return ok || cannot_write(file);
}

static bool take_name(atomic_file *file)
{
    if (rename(file->temporary, file->path) != 0)
        return cannot_write(file);
    file->temporary[0] = '\0';
    return true;
}

bool atomic_files_commit(atomic_file *files, size_t count)
{
    bool ok = true;

    interrupts_hold();
    for (size_t i = 0; ok && i < count; i++)
        ok = (files[i].temporary[0] || link_hidden(&files[i])) && close_stream(&files[i]);
    for (size_t i = 0; ok && i < count; i++)
        ok = take_name(&files[i]);
    interrupts_release();
    return ok;
}

void atomic_file_discard(atomic_file *file)
{
    if (file->stream)
        fclose(file->stream);

    interrupts_hold();
    if (file->temporary[0])
        unlink(file->temporary);
    atomic_file **link = &open_files;
    while (*link && *link != file)
        link = &(*link)->next;
    if (*link)
        *link = file->next;
    interrupts_release();
}

void atomic_files_remove_temporaries(void)
{
    for (const atomic_file *file = open_files; file; file = file->next)
        if (file->temporary[0])
            unlink(file->temporary);
}
