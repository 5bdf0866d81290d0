#ifndef GPUCL_SAMPLE_SAVE_PNG_H
#define GPUCL_SAMPLE_SAVE_PNG_H

#include <png.h>

#include "sample.h"

/* Saves the result of a graphical kernel, whose row 0 is the bottom one. */
static inline void save_png(const char *path, const void *pixels, int width, int height)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)width,
                       .height = (png_uint_32)height,
                       .format = PNG_FORMAT_RGBA};

    if (!png_image_write_to_file(&image, path, 0, pixels, -4 * width, NULL)) {
        fprintf(stderr, "%s: %s\n", path, image.message);
        exit(EXIT_FAILURE);
    }
    printf("wrote %s\n", path);
}

#endif
