/* PNG files of every form going in, and pictures coming out. */
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "command/harness.h"

TestSuite(pictures, .init = enter_folder, .fini = leave_folder);

typedef struct png_form {
    int colour_type, bit_depth, interlace;
} png_form;

enum { WIDTH = 11, HEIGHT = 9, LEVELS = 4 };

/* The picture has four greys, so that every form can hold it. */
static int level_at(int x, int row)
{
    return (x * x + 2 * row + x * row / 3) % LEVELS;
}

/* One byte for each sample below 16 bits, and two above. */
static void fill_row(png_form form, int channels, int row, png_byte *bytes)
{
    int most = (1 << form.bit_depth) - 1;

    for (int x = 0; x < WIDTH; x++) {
        for (int channel = 0; channel < channels; channel++) {
            bool is_alpha = (form.colour_type & PNG_COLOR_MASK_ALPHA) && channel == channels - 1;
            int sample = is_alpha ? most : level_at(x, row) * most / (LEVELS - 1);
            if (form.bit_depth == 16)
                *bytes++ = (png_byte)(sample >> 8);
            *bytes++ = (png_byte)(form.colour_type == PNG_COLOR_TYPE_PALETTE ? level_at(x, row) : sample);
        }
    }
}

static void write_png(const char *path, png_form form, const png_byte *every_row)
{
    png_color palette[LEVELS] = {{0, 0, 0}, {85, 85, 85}, {170, 170, 170}, {255, 255, 255}};
    FILE *file = fopen(path, "wb");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);

    png_init_io(png, file);
    png_set_IHDR(png, info, WIDTH, HEIGHT, form.bit_depth, form.colour_type, form.interlace, 0, 0);
    png_set_gAMA(png, info, 0.7); /* which must change nothing */
    if (form.colour_type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, palette, LEVELS);
    png_write_info(png, info);
    png_set_packing(png);
    for (int passes = png_set_interlace_handling(png); passes > 0; passes--) {
        for (int row = 0; row < HEIGHT; row++) {
            png_byte bytes[WIDTH * 8];
            fill_row(form, png_get_channels(png, info), row, bytes);
            png_write_row(png, every_row ? every_row : bytes);
        }
    }
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(file);
}

/* RGBA rows from the top, which the caller frees. */
static png_byte *read_png(const char *path, size_t width, size_t height)
{
    png_image image = {.version = PNG_IMAGE_VERSION};

    cr_assert(png_image_begin_read_from_file(&image, path) && image.width == width && image.height == height);
    image.format = PNG_FORMAT_RGBA;
    png_byte *pixels = malloc(4 * width * height);
    cr_assert(png_image_finish_read(&image, NULL, pixels, 0, NULL));
    return pixels;
}

static void expect_the_four_greys(const char *path)
{
    png_byte *pixels = read_png(path, WIDTH, HEIGHT);

    for (int i = 0; i < 4 * WIDTH * HEIGHT; i++)
        cr_assert_eq(pixels[i], i % 4 == 3 ? 255 : 85 * level_at(i / 4 % WIDTH, i / 4 / WIDTH), "%s, byte %d",
                     path, i);
    free(pixels);
}

Test(pictures, every_form_gives_the_same_picture)
{
    static const png_form forms[] = {
        {PNG_COLOR_TYPE_RGBA, 8, 0},    {PNG_COLOR_TYPE_RGBA, 16, 0}, {PNG_COLOR_TYPE_RGB, 8, 1},
        {PNG_COLOR_TYPE_RGB, 16, 1},    {PNG_COLOR_TYPE_GRAY, 2, 0},  {PNG_COLOR_TYPE_GRAY, 8, 0},
        {PNG_COLOR_TYPE_GRAY, 16, 0},   {PNG_COLOR_TYPE_GA, 8, 0},    {PNG_COLOR_TYPE_PALETTE, 2, 1},
        {PNG_COLOR_TYPE_PALETTE, 8, 0},
    };

    write_text("paint.js", "function (image) { const p = image[this.thread.y][this.thread.x]; "
                           "this.color(p.r, p.g, p.b, p.a); }");
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        write_png("in.png", forms[i], NULL);
        expect_output("run paint.js in.png --output 11,9 --graphical -o out.png", "");
        expect_the_four_greys("out.png");
    }
}

Test(pictures, grey_and_rgb_outputs)
{
    write_png("in.png", (png_form){PNG_COLOR_TYPE_GRAY, 8, 0}, NULL);
    write_text("two.js",
               "function grey(p) { return Math.round(255 * p.r); }\n"
               "function (image) { const g = grey(image[this.thread.y][this.thread.x]); return [g, g, g]; }");
    expect_output("run two.js in.png --output 11,9 --map g=grey --type uint8 --type g=uint8 -o out.png", "");
    expect_the_four_greys("out.png");
    expect_the_four_greys("out.g.png");
}

