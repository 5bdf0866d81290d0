#include "staged_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "problem.h"

static bool cannot_write(const staged_file *file)
{
    return FAIL("cannot write %s: %s", file->path, strerror(errno));
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);

    umask(mask);
    return DEFFILEMODE & ~mask;
}

static bool open_temporary(staged_file *file, mode_t mode)
{
    int folder_length = (int)(basename(file->path) - file->path);

    snprintf(file->temporary, sizeof file->temporary, "%.*s.gpucl-XXXXXX", folder_length, file->path);
    int descriptor = mkstemp(file->temporary);
    if (descriptor < 0) {
        file->temporary[0] = '\0';
        return cannot_write(file);
    }
    fchmod(descriptor, mode); /* not every file system has modes */
    file->stream = fdopen(descriptor, "wb");
    if (!file->stream)
        close(descriptor);
    return file->stream || cannot_write(file);
}

bool staged_open(staged_file *file, const char *path)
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

bool staged_close(staged_file *file)
{
    bool ok = !ferror(file->stream);

    ok &= fclose(file->stream) == 0;
    file->stream = NULL;
    return ok || cannot_write(file);
}

bool staged_commit(staged_file *file)
{
    if (rename(file->temporary, file->path) != 0)
        return cannot_write(file);
    file->temporary[0] = '\0';
    return true;
}

void staged_discard(staged_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->temporary[0])
        unlink(file->temporary);
}
