/* A file's format, which the command takes from the end of its name. */
#ifndef GPUCL_TOOLS_FORMATS_PATH_H
#define GPUCL_TOOLS_FORMATS_PATH_H

#include <string.h>
#include <strings.h>

typedef enum file_format { FORMAT_NONE, FORMAT_NPY, FORMAT_PNG } file_format;

static inline file_format format_of_path(const char *path)
{
    const char *extension = strrchr(path, '.');

    if (extension && strcasecmp(extension, ".npy") == 0)
        return FORMAT_NPY;
    return extension && strcasecmp(extension, ".png") == 0 ? FORMAT_PNG : FORMAT_NONE;
}

#endif
