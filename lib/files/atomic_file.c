#include "files/atomic_file.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files/failure.h"
#include "os/file.h"

enum { PERMISSIONS = 0777, NEW_FILE_MODE = 0666 };

typedef void ending(void);

/* A signal handler reads this list and its temporary names, so they change only while the flag is held. A
 * signal mask would not do, because the handler may run on a thread that belongs to a driver or to MPI. */
static atomic_file *open_files;
static atomic_flag is_held = ATOMIC_FLAG_INIT;
static ending *_Atomic pending_end;

void atomic_files_abandon(void (*end)(void))
{
    atomic_store(&pending_end, end);
    if (!end || atomic_flag_test_and_set(&is_held))
        return;
    for (const atomic_file *file = open_files; file; file = file->next)
        if (file->temporary[0])
            unlink(file->temporary);
    end();
}

static void hold_list(void)
{
    while (atomic_flag_test_and_set(&is_held))
        sched_yield();
}

static void release_list(void)
{
    atomic_flag_clear(&is_held);
    ending *end = atomic_load(&pending_end);
    if (end)
        atomic_files_abandon(end);
}

static bool cannot_write(const atomic_file *file)
{
    return FAIL_TO_WRITE(file->path);
}

/* Writes the path of `name` in the file's folder. */
static void path_beside(const atomic_file *file, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%.*s%s", (int)folder_length(file->path), file->path, name);
}

/* Needs the list held. */
static void choose_hidden_name(atomic_file *file)
{
    static unsigned serial;
    char name[64];

    snprintf(name, sizeof name, ".gpucl-%d-%u", (int)getpid(), serial++);
    path_beside(file, name, file->temporary);
}

/* Not even SIGKILL leaves a file with no name behind. */
static int create_unnamed(const atomic_file *file, mode_t mode)
{
    char folder[PATH_MAX];

    path_beside(file, ".", folder);
    return file_create_unnamed(folder, mode);
}

static int create_hidden(atomic_file *file, mode_t mode)
{
    int descriptor;

    do {
        choose_hidden_name(file);
        descriptor = file_create(file->temporary, mode);
    } while (descriptor < 0 && errno == EEXIST);
    if (descriptor < 0)
        file->temporary[0] = '\0';
    return descriptor;
}

/* `existing` is the file to be replaced, whose mode is kept; or NULL. */
static bool open_temporary(atomic_file *file, const struct stat *existing, bool needs_name)
{
    mode_t mode = existing ? existing->st_mode & PERMISSIONS : NEW_FILE_MODE;

    hold_list();
    file->next = open_files;
    open_files = file;
    int descriptor = needs_name ? -1 : create_unnamed(file, mode);
    if (descriptor < 0)
        descriptor = create_hidden(file, mode);
    release_list();
    if (descriptor < 0)
        return cannot_write(file);

    if (existing)
        file_set_mode(descriptor, mode);
    file->stream = fdopen(descriptor, "wb");
    if (!file->stream)
        close(descriptor);
    return file->stream || cannot_write(file);
}

bool atomic_file_open(atomic_file *file, const char *path, bool needs_name)
{
    struct stat existing;

    /* A symbolic link stays, and what it names is replaced. */
    if (!path_resolve(path, file->path) && snprintf(file->path, PATH_MAX, "%s", path) >= PATH_MAX)
        return FAIL("cannot write %s: %s", path, strerror(ENAMETOOLONG));
    if (stat(path, &existing) != 0)
        return errno == ENOENT ? open_temporary(file, NULL, needs_name) : cannot_write(file);
    if (!S_ISREG(existing.st_mode))
        return FAIL("cannot write %s: it is not a regular file", path);
    return access(path, W_OK) == 0 ? open_temporary(file, &existing, needs_name) : cannot_write(file);
}

bool atomic_file_flush(atomic_file *file)
{
    return (!ferror(file->stream) && fflush(file->stream) == 0) || cannot_write(file);
}

/* Linking cannot replace a file and renaming needs a name, so an unnamed file first gets a hidden one. */
static bool link_hidden(atomic_file *file)
{
    do {
        choose_hidden_name(file);
        if (file_link(fileno(file->stream), file->temporary))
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
    if (!file_replace(file->temporary, file->path))
        return cannot_write(file);
    file->temporary[0] = '\0';
    return true;
}

bool atomic_files_commit(atomic_file *files, size_t count)
{
    bool ok = true;

    hold_list();
    for (size_t i = 0; ok && i < count; i++)
        ok = (files[i].temporary[0] || link_hidden(&files[i])) && close_stream(&files[i]);
    for (size_t i = 0; ok && i < count; i++)
        ok = take_name(&files[i]);
    release_list();
    return ok;
}

void atomic_file_discard(atomic_file *file)
{
    if (file->stream)
        fclose(file->stream);

    hold_list();
    if (file->temporary[0])
        unlink(file->temporary);
    atomic_file **link = &open_files;
    while (*link && *link != file)
        link = &(*link)->next;
    if (*link)
        *link = file->next;
    release_list();
}
