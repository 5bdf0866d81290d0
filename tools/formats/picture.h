/* PNG files. In memory a picture is [y][x][channel], and y = 0 is its bottom row. */
#ifndef GPUCL_TOOLS_FORMATS_PICTURE_H
#define GPUCL_TOOLS_FORMATS_PICTURE_H

#include <stdio.h>

#include "formats/array_form.h"

/* Reads any PNG as RGBA: uint16 if it has 16 bits a sample, else uint8. The caller frees `*pixels`. */
bool picture_read(FILE *file, const char *path, array_form *form, void **pixels);

/* Refuses an array that is not uint8 [y][x], [y][x][3] or [y][x][4]. */
bool picture_check_form(const char *path, const array_form *form);

bool picture_write(FILE *file, const char *path, const array_form *form, const void *pixels);

#endif
