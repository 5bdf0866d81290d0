#include "files/png/picture.h"

#include <png.h>
#include <stdlib.h>

#include "files/failure.h"
#include "files/png/colour_map.h"

static const bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

static void on_read_error(png_structp png, png_const_charp message)
{
    const input *in = png_get_error_ptr(png);

    if (feof(in->stream))
        set_failure(GPUCL_ERROR_ARGUMENT, "%s is truncated", in->path);
    else
        set_failure(GPUCL_ERROR_ARGUMENT, "cannot read %s: %s", in->path, message);
    png_longjmp(png, 1);
}

static void on_write_error(png_structp png, png_const_charp message)
{
    const output *out = png_get_error_ptr(png);

    set_failure(GPUCL_ERROR_ARGUMENT, "cannot write %s: %s", out->path,
                ferror(out->stream) ? strerror(errno) : message);
    png_longjmp(png, 1);
}

/* Warnings are about metadata, such as colour profiles, which does not reach a kernel. */
static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

/* libpng's simplified reader would apply gamma, and a kernel is to see the samples as they are stored. */
static bool read_rgba(png_structp png, png_infop info, const input *in, host_array *out)
{
    png_init_io(png, in->stream);
    png_read_info(png, info);
    png_uint_32 height = png_get_image_height(png, info);
    if (in->size >= 0 && (int64_t)png_get_rowbytes(png, info) * height / MOST_DEFLATE_RATIO > in->size)
        return FAIL("%s is truncated: it claims more pixels than it holds", in->path);

    png_set_expand(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, UINT16_MAX, PNG_FILLER_AFTER);
    if (is_little_endian)
        png_set_swap(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    gpucl_type type = png_get_bit_depth(png, info) == 16 ? GPUCL_UINT16 : GPUCL_UINT8;
    if (!host_array_create(out, &(array_form){type, 3, {height, png_get_image_width(png, info), 4}}))
        return false;
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = height; y-- > 0;)
            png_read_row(png, (png_bytep)out->elements + y * png_get_rowbytes(png, info), NULL);
    png_read_end(png, NULL);
    return true;
}

static bool try_read_rgba(png_structp png, png_infop info, const input *in, host_array *out)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    return read_rgba(png, info, in, out);
}

bool picture_read(const input *in, host_array *out)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, (void *)in, on_read_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool ok = info ? try_read_rgba(png, info, in, out) : FAIL_NO_MEMORY();

    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

static bool holds_samples(const array_form *form)
{
    return form->type == GPUCL_UINT8 || form->type == GPUCL_UINT16;
}

bool picture_check(const char *path, const array_form *form)
{
    bool is_colour = holds_samples(form) && form->rank == 3 && (form->shape[2] == 3 || form->shape[2] == 4);

    if (!is_colour && (form->rank != 2 || type_is_complex(form->type)))
        return FAIL(
            "cannot save a %s array of rank %zu as %s: a PNG is uint8 or uint16 [y][x][3] or [y][x][4], or "
            "any real [y][x]; use --graphical or --type uint8, or save as .npy",
            gpucl_type_name(form->type), form->rank, path);
    if (form_count(form) == 0 || form->shape[0] > PNG_USER_HEIGHT_MAX || form->shape[1] > PNG_USER_WIDTH_MAX)
        return FAIL("cannot save %s: a PNG has 1 to %d pixels a side", path, PNG_USER_WIDTH_MAX);
    return true;
}

static void write_header(png_structp png, png_infop info, const array_form *form, int depth, int colour_type)
{
    png_set_IHDR(png, info, (png_uint_32)form->shape[1], (png_uint_32)form->shape[0], depth, colour_type,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_sRGB(png, info, PNG_sRGB_INTENT_PERCEPTUAL);
    png_write_info(png, info);
}

static void write_samples(png_structp png, png_infop info, const host_array *array)
{
    const array_form *form = &array->form;
    int colour_type = form->rank == 2       ? PNG_COLOR_TYPE_GRAY
                      : form->shape[2] == 3 ? PNG_COLOR_TYPE_RGB
                                            : PNG_COLOR_TYPE_RGBA;
    int64_t row_size = form_size(form) / form->shape[0];

    write_header(png, info, form, form->type == GPUCL_UINT16 ? 16 : 8, colour_type);
    if (is_little_endian)
        png_set_swap(png);
    for (int64_t y = form->shape[0]; y-- > 0;)
        png_write_row(png, (png_const_bytep)array->elements + y * row_size);
}

/* The picture has no scale, so the numbers that its end colours stand for are kept as text. */
static void write_colours(png_structp png, png_infop info, const host_array *array, uint8_t *row)
{
    value_range range = find_range(array);
    char least[GPUCL_ELEMENT_TEXT_SIZE], greatest[GPUCL_ELEMENT_TEXT_SIZE];
    png_text notes[] = {{.compression = PNG_TEXT_COMPRESSION_NONE, .key = "Minimum", .text = least},
                        {.compression = PNG_TEXT_COMPRESSION_NONE, .key = "Maximum", .text = greatest}};

    gpucl_file_element_text(GPUCL_FLOAT64, &range.least, least);
    gpucl_file_element_text(GPUCL_FLOAT64, &range.greatest, greatest);
    png_set_text(png, info, notes, 2);
    write_header(png, info, &array->form, 8, PNG_COLOR_TYPE_RGBA);
    for (int64_t y = array->form.shape[0]; y-- > 0;) {
        colour_row(array, range, y, row);
        png_write_row(png, row);
    }
}

static bool try_write(png_structp png, png_infop info, const output *out, const host_array *array,
                      uint8_t *row)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, out->stream);
    if (holds_samples(&array->form))
        write_samples(png, info, array);
    else
        write_colours(png, info, array, row);
    png_write_end(png, NULL);
    return true;
}

bool picture_write(const output *out, const host_array *array)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, (void *)out, on_write_error, on_warning);
    png_infop info = png_create_info_struct(png);
    uint8_t *row = calloc((size_t)array->form.shape[1], 4);
    bool ok = info && row ? try_write(png, info, out, array, row) : FAIL_NO_MEMORY();

    png_destroy_write_struct(&png, &info);
    free(row);
    return ok;
}
