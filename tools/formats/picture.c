#include "formats/picture.h"

#include <png.h>
#include <stdlib.h>

#include "problem.h"

typedef struct picture_reader {
    FILE *file;
    const char *path;
    array_form form;
    unsigned char *pixels;
} picture_reader;

static void on_error(png_structp png, png_const_charp message)
{
    const picture_reader *reader = png_get_error_ptr(png);

    if (feof(reader->file))
        print_problem("%s is truncated", reader->path);
    else
        print_problem("cannot read %s: %s", reader->path, message);
    png_longjmp(png, 1);
}

/* Warnings are about metadata, such as colour profiles, which does not reach a kernel. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

/* libpng's simplified reader would apply gamma, and a kernel is to see the samples as they are stored. */
static void read_rgba(png_structp png, png_infop info, picture_reader *reader)
{
    png_init_io(png, reader->file);
    png_read_info(png, info);
    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    png_uint_32 height = png_get_image_height(png, info);
    size_t row_size = png_get_rowbytes(png, info);
    reader->form = (array_form){png_get_bit_depth(png, info) == 16 ? GPUCL_UINT16 : GPUCL_UINT8,
                                3,
                                {height, png_get_image_width(png, info), 4}};
    reader->pixels = calloc(height, row_size);
    if (!reader->pixels)
        png_error(png, "out of memory");

    for (int pass = 0; pass < passes; pass++)
        for (size_t y = height; y-- > 0;)
            png_read_row(png, reader->pixels + y * row_size, NULL);
    png_read_end(png, NULL);
}

static bool try_read_rgba(png_structp png, png_infop info, picture_reader *reader)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    read_rgba(png, info, reader);
    return true;
}

bool picture_read(FILE *file, const char *path, array_form *form, void **pixels)
{
    picture_reader reader = {.file = file, .path = path};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &reader, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool ok = info ? try_read_rgba(png, info, &reader) : FAIL("out of memory");

    png_destroy_read_struct(&png, &info, NULL);
    if (!ok) {
        free(reader.pixels);
        return false;
    }
    *form = reader.form;
    *pixels = reader.pixels;
    return true;
}

bool picture_check_form(const char *path, const array_form *form)
{
    bool is_colour = form->rank == 3 && (form->shape[2] == 3 || form->shape[2] == 4);

    if (form->type != GPUCL_UINT8 || (form->rank != 2 && !is_colour))
        return FAIL(
            "cannot save a %s array of rank %zu as %s: a PNG is uint8 [y][x], [y][x][3] or [y][x][4]; "
            "use --graphical or --type uint8, or save as .npy",
            gpucl_type_name(form->type), form->rank, path);
    if (form_count(form) == 0 || form->shape[0] > PNG_USER_HEIGHT_MAX || form->shape[1] > PNG_USER_WIDTH_MAX)
        return FAIL("cannot save %s: a PNG has 1 to %d pixels a side", path, PNG_USER_WIDTH_MAX);
    return true;
}

bool picture_write(FILE *file, const char *path, const array_form *form, const void *pixels)
{
    png_uint_32 colour_format = form->shape[2] == 3 ? PNG_FORMAT_RGB : PNG_FORMAT_RGBA;
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (png_uint_32)form->shape[1],
                       .height = (png_uint_32)form->shape[0],
                       .format = form->rank == 2 ? PNG_FORMAT_GRAY : colour_format};
    png_int_32 bottom_up = -(png_int_32)PNG_IMAGE_ROW_STRIDE(image);

    return png_image_write_to_stdio(&image, file, 0, pixels, bottom_up, NULL) ||
           FAIL("cannot write %s: %s", path, image.message);
}
