/* Decides which files a save makes, and has their format write them. */
#include <stdlib.h>

#include "files/atomic_file.h"
#include "files/failure.h"
#include "files/format.h"
#include "os/file.h"

static const char main_key[] = "result";

static bool find_format(const char *path, const format **out)
{
    size_t length;

    if (!path)
        return FAIL("the path is NULL");
    *out = format_of(path, &length);
    if (!*out)
        return FAIL("cannot save '%s': its name does not end in %s", path, known_extensions);
    return !path[length] ||
           FAIL("cannot save '%s': a save replaces the whole file, so it takes no '%s'", path, path + length);
}

static bool check_key(const char *key)
{
    if (!key)
        return FAIL("a key is NULL");
    return !strpbrk(key, PATH_SEPARATORS) ||
           FAIL("the output '%s' cannot be saved, since its key is no part of a file's name", key);
}

static bool open_file(const format *format, const char *path, const char *key, atomic_file *file)
{
    const char *extension = strrchr(path, '.');
    char *keyed_path;

    if (format->write_all || strcmp(key, main_key) == 0)
        return atomic_file_open(file, path, format->needs_name);
    if (asprintf(&keyed_path, "%.*s.%s%s", (int)(extension - path), path, key, extension) < 0)
        return FAIL_NO_MEMORY();
    bool ok = atomic_file_open(file, keyed_path, format->needs_name);
    free(keyed_path);
    return ok;
}

static bool check_arrays(const format *format, const char *path, const keyed_arrays *all)
{
    if (all->count > 0 && (!all->arrays || !all->keys))
        return FAIL("the list of arrays or of keys is NULL");
    for (size_t i = 0; i < all->count; i++) {
        if (!all->arrays[i])
            return FAIL("an array to save as %s is NULL", path);

        array_form form = form_of(all->arrays[i]);
        if (!check_key(all->keys[i]) || (format->check && !format->check(path, &form)))
            return false;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(all->keys[earlier], all->keys[i]) == 0)
                return FAIL("two arrays to save as %s have the key '%s'", path, all->keys[i]);
    }
    return true;
}

static bool write_file(const format *format, const char *path, const keyed_arrays *all, size_t index,
                       atomic_file *file)
{
    if (!open_file(format, path, all->keys[index], file))
        return false;

    /* The path as given, since a symbolic link may lead to another extension. */
    output out = {file->stream, path, file->temporary};
    if (format->write_all)
        return format->write_all(&out, all) && atomic_file_flush(file);

    host_array array;
    bool ok =
        host_array_open(&array, all->arrays[index]) && format->write(&out, &array) && atomic_file_flush(file);
    return host_array_close(&array, ok);
}

gpucl_status gpucl_file_save_all(gpucl_array *const *arrays, const char *const *keys, size_t count,
                                 const char *path)
{
    keyed_arrays all = {arrays, keys, count};
    const format *format;

    if (!find_format(path, &format) || !check_arrays(format, path, &all))
        return status_of(false);
    if (count == 0)
        return GPUCL_OK;

    size_t file_count = format->write_all ? 1 : count;
    atomic_file *files = calloc(file_count, sizeof *files);
    if (!files)
        return status_of(FAIL_NO_MEMORY());

    bool ok = true;
    for (size_t i = 0; ok && i < file_count; i++)
        ok = write_file(format, path, &all, i, &files[i]);
    ok = ok && atomic_files_commit(files, file_count);
    for (size_t i = 0; i < file_count; i++)
        atomic_file_discard(&files[i]);
    free(files);
    return status_of(ok);
}

gpucl_status gpucl_file_save(gpucl_array *array, const char *path)
{
    return gpucl_file_save_all(&array, (const char *[]){main_key}, 1, path);
}

void gpucl_file_abandon_saves(void (*end)(void))
{
    atomic_files_abandon(end);
}

gpucl_status gpucl_file_check_path(const char *path, const char *key)
{
    const format *format;
    atomic_file trial = {0};
    bool ok = find_format(path, &format) && check_key(key) && open_file(format, path, key, &trial);

    atomic_file_discard(&trial);
    return status_of(ok);
}

gpucl_status gpucl_file_check_array(const char *path, gpucl_type type, const int64_t *shape, size_t rank)
{
    array_form form = {.type = type, .rank = rank};
    const format *format;

    if (!gpucl_type_name(type) || rank > GPUCL_MAX_RANK || (rank > 0 && !shape))
        return status_of(FAIL("no array has that type and shape"));
    for (size_t axis = 0; axis < rank; axis++)
        form.shape[axis] = shape[axis];
    return status_of(find_format(path, &format) && (!format->check || format->check(path, &form)));
}
