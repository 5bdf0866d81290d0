/* An entry is one file, named by the hash of its key: a header, the whole key, then the data. It is written
 * under another name and renamed, and is used only if its length, key and checksum are all right. */
#include "os/disk_cache.h"

#include <dirent.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"
#include "os/file.h"
#include "os/process.h"

#define SUFFIX ".gpucl"
#define MAGIC UINT64_C(0x31306c63757067) /* "gpucl01" */

enum { HASH_DIGITS = 16, NAME_SIZE = 32, ABANDONED_AFTER_SECONDS = 3600 };

typedef struct entry_header {
    uint64_t magic, data_size, checksum;
} entry_header;

gpucl_status disk_cache_default_directory(char **out)
{
    const char *own = getenv("GPUCL_CACHE_DIR"), *shared = environment_text("XDG_CACHE_HOME");
    const char *base = own ? own : shared ? shared : environment_text(HOME_VARIABLE);
    const char *rest = own ? "" : shared ? "/gpucl" : CACHES_IN_HOME "/gpucl";

    *out = NULL;
    if (!base || !*base)
        return GPUCL_OK;

    size_t size = strlen(base) + strlen(rest) + 1;
    *out = malloc(size);
    if (!*out)
        return FAIL_NO_MEMORY();
    snprintf(*out, size, "%s%s", base, rest);
    return GPUCL_OK;
}

static size_t part_count(const cache_key *key)
{
    size_t count = 0;

    while (count < sizeof key->parts / sizeof *key->parts && key->parts[count])
        count++;
    return count;
}

static bool entry_path(const char *directory, const cache_key *key, char path[PATH_MAX])
{
    uint64_t hash = 0;

    for (size_t i = 0; i < part_count(key); i++)
        hash = hash_string(hash, key->parts[i]);
    return snprintf(path, PATH_MAX, "%s/%016" PRIx64 SUFFIX, directory, hash) < PATH_MAX;
}

/* Checks the file's contents, and moves its data to the front. */
static bool unpack_entry(char *contents, size_t size, const cache_key *key, size_t *data_size)
{
    entry_header header;
    size_t at = sizeof header;

    memcpy(&header, contents, sizeof header);
    for (size_t i = 0; i < part_count(key); i++) {
        size_t length = strlen(key->parts[i]) + 1;

        if (length > size - at || memcmp(contents + at, key->parts[i], length) != 0)
            return false;
        at += length;
    }
    if (header.magic != MAGIC || header.data_size != size - at ||
        header.checksum != hash_bytes(0, contents + at, size - at))
        return false;
    *data_size = size - at;
    memmove(contents, contents + at, *data_size);
    return true;
}

void *disk_cache_load(const char *directory, const cache_key *key, size_t *size)
{
    char path[PATH_MAX], *contents = NULL;
    struct stat about;
    int file = directory && entry_path(directory, key, path) ? file_open_at_once(path) : -1;

    if (file < 0)
        return NULL;
    if (fstat(file, &about) == 0 && about.st_size >= (off_t)sizeof(entry_header) &&
        about.st_size <= DISK_CACHE_MAX_BYTES)
        contents = malloc((size_t)about.st_size);
    if (contents && read(file, contents, (unsigned)about.st_size) == about.st_size &&
        unpack_entry(contents, (size_t)about.st_size, key, size)) {
        file_touch(path); /* eviction goes by last use */
    } else {
        free(contents);
        contents = NULL;
    }
    close(file);
    return contents;
}

typedef struct listed_entry {
    char name[NAME_SIZE];
    time_t used;
    off_t size;
} listed_entry;

typedef struct listing {
    listed_entry *entries;
    size_t count;
    off_t bytes;
} listing;

/* The directory may hold other people's files, which are never touched. */
static bool is_ours(const char *name)
{
    return strspn(name, "0123456789abcdef") == HASH_DIGITS && strlen(name) < NAME_SIZE &&
           strncmp(name + HASH_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

static bool join(const char *directory, const char *name, char path[PATH_MAX])
{
    return snprintf(path, PATH_MAX, "%s/%s", directory, name) < PATH_MAX;
}

/* Also removes what killed processes left half written. */
static void list_entries(const char *directory, listing *found, size_t capacity)
{
    DIR *folder = opendir(directory);

    if (!folder)
        return;
    for (struct dirent *file = readdir(folder); file && found->count < capacity; file = readdir(folder)) {
        char path[PATH_MAX];
        struct stat about;

        if (!is_ours(file->d_name) || !join(directory, file->d_name, path) || stat(path, &about) != 0)
            continue;
        if (file->d_name[HASH_DIGITS + strlen(SUFFIX)] == '\0') {
            listed_entry *entry = &found->entries[found->count++];

            *entry = (listed_entry){.used = about.st_mtime, .size = about.st_size};
            memcpy(entry->name, file->d_name, strlen(file->d_name));
            found->bytes += about.st_size;
        } else if (time(NULL) - about.st_mtime > ABANDONED_AFTER_SECONDS) {
            unlink(path);
        }
    }
    closedir(folder);
}

static int by_last_use(const void *a, const void *b)
{
    time_t first = ((const listed_entry *)a)->used, second = ((const listed_entry *)b)->used;

    return (first > second) - (first < second);
}

static void make_room(const char *directory, size_t size)
{
    const size_t capacity = (size_t)2 * DISK_CACHE_MAX_FILES;
    listing found = {.entries = malloc(capacity * sizeof *found.entries), .bytes = (off_t)size};

    if (found.entries) {
        list_entries(directory, &found, capacity);
        qsort(found.entries, found.count, sizeof *found.entries, by_last_use);
    }
    for (size_t i = 0;
         i < found.count && (found.count - i >= DISK_CACHE_MAX_FILES || found.bytes > DISK_CACHE_MAX_BYTES);
         i++) {
        char path[PATH_MAX];

        if (join(directory, found.entries[i].name, path))
            unlink(path);
        found.bytes -= found.entries[i].size;
    }
    free(found.entries);
}

/* They are private, because whoever can write a program there can run code in this process. */
static void make_directories_for(char *path)
{
    for (char *end = strpbrk(path + 1, PATH_SEPARATORS); end; end = strpbrk(end + 1, PATH_SEPARATORS)) {
        char separator = *end;

        *end = '\0';
        make_private_directory(path);
        *end = separator;
    }
}

static bool write_all(int file, const void *data, size_t size)
{
    return write(file, data, (unsigned)size) == (ssize_t)size;
}

static bool write_entry(int file, const cache_key *key, const void *data, size_t size)
{
    entry_header header = {MAGIC, size, hash_bytes(0, data, size)};
    bool is_whole = write_all(file, &header, sizeof header);

    for (size_t i = 0; is_whole && i < part_count(key); i++)
        is_whole = write_all(file, key->parts[i], strlen(key->parts[i]) + 1);
    return is_whole && write_all(file, data, size);
}

void disk_cache_store(const char *directory, const cache_key *key, const void *data, size_t size)
{
    char path[PATH_MAX], draft[PATH_MAX + 8];
    size_t entry_size = sizeof(entry_header) + size;

    for (size_t i = 0; i < part_count(key); i++)
        entry_size += strlen(key->parts[i]) + 1;
    if (!directory || entry_size > DISK_CACHE_MAX_BYTES / 4 || !entry_path(directory, key, path))
        return;
    make_directories_for(path);
    make_room(directory, entry_size);
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);

    int file = file_create_unique(draft);
    if (file < 0)
        return;
    bool is_whole = write_entry(file, key, data, size);
    if (close(file) != 0 || !is_whole || !file_replace(draft, path))
        unlink(draft);
}