Test(pictures, row_0_is_the_bottom_one)
{
    write_png("in.png", (png_form){PNG_COLOR_TYPE_GRAY, 8, 0}, NULL);
    write_text("column.js", "function (image) { return Math.round(3 * image[this.thread.x][1].r); }");
    cr_assert(level_at(1, 8) == 3 && level_at(1, 0) == 1);
    expect_output("run column.js in.png --output 1 --json", "{\"result\": [3]}\n");
}

Test(pictures, all_16_bits_arrive)
{
    const png_byte row[2 * WIDTH] = {0x12, 0x34};

    write_png("in.png", (png_form){PNG_COLOR_TYPE_GRAY, 16, 0}, row);
    write_text("sample.js", "function (image) { return Math.round(65535 * image[0][0].g); }");
    expect_output("run sample.js in.png --output 1 --json", "{\"result\": [4660]}\n");
}

Test(pictures, damaged_files)
{
    write_png("in.png", (png_form){PNG_COLOR_TYPE_RGB, 8, 0}, NULL);
    cr_assert_eq(truncate("in.png", 70), 0);
    expect_refusal("run copy2.js in.png --output 1,1", 1, "in.png is truncated");
    write_text("in.png", "\xFF\xD8\xFF\xE0 is how a JPEG starts");
    expect_refusal("run copy2.js in.png --output 1,1", 1, "Not a PNG");
}

enum { PHOTO_WIDTH = 2401, PHOTO_HEIGHT = 1709, RADIUS = 2 };

static int photo_at(int x, int row, int channel)
{
    x = x < 0 ? 0 : x < PHOTO_WIDTH ? x : PHOTO_WIDTH - 1;
    row = row < 0 ? 0 : row < PHOTO_HEIGHT ? row : PHOTO_HEIGHT - 1;
    return (x * (channel + 3) + row * 7 + ((x ^ row) & 64)) & 255;
}

static void write_photo(const char *path)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = PHOTO_WIDTH,
                       .height = PHOTO_HEIGHT,
                       .format = PNG_FORMAT_RGB,
                       .flags = PNG_IMAGE_FLAG_FAST};
    png_byte *pixels = malloc((size_t)3 * PHOTO_WIDTH * PHOTO_HEIGHT);

    for (int i = 0; i < 3 * PHOTO_WIDTH * PHOTO_HEIGHT; i++)
        pixels[i] = (png_byte)photo_at(i / 3 % PHOTO_WIDTH, i / 3 / PHOTO_WIDTH, i % 3);
    cr_assert(png_image_write_to_file(&image, path, 0, pixels, 0, NULL));
    free(pixels);
}

/* A mean of 25 bytes is never within 0.02 of a half, so rounding leaves one right answer. */
static long blurred_at(int x, int row, int channel)
{
    int sum = 0;

    for (int dy = -RADIUS; dy <= RADIUS; dy++)
        for (int dx = -RADIUS; dx <= RADIUS; dx++)
            sum += photo_at(x + dx, row + dy, channel);
    return channel == 3 ? 255 : lround(sum / 25.0);
}

Test(pictures, blurs_four_megapixels)
{
    write_photo("photo.png");
    write_text("blur.js", "function (image) {\n"
                          "    let r = 0, g = 0, b = 0;\n"
                          "    for (let dy = -2; dy <= 2; dy++)\n"
                          "        for (let dx = -2; dx <= 2; dx++) {\n"
                          "            const p = image[this.thread.y + dy][this.thread.x + dx];\n"
                          "            r += p.r; g += p.g; b += p.b;\n"
                          "        }\n"
                          "    this.color(r / 25, g / 25, b / 25);\n"
                          "}\n");
    expect_output("run blur.js photo.png --output 2401,1709 --bounds clamp --graphical -o soft.png", "");

    png_byte *pixels = read_png("soft.png", PHOTO_WIDTH, PHOTO_HEIGHT);
    int wrong = 0;
    for (int i = 0; i < 4 * PHOTO_WIDTH * PHOTO_HEIGHT; i++)
        wrong += pixels[i] != blurred_at(i / 4 % PHOTO_WIDTH, i / 4 / PHOTO_WIDTH, i % 4);
    free(pixels);
    cr_expect_eq(wrong, 0, "%d bytes are wrong", wrong);
}
