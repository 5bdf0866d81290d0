/* Paths are in the program's code page, as fopen()'s are. Files take their folder's permissions. */
#include "os/file.h"

#ifdef _WIN32
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/utime.h>
#include <windows.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

static void set_errno(void)
{
    switch (GetLastError()) {
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: errno = EEXIST; break;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND: errno = ENOENT; break;
    case ERROR_ACCESS_DENIED: errno = EACCES; break;
    case ERROR_SHARING_VIOLATION: errno = EBUSY; break;
    case ERROR_DISK_FULL: errno = ENOSPC; break;
    case ERROR_FILENAME_EXCED_RANGE: errno = ENAMETOOLONG; break;
    case ERROR_INVALID_NAME: errno = EINVAL; break;
    default: errno = EIO;
    }
}

/* Unlike open(), this lets the file be removed or replaced meanwhile. */
static int open_shared(const char *path, DWORD access, DWORD disposition)
{
    HANDLE file = CreateFileA(path, access, SHARE_ALL, NULL, disposition, FILE_ATTRIBUTE_NORMAL, NULL);

    if (file == INVALID_HANDLE_VALUE) {
        set_errno();
        return -1;
    }
    int descriptor = _open_osfhandle((intptr_t)file, O_NOINHERIT);
    if (descriptor < 0)
        CloseHandle(file);
    return descriptor;
}

bool path_resolve(const char *path, char resolved[PATH_MAX])
{
    int descriptor = open_shared(path, 0, OPEN_EXISTING);

    if (descriptor < 0)
        return false;
    DWORD length = GetFinalPathNameByHandleA((HANDLE)_get_osfhandle(descriptor), resolved, PATH_MAX, 0);
    if (length == 0)
        set_errno();
    else if (length >= PATH_MAX)
        errno = ENAMETOOLONG;
    close(descriptor);
    return length > 0 && length < PATH_MAX;
}

int file_open_at_once(const char *path)
{
    return open_shared(path, GENERIC_READ, OPEN_EXISTING);
}

int file_create(const char *path, mode_t mode)
{
    (void)mode;
    return open_shared(path, GENERIC_WRITE, CREATE_NEW);
}

int file_create_unique(char *path)
{
    static atomic_uint serial;
    char *end = path + strlen(path) - strlen("XXXXXX");
    int descriptor;

    do {
        snprintf(end, sizeof "XXXXXX", "%06x",
                 (unsigned)((GetCurrentProcessId() << 8) + serial++) & 0xffffff);
        descriptor = file_create(path, 0);
    } while (descriptor < 0 && errno == EEXIST);
    return descriptor;
}

int file_create_unnamed(const char *folder, mode_t mode)
{
    (void)folder, (void)mode;
    errno = ENOTSUP;
    return -1;
}

bool file_link(int descriptor, const char *path)
{
    (void)descriptor, (void)path;
    errno = ENOTSUP;
    return false;
}

bool file_replace(const char *from, const char *to)
{
    if (MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING))
        return true;
    set_errno();
    return false;
}

void file_set_mode(int descriptor, mode_t mode)
{
    (void)descriptor, (void)mode;
}

void file_touch(const char *path)
{
    _utime(path, NULL);
}

void make_private_directory(const char *path)
{
    CreateDirectoryA(path, NULL);
}
#endif
