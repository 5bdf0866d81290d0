/* An entry of the disk cache can be made in a new folder, read and replaced:  cache FOLDER */
#include <string.h>

#include "hosts/expect.h"
#include "os/disk_cache.h"

int main(int argc, char **argv)
{
    static const char *const contents[] = {"lines\n\r\n\x1a that a text stream would change", "and others"};
    const cache_key key = {{"a\nkey"}};

    REQUIRE(argc == 2, "usage: cache FOLDER");
    for (size_t i = 0; i < sizeof contents / sizeof *contents; i++) {
        size_t size = strlen(contents[i]), loaded_size = 0;

        disk_cache_store(argv[1], &key, contents[i], size);
        char *loaded = disk_cache_load(argv[1], &key, &loaded_size);
        EXPECT(loaded && loaded_size == size && memcmp(loaded, contents[i], size) == 0, "entry %zu is lost",
               i);
        free(loaded);
    }
    return failure_count > 0;
}
