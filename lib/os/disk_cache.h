/* Built programs and tuning results, kept between processes. Any number of processes may share a directory.
 * The cache only saves time, so a fault in it is never an error: it is a miss. */
#ifndef GPUCL_OS_DISK_CACHE_H
#define GPUCL_OS_DISK_CACHE_H

#include <gpucl/gpucl.h>

enum { DISK_CACHE_MAX_FILES = 2048, DISK_CACHE_MAX_BYTES = 256 << 20 };

/* Texts that together name an entry; those not needed are NULL. */
typedef struct cache_key {
    const char *parts[8];
} cache_key;

/* The caller frees `*out`, which is NULL if the environment names no directory or turns the cache off. */
gpucl_status disk_cache_default_directory(char **out);

/* A NULL directory keeps nothing. The caller frees what is loaded, which is NULL for a miss. */
void *disk_cache_load(const char *directory, const cache_key *key, size_t *size);
void disk_cache_store(const char *directory, const cache_key *key, const void *data, size_t size);

#endif
