/* Linked into a copy of the command, so that a signal comes at an exact point of a save. The environment
 * says:
 *
 *   SIGNAL_NUMBER   which signal the saving thread sends itself
 *   SIGNAL_AFTER    after which function, fflush or rename
 *   SIGNAL_CALL     after which call of that function, from 1
 *   NO_TMPFILE      if set, the file system has no unnamed files */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int __real_fflush(FILE *stream), __wrap_fflush(FILE *stream);
int __real_rename(const char *from, const char *to), __wrap_rename(const char *from, const char *to);
int __real_open(const char *path, int flags, mode_t mode),
    __wrap_open(const char *path, int flags, mode_t mode);

static int setting(const char *name)
{
    const char *text = getenv(name);

    return text ? (int)strtol(text, NULL, 10) : 0;
}

static int after(const char *function, int result)
{
    static int call_count;
    const char *wanted = getenv("SIGNAL_AFTER");

    if (wanted && strcmp(wanted, function) == 0 && ++call_count == setting("SIGNAL_CALL"))
        raise(setting("SIGNAL_NUMBER"));
    return result;
}

int __wrap_fflush(FILE *stream)
{
    return after("fflush", __real_fflush(stream));
}

int __wrap_rename(const char *from, const char *to)
{
    return after("rename", __real_rename(from, to));
}

int __wrap_open(const char *path, int flags, mode_t mode)
{
    if ((flags & O_TMPFILE) != O_TMPFILE || !getenv("NO_TMPFILE"))
        return __real_open(path, flags, mode);
    errno = EOPNOTSUPP;
    return -1;
}
