/* PNG files. In memory a picture is [y][x][channel], and y = 0 is its bottom row. */
#ifndef GPUCL_FILES_PNG_PICTURE_H
#define GPUCL_FILES_PNG_PICTURE_H

#include "files/format.h"

/* Reads any PNG as RGBA: uint16 if it has 16 bits a sample, else uint8. */
bool picture_read(const input *in, host_array *out);

/* uint8 and uint16 are samples of grey, RGB or RGBA. Any other real 2-D array is colour-mapped. */
bool picture_check(const char *path, const array_form *form);
bool picture_write(const output *out, const host_array *array);

#endif
