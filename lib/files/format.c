#include "files/format.h"

#include <string.h>
#include <strings.h>

#include "files/json.h"
#include "files/npy.h"

static const format formats[] = {
    {".npy", GPUCL_FILE_NPY, .read = npy_read, .write = npy_write},
    {".json", GPUCL_FILE_JSON, .has_parts = true, .read = json_read, .write = json_write},
};

const char known_extensions[] = ".npy or .json";

static const format *format_ending(const char *path, size_t length)
{
    for (const format *each = formats; each < formats + sizeof formats / sizeof *formats; each++) {
        size_t size = strlen(each->extension);
        if (length >= size && strncasecmp(path + length - size, each->extension, size) == 0)
            return each;
    }
    return NULL;
}

/* A colon starts a part only straight after an extension, so names such as 12:30.npy work. */
const format *format_of(const char *path, size_t *length)
{
    for (*length = strcspn(path, ":");; *length += 1 + strcspn(path + *length + 1, ":")) {
        const format *found = format_ending(path, *length);
        if (found || !path[*length])
            return found;
    }
}

gpucl_file_format gpucl_file_format_of(const char *path)
{
    size_t length;
    const format *found = path ? format_of(path, &length) : NULL;

    return found ? found->code : GPUCL_FILE_UNKNOWN;
}
